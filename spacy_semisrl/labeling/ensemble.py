"""Probabilities from a linear model, and from an encoder's if there is one, weighed on dev data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .batch import CandidateBatch, Floats
from .loglinear.scorer import LogLinear
from .loglinear.words import TextBatch

# A second opinion: scores for the choices of the task that is named.
Opinion = Callable[[TextBatch, str, CandidateBatch], Floats]

# How firmly calibration holds on to the mix that it starts from, in nats.
_PRIOR = 5.0
_TINY = 1e-6


class Mix(NamedTuple):
    """The weights of the scores, and what is added to them."""

    linear: float
    encoder: float
    bias: float
    advice: float = 0.0


@dataclass
class Judge:
    task: str
    model: LogLinear
    mix: Mix

    def probabilities(
        self, text: TextBatch, choices: CandidateBatch, opinion: Opinion | None
    ) -> Floats:
        return _mixed(choices, self._scores(text, choices, opinion), self.mix)

    def calibrate(self, text: TextBatch, choices: CandidateBatch, opinion: Opinion | None) -> None:
        """Choose the mix under which the answers of held-out choices are most probable."""
        from scipy.optimize import minimize

        scores, truth, start = (
            self._scores(text, choices, opinion),
            choices.truth(),
            np.array(self.mix),
        )

        def loss(mix: Any) -> float:
            found = _mixed(choices, scores, mix).astype(np.float64)
            logs = np.log(np.where(truth, found, 1 if choices.is_forced else 1 - found) + _TINY)
            return float(_PRIOR * ((mix - start) ** 2).sum() - logs.sum())

        best = minimize(loss, start, method="Powell", options={"xtol": 0.01, "ftol": 1e-4}).x
        self.mix = Mix(*best.round(3).tolist())

    def _scores(
        self, text: TextBatch, choices: CandidateBatch, opinion: Opinion | None
    ) -> Sequence[Any]:
        is_asked = opinion is not None and len(choices.facts)
        second = opinion(text, self.task, choices) if opinion and is_asked else 0
        return self.model.scores(choices), second, 0 if choices.advice is None else choices.advice

    def to_state(self) -> dict[str, Any]:
        return {"task": self.task, "model": self.model.to_state(), "mix": self.mix}

    @classmethod
    def from_state(cls, facts: Sequence[str], state: dict[str, Any]) -> "Judge":
        return cls(state["task"], LogLinear(facts, **state["model"]), Mix(*state["mix"]))


def _mixed(choices: CandidateBatch, scores: Sequence[Any], mix: Any) -> Floats:
    return choices.probabilities(
        mix[0] * scores[0] + mix[1] * scores[1] + mix[2] + mix[3] * scores[2]
    )
