"""A log-linear model of Choices over hashed conjunctions of facts, trained by AdaGrad."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...progress import track
from ..batch import CandidateBatch, Floats, marginals
from .words import Hashes, Ints, hashes

_PARTS = 4
_FEWEST_BITS, _MOST_BITS = 12, 24
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
# Smaller gradients are not worth a visit to their weights.
_NEGLIGIBLE = 2e-3
_AT_ONCE = 20_000


class Schedule(NamedTuple):
    """`damping` keeps a feature that was seldom seen from taking full steps."""

    epochs: int
    rate: float
    damping: float
    dropout: float


class _Templates(NamedTuple):
    """The first `shared` hold for any label. Unused columns are -1."""

    columns: Ints
    salts: Hashes
    shared: int


class LogLinear:
    """Templates that differ only in a final number, such as near0 and near1, share weights."""

    def __init__(
        self,
        facts: Sequence[str],
        shared: Sequence[str],
        labelled: Sequence[str],
        weights: NDArray[Any] | None = None,
    ) -> None:
        self.shared, self.labelled = list(shared), list(labelled)
        names = [*shared, *labelled]
        columns = np.full((len(names), _PARTS), -1)
        for row, name in enumerate(names):
            columns[row, : len(name.split())] = list(map(facts.index, name.split()))
        salts = hashes("<" + re.sub(r"\d", "", name) for name in names)
        self._templates = _Templates(columns, salts, len(shared))
        self.weights = np.zeros(2, np.float32) if weights is None else weights.astype(np.float32)

    def fit(
        self, choices: CandidateBatch, order: Ints, schedule: Schedule, description: str
    ) -> None:
        """An epoch goes through the decisions that `order` lists, which may repeat some."""
        assert choices.answers is not None and choices.weights is not None
        features = int((choices.answers >= 0).sum() + 1) * len(self._templates.salts)
        bits = min(max(features.bit_length() + 2, _FEWEST_BITS), _MOST_BITS)
        # Each weight lies beside its sum of squares, so that one read from memory serves both.
        table = np.zeros((2**bits, 2), np.float32)
        table[:, 1] = schedule.damping
        generator = np.random.default_rng(0)
        order = np.concatenate([generator.permutation(order) for _ in range(schedule.epochs)])
        arrays = choices.facts, choices.row_starts, choices.labels, choices.label_ranges
        for start in track(range(0, len(order), _AT_ONCE), description):
            some = order[start : start + _AT_ONCE]
            lessons = choices.answers, choices.weights, choices.is_forced
            _learn(
                table,
                self._templates,
                arrays,
                lessons,
                some,
                schedule.rate,
                schedule.dropout,
                start,
            )
        # As they will be stored.
        self.weights = table[:, 0].astype(np.float16).astype(np.float32)

    def scores(self, choices: CandidateBatch) -> Floats:
        arrays = choices.facts, choices.row_starts, choices.labels, choices.label_ranges
        return _scores(self.weights.reshape(-1, 1), self._templates, arrays, choices.score_starts)

    def to_state(self) -> dict[str, Any]:
        weights = self.weights.astype(np.float16)
        return {"shared": self.shared, "labelled": self.labelled, "weights": weights}


_Arrays = tuple[Hashes, Ints, Hashes, Ints]
_Keys = NDArray[np.uint64]


@njit(cache=True, nogil=True)
def _keys(templates: _Templates, facts: Hashes, start: int, stop: int) -> _Keys:
    keys = np.empty((stop - start, len(templates.salts)), np.uint64)
    for row in range(start, stop):
        for number in range(len(templates.salts)):
            key = np.uint64(templates.salts[number])
            for part in range(_PARTS):
                column = templates.columns[number, part]
                if column >= 0:
                    key = (key ^ (key >> np.uint64(29))) * _SPREAD + np.uint64(facts[row, column])
            keys[row - start, number] = (key ^ (key >> np.uint64(29))) * _SPREAD
    return keys


@njit(cache=True, nogil=True, inline="always")
def _place(key: np.uint64, label: np.uint32, size: int) -> np.uint64:
    return ((key >> np.uint64(32)) + np.uint64(label)) & np.uint64(size - 1)


@njit(cache=True, nogil=True)
def _score(
    table: Floats, keys: _Keys, shared: int, labels: Hashes, scale: float, out: Floats
) -> None:
    """A key of 0 is a feature that is dropped."""
    for row in range(len(keys)):
        common = np.float32(0)
        for number in range(shared):
            key = keys[row, number]
            if key:
                common += table[_place(key, np.uint32(0), len(table)), 0]
        for at in range(len(labels)):
            total = common
            for number in range(shared, keys.shape[1]):
                key = keys[row, number]
                if key:
                    total += table[_place(key, labels[at], len(table)), 0]
            out[row * len(labels) + at] = total * scale


@njit(cache=True, nogil=True)
def _scores(table: Floats, templates: _Templates, arrays: _Arrays, starts: Ints) -> Floats:
    facts, row_starts, labels, ranges = arrays
    scores = np.empty(starts[-1], np.float32)
    for number in range(len(ranges)):
        keys = _keys(templates, facts, row_starts[number], row_starts[number + 1])
        own = labels[ranges[number, 0] : ranges[number, 1]]
        _score(table, keys, templates.shared, own, 1.0, scores[starts[number] :])
    return scores


@njit(cache=True, nogil=True)
def _learn(
    table: Floats,
    templates: _Templates,
    arrays: _Arrays,
    lessons: tuple[Ints, Floats, bool],
    order: Ints,
    rate: float,
    dropout: float,
    seed: int,
) -> None:
    facts, row_starts, labels, ranges = arrays
    answers, weights, is_forced = lessons
    noise = np.uint64(seed + 1)
    for number in order:
        start = row_starts[number]
        keys = _keys(templates, facts, start, row_starts[number + 1])
        for template in range(keys.shape[1]):
            noise = noise * _SPREAD + np.uint64(1)
            if (noise >> np.uint64(48)) < dropout * 65536:
                for row in range(len(keys)):
                    keys[row, template] = 0
        own = labels[ranges[number, 0] : ranges[number, 1]]
        errors = np.empty(len(keys) * len(own), np.float32)
        _score(table, keys, templates.shared, own, 1 / (1 - dropout), errors)
        marginals(errors, len(own), is_forced)
        for row in range(len(keys)):
            total = 0.0
            for at in range(len(own)):
                error = (errors[row * len(own) + at] - (answers[start + row] == at)) * weights[
                    number
                ]
                total += error
                if abs(error) > _NEGLIGIBLE:
                    _step(table, keys[row, templates.shared :], own[at], error, rate)
            if abs(total) > _NEGLIGIBLE:
                _step(table, keys[row, : templates.shared], np.uint32(0), total, rate)


@njit(cache=True, nogil=True)
def _step(table: Floats, keys: _Keys, label: np.uint32, error: float, rate: float) -> None:
    for key in keys:
        if key:
            place = _place(key, label, len(table))
            table[place, 1] += error * error
            table[place, 0] -= rate * error / np.sqrt(table[place, 1])
