"""The form that all the log-linear decisions take: assigning labels to candidates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from .arrays import NONE, Floats, Hashes, Ints, Mask
from .text import Target

_ROUNDS = 3
_MAX_LOGIT = 30.0


@dataclass(frozen=True)
class CandidateBatch:
    """Many decisions, each of which assigns some labels to some candidates.

    For roles, a decision is a target, its rows are spans and its labels are the frame's roles. For
    frames it has one row, the target. A row takes at most one label, and a label at most one row.
    The probability of an assignment is proportional to the exponent of the sum of its logits.

    Attributes:
        task: "targets", "frames" or "roles".
        features: The hashed feature values of each row.
        positions: For each row, the indexes in the TextBatch of the target's head, and of the
            candidate's head, first word and last word.
        row_starts: The first row of each decision, followed by the number of rows.
        labels: The hashes of the labels' names.
        label_ranges: For each decision, the start and the end of its labels in `labels`.
        is_forced: Whether every row must take a label.
        gold: The right label of each row, counted within its decision, or NONE.
        sample_weight: How much each decision counts in training.
        targets: For roles, the target of each decision.
        spans: For roles, the pieces of each row: the first and last word of one or two.
    """

    task: str
    features: Hashes
    positions: Ints
    row_starts: Ints
    labels: Hashes
    label_ranges: Ints
    is_forced: bool = False
    gold: Ints | None = None
    sample_weight: Floats | None = None
    targets: Sequence[Target] = ()
    spans: Ints | None = None

    @property
    def widths(self) -> Ints:
        """The number of labels of each decision."""
        return self.label_ranges[:, 1] - self.label_ranges[:, 0]

    @property
    def cell_starts(self) -> Ints:
        """The first cell of each decision, followed by the number of cells."""
        return np.concatenate([[0], np.cumsum(np.diff(self.row_starts) * self.widths)])

    def cells(self) -> tuple[Ints, Ints, Ints]:
        """Return every pair of a row and a label: its decision, its row, and its label's index."""
        starts = self.cell_starts
        decisions = np.arange(len(starts) - 1).repeat(np.diff(starts))
        rows, labels = np.divmod(np.arange(starts[-1]) - starts[decisions], self.widths[decisions])
        return decisions, rows + self.row_starts[decisions], labels

    def is_gold(self) -> Mask:
        """Return, for each cell, whether its label is its row's right one."""
        assert self.gold is not None
        _, rows, labels = self.cells()
        return self.gold[rows] == labels

    def probabilities(self, logits: Floats) -> Floats:
        """Return the marginal probability of each cell."""
        scores = logits.astype(np.float32)
        _all_marginals(scores, self.cell_starts, self.widths, self.is_forced)
        return scores

    def with_rows(self, kept: Mask) -> "CandidateBatch":
        """Return the same decisions over only some of the rows."""
        return replace(
            self,
            features=self.features[kept],
            positions=self.positions[kept],
            row_starts=np.concatenate([[0], np.cumsum(kept)])[self.row_starts],
            gold=None if self.gold is None else self.gold[kept],
            spans=None if self.spans is None else self.spans[kept],
        )


def binary_batch(
    task: str,
    features: Hashes,
    positions: Ints,
    is_positive: Mask | None = None,
    sample_weight: Floats | None = None,
) -> CandidateBatch:
    """Return a batch in which each row is a decision of its own, between yes and no."""
    ranges = np.tile(np.array([0, 1]), (len(features), 1))
    gold = None if is_positive is None else np.where(is_positive, 0, NONE)
    starts, labels = np.arange(len(features) + 1), np.ones(1, np.uint32)
    return CandidateBatch(
        task, features, positions, starts, labels, ranges, False, gold, sample_weight
    )


@njit(cache=True, nogil=True)
def _all_marginals(scores: Floats, starts: Ints, widths: Ints, is_forced: bool) -> None:
    for number in range(len(widths)):
        marginals(scores[starts[number] : starts[number + 1]], widths[number], is_forced)


@njit(cache=True, nogil=True)
def marginals(scores: Floats, width: int, is_forced: bool) -> None:
    """Turn one decision's logits into marginal probabilities in place, by belief propagation."""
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
        odds[cell] = by_label[cell] = np.exp(min(scores[cell], _MAX_LOGIT))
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
