"""Cutting a German clause into topological fields (Höhle 1986), named as in TüBa-D/Z.

The verbs and complementizers form two brackets, and the other fields are what lies around them:

    KOORD  LV  VF  LK or C  MF  VC  NF
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from ..tree import Node

# A field's label, its first unit, and the one after its last.
Run = tuple[str, int, int]


class Kind(Enum):
    FINITE = auto()
    NONFINITE = auto()
    PARTICLE = auto()
    COMPLEMENTIZER = auto()
    RELATIVE = auto()
    INTERROGATIVE = auto()
    COORDINATOR = auto()
    RESUMPTIVE = auto()
    CLAUSE = auto()
    OTHER = auto()


class Unit(NamedTuple):
    """A word or an embedded clause, with its constituent and the punctuation that it follows."""

    node: Node
    kind: Kind
    constituent: Node
    after: tuple[Node, ...]


_VERBAL = (Kind.FINITE, Kind.NONFINITE, Kind.PARTICLE)


def cut(units: Sequence[Unit], follows_verb_last: bool) -> list[Run]:
    """The fields in order. A conjunct that follows a verb-last clause may lack a complementizer."""
    runs: list[Run] = []
    start = 0
    while start < len(units):
        if units[start].kind is Kind.COORDINATOR:
            runs.append(("KOORD", start, start + 1))
            start += 1
        left, after = _left_bracket(units, start, follows_verb_last)
        right, start = _right_bracket(units, after)
        runs += left + right
        follows_verb_last = all(label != "LK" for label, _, _ in left)
    return [run for run in runs if run[1] < run[2]]


def _left_bracket(
    units: Sequence[Unit], start: int, follows_verb_last: bool
) -> tuple[list[Run], int]:
    verb = _first(units, start, *_VERBAL)
    finite = _first(units, start, Kind.FINITE)
    opener = _first(units, start, Kind.COMPLEMENTIZER, Kind.RELATIVE, Kind.INTERROGATIVE)
    if opener < verb and _constituents(units, start, opener + 1) <= 2:
        end = opener + 1
        if units[opener].kind is Kind.COMPLEMENTIZER:
            while end < verb and units[end].kind is Kind.COMPLEMENTIZER:
                end += 1
        else:
            while end < verb and units[end].constituent is units[opener].constituent:
                end += 1
        is_question = units[opener].kind is Kind.INTERROGATIVE and end == finite
        is_leading = (
            _constituents(units, start, end) == 1 or units[opener].kind is Kind.COMPLEMENTIZER
        )
        if is_leading and not is_question:
            return [("C", start, end)], end
    if finite == len(units) or _is_verb_last(units, start, verb, finite, follows_verb_last):
        return [], start
    field = start
    if finite - start > 1 and units[finite - 1].kind is Kind.RESUMPTIVE:
        last = units[finite - 1]
        if last.after or units[finite - 2].kind is Kind.CLAUSE:
            field = finite - 1
    return [("LV", start, field), ("VF", field, finite), ("LK", finite, finite + 1)], finite + 1


def _is_verb_last(
    units: Sequence[Unit], start: int, verb: int, finite: int, follows_verb_last: bool
) -> bool:
    rest = units[finite + 1 : finite + 2]
    is_closing = not rest or bool(rest[0].after) or rest[0].kind in (Kind.CLAUSE, Kind.COORDINATOR)
    if not is_closing:
        return False
    return follows_verb_last or verb < finite or _constituents(units, start, finite) > 2


def _right_bracket(units: Sequence[Unit], start: int) -> tuple[list[Run], int]:
    """The fields from the middle one on, and where a further conjunct starts."""
    first = _first(units, start, *_VERBAL)
    joint = _first(units, start, Kind.COORDINATOR)
    if first < len(units) and units[first].kind is Kind.FINITE and joint == first - 1 > start:
        first = joint
    last = first
    while (
        last < len(units)
        and units[last].kind in _VERBAL
        and not (last > first and units[last].after)
    ):
        last += 1
    middle_end = first
    if first == last:
        middle_end = _extraposed(units, start, first)
    further = len(units)
    if (verb := _first(units, last, *_VERBAL)) < len(units):
        joints = [at for at in range(last, verb) if units[at].kind is Kind.COORDINATOR]
        further = joints[-1] if joints else last
    after = last if first < last else middle_end
    return [("MF", start, middle_end), ("VC", first, last), ("NF", after, further)], further


def _extraposed(units: Sequence[Unit], start: int, end: int) -> int:
    """Where the final field begins if no verb shows it: at clauses that nothing else follows."""
    while end > start and (
        units[end - 1].kind is Kind.CLAUSE
        or (units[end - 1].kind is Kind.COORDINATOR and end < len(units))
    ):
        end -= 1
    return end


def _first(units: Sequence[Unit], start: int, *kinds: Kind) -> int:
    return next((at for at in range(start, len(units)) if units[at].kind in kinds), len(units))


def _constituents(units: Sequence[Unit], start: int, end: int) -> int:
    return len({unit.constituent for unit in units[start:end]})
