"""The form that all the log-linear decisions take: assigning labels to candidates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..util.compilation import compiled
from .arrays import NONE, Floats, Hashes, Ints, Mask
from .text import Target

_ROUNDS = 3
_MAX_LOGIT = 30.0


class DenseFeatures(NamedTuple):
    """The real-valued features of a CandidateBatch.

    Attributes:
        vectors: Word vectors.
        words: For each row, some indexes into `vectors`, such as its head's and its target's.
        values: For each cell, some numbers such as similarities, whose weights all labels share.
    """

    vectors: Floats
    words: Ints
    values: Floats


@dataclass(frozen=True)
class CandidateBatch:
    """Many decisions, each of which assigns some labels to some candidates.

    For roles, a decision is a target, its rows are spans and its labels are the frame's roles. For
    frames it has one row, the target. A row takes at most one label, and a label at most one row
    unless `repeats` allows more.
    The probability of an assignment is proportional to the exponent of the sum of its logits.

    Attributes:
        task: "targets", "frames" or "roles", or "tags" for a TagBatch.
        features: The hashed feature values of each row.
        positions: For each row, the indexes in the TextBatch of the target's head, and of the
            candidate's head, first word and last word.
        row_starts: The first row of each decision, followed by the number of rows.
        labels: The hashes of the labels' names.
        label_ranges: For each decision, the start and the end of its labels in `labels`.
        is_forced: Whether just one cell of each decision is right: it has one row, or one label.
        gold: The right label of each row, counted within its decision, or NONE.
        sample_weight: How much each decision counts in training.
        targets: For roles, the target of each decision.
        spans: For roles, the pieces of each row: the first and last word of one or two.
        repeats: For each of `labels`, the factor from 0 to 1 by which each row after the first that
            takes it lowers the probability. None is 0 for all.
        dense: Real-valued features.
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
    repeats: Floats | None = None
    dense: DenseFeatures | None = None

    @property
    def repeat_factors(self) -> Floats:
        """`repeats`, with zeros in place of None."""
        return np.zeros(len(self.labels), np.float32) if self.repeats is None else self.repeats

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
        _all_marginals(
            scores, self.cell_starts, self.label_ranges, self.repeat_factors, self.is_forced
        )
        return scores

    def with_rows(self, kept: Mask) -> "CandidateBatch":
        """Return the same decisions over only some of the rows."""
        dense = self.dense and DenseFeatures(
            self.dense.vectors, self.dense.words[kept], self.dense.values[kept[self.cells()[1]]]
        )
        return replace(
            self,
            dense=dense,
            features=self.features[kept],
            positions=self.positions[kept],
            row_starts=np.concatenate([[0], np.cumsum(kept)])[self.row_starts],
            gold=None if self.gold is None else self.gold[kept],
            spans=None if self.spans is None else self.spans[kept],
        )


def joined_batches(batches: Sequence[CandidateBatch]) -> CandidateBatch:
    """Return the decisions of several batches of roles, with their gold labels, as one batch."""
    names = "features", "positions", "label_ranges", "gold", "sample_weight"
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(batch, name) for batch in batches]) for name in names
    }
    counts = np.concatenate([[0], *(np.diff(batch.row_starts) for batch in batches)])
    targets = [target for batch in batches for target in batch.targets]
    return replace(batches[0], **arrays, row_starts=np.cumsum(counts), targets=targets)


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


@compiled(nogil=True)
def _all_marginals(
    scores: Floats, starts: Ints, ranges: Ints, repeats: Floats, is_forced: bool
) -> None:
    for number in range(len(ranges)):
        factors = repeats[ranges[number, 0] : ranges[number, 1]]
        marginals(scores[starts[number] : starts[number + 1]], factors, is_forced)


@compiled(nogil=True)
def marginals(scores: Floats, repeats: Floats, is_forced: bool) -> None:
    """Turn one decision's logits into marginal probabilities in place, by belief propagation.

    `repeats` has the factor of each of its labels.
    """
    width = len(repeats)
    if is_forced or len(scores) <= width:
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
            if repeats[label] > 0:
                _repeatable(scores, odds, by_row, by_label, label, width, repeats[label])
                continue
            total = 1.0
            for cell in range(label, len(scores), width):
                total += by_row[cell]
            for cell in range(label, len(scores), width):
                by_label[cell] = odds[cell] / max(total - by_row[cell], 1.0)
                scores[cell] = by_row[cell] / total


@compiled(nogil=True)
def _repeatable(
    scores: Floats, odds: Any, by_row: Any, by_label: Any, label: int, width: int, factor: float
) -> None:
    """Pass the messages of a label that several rows may take, and write its marginals."""
    total = 0.0
    for cell in range(label, len(scores), width):
        total += np.log1p(factor * by_row[cell])
    for cell in range(label, len(scores), width):
        # The weight of the other rows all staying empty, as a share of their weight with this on
        empty = np.exp(np.log1p(factor * by_row[cell]) - total)
        message = 1 / (empty + max(1 - empty, 0.0) / factor)
        by_label[cell] = odds[cell] * message
        scores[cell] = by_row[cell] * message / (1 + by_row[cell] * message)
