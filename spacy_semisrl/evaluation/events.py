"""Scores as event extraction counts them: targets may overlap, and roles need just their words."""

import re
from collections import Counter
from collections.abc import Iterable

from ..records import FrameAnnotation, Offsets, Record
from .tally import Tally

_WORD = re.compile(r"[^\W_]+")


def score_events(pairs: Iterable[tuple[Record, Record]]) -> tuple[Tally, Tally]:
    """Return the counts of targets and of roles, over pairs of a gold and a predicted record.

    A target is right if it has the frame of a gold target and shares a word with it; each gold
    target is matched once. A role is right if its target is, and it has the name and exactly the
    words of a gold role there. A word is a run of letters and digits.
    """
    targets, roles = Tally(), Tally()
    for gold, predicted in pairs:
        text, unmatched = gold.text, [frame for frame in gold.frames if frame.is_named]
        targets.add(0, 0, len(unmatched))
        roles.add(0, 0, sum(_roles(text, frame).total() for frame in unmatched))
        for frame in (frame for frame in predicted.frames if frame.is_named):
            fillers = _roles(text, frame)
            matches = [g for g in unmatched if g.frame == frame.frame and _overlap(text, g, frame)]
            match = min(matches, key=lambda g: g.target != frame.target, default=None)
            if match:
                unmatched.remove(match)
            targets.add(bool(match), 1, 0)
            roles.add((fillers & _roles(text, match)).total() if match else 0, fillers.total(), 0)
    return targets, roles


def _words(text: str, pieces: Iterable[Offsets]) -> frozenset[Offsets]:
    return frozenset(word.span() for piece in pieces for word in _WORD.finditer(text, *piece))


def _overlap(text: str, one: FrameAnnotation, other: FrameAnnotation) -> bool:
    words, others = (_words(text, frame.target) or frame.target for frame in (one, other))
    return any(start < stop and begin < end for start, end in words for begin, stop in others)


def _roles(text: str, frame: FrameAnnotation) -> Counter[tuple[str, frozenset[Offsets]]]:
    return Counter(
        (role.role, _words(text, role.spans)) for role in frame.roles or () if role.spans
    )
