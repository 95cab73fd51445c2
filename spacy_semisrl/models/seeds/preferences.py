"""Selectional preferences that keep dates out of prices, and adverbs out of buyers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...syntax.entities import AMOUNT, KINDS, NAME, NO_ENTITY, TIME, entity_kind
from ..arrays import Floats, hashes
from ..batch import CandidateBatch
from ..ensemble import Predictor
from ..text import TextBatch

# A role rejects a kind that at most this share of its fillers has.
_RARE = 0.15
NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
# One more kind beside those of entities. Adjectives are not of it, as taggers take nouns for them.
_NO_NOMINAL = KINDS
_MAY_BE_NOMINAL = (*NOMINAL, "ADJ", "X", "SYM")
# The logit that a rejected word loses, by its kind. The recognizer misses some entities.
_PENALTIES = 1.5, 4.0, 4.0, 4.0, 2.5


@dataclass
class SelectionalPreferences(Predictor):
    """Lowers the logit of a word whose kind clashes with those of a role's fillers.

    Learned weights cannot, since a few seeds hold no date that is marked as not being a price.

    Attributes:
        clashes: The kinds that each role rejects: kinds of entity, or _NO_NOMINAL.
    """

    clashes: Mapping[str, Sequence[int]]

    @classmethod
    def fit(cls, text: TextBatch, fillers: Iterable[tuple[str, int]]) -> "SelectionalPreferences":
        """Learn from the role and the head of each filler.

        A role that is mostly times or amounts rejects each kind of entity that it seldom had,
        and a role that nearly always had nominals rejects other words.
        """
        counts: dict[str, Counter[int]] = {}
        for role, head in fillers:
            counts.setdefault(role, Counter()).update(_kinds(text, [head]))
        clashes = {}
        for role, own in counts.items():
            is_measure = 2 * max(own[TIME], own[AMOUNT]) >= own.total()
            kinds = (NO_ENTITY, NAME, TIME, AMOUNT, _NO_NOMINAL) if is_measure else (_NO_NOMINAL,)
            clashes[role] = [kind for kind in kinds if own[kind] <= _RARE * own.total()]
        return cls(clashes)

    def predict(self, text: TextBatch, batch: CandidateBatch) -> Floats:
        table = np.zeros((len(batch.labels), len(_PENALTIES)), np.float32)
        for label, kinds in zip(hashes(self.clashes), self.clashes.values(), strict=True):
            table[np.ix_(batch.labels == label, np.array(kinds, np.intp))] = 1
        table *= np.negative(_PENALTIES, dtype=np.float32)
        row_kinds = np.array(_kinds(text, batch.positions[:, 1].tolist()), np.intp)
        decisions, rows, labels = batch.cells()
        return table[labels + batch.label_ranges[decisions, 0], row_kinds[rows]]

    def to_state(self) -> Mapping[str, Sequence[int]]:
        return self.clashes


def _kinds(text: TextBatch, words: Iterable[int]) -> list[int]:
    """Return each word's kind of entity or, if it is neither one nor a nominal, _NO_NOMINAL."""
    types, pos = text.column("entities"), text.column("pos")
    return [
        entity_kind(types[word]) or (NO_ENTITY if pos[word] in _MAY_BE_NOMINAL else _NO_NOMINAL)
        for word in words
    ]
