"""Reading the definitions of frames, from a user's file, FrameNet or PropBank's frame files."""

from os import PathLike
from pathlib import Path

from ..data.definitions import FrameDefinition
from ..files import Pathish, existing
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from . import framenet
from .own_definitions import read_own_definitions
from .propbank.frame_files import frames_folder, read_rolesets


def read_frames(path: Pathish) -> dict[str, FrameDefinition]:
    """Read the frames of a definitions file or a FrameNet release, or PropBank's rolesets.

    Args:
        path: A TOML file, FrameNet's folder or a zip file of it, or a folder that holds
            PropBank's `frames`.

    Returns:
        Each frame by name, with its `definition`, `roles`, `descriptions`, `lemmas` and more.
    """
    path = existing(path)
    if not path.is_dir() and path.suffix.lower() not in (".zip", ".xml"):
        return read_own_definitions(path)
    folder = frames_folder(path)
    # What is wrong with the examples is reported where they are read as annotations.
    return read_rolesets(folder, Diagnostics()) if folder else framenet.read_frames(path)


def definitions_of(release: Pathish | None, source: object = ()) -> dict[str, FrameDefinition]:
    """Return the frames of the file or release named, or else of a release among `source`."""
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
