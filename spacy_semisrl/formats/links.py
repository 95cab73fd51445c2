"""Frames as labelled links from a target to single spans, as CoNLL and WebAnno have them."""

from collections.abc import Iterable
from typing import Any

from ..frames import NO_FRAME, UNNAMED
from ..records import FrameAnnotation, Offsets, RoleAnnotation

# The prefix for a further piece of a role or of the target, as in C-ARG1 and C-V
CONTINUED = "C-"

# A label, a span, and perhaps the role's own keys
Link = tuple[str, Offsets | None, *tuple[Any, ...]]


def frame_from(name: str, target: Offsets, links: Iterable[Link], origin: str) -> FrameAnnotation:
    """Build a frame from a target and its links. A link with no span is a null instantiation."""
    pieces, roles = [target], list[RoleAnnotation]()
    last: dict[str, RoleAnnotation] = {}
    for label, span, *keys in links:
        if label in ("V", f"{CONTINUED}V"):
            pieces += [span] if span and span not in pieces else []
        elif label.startswith(CONTINUED) and (role := last.get(label[len(CONTINUED) :])):
            role.spans += [span] if span else []
        else:
            last[label] = RoleAnnotation(label, [span] if span else [], keys=dict(*keys))
            roles.append(last[label])
    return named_frame(name, pieces, roles, origin)


def named_frame(
    name: str, target: list[Offsets], roles: list[RoleAnnotation], origin: str
) -> FrameAnnotation:
    """Build a frame from the name in a file, where "" means unnamed and "-" means no frame.

    If such a frame has no roles, they are taken to be unknown.
    """
    name = name or UNNAMED
    known = None if name in (NO_FRAME, UNNAMED) and not roles else roles
    return FrameAnnotation(None if name == NO_FRAME else name, target, known, origin=origin)
