"""Reading the definitions of frames, from a FrameNet release or from PropBank's frame files."""

from os import PathLike
from pathlib import Path

from ..files import Pathish, existing
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from . import framenet
from .frame_definition import FrameDefinition
from .propbank.frame_files import frames_folder, read_rolesets


def read_frames(path: Pathish) -> dict[str, FrameDefinition]:
    """Read the frames of a FrameNet release, or the rolesets of PropBank's frame files.

    Args:
        path: FrameNet's folder or a zip file of it, or a folder that holds PropBank's `frames`.

    Returns:
        Each frame by name, with its `definition`, `roles`, `descriptions`, `lemmas` and more.
    """
    folder = frames_folder(existing(path))
    # What is wrong with the examples is reported where they are read as annotations.
    return read_rolesets(folder, Diagnostics()) if folder else framenet.read_frames(path)


def definitions_of(release: Pathish | None, source: object = ()) -> dict[str, FrameDefinition]:
    """Return the frames of the release that is named, or else of one that is among `source`."""
    if release is not None:
        if not (found := read_frames(release)):
            raise SemisrlError(f"{release}: this release has no frame/ to define any")
        return found
    for item in source if isinstance(source, list | tuple) else [source]:
        if isinstance(item, str | PathLike) and (
            framenet.has_definitions(Path(item)) or frames_folder(Path(item))
        ):
            return read_frames(item)
    return {}
