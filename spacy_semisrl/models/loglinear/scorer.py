"""A log-linear scorer over hashed feature templates, trained by AdaGrad."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...util.compilation import compiled
from ...util.progress import track
from ..arrays import Floats, Hashes, Ints, hashes
from ..batch import CandidateBatch, marginals
from ..ensemble import Ensemble, Predictor
from ..text import TextBatch
from .dense import NO_DENSE, DenseArrays, DenseWeights, add_dense_scores, dense_step

_PARTS = 4
_MIN_BITS, _MAX_BITS = 12, 24
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
# Smaller gradients are not worth a visit to their weights.
_NEGLIGIBLE = 2e-3
# Belief propagation stops after a few rounds, so the marginals of a sure row add up to a little
# less than 1, however high its logits are. That gradient never vanishes: it would raise the shared
# weights until `marginals` clips all the labels' logits to one value. So a logit pays this much
# for each unit by which it passes the ceiling.
_CEILING, _PENALTY = 10.0, 0.05
_AT_ONCE, _STRETCHES = 20_000, 24
_MANY_EXAMPLES, _EPOCHS_IF_MANY = 2_000, 4


class AdaGradSettings(NamedTuple):
    """`damping` is the initial sum of squares, which shortens the steps of rare features."""

    epochs: int
    rate: float
    damping: float
    dropout: float
    # The learning rate of word vectors, as a multiple of `rate`
    vector_rate: float = 0.0
    # Whether the result is the mean of the weights over the second half of training, which
    # depends less on the last few examples and on wrong labels
    averaged: bool = False

    def for_examples(self, count: int) -> "AdaGradSettings":
        """Return these settings, with fewer epochs for many examples, which need no more."""
        return self._replace(epochs=_EPOCHS_IF_MANY) if count >= _MANY_EXAMPLES else self


class _Templates(NamedTuple):
    """Feature templates as columns, padded with -1. The first `shared` ignore the label."""

    columns: Ints
    salts: Hashes
    shared: int


class LogLinearScorer:
    """Scores a cell by the sum of the weights of its features, found by the hashing trick.

    A template names the features that it conjoins, as in "frame slot". The `shared` ones have one
    weight for all labels, and the `labelled` ones a weight for each. Templates that differ only in
    a final number, such as near0 and near1, share their weights. A batch's dense features have
    the weights `dense`. The weights of a feature for the labels in `adjacent` lie side by side, so
    that one read from memory serves many.
    """

    def __init__(
        self,
        features: Sequence[str],
        shared: Sequence[str],
        labelled: Sequence[str],
        weights: NDArray[Any] | None = None,
        dense: Mapping[str, Any] | None = None,
        adjacent: Sequence[int] = (),
    ) -> None:
        self.adjacent = list(adjacent)
        self._offsets = {label: offset for offset, label in enumerate(adjacent)}
        self._labels: tuple[Hashes | None, Any] = None, None
        self.dense = DenseWeights(**dense) if dense else None
        self.shared, self.labelled = list(shared), list(labelled)
        names = [*shared, *labelled]
        columns = np.full((len(names), _PARTS), -1)
        for row, name in enumerate(names):
            columns[row, : len(name.split())] = list(map(features.index, name.split()))
        salts = hashes("<" + re.sub(r"\d", "", name) for name in names)
        self._templates = _Templates(columns, salts, len(shared))
        self.weights = np.zeros(2, np.float32) if weights is None else weights.astype(np.float32)

    def train(
        self,
        batch: CandidateBatch,
        order: Ints,
        schedule: AdaGradSettings,
        description: str,
        priors: Sequence[float] = (),
    ) -> None:
        """Fit the weights. Each epoch shuffles the decisions of `order`, which may repeat some.

        The weights of the batch's dense values start from `priors`, and all others from 0.
        """
        assert batch.gold is not None and batch.sample_weight is not None
        count = int((batch.gold >= 0).sum() + 1) * len(self._templates.salts)
        bits = min(max(count.bit_length() + 2, _MIN_BITS), _MAX_BITS)
        # Each weight lies beside its sum of squares, so that one read from memory serves both.
        table = np.zeros((2**bits, 2), np.float32)
        table[:, 1] = schedule.damping
        generator = np.random.default_rng(0)
        order = np.concatenate([generator.permutation(order) for _ in range(schedule.epochs)])
        arrays = self._arrays(batch)
        self.dense = DenseWeights.initial(batch, priors) if batch.dense else None
        dense = self.dense.arrays(batch, schedule.damping) if self.dense else NO_DENSE
        supervision = batch.gold, batch.sample_weight, batch.repeat_factors, batch.is_forced
        rates = schedule.rate, schedule.vector_rate, schedule.dropout
        size = max(len(order) // _STRETCHES, 1) if schedule.averaged else _AT_ONCE
        learned = table[:, 0], dense.vector_weights, dense.value_weights
        means, count = [np.zeros_like(array) for array in learned if schedule.averaged], 0
        for start in track(range(0, len(order), size), description):
            some = order[start : start + size]
            _learn(table, self._templates, arrays, dense, supervision, some, rates, start)
            if 2 * (start + size) > len(order):
                count += 1
                for mean, array in zip(means, learned, strict=False):
                    mean += (array - mean) / count
        for mean, array in zip(means, learned, strict=False):
            array[:] = mean
        # Rounded as they will be stored, so that saving changes no score.
        self.weights = table[:, 0].astype(np.float16).astype(np.float32)

    def predict(self, text: TextBatch, batch: CandidateBatch) -> Floats:
        """Return the logit of each cell."""
        arrays = self._arrays(batch)
        dense = self.dense.arrays(batch) if self.dense else NO_DENSE
        table = self.weights.reshape(-1, 1)
        return _scores(table, self._templates, arrays, dense, batch.cell_starts)

    def _arrays(self, batch: CandidateBatch) -> "_Arrays":
        # A role model's batches all share one array of labels.
        known, labels = self._labels
        if not self._offsets:
            labels = batch.labels
        elif known is not batch.labels:
            labels = np.array([self._offsets.get(k, k) for k in batch.labels.tolist()], np.uint32)
            self._labels = batch.labels, labels
        return batch.features, batch.row_starts, labels, batch.label_ranges

    def to_state(self) -> dict[str, Any]:
        weights = self.weights.astype(np.float16)
        state = {"shared": self.shared, "labelled": self.labelled, "weights": weights}
        return state | {"dense": self.dense and vars(self.dense), "adjacent": self.adjacent}


def loglinear_ensemble(task: str, scorer: LogLinearScorer) -> Ensemble:
    """Return an ensemble whose only member is this scorer."""
    return Ensemble(task, {"loglinear": scorer}, {"loglinear": 1.0})


def ensemble_state(ensemble: Ensemble) -> dict[str, Any]:
    """Return an ensemble's weights, with its log-linear scorer."""
    return ensemble.to_state() | {"loglinear": ensemble.scorers["loglinear"].to_state()}


