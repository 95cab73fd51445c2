"""Semantic role labeling for spaCy from a few annotated sentences and raw text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import SemisrlError
from .frames import Frame, Role, get_frames, set_frames

if TYPE_CHECKING:
    from .commands.convert import convert
    from .commands.evaluate import evaluate
    from .commands.expand import expand
    from .commands.experiment import experiment
    from .commands.label import label
    from .commands.suggest import suggest
    from .commands.train import train
    from .formats.framenet import read_frames
    from .formats.table import read, write
    from .records import FrameAnnotation, Record, RoleAnnotation

__version__ = "0.1.0"

__all__ = [
    "Frame",
    "FrameAnnotation",
    "Record",
    "Role",
    "RoleAnnotation",
    "SemisrlError",
    "convert",
    "evaluate",
    "expand",
    "experiment",
    "get_frames",
    "label",
    "read",
    "read_frames",
    "set_frames",
    "suggest",
    "train",
    "write",
]

# spaCy imports this package in every program on the machine, so these load on first use.
_MODULE_OF = {
    "FrameAnnotation": "records",
    "Record": "records",
    "RoleAnnotation": "records",
    "convert": "commands.convert",
    "evaluate": "commands.evaluate",
    "expand": "commands.expand",
    "experiment": "commands.experiment",
    "label": "commands.label",
    "read": "formats.table",
    "read_frames": "formats.framenet",
    "suggest": "commands.suggest",
    "train": "commands.train",
    "write": "formats.table",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
