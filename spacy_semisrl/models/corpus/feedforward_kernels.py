"""The inner loops of `feedforward.py`, compiled."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...util.compilation import compiled
from ..arrays import NONE, Floats, Hashes, Ints
from ..batch import marginals

_MAX_LOGIT = 14.0

_Keys = NDArray[np.uint64]


@compiled(nogil=True)
def key_indexes(known: _Keys, keys: _Keys) -> NDArray[np.int32]:
    """Return the index of each key among those that are known, or NONE."""
    found = np.empty(len(keys), np.int32)
    for number, key in enumerate(keys):
        at = np.searchsorted(known, key)
        found[number] = at if at < len(known) and known[at] == key else NONE
    return found


@compiled(nogil=True)
def feature_indexes(known: _Keys, features: Hashes, columns: int) -> NDArray[np.int32]:
    """Return the index of each of the first `columns` features among the known keys, or NONE."""
    found = np.empty((len(features), columns), np.int32)
    for column in range(columns):
        high = np.uint64(column) << np.uint64(32)
        start = np.searchsorted(known, high)
        own = known[start : np.searchsorted(known, high + np.uint64(2**32))]
        for row in range(len(features)):
            if row and features[row, column] == features[row - 1, column]:
                found[row, column] = found[row - 1, column]
                continue
            key = high | np.uint64(features[row, column])
            at = np.searchsorted(own, key)
            found[row, column] = start + at if at < len(own) and own[at] == key else NONE
    return found


@compiled(nogil=True)
def rows_of(row_starts: Ints, decisions: Ints) -> Ints:
    """Return the rows of some decisions."""
    rows = [row for at in decisions for row in range(row_starts[at], row_starts[at + 1])]
    return np.array(rows, np.int64)


@compiled(nogil=True, fastmath=True, inline="always")
def _add(out: Floats, vector: Floats, scale: np.float32) -> None:
    for at in range(len(vector)):
        out[at] += scale * vector[at]


@compiled(nogil=True, fastmath=True, inline="always")
def _dot(one: Floats, other: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@compiled(nogil=True, fastmath=True)
def add_embeddings(out: Floats, table: Floats, indexes: Any, scale: np.float32) -> None:
    """Add to each row of `out` the rows of `table` that it lists."""
    for row in range(len(indexes)):
        for index in indexes[row]:
            if index != NONE:
                _add(out[row], table[index], scale)


@compiled(nogil=True, fastmath=True)
def update_embeddings(
    table: Floats, squares: Floats, indexes: Any, gradients: Floats, rate: float
) -> None:
    """Make an AdaGrad step on the rows of `table` that `add_embeddings` added."""
    for row in range(len(indexes)):
        square = _dot(gradients[row], gradients[row]) / table.shape[1]
        for index in indexes[row]:
            if index != NONE and square > 1e-9:
                squares[index] += square
                _add(table[index], gradients[row], np.float32(-rate / np.sqrt(squares[index])))


_Layout = tuple[Ints, Ints, Ints, NDArray[np.int32]]


@compiled(nogil=True, fastmath=True)
def _score(hidden: Floats, table: Floats, shared: Floats, indexes: Any, out: Floats) -> Floats:
    """Write the logits of one decision to `out`, and return the vectors of its labels."""
    labels = np.zeros((len(indexes), len(shared)), np.float32)
    add_embeddings(labels, table, indexes, np.float32(1))
    for label in range(len(labels)):
        _add(labels[label], shared, np.float32(1))
        for row in range(len(hidden)):
            out[row * len(labels) + label] = _dot(hidden[row], labels[label])
    return labels


@compiled(nogil=True)
def cell_logits(
    hidden: Floats, table: Floats, shared: Floats, layout: _Layout, starts: Ints
) -> Floats:
    """Return the logit of each cell, given the last layer of each row."""
    row_starts, _, label_starts, labels = layout
    logits = np.empty(starts[-1], np.float32)
    for at in range(len(starts) - 1):
        rows = hidden[row_starts[at] : row_starts[at + 1]]
        indexes = labels[label_starts[at] : label_starts[at + 1]]
        _score(rows, table, shared, indexes, logits[starts[at] :])
    return logits


@compiled(nogil=True, fastmath=True)
def learn_labels(
    hidden: Floats,
    weights: tuple[Floats, Floats, Floats],
    layout: _Layout,
    supervision: tuple[Ints, Floats, Floats, bool],
    decisions: Ints,
    rate: float,
) -> tuple[Floats, Floats]:
    """Update the labels' embeddings. Return the gradients of `hidden` and of the shared vector."""
    (table, squares, shared), (row_starts, ranges, label_starts, all_labels) = weights, layout
    gold, sample_weight, repeats, is_forced = supervision
    d_hidden, d_shared, first = np.zeros_like(hidden), np.zeros_like(shared), 0
    for at in decisions:
        count = row_starts[at + 1] - row_starts[at]
        indexes = all_labels[label_starts[at] : label_starts[at + 1]]
        if count and len(indexes):
            errors = np.empty(count * len(indexes), np.float32)
            labels = _score(hidden[first : first + count], table, shared, indexes, errors)
            # Where nearly every row has a role, the logits would grow without bound.
            excess = np.maximum(errors - _MAX_LOGIT, 0)
            marginals(errors, repeats[ranges[at, 0] : ranges[at, 1]], is_forced)
            d_labels = np.zeros_like(labels)
            for label in range(len(labels)):
                for row in range(count):
                    is_gold = gold[row_starts[at] + row] == label
                    cell = row * len(labels) + label
                    error = np.float32((errors[cell] - is_gold + excess[cell]) * sample_weight[at])
                    if abs(error) > 1e-3:
                        _add(d_hidden[first + row], labels[label], error)
                        _add(d_labels[label], hidden[first + row], error)
                _add(d_shared, d_labels[label], np.float32(1))
            update_embeddings(table, squares, indexes, d_labels, rate)
        first += count
    return d_hidden, d_shared


@compiled(nogil=True, fastmath=True)
def adam_step(weights: Floats, gradient: Floats, moments: Floats, step: int, rate: float) -> None:
    """Make a step of Adam in place. `moments` has the running means and squares."""
    size = np.float32(rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step))
    means, squares = moments[0], moments[1]
    for at in range(len(weights)):
        means[at] += np.float32(0.1) * (gradient[at] - means[at])
        squares[at] += np.float32(0.001) * (gradient[at] * gradient[at] - squares[at])
        weights[at] -= size * means[at] / (np.sqrt(squares[at]) + np.float32(1e-6))
