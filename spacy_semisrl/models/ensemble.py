"""Combining the scores of several models: a weighted sum of logits, calibrated on dev data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from .arrays import Floats
from .text import TextBatch

if TYPE_CHECKING:
    from .batch import CandidateBatch

# The strength of the Gaussian prior that ties calibration to the weights it starts from.
_PRIOR = 5.0
_EPSILON = 1e-6


class Predictor(Protocol):
    """A member of an ensemble."""

    def predict(self, text: TextBatch, batch: "CandidateBatch") -> Floats:
        """Return a logit for each pair of a candidate and a label, ordered as `batch.cells()`."""

    def to_state(self) -> Any:
        """Return what it has learned, as data that msgpack can store."""


class Scorer(Predictor, Protocol):
    """A member that a config adds, by naming a registered function under `scorers`.

    One object serves all the tasks of its component, which `batch.task` tells apart.
    """

    def fit(self, text: TextBatch, batch: "CandidateBatch") -> None:
        """Learn one task from candidates that have `gold` labels and a `sample_weight`."""

    def from_state(self, state: Any) -> None:
        """Restore what `to_state` returned."""


@dataclass
class Ensemble:
    """The scorers of one task, whose logits are weighted and added.

    Attributes:
        task: "targets", "frames" or "roles".
        scorers: The scorers by name.
        weights: The weight of each scorer's logits, by the same names.
        bias: What is added to every logit.
    """

    task: str
    scorers: dict[str, Predictor]
    weights: dict[str, float]
    bias: float = 0.0

    def add(self, name: str, scorer: Predictor, weight: float = 1.0) -> None:
        """Make a scorer a member."""
        self.scorers[name], self.weights[name] = scorer, weight

    def probabilities(self, text: TextBatch, batch: "CandidateBatch") -> Floats:
        """Return the probability of each pair of a candidate and a label."""
        return _combined(batch, self._logits(text, batch), [*self.weights.values(), self.bias])

    def calibrate(self, text: TextBatch, batch: "CandidateBatch") -> None:
        """Set the weights and the bias to maximise the likelihood of held-out gold labels."""
        from scipy.optimize import minimize

        logits, is_gold = self._logits(text, batch), batch.is_gold()
        start = np.array([*self.weights.values(), self.bias])

        def loss(parameters: Any) -> float:
            predicted = _combined(batch, logits, parameters).astype(np.float64)
            likelihoods = np.where(is_gold, predicted, 1 if batch.is_forced else 1 - predicted)
            penalty = _PRIOR * ((parameters - start) ** 2).sum()
            return float(penalty - np.log(likelihoods + _EPSILON).sum())

        best = minimize(loss, start, method="Powell", options={"xtol": 0.01, "ftol": 1e-4}).x
        *weights, self.bias = best.round(3).tolist()
        self.weights = dict(zip(self.weights, weights, strict=True))

    def _logits(self, text: TextBatch, batch: "CandidateBatch") -> list[Floats]:
        if not batch.cell_starts[-1]:
            return [np.zeros(0, np.float32) for _ in self.weights]
        return [self.scorers[name].predict(text, batch) for name in self.weights]

    def to_state(self) -> dict[str, Any]:
        """Return the weights. Each scorer is stored by whatever owns it."""
        return {"task": self.task, "weights": self.weights, "bias": self.bias}

    @classmethod
    def from_state(cls, state: dict[str, Any], scorers: Mapping[str, Predictor]) -> "Ensemble":
        """Restore an ensemble over those of `scorers` that its weights name."""
        members = {name: scorers[name] for name in state["weights"]}
        return cls(state["task"], members, dict(state["weights"]), state["bias"])


def _combined(batch: "CandidateBatch", logits: Sequence[Floats], parameters: Any) -> Floats:
    *weights, bias = parameters
    total = sum(weight * scores for weight, scores in zip(weights, logits, strict=True))
    return batch.probabilities(total + bias)
