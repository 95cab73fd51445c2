"""Frames as labelled links from a target to single spans, as CoNLL and most tools have them."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..data.frames import NO_FRAME, UNNAMED
from ..data.records import FrameAnnotation, Offsets, Record, RoleAnnotation
from ..util.diagnostics import Diagnostics

# The prefix for a further piece of a role or of the target, as in C-ARG1 and C-V
CONTINUED = "C-"
TARGET_LABELS = TARGET, FURTHER_TARGET = "V", "C-V"
# The label of a span that fills a role and has no type of its own
FILLER = "Filler"

# Before an unchecked frame's name, in a tool that has no other place for that. The second is for
# columns, which can hold no space.
UNCHECKED_PREFIX, UNCHECKED_IN_COLUMNS = "? ", "unchecked:"

# A label, a span, and perhaps the role's own keys
Link = tuple[str, Offsets | None, *tuple[Any, ...]]


def frame_from(name: str, target: Offsets, links: Iterable[Link], origin: str) -> FrameAnnotation:
    """Build a frame from a target and its links. A link with no span is a null instantiation."""
    pieces, roles = [target], list[RoleAnnotation]()
    last: dict[str, RoleAnnotation] = {}
    for label, span, *keys in links:
        if label in TARGET_LABELS:
            pieces += [span] if span else []
        elif label.startswith(CONTINUED) and (role := last.get(label[len(CONTINUED) :])):
            role.spans += [span] if span else []
        else:
            last[label] = RoleAnnotation(label, [span] if span else [], keys=dict(*keys))
            roles.append(last[label])
    bare = name.removeprefix(UNCHECKED_PREFIX).removeprefix(UNCHECKED_IN_COLUMNS)
    frame = named_frame(bare.strip(), list(dict.fromkeys(pieces)), roles, origin)
    if bare != name:
        frame.details["unchecked"] = True
    return frame


def piece_label(name: str, number: int) -> str:
    """Return the label of a role's or a target's piece, counted from 0."""
    return CONTINUED + name if number else name


def links_of(frame: FrameAnnotation) -> Iterator[tuple[str, Offsets, dict[str, Any]]]:
    """Yield the label, offsets and role's keys of each piece but the first of the target."""
    yield from ((FURTHER_TARGET, piece, {}) for piece in frame.target[1:])
    for role in frame.roles or ():
        for at, piece in enumerate(role.spans):
            yield piece_label(role.role, at), piece, role.keys


def report_misleading_roles(record: Record, diagnostics: Diagnostics) -> None:
    """Warn about the roles whose names `frame_from` would take for those of further pieces."""
    for frame in record.frames:
        names = {role.role for role in frame.roles or ()}
        for name in sorted(names & {*TARGET_LABELS, *(CONTINUED + base for base in names)}):
            diagnostics.add("Roles whose names will be read as further pieces", frame.origin, name)


def named_frame(
    name: str, target: list[Offsets], roles: list[RoleAnnotation], origin: str
) -> FrameAnnotation:
    """Build a frame from the name in a file, where "" means unnamed and "-" means no frame.

    If such a frame has no roles, they are taken to be unknown.
    """
    name = name or UNNAMED
    known = None if name in (NO_FRAME, UNNAMED) and not roles else roles
    return FrameAnnotation(None if name == NO_FRAME else name, target, known, origin=origin)
