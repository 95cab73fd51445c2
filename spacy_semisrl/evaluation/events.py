"""Scores as event extraction counts them: targets may overlap, and roles need just their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..data.records import FrameAnnotation, Offsets, Record
from .matching import fillers_of
from .tally import Tally

# The counts of each frame's targets, with the role None, and of each of its roles
EventTallies = defaultdict[tuple[str, str | None], Tally]

_WORD = re.compile(r"[^\W_]+")


def score_events(pairs: Iterable[tuple[Record, Record]]) -> tuple[Tally, Tally]:
    """Return the counts of targets and of roles, over pairs of a gold and a predicted record.

    A target is right if it has the frame of a gold target and shares a word with it; each gold
    target is matched once. A role is right if its target is, and it has the name and exactly the
    words of a gold role there. A word is a run of letters and digits.
    """
    tallies: EventTallies = defaultdict(Tally)
    for gold, predicted in pairs:
        tally_events(gold, predicted, tallies)
    return totals(tallies)


def tally_events(gold: Record, predicted: Record, tallies: EventTallies) -> None:
    """Add the counts of one record, as `score_events` takes them, to `tallies`."""
    text, unmatched = gold.text, [frame for frame in gold.frames if frame.is_named]
    for frame in unmatched:
        tallies[str(frame.frame), None].add(0, 0, 1)
        for (role, _), count in _roles(text, frame).items():
            tallies[str(frame.frame), role].add(0, 0, count)
    for frame in (frame for frame in predicted.frames if frame.is_named):
        matches = [g for g in unmatched if g.frame == frame.frame and _overlap(text, g, frame)]
        match = min(matches, key=lambda g: g.target != frame.target, default=None)
        if match:
            unmatched.remove(match)
        tallies[str(frame.frame), None].add(bool(match), 1, 0)
        right = _roles(text, match) if match else Counter()
        for filler, count in _roles(text, frame).items():
            tallies[str(frame.frame), filler[0]].add(min(count, right[filler]), count, 0)


def totals(tallies: EventTallies) -> tuple[Tally, Tally]:
    """Return the counts of all targets, and of all roles."""
    targets, roles = Tally(), Tally()
    for (_, role), tally in tallies.items():
        (targets if role is None else roles).add(tally.right, tally.predicted, tally.gold)
    return targets, roles


def _words(text: str, pieces: Iterable[Offsets]) -> frozenset[Offsets]:
    return frozenset(word.span() for piece in pieces for word in _WORD.finditer(text, *piece))


def _overlap(text: str, one: FrameAnnotation, other: FrameAnnotation) -> bool:
    words, others = (_words(text, frame.target) or frame.target for frame in (one, other))
    return any(start < stop and begin < end for start, end in words for begin, stop in others)


def _roles(text: str, frame: FrameAnnotation) -> Counter[tuple[str, frozenset[Offsets]]]:
    return Counter((role.role, _words(text, role.spans)) for role in fillers_of(frame))
