"""Labelled spans with relations between them, as annotation tools have them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...data.records import Offsets

# The key under which a task lists the labels that are frames, even on a span with no relation
FRAME_LABELS = "frame_labels"


@dataclass(eq=False)
class LabeledSpan:
    """A span with its label.

    Attributes:
        offsets: Its start and end.
        label: Its label. A bare token at the end of a relation has "".
        words: What the file quotes for it, if anything.
        is_frame: Whether the file says that this span is a target.
        twins: The spans of the other labels that its region has, which share its relations.
        keys: What a frame on it gets as the user's own keys.
        origin: Its file and line, if that says more than the task's.
    """

    offsets: Offsets
    label: str
    words: str | None = None
    is_frame: bool = False
    twins: list["LabeledSpan"] = field(default_factory=list)
    keys: dict[str, Any] = field(default_factory=dict)
    origin: str = ""


class SpanRelation(NamedTuple):
    """A labelled arrow, which should lead from a target to a role's filler."""

    head: LabeledSpan
    child: LabeledSpan
    label: str


@dataclass
class SpanGraph:
    """One task of an annotation tool: a text, its spans and their relations.

    The relations in `two_way` have no direction yet. A task that nobody has worked on is not
    `is_annotated`, so ``--complete`` does not apply to it.
    """

    text: str
    spans: list[LabeledSpan] = field(default_factory=list)
    relations: list[SpanRelation] = field(default_factory=list)
    two_way: list[SpanRelation] = field(default_factory=list)
    keys: dict[str, Any] = field(default_factory=dict)
    is_unchecked: bool = False
    is_annotated: bool = True
    origin: str = ""

    @property
    def frame_labels(self) -> list[str]:
        return sorted({span.label for span in self.spans if span.is_frame})
