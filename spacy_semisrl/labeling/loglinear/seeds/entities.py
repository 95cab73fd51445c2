"""Keeping dates out of prices, and amounts out of times."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....syntax.entities import AMOUNT, KINDS, NAME, TIME, entity_kind
from ...arrays import Floats, hashes
from ...batch import CandidateBatch
from ...ensemble import Predictor
from ...text import TextBatch

_PENALTY = 4.0


@dataclass
class EntityPreferences(Predictor):
    """Lowers the logit of a word whose kind of entity clashes with those of a role's fillers.

    Learned weights cannot, since a few seeds hold no date that is marked as not being a price.

    Attributes:
        clashes: The kinds of entity that each role rejects.
    """

    clashes: Mapping[str, Sequence[int]]

    @classmethod
    def fit(cls, text: TextBatch, fillers: Iterable[tuple[str, int]]) -> "EntityPreferences":
        """Learn from the role and the head of each filler.

        A role that is mostly times or amounts rejects each kind that it never had.
        """
        types = text.column("entities")
        counts: dict[str, list[int]] = {}
        for role, head in fillers:
            counts.setdefault(role, [0] * KINDS)[entity_kind(types[head])] += 1
        return cls(
            {
                role: [kind for kind in (NAME, TIME, AMOUNT) if not own[kind]]
                for role, own in counts.items()
                if 2 * max(own[TIME], own[AMOUNT]) >= sum(own)
            }
        )

    def predict(self, text: TextBatch, batch: CandidateBatch) -> Floats:
        table = np.zeros((len(batch.labels), KINDS), np.float32)
        for label, kinds in zip(hashes(self.clashes), self.clashes.values(), strict=True):
            table[np.ix_(batch.labels == label, np.array(kinds, np.intp))] = -_PENALTY
        types = text.column("entities")
        row_kinds = np.array([entity_kind(types[w]) for w in batch.positions[:, 1].tolist()], int)
        decisions, rows, labels = batch.cells()
        return table[labels + batch.label_ranges[decisions, 0], row_kinds[rows]]

    def to_state(self) -> Mapping[str, Sequence[int]]:
        return self.clashes