def load_ensemble(
    state: dict[str, Any], features: Sequence[str], others: Mapping[str, Predictor]
) -> Ensemble:
    """Restore what `ensemble_state` returned, given the other members."""
    scorer = LogLinearScorer(features, **state["loglinear"])
    return Ensemble.from_state(state, {"loglinear": scorer, **others})


_Arrays = tuple[Hashes, Ints, Hashes, Ints]
_Keys = NDArray[np.uint64]


@compiled(nogil=True)
def _keys(templates: _Templates, features: Hashes, start: int, stop: int) -> _Keys:
    """Return the hash of each template for the rows from `start` to `stop`."""
    keys = np.empty((stop - start, len(templates.salts)), np.uint64)
    for row in range(start, stop):
        for number in range(len(templates.salts)):
            key = np.uint64(templates.salts[number])
            for part in range(_PARTS):
                column = templates.columns[number, part]
                if column >= 0:
                    key = (key ^ (key >> np.uint64(29))) * _SPREAD + np.uint64(
                        features[row, column]
                    )
            keys[row - start, number] = (key ^ (key >> np.uint64(29))) * _SPREAD
    return keys


@compiled(nogil=True, inline="always")
def _slot(key: np.uint64, label: np.uint32, size: int) -> np.uint64:
    return ((key >> np.uint64(32)) + np.uint64(label)) & np.uint64(size - 1)


