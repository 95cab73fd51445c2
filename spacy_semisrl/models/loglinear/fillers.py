"""Converting between roles and candidate spans."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...data.frames import Role
from ...syntax.phrases import with_paired_brackets, without_punctuation
from ...syntax.tree import DependencyTree
from ..arrays import NONE, Ints
from ..text import Target, TextBatch
from .candidates import OTHER_LAST

# No candidate has a third piece.
_MORE_PIECES = -2


class CandidateIndex:
    """Looks up one target's candidates by their words."""

    def __init__(self, tree: DependencyTree, spans: Ints, first_row: int, on_heads: bool) -> None:
        self._tree, self._on_heads = tree, on_heads
        rows = list(enumerate(spans.tolist(), first_row))
        self._rows = {tuple(span[:OTHER_LAST]): row for row, span in rows}
        self._last_words = {row: span[OTHER_LAST] for row, span in rows}

    def row_of(self, role: Role, *, or_piece: bool = True) -> int | None:
        """Return the row that has all of a role or, with `or_piece`, else one of its pieces."""
        keys = self._keys(role)[: None if or_piece else 1]
        return next((self._rows[key] for key in keys if key in self._rows), None)

    def has_exactly(self, role: Role) -> bool:
        """Return whether a candidate has all the pieces of a role, and no other words."""
        row = self.row_of(role, or_piece=False)
        if row is None or self._on_heads or len(role.spans) == 1:
            return row is not None
        second = without_punctuation(self._tree, range(role.spans[1].start, role.spans[1].end))
        return self._last_words[row] == second[-1]

    def _keys(self, role: Role) -> list[tuple[int, int, int]]:
        pieces = [without_punctuation(self._tree, range(s.start, s.end)) for s in role.spans]
        if self._on_heads and pieces:
            head = self._tree.top(pieces[0]) if role.head is None else role.head.i
            return [(head, head, NONE)]
        singles = [(piece[0], piece[-1], NONE) for piece in pieces]
        if len(pieces) < 2:
            return singles
        return [(*singles[0][:2], pieces[1][0] if len(pieces) == 2 else _MORE_PIECES), *singles]


def candidate_indexes(
    text: TextBatch, targets: Sequence[Target], candidates: Ints, starts: Ints, on_heads: bool
) -> Iterator[CandidateIndex]:
    """Yield an index of the candidates of each target."""
    for target, start, stop in zip(targets, starts.tolist(), starts[1:].tolist(), strict=False):
        spans = candidates[start:stop, : OTHER_LAST + 1] - text.starts[target.tree]
        yield CandidateIndex(target.tree, np.maximum(spans, NONE), start, on_heads)


class Filler(NamedTuple):
    """A scored span. `ends` has the first and last word of a piece, and of a second or NONE."""

    name: str
    ends: list[int]
    head: int
    score: float


def best_disjoint(
    tree: DependencyTree, start: int, fillers: Iterable[Filler], repeated: Container[str] = ()
) -> tuple[Role, ...]:
    """Return as roles the fillers that share no word with a better one, nor a name not `repeated`.

    The words of `fillers` are counted in a TextBatch, where the tree is at `start`.
    """
    doc, roles = tree.doc, []
    filled: set[str] = set()
    taken: set[int] = set()
    for name, (first, last, other_first, other_last), head, score in sorted(
        fillers, key=lambda filler: -filler.score
    ):
        if name in filled and name not in repeated:
            continue
        pieces = [with_paired_brackets(tree, range(first - start, last + 1 - start))]
        if other_first != NONE:
            pieces.append(range(other_first - start, other_last + 1 - start))
        if all(map(taken.isdisjoint, pieces)):
            taken.update(*pieces)
            spans = tuple([doc[piece.start : piece.stop] for piece in pieces])
            roles.append((first, Role(name, spans, score, doc[head - start])))
            filled.add(name)
    return tuple(role for _, role in sorted(roles, key=lambda pair: pair[0]))
