"""Named tree transforms. Importing this package registers the built-in ones."""

from . import annotation, crossing, fields, restoring, shape
from .registry import DROP, TransformChain, register_transform

__all__ = [
    "DROP",
    "TransformChain",
    "annotation",
    "crossing",
    "fields",
    "register_transform",
    "restoring",
    "shape",
]
