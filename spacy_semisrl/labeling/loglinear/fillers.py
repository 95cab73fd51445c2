"""From a role to the candidate that has its words, and from chosen candidates to roles."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...frames import Role
from ...syntax.phrases import with_partners, without_punctuation
from ...syntax.tree import DependencyTree
from .candidates import OTHER_LAST
from .targets import Target
from .words import NONE, Ints, TextBatch

# No candidate has a third piece.
_MORE_PIECES = -2


class Rows:
    """One target's candidates by their words."""

    def __init__(
        self, tree: DependencyTree, rows: dict[tuple[int, ...], int], on_heads: bool
    ) -> None:
        self._tree, self._rows, self._on_heads = tree, rows, on_heads

    def of(self, role: Role, *, or_piece: bool = True) -> int | None:
        """The row that has all of a role or, failing that, one of its pieces."""
        keys = self._keys(role)[: None if or_piece else 1]
        return next((self._rows[key] for key in keys if key in self._rows), None)

    def _keys(self, role: Role) -> list[tuple[int, int, int]]:
        pieces = [without_punctuation(self._tree, range(its.start, its.end)) for its in role.spans]
        if self._on_heads and pieces:
            head = self._tree.top(pieces[0]) if role.head is None else role.head.i
            return [(head, head, NONE)]
        singles = [(piece[0], piece[-1], NONE) for piece in pieces]
        if len(pieces) < 2:
            return singles
        return [(*singles[0][:2], pieces[1][0] if len(pieces) == 2 else _MORE_PIECES), *singles]


def rows_of(
    text: TextBatch, targets: Sequence[Target], candidates: Ints, starts: Ints, on_heads: bool
) -> Iterator[Rows]:
    for target, start, stop in zip(targets, starts.tolist(), starts[1:].tolist(), strict=False):
        spans = np.maximum(candidates[start:stop, :OTHER_LAST] - text.starts[target.tree], NONE)
        rows = dict(zip(map(tuple, spans.tolist()), range(start, stop), strict=True))
        yield Rows(target.tree, rows, on_heads)


class Filler(NamedTuple):
    """`ends` has the first and last word of a piece, and of a second one or NONE."""

    name: str
    ends: list[int]
    head: int
    score: float


def best_apart(tree: DependencyTree, start: int, fillers: Iterable[Filler]) -> tuple[Role, ...]:
    """Of fillers in falling order of score, those that share no name and no word with a better one.

    Their words are counted in a Text, in which the tree begins at `start`.
    """
    doc, roles = tree.doc, {}
    taken: set[int] = set()
    for name, (first, last, other_first, other_last), head, score in fillers:
        if name in roles:
            continue
        pieces = [with_partners(tree, range(first - start, last + 1 - start))]
        if other_first != NONE:
            pieces.append(range(other_first - start, other_last + 1 - start))
        if all(map(taken.isdisjoint, pieces)):
            taken.update(*pieces)
            spans = tuple([doc[piece.start : piece.stop] for piece in pieces])
            roles[name] = first, Role(name, spans, score, doc[head - start])
    return tuple(role for _, role in sorted(roles.values(), key=lambda pair: pair[0]))
