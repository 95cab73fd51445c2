"""A Thinc model, such as `semisrl.Encoder.v1`, as a member of the ensembles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from thinc.api import Model

from ...arrays import Floats
from ...ensemble import Scorer
from ...text import TextBatch

if TYPE_CHECKING:
    from ...batch import CandidateBatch

# Constant, so that a decision counts the same in a small batch as in a large one.
_GRADIENT_SCALE = 100


@dataclass
class ThincScorer(Scorer):
    """Scores with a model that maps a TextBatch and some CandidateBatches to their logits."""

    model: Model[Any, Any]

    def fit(self, text: TextBatch, batch: "CandidateBatch") -> None:
        """Do nothing: the model learns in steps, through `backprop` and an optimizer."""

    def predict(self, text: TextBatch, batch: "CandidateBatch") -> Floats:
        return self.model.predict((text, [batch]))[0]

    def backprop(self, text: TextBatch, batches: Sequence["CandidateBatch"]) -> float:
        """Add the gradient of the log loss on gold batches, and return their squared error.

        The model learns alone, not as a residual: on their own training data the other members of
        an ensemble are almost never wrong, and would leave it nothing to learn.
        """
        logits, backprop = self.model.begin_update((text, batches))
        errors = []
        for batch, scores in zip(batches, logits, strict=True):
            assert batch.sample_weight is not None
            error = batch.probabilities(scores) - batch.is_gold()
            errors.append((error * batch.sample_weight[batch.cells()[0]]).astype(np.float32))
        backprop([error / _GRADIENT_SCALE for error in errors])
        return float(sum((error**2).sum() for error in errors))

    def to_state(self) -> bytes:
        return self.model.to_bytes()

    def from_state(self, state: bytes) -> None:
        self.model.from_bytes(state)
