"""Scores as event extraction counts them: targets may overlap, and roles need just their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..data.records import FrameAnnotation, Offsets, Record
from .matching import by_target, fillers_of, paired
from .rows import row_counts
from .tally import Tally

# The counts of each frame's targets, with the role None, and of each of its roles
EventTallies = defaultdict[tuple[str, str | None], Tally]

_WORD = re.compile(r"[^\W_]+")


def score_events(pairs: Iterable[tuple[Record, Record]]) -> tuple[Tally, Tally]:
    """Return the counts of targets and of roles, over pairs of a gold and a predicted record.

    A target is right if it has the frame of a gold target and shares a word with it; each gold
    target is matched once. That is `evaluate`'s level "events". A role is right if its target
    is, and it has the name and exactly the words of a gold role there. A word is a run of letters
    and digits.
    """
    tallies: EventTallies = defaultdict(Tally)
    for gold, predicted in pairs:
        tally_events(gold, predicted, tallies)
    return totals(tallies)


def tally_events(gold: Record, predicted: Record, tallies: EventTallies) -> None:
    """Add the counts of one record, as `score_events` takes them, to `tallies`."""
    text = gold.text
    expected, found = ([f for f in by_target(r).frames if f.is_named] for r in (gold, predicted))
    for truth, guess in paired(text, expected, found):
        wanted: Counter[tuple[str, frozenset[Offsets]]] = Counter()
        if truth:
            wanted = _roles(text, truth)
            tallies[str(truth.frame), None].add(0, 0, 1)
            for (role, _), count in wanted.items():
                tallies[str(truth.frame), role].add(0, 0, count)
        if guess:
            is_right = truth is not None and truth.frame == guess.frame
            tallies[str(guess.frame), None].add(is_right, 1, 0)
            for filler, count in _roles(text, guess).items():
                right = min(count, wanted[filler]) if is_right else 0
                tallies[str(guess.frame), filler[0]].add(right, count, 0)


def score_rows(pairs: Iterable[tuple[Record, Record]]) -> Tally:
    """Return the counts of `evaluate`'s level "rows" by frames and roles alone.

    Status and attributes are not judged.
    """
    rows = Tally()
    for gold, predicted in pairs:
        expected, found = (
            [FrameAnnotation(f.frame, f.target, f.roles) for f in r.frames if f.is_named]
            for r in (gold, predicted)
        )
        for truth, guess in paired(gold.text, expected, found):
            rows.add(*row_counts(gold.text, truth, guess, "exact"))
    return rows


def totals(tallies: EventTallies) -> tuple[Tally, Tally]:
    """Return the counts of all targets, and of all roles."""
    targets, roles = Tally(), Tally()
    for (_, role), tally in tallies.items():
        (targets if role is None else roles).add(tally.right, tally.predicted, tally.gold)
    return targets, roles


def _words(text: str, pieces: Iterable[Offsets]) -> frozenset[Offsets]:
    return frozenset(word.span() for piece in pieces for word in _WORD.finditer(text, *piece))


def _roles(text: str, frame: FrameAnnotation) -> Counter[tuple[str, frozenset[Offsets]]]:
    return Counter((role.role, _words(text, role.spans)) for role in fillers_of(frame))
