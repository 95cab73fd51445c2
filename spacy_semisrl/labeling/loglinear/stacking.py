"""What the SVMs of the method "seeds" say. With few seeds they know best."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ...frames import Role
from ...syntax.phrases import without_punctuation
from ..batch import Floats
from ..svm.roles import Labeler
from .candidates import SUBTREE
from .fillers import Rows
from .targets import Target
from .words import NONE, Ints, TextBatch

# A role that is less probable is not advised.
_LEAST = 0.1


class Advice:
    def __init__(self, advisor: Labeler, targets: Sequence[Target]) -> None:
        self._targets = targets
        self._roles = [its or () for its in advisor.roles([its[:3] for its in targets], _LEAST)]

    def added_to(
        self, text: TextBatch, candidates: Ints, starts: Ints, known: Iterable[Rows]
    ) -> tuple[Ints, Ints]:
        """The candidates, with one more for each advised role that none of them has."""
        owners, added = [], []
        for number, rows in enumerate(known):
            for role in self._roles[number]:
                if rows.of(role, or_piece=False) is None:
                    owners.append(number)
                    added.append(_candidate(text, self._targets[number], role))
        if not added:
            return candidates, starts
        grown = np.insert(candidates, starts[1:][owners], added, axis=0)
        return grown, starts + np.searchsorted(owners, np.arange(len(starts)))

    def strengths(
        self, known: Iterable[Rows], names: Iterable[Sequence[str]], shape: tuple[int, int]
    ) -> Floats:
        """For each row and label: 0, or more the more probable the advisor finds it."""
        table = np.zeros(shape, np.float32)
        for roles, rows, own in zip(self._roles, known, names, strict=True):
            for role in roles:
                if (row := rows.of(role)) is not None and role.score:
                    odds = role.score / (1.001 - role.score)
                    table[row, own.index(role.name)] = math.log(2 * odds / _LEAST)
        return table


def _candidate(text: TextBatch, target: Target, role: Role) -> list[int]:
    tree, start = target.tree, text.starts[target.tree]
    pieces = [without_punctuation(tree, range(its.start, its.end)) for its in role.spans[:2]]
    ends = [start + word for piece in pieces for word in (piece[0], piece[-1])]
    node, anchor = start + tree.top(pieces[0]), start + tree.top(target.words)
    return [*[*ends, NONE, NONE][:4], node, anchor, 0, SUBTREE, NONE]
