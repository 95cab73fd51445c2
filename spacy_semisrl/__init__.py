"""Semantic role labeling for spaCy from a few annotated sentences and raw text."""

from typing import TYPE_CHECKING

from .data.constituents import Constituent
from .data.frames import Frame, Role, get_frames, set_frames
from .util.about import __version__ as __version__
from .util.errors import SemisrlError
from .util.lazy import on_first_use

if TYPE_CHECKING:
    from .commands.annotate import annotate
    from .commands.convert import convert
    from .commands.evaluate import evaluate
    from .commands.expand import expand
    from .commands.experiment import experiment
    from .commands.label import label
    from .commands.suggest import suggest
    from .commands.table import table
    from .commands.teach import teach
    from .commands.train import train
    from .commands.view import view
    from .data.records import FrameAnnotation, Record, RoleAnnotation
    from .formats.allennlp import to_allennlp
    from .formats.definitions import read_frames
    from .formats.registry import read, register_format, write
    from .reports.spans import displacy_options

__all__ = [
    "Constituent",
    "Frame",
    "FrameAnnotation",
    "Record",
    "Role",
    "RoleAnnotation",
    "SemisrlError",
    "annotate",
    "convert",
    "displacy_options",
    "evaluate",
    "expand",
    "experiment",
    "get_frames",
    "label",
    "read",
    "read_frames",
    "register_format",
    "set_frames",
    "suggest",
    "table",
    "teach",
    "to_allennlp",
    "train",
    "view",
    "write",
]

# spaCy imports this package in every program on the machine, so these are imported lazily.
_MODULE_OF = {
    "FrameAnnotation": "data.records",
    "Record": "data.records",
    "RoleAnnotation": "data.records",
    "annotate": "commands.annotate",
    "convert": "commands.convert",
    "displacy_options": "reports.spans",
    "evaluate": "commands.evaluate",
    "expand": "commands.expand",
    "experiment": "commands.experiment",
    "label": "commands.label",
    "read": "formats.registry",
    "read_frames": "formats.definitions",
    "register_format": "formats.registry",
    "suggest": "commands.suggest",
    "table": "commands.table",
    "teach": "commands.teach",
    "to_allennlp": "formats.allennlp",
    "train": "commands.train",
    "view": "commands.view",
    "write": "formats.registry",
}
__getattr__ = on_first_use(__name__, _MODULE_OF)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
