"""What a FrameNet release or PropBank's frame files say of each frame."""

from ..data.definitions import FrameDefinition

__all__ = ["FrameDefinition"]
