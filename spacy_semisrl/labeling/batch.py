"""The one kind of decision that all the models make: pairing some rows with some labels.

A row is a candidate span and a label a role, or the one row is a target and a label a frame. Each
row and each label is used at most once, and a pairing is as probable as its scores' sum is high.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .loglinear.words import NONE, Hashes, Ints

Floats = NDArray[np.float32]

_ROUNDS = 3
_HIGHEST = 30.0


@dataclass(frozen=True)
class CandidateBatch:
    """Many decisions. Each has a range of rows and a range of `labels`; its scores lie by row.

    `places` has each row's target, head, first and last word. `answers` has its right label,
    counted within the decision, or NONE. If `is_forced`, a row must take a label.
    """

    facts: Hashes
    places: Ints
    row_starts: Ints
    labels: Hashes
    label_ranges: Ints
    is_forced: bool = False
    answers: Ints | None = None
    weights: Floats | None = None
    # What a third model adds to each score
    advice: Floats | None = None

    @property
    def widths(self) -> Ints:
        return self.label_ranges[:, 1] - self.label_ranges[:, 0]

    @property
    def score_starts(self) -> Ints:
        return np.concatenate([[0], np.cumsum(np.diff(self.row_starts) * self.widths)])

    def cells(self) -> tuple[Ints, Ints, Ints]:
        """For each score: its decision, its row, and its label within the decision."""
        starts = self.score_starts
        decisions = np.arange(len(starts) - 1).repeat(np.diff(starts))
        rows, labels = np.divmod(np.arange(starts[-1]) - starts[decisions], self.widths[decisions])
        return decisions, rows + self.row_starts[decisions], labels

    def truth(self) -> NDArray[np.bool_]:
        assert self.answers is not None
        _, rows, labels = self.cells()
        return self.answers[rows] == labels

    def probabilities(self, scores: Floats) -> Floats:
        starts, scores = self.score_starts, scores.astype(np.float32)
        _all_marginals(scores, starts, self.widths, self.is_forced)
        return scores

    def with_rows(self, kept: NDArray[np.bool_]) -> "CandidateBatch":
        return replace(
            self,
            facts=self.facts[kept],
            places=self.places[kept],
            row_starts=np.concatenate([[0], np.cumsum(kept)])[self.row_starts],
            answers=None if self.answers is None else self.answers[kept],
        )


def each_by_itself(
    facts: Hashes, places: Ints, is_right: Any = None, weights: Floats | None = None
) -> CandidateBatch:
    """Yes or no for each row."""
    ranges = np.tile(np.array([0, 1]), (len(facts), 1))
    answers = None if is_right is None else np.where(is_right, 0, NONE)
    starts = np.arange(len(facts) + 1)
    return CandidateBatch(
        facts, places, starts, np.ones(1, np.uint32), ranges, False, answers, weights
    )


@njit(cache=True, nogil=True)
def _all_marginals(scores: Floats, starts: Ints, widths: Ints, is_forced: bool) -> None:
    for number in range(len(widths)):
        marginals(scores[starts[number] : starts[number + 1]], widths[number], is_forced)


@njit(cache=True, nogil=True)
def marginals(scores: Floats, width: int, is_forced: bool) -> None:
    """Turn one decision's scores into the probability of each pair, by belief propagation."""
    if len(scores) <= width:
        highest = -np.inf if is_forced else 0.0
        for score in scores:
            highest = max(highest, score)
        total = 0.0 if is_forced else np.exp(-highest)
        for cell in range(len(scores)):
            scores[cell] = np.exp(scores[cell] - highest)
            total += scores[cell]
        for cell in range(len(scores)):
            scores[cell] /= total
        return
    # Each pair's odds, over what its row could otherwise take, and over what its label could.
    odds, by_row, by_label = np.empty(len(scores)), np.empty(len(scores)), np.empty(len(scores))
    for cell in range(len(scores)):
        odds[cell] = by_label[cell] = np.exp(min(scores[cell], _HIGHEST))
    for _ in range(_ROUNDS):
        for start in range(0, len(scores), width):
            total = 1.0
            for cell in range(start, start + width):
                total += by_label[cell]
            for cell in range(start, start + width):
                by_row[cell] = odds[cell] / max(total - by_label[cell], 1.0)
        for label in range(width):
            total = 1.0
            for cell in range(label, len(scores), width):
                total += by_row[cell]
            for cell in range(label, len(scores), width):
                by_label[cell] = odds[cell] / max(total - by_row[cell], 1.0)
                scores[cell] = by_row[cell] / total
