"""The weights of real-valued features in a log-linear scorer, and their AdaGrad updates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...util.compilation import compiled
from ..arrays import Floats, Hashes, Ints
from ..batch import CandidateBatch

# Smaller gradients are not worth a pass over a vector.
_NEGLIGIBLE = 5e-3


class DenseArrays(NamedTuple):
    """A batch's DenseFeatures and their weights, for compiled code.

    `label_rows` has the row of `vector_weights` for each of the batch's labels. The squares are
    AdaGrad's sums, of which a whole vector has one.
    """

    vectors: Floats
    words: Ints
    values: Floats
    cell_starts: Ints
    label_rows: Ints
    vector_weights: Floats
    value_weights: Floats
    vector_squares: Floats
    value_squares: Floats


def _empty(dimensions: int, dtype: type = np.float32) -> np.ndarray:
    return np.zeros((0,) * dimensions, dtype)


NO_DENSE = DenseArrays(
    *(_empty(2), _empty(2, np.int64), _empty(2), _empty(1, np.int64), _empty(1, np.int64)),
    *(_empty(3), _empty(1), _empty(2), _empty(1)),
)


@dataclass
class DenseWeights:
    """The weights of DenseFeatures.

    Attributes:
        labels: The hashes of the labels, sorted.
        vector_weights: For each label, a vector for each column of `DenseFeatures.words`. A last
            row is shared by all labels.
        value_weights: The weight of each value.
    """

    labels: Hashes
    vector_weights: Floats
    value_weights: Floats

    def __post_init__(self) -> None:
        # Stored arrays come back read-only, for which Numba would compile once more.
        self.vector_weights = np.array(self.vector_weights, np.float32)
        self.value_weights = np.array(self.value_weights, np.float32)

    @classmethod
    def initial(cls, batch: CandidateBatch, priors: Sequence[float]) -> "DenseWeights":
        """Return zeros for the vectors of a training batch, and `priors` for its values."""
        assert batch.dense
        labels = np.unique(batch.labels)
        shape = len(labels) + 1, batch.dense.words.shape[1], batch.dense.vectors.shape[1]
        return cls(labels, np.zeros(shape, np.float32), np.array(priors, np.float32))

    def arrays(self, batch: CandidateBatch, damping: float = 1.0) -> DenseArrays:
        """Return the weights with a batch whose labels all occurred in training."""
        assert batch.dense
        return DenseArrays(
            *batch.dense,
            batch.cell_starts,
            self.labels.searchsorted(batch.labels),
            self.vector_weights,
            self.value_weights,
            np.full(self.vector_weights.shape[:2], damping, np.float32),
            np.full(len(self.value_weights), damping, np.float32),
        )


@compiled(nogil=True, fastmath=True)
def _dot(one: Floats, other: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@compiled(nogil=True)
def add_dense_scores(
    dense: DenseArrays, decision: int, first_row: int, labels: Ints, scale: float, out: Floats
) -> None:
    """Add to one decision's logits. `labels` is its range, and `scale` multiplies its vectors."""
    width, first_cell = labels[1] - labels[0], dense.cell_starts[decision]
    for cell in range(len(out)):
        out[cell] += _dot(dense.values[first_cell + cell], dense.value_weights)
    for row in range(len(out) // max(width, 1) if scale else 0):
        for block in range(dense.words.shape[1]):
            vector = dense.vectors[dense.words[first_row + row, block]]
            shared = _dot(vector, dense.vector_weights[-1, block])
            for at in range(width):
                own = _dot(vector, dense.vector_weights[dense.label_rows[labels[0] + at], block])
                out[row * width + at] += (shared + own) * scale


@compiled(nogil=True)
def dense_step(
    dense: DenseArrays,
    decision: int,
    first_row: int,
    labels: Ints,
    errors: Floats,
    value_rate: float,
    vector_rate: float,
) -> None:
    """Update the weights by the gradients `errors` of one decision's logits."""
    width, first_cell = labels[1] - labels[0], dense.cell_starts[decision]
    for number in range(len(dense.value_weights)):
        gradient = 0.0
        for cell in range(len(errors)):
            gradient += errors[cell] * dense.values[first_cell + cell, number]
        dense.value_squares[number] += gradient * gradient
        dense.value_weights[number] -= value_rate * gradient / np.sqrt(dense.value_squares[number])
    for row in range(len(errors) // max(width, 1) if vector_rate else 0):
        total = 0.0
        for at in range(width):
            total += errors[row * width + at]
            label = dense.label_rows[labels[0] + at]
            _vector_step(dense, first_row + row, label, errors[row * width + at], vector_rate)
        if width > 1:
            _vector_step(dense, first_row + row, len(dense.vector_weights) - 1, total, vector_rate)


@compiled(nogil=True, fastmath=True)
def _vector_step(dense: DenseArrays, row: int, label: int, error: float, rate: float) -> None:
    for block in range(dense.words.shape[1] if abs(error) > _NEGLIGIBLE else 0):
        dense.vector_squares[label, block] += error * error
        step = np.float32(rate * error / np.sqrt(dense.vector_squares[label, block]))
        weights, vector = dense.vector_weights[label, block], dense.vectors[dense.words[row, block]]
        for at in range(len(vector)):
            weights[at] -= step * vector[at]
