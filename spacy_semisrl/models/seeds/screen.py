"""Telling from a word alone, with no sentence and no parse, whether it is worth trying."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...data.frames import NO_FRAME
from ...syntax.lexicon import PredicateType
from ..arrays import NONE, Floats, Mask, hashes
from ..batch import CandidateBatch, DenseFeatures, binary_batch
from ..loglinear.scorer import AdaGradSettings, LogLinearScorer
from ..text import TextBatch
from .lexicon import STEM
from .similarity import SeedPredicates

_FEATURES = ("lemma", "predicate", "stem")
_TEMPLATES = ("", *_FEATURES)
_PRIORS = (-4.0, 2.0, 1.0, 2.0, 1.0, 1.0)
_TRAINING = AdaGradSettings(4, rate=0.1, damping=0.3, dropout=0.1, vector_rate=10.0, averaged=True)
# A less likely word is never tried. Where events are sparse, the floor rises from here.
_MIN_FLOOR = 0.04
# The floor may cost this share of the targets whose word has been a target before. They are the
# least likely, of which the frame model would find few.
_GIVEN_UP = 0.06


@dataclass
class WordScreen:
    """The first stage of a cascade: a logistic regression on what a predicate is out of context.

    The frame model sees only the words that pass, so `label --filter` loses nothing by leaving
    a sentence that has none unparsed.

    Attributes:
        floor: A word passes if it is likely to be a target in at least this share of its uses.
    """

    scorer: LogLinearScorer
    seeds: SeedPredicates
    floor: float = _MIN_FLOOR

    @classmethod
    def fit(
        cls,
        seeds: SeedPredicates,
        uses: Sequence[tuple[PredicateType, str]],
        sample_weight: Sequence[float],
        max_floor: float,
    ) -> "WordScreen":
        """Train on uses of predicates, each with its frame or NO_FRAME."""
        screen = cls(LogLinearScorer(_FEATURES, (), _TEMPLATES), seeds)
        gold = np.array([NONE if frame == NO_FRAME else 0 for _, frame in uses])
        weights = np.array(sample_weight, np.float32)
        batch = replace(screen._batch(uses), gold=gold, sample_weight=weights)
        screen.scorer.train(batch, np.arange(len(uses)), _TRAINING, "Learning words", _PRIORS)
        targets = Counter(predicate for predicate, frame in uses if frame != NO_FRAME)
        repeated = [predicate for predicate in targets.elements() if targets[predicate] > 1]
        if repeated:
            floor = np.quantile(screen._probabilities(repeated), _GIVEN_UP)
            screen.floor = max(min(float(floor), max_floor), _MIN_FLOOR)
        return screen

    def passes(self, predicates: Sequence[PredicateType]) -> Mask:
        """Return whether each predicate is to be tried."""
        return self._probabilities(predicates) >= self.floor

    def _probabilities(self, predicates: Sequence[PredicateType]) -> Floats:
        batch = self._batch([(predicate, NO_FRAME) for predicate in predicates])
        return batch.probabilities(self.scorer.predict(TextBatch(()), batch))

    def _batch(self, uses: Sequence[tuple[PredicateType, str]]) -> CandidateBatch:
        row_of = {use: row for row, use in enumerate(dict.fromkeys(uses))}
        rows = np.fromiter(map(row_of.__getitem__, uses), np.int64)
        predicates, frames = zip(*row_of, strict=True)
        values = self.seeds.similarities(predicates, frames).max(axis=1)
        # The first similarity depends on the word class, which takes a tagger. It becomes the bias.
        values[:, 0] = 1
        vectors = np.hstack(self.seeds.embeddings.of_lemmas([p.lemma for p in predicates]))
        features = hashes(
            value for p in predicates for value in (p.lemma, str(p), p.lemma[:STEM])
        ).reshape(-1, len(_FEATURES))
        batch = binary_batch("targets", features[rows], np.zeros((len(rows), 0), np.int64))
        return replace(batch, dense=DenseFeatures(vectors, rows[:, None], values[rows]))

    def to_state(self) -> dict[str, Any]:
        """Return the weights and the floor."""
        return {"scorer": self.scorer.to_state(), "floor": self.floor}

    @classmethod
    def from_state(cls, state: dict[str, Any], seeds: SeedPredicates) -> "WordScreen":
        """Restore what `to_state` returned."""
        return cls(LogLinearScorer(_FEATURES, **state["scorer"]), seeds, state["floor"])
