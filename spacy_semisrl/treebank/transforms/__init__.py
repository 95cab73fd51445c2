"""Named tree transforms. Importing this package registers the built-in ones."""

from . import annotation, crossing, fields, restoring, shape  # noqa: F401
from .registry import DROP, TransformChain, register_transform

__all__ = ["DROP", "TransformChain", "register_transform"]
