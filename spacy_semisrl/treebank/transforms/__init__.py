"""Changes to trees, by name. Importing this package registers those that are built in."""

from . import annotation, crossing, fields, shape
from .registry import Chain, register_transform

__all__ = ["Chain", "annotation", "crossing", "fields", "register_transform", "shape"]