@compiled(nogil=True)
def _score(
    table: Floats, keys: _Keys, shared: int, labels: Hashes, scale: float, out: Floats
) -> None:
    """Write the logits of one decision to `out`. A key of 0 is a feature that is dropped out."""
    for row in range(len(keys)):
        common = np.float32(0)
        for number in range(shared):
            key = keys[row, number]
            if key:
                common += table[_slot(key, np.uint32(0), len(table)), 0]
        for at in range(len(labels)):
            total = common
            for number in range(shared, keys.shape[1]):
                key = keys[row, number]
                if key:
                    total += table[_slot(key, labels[at], len(table)), 0]
            out[row * len(labels) + at] = total * scale


@compiled(nogil=True)
def _scores(
    table: Floats, templates: _Templates, arrays: _Arrays, dense: DenseArrays, starts: Ints
) -> Floats:
    features, row_starts, labels, ranges = arrays
    scores = np.empty(starts[-1], np.float32)
    for number in range(len(ranges)):
        keys = _keys(templates, features, row_starts[number], row_starts[number + 1])
        options = labels[ranges[number, 0] : ranges[number, 1]]
        _score(table, keys, templates.shared, options, 1.0, scores[starts[number] :])
        if len(dense.words):
            cells = scores[starts[number] : starts[number + 1]]
            add_dense_scores(dense, number, row_starts[number], ranges[number], 1.0, cells)
    return scores


@compiled(nogil=True)
def _learn(
    table: Floats,
    templates: _Templates,
    arrays: _Arrays,
    dense: DenseArrays,
    supervision: tuple[Ints, Floats, Floats, bool],
    order: Ints,
    rates: tuple[float, float, float],
    seed: int,
) -> None:
    """Make an AdaGrad update for each decision of `order`."""
    features, row_starts, labels, ranges = arrays
    gold, weights, repeats, is_forced = supervision
    rate, vector_rate, dropout = rates
    noise = np.uint64(seed + 1)
    for number in order:
        start = row_starts[number]
        keys = _keys(templates, features, start, row_starts[number + 1])
        for template in range(keys.shape[1]):
            noise = noise * _SPREAD + np.uint64(1)
            if (noise >> np.uint64(48)) < dropout * 65536:
                for row in range(len(keys)):
                    keys[row, template] = 0
        options = labels[ranges[number, 0] : ranges[number, 1]]
        errors = np.empty(len(keys) * len(options), np.float32)
        _score(table, keys, templates.shared, options, 1 / (1 - dropout), errors)
        scale = 0.0
        if len(dense.words):
            noise = noise * _SPREAD + np.uint64(1)
            scale = ((noise >> np.uint64(48)) >= dropout * 65536) / (1 - dropout)
            add_dense_scores(dense, number, start, ranges[number], scale, errors)
        excess = np.maximum(errors - _CEILING, 0) * (len(keys) > 1 and not is_forced)
        marginals(errors, repeats[ranges[number, 0] : ranges[number, 1]], is_forced)
        for row in range(len(keys)):
            total = 0.0
            for at in range(len(options)):
                cell = row * len(options) + at
                error = errors[cell] - (gold[start + row] == at) + _PENALTY * excess[cell]
                errors[cell] = error = error * weights[number]
                total += error
                if abs(error) > _NEGLIGIBLE:
                    _step(table, keys[row, templates.shared :], options[at], error, rate)
            if abs(total) > _NEGLIGIBLE:
                _step(table, keys[row, : templates.shared], np.uint32(0), total, rate)
        if len(dense.words):
            step = rate * vector_rate if scale else 0.0
            dense_step(dense, number, start, ranges[number], errors, rate, step)


@compiled(nogil=True)
def _step(table: Floats, keys: _Keys, label: np.uint32, error: float, rate: float) -> None:
    for key in keys:
        if key:
            slot = _slot(key, label, len(table))
            table[slot, 1] += error * error
            table[slot, 0] -= rate * error / np.sqrt(table[slot, 1])
