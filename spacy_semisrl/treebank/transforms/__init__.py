"""Named tree transforms. Importing this package registers the built-in ones."""

from . import annotation, crossing, fields, shape
from .registry import TransformChain, register_transform

__all__ = ["TransformChain", "annotation", "crossing", "fields", "register_transform", "shape"]
