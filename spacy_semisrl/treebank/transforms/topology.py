"""Splitting a German clause into topological fields (Höhle 1986), named as in TüBa-D/Z.

The verbs and complementizers form the left (LK or C) and right (VC) sentence bracket, and the
other fields lie around these:

    KOORD  LV  VF  LK or C  MF  VC  NF

KOORD is a conjunction before the clause. C is a complementizer, or a relative or interrogative
phrase, that opens a verb-last clause. Otherwise the finite verb is LK, unless it stands last. What
precedes LK is VF, or LV if a word such as "dann" resumes it. VC is the next run of verbs and
particles, and MF and NF lie before and after it. With no VC, NF is the clauses at the end.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from ..node import Node

# A field's label, and the start and exclusive end of its units.
FieldSpan = tuple[str, int, int]


class UnitKind(Enum):
    """The classes of words and embedded clauses that the field rules distinguish."""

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


class ClauseUnit(NamedTuple):
    """A word or an embedded clause: the smallest thing that is assigned to a field.

    `constituent` is the clause's immediate constituent that contains it, looking through verb
    phrases.
    """

    node: Node
    kind: UnitKind
    constituent: Node
    punctuation_before: tuple[Node, ...]


_VERBAL = (UnitKind.FINITE, UnitKind.NONFINITE, UnitKind.PARTICLE)


def split_into_fields(units: Sequence[ClauseUnit], follows_verb_last: bool) -> list[FieldSpan]:
    """Return the non-empty fields of a clause, in order.

    `follows_verb_last` says that the clause is a conjunct after a verb-last clause, and so may be
    verb-last without a complementizer of its own.
    """
    spans: list[FieldSpan] = []
    start = 0
    while start < len(units):
        if units[start].kind is UnitKind.COORDINATOR:
            spans.append(("KOORD", start, start + 1))
            start += 1
        left, middle_start = _left_bracket(units, start, follows_verb_last)
        right, start = _right_bracket(units, middle_start)
        spans += left + right
        follows_verb_last = all(label != "LK" for label, _, _ in left)
    return [span for span in spans if span[1] < span[2]]


def _left_bracket(
    units: Sequence[ClauseUnit], start: int, follows_verb_last: bool
) -> tuple[list[FieldSpan], int]:
    """Return the fields up to the left bracket, and the index at which the middle field starts."""
    verb = _find_first(units, start, *_VERBAL)
    finite = _find_first(units, start, UnitKind.FINITE)
    opener = _find_first(
        units, start, UnitKind.COMPLEMENTIZER, UnitKind.RELATIVE, UnitKind.INTERROGATIVE
    )
    if opener < verb and _count_constituents(units, start, opener + 1) <= 2:
        end = opener + 1
        if units[opener].kind is UnitKind.COMPLEMENTIZER:
            while end < verb and units[end].kind is UnitKind.COMPLEMENTIZER:
                end += 1
        else:
            while end < verb and units[end].constituent is units[opener].constituent:
                end += 1
        is_question = units[opener].kind is UnitKind.INTERROGATIVE and end == finite
        is_leading = (
            _count_constituents(units, start, end) == 1
            or units[opener].kind is UnitKind.COMPLEMENTIZER
        )
        if is_leading and not is_question:
            return [("C", start, end)], end
    if finite == len(units) or _is_verb_last(units, start, verb, finite, follows_verb_last):
        return [], start
    initial_field_start = start
    if finite - start > 1 and units[finite - 1].kind is UnitKind.RESUMPTIVE:
        last = units[finite - 1]
        if last.punctuation_before or units[finite - 2].kind is UnitKind.CLAUSE:
            initial_field_start = finite - 1
    return [
        ("LV", start, initial_field_start),
        ("VF", initial_field_start, finite),
        ("LK", finite, finite + 1),
    ], finite + 1


def _is_verb_last(
    units: Sequence[ClauseUnit], start: int, verb: int, finite: int, follows_verb_last: bool
) -> bool:
    """Return whether the finite verb is in the right bracket rather than the left."""
    rest = units[finite + 1 : finite + 2]
    ends_clause = (
        not rest
        or bool(rest[0].punctuation_before)
        or rest[0].kind in (UnitKind.CLAUSE, UnitKind.COORDINATOR)
    )
    if not ends_clause:
        return False
    return follows_verb_last or verb < finite or _count_constituents(units, start, finite) > 2


def _right_bracket(units: Sequence[ClauseUnit], start: int) -> tuple[list[FieldSpan], int]:
    """Return the fields MF, VC and NF, and the index at which the next conjunct starts."""
    first = _find_first(units, start, *_VERBAL)
    coordinator = _find_first(units, start, UnitKind.COORDINATOR)
    if (
        first < len(units)
        and units[first].kind is UnitKind.FINITE
        and coordinator == first - 1 > start
    ):
        first = coordinator
    last = first
    while (
        last < len(units)
        and units[last].kind in _VERBAL
        and not (last > first and units[last].punctuation_before)
    ):
        last += 1
    middle_end = first
    if first == last:
        middle_end = _final_field_start(units, start, first)
    next_conjunct = len(units)
    if (verb := _find_first(units, last, *_VERBAL)) < len(units):
        coordinators = [
            index for index in range(last, verb) if units[index].kind is UnitKind.COORDINATOR
        ]
        next_conjunct = coordinators[-1] if coordinators else last
    final_start = last if first < last else middle_end
    return [
        ("MF", start, middle_end),
        ("VC", first, last),
        ("NF", final_start, next_conjunct),
    ], next_conjunct


def _final_field_start(units: Sequence[ClauseUnit], start: int, end: int) -> int:
    """Return where NF starts in a clause with no right bracket: at its trailing subclauses."""
    while end > start and (
        units[end - 1].kind is UnitKind.CLAUSE
        or (units[end - 1].kind is UnitKind.COORDINATOR and end < len(units))
    ):
        end -= 1
    return end


def _find_first(units: Sequence[ClauseUnit], start: int, *kinds: UnitKind) -> int:
    """Return the index of the first unit of these kinds from `start` on, or else `len(units)`."""
    return next(
        (index for index in range(start, len(units)) if units[index].kind in kinds), len(units)
    )


def _count_constituents(units: Sequence[ClauseUnit], start: int, end: int) -> int:
    return len({unit.constituent for unit in units[start:end]})
