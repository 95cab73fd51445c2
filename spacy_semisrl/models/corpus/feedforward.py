"""A small neural network for roles, over the log-linear features and over word vectors.

It finds the conjunctions that no template lists, and its errors differ enough for the two to gain
from each other. It runs on NumPy and Numba.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab

from ...corpus.vectors import model_vectors
from ...util.progress import track
from ..arrays import NONE, Floats, Hashes, Ints
from ..batch import CandidateBatch
from ..loglinear.features import GIVEN
from ..text import TextBatch
from . import feedforward_kernels as kernels

_WIDTH, _VECTOR_WIDTH = 128, 100
_EPOCHS, _DECISIONS = 4, 64
_MIN_COUNT = 4
_ROWS_AT_ONCE = 20_000
_FRAME = GIVEN.index("frame")
_DROPOUT, _FEATURE_DROPOUT = 0.1, 0.15
_RATE, _EMBEDDING_RATE = 0.002, 0.02

_Keys = NDArray[np.uint64]


class _Inputs(NamedTuple):
    """The labels and the words of a batch, as indexes.

    Attributes:
        labels: For each label of each decision, its embedding alone and within the frame.
        label_starts: Where each decision's labels start.
        vectors: A vector for each lemma.
        lemmas: For each row, the indexes in `vectors` of its target and its head.
    """

    labels: NDArray[np.int32]
    label_starts: Ints
    vectors: Floats
    lemmas: Ints

    def vectors_of(self, rows: Ints) -> Floats:
        """Return the vectors of some rows' targets and heads, side by side."""
        return self.vectors[self.lemmas[rows]].reshape(len(rows), 2 * self.vectors.shape[1])


@dataclass
class FeedForwardScorer:
    """Two layers over a row's embedded features, whose output is matched with each label's vector.

    Attributes:
        vocab: Has the word vectors.
        columns: The number of features of a row that it reads.
        feature_keys, label_keys: The features and the labels that have an embedding, sorted.
        weights: The arrays of the network, by name.
    """

    vocab: Vocab
    columns: int
    feature_keys: _Keys
    label_keys: _Keys
    weights: dict[str, Floats]

    @classmethod
    def fit(
        cls, vocab: Vocab, text: TextBatch, batch: CandidateBatch, epoch: Ints
    ) -> "FeedForwardScorer":
        """Train on a batch with gold labels. `epoch` lists its decisions, and may repeat some."""
        generator = np.random.default_rng(0)

        def random(scale: float, *shape: int) -> Floats:
            return generator.standard_normal(shape, np.float32) * np.float32(scale)

        values = (_common(column) for column in batch.features.T)
        feature_keys = np.concatenate([_keys(at, some) for at, some in enumerate(values)])
        label_keys = _embedded_labels(batch)
        projection = _principal_axes(
            model_vectors(vocab, list(dict.fromkeys(text.values("lemmas"))))
        )
        weights = {
            "projection": projection,
            "features": random(0.05, len(feature_keys), _WIDTH),
            "labels": random(0.02, len(label_keys), _WIDTH),
            "vectors": random(0.1, 2 * projection.shape[1], _WIDTH),
            "hidden": random(_WIDTH**-0.5, _WIDTH, _WIDTH),
            "bias": np.zeros(_WIDTH, np.float32),
            "shared": np.zeros(_WIDTH, np.float32),
        }
        scorer = cls(vocab, batch.features.shape[1], feature_keys, label_keys, weights)
        order = np.concatenate([generator.permutation(epoch) for _ in range(_EPOCHS)])
        scorer._train(scorer._inputs(text, batch), batch, order, generator)
        # Rounded as they will be stored, so that saving changes no score.
        return cls.from_state(scorer.to_state(), vocab)

    def _train(self, inputs: _Inputs, batch: CandidateBatch, order: Ints, generator: Any) -> None:
        """Train the layers by Adam, and the embeddings by AdaGrad with one rate for each row."""
        weights, dense = self.weights, ("vectors", "hidden", "bias", "shared")
        moments = {name: np.zeros((2, weights[name].size), np.float32) for name in dense}
        squares = {name: np.full(len(weights[name]), 1e-3, np.float32) for name in weights}
        supervision = batch.gold, batch.sample_weight, batch.repeat_factors, batch.is_forced
        layout = batch.row_starts, batch.label_ranges, inputs.label_starts, inputs.labels
        # Slices of one table of noise serve as the dropout masks.
        noise = (generator.random((50_000, _WIDTH)) > _DROPOUT) / np.float32(1 - _DROPOUT)
        for start in track(range(0, len(order), _DECISIONS), "Learning roles"):
            decisions = order[start : start + _DECISIONS]
            rows = kernels.rows_of(batch.row_starts, decisions)
            features = self._features(batch, rows)
            features[generator.random(features.shape, np.float32) < _FEATURE_DROPOUT] = NONE
            vectors = inputs.vectors_of(rows)
            first = self._first_layer(features, vectors, 1 / (1 - _FEATURE_DROPOUT))
            offset = generator.integers(len(noise) - len(rows))
            first *= (mask := noise[offset : offset + len(rows)])
            second = np.maximum(first @ weights["hidden"] + weights["bias"], 0)
            decay = min(1.0, 1.5 * (1 - start / len(order)))
            rate = _EMBEDDING_RATE * decay
            table = weights["labels"], squares["labels"], weights["shared"]
            d_second, d_shared = kernels.learn_labels(
                second, table, layout, supervision, decisions, rate
            )
            d_second *= second > 0
            d_first = d_second @ weights["hidden"].T
            d_first *= mask * (first > 0)
            kernels.update_embeddings(
                weights["features"], squares["features"], features, d_first, rate
            )
            gradients = vectors.T @ d_first, first.T @ d_second, d_second.sum(axis=0), d_shared
            for name, gradient in zip(dense, gradients, strict=True):
                step = start // _DECISIONS + 1
                kernels.adam_step(
                    weights[name].ravel(), gradient.ravel(), moments[name], step, _RATE * decay
                )

    def predict(self, text: TextBatch, batch: CandidateBatch) -> Floats:
        """Return the logit of each cell."""
        inputs, weights = self._inputs(text, batch), self.weights
        second = np.empty((len(batch.features), _WIDTH), np.float32)
        for start in range(0, len(second), _ROWS_AT_ONCE):
            rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(second)))
            first = self._first_layer(self._features(batch, rows), inputs.vectors_of(rows), 1.0)
            second[rows] = np.maximum(first @ weights["hidden"] + weights["bias"], 0)
        layout = batch.row_starts, batch.label_ranges, inputs.label_starts, inputs.labels
        return kernels.cell_logits(
            second, weights["labels"], weights["shared"], layout, batch.cell_starts
        )

    def _first_layer(self, features: NDArray[np.int32], vectors: Floats, scale: float) -> Floats:
        first = vectors @ self.weights["vectors"]
        kernels.add_embeddings(first, self.weights["features"], features, np.float32(scale))
        return np.maximum(first, 0, out=first)

    def _features(self, batch: CandidateBatch, rows: Ints) -> NDArray[np.int32]:
        """Return the embedding of each feature of some rows, or NONE."""
        return kernels.feature_indexes(self.feature_keys, batch.features[rows], self.columns)

    def _inputs(self, text: TextBatch, batch: CandidateBatch) -> _Inputs:
        row_of: dict[str, int] = {}
        lemmas = [row_of.setdefault(lemma, len(row_of)) for lemma in text.values("lemmas")]
        label_keys, label_starts = _label_keys(batch)
        return _Inputs(
            kernels.key_indexes(self.label_keys, label_keys.ravel()).reshape(-1, 2),
            label_starts,
            model_vectors(self.vocab, list(row_of)) @ self.weights["projection"],
            np.array(lemmas, np.int64)[batch.positions[:, :2]],
        )

    def to_state(self) -> dict[str, Any]:
        weights = {name: array.astype(np.float16) for name, array in self.weights.items()}
        keys = {"feature_keys": self.feature_keys, "label_keys": self.label_keys}
        return {"columns": self.columns, "weights": weights, **keys}

    @classmethod
    def from_state(cls, state: Mapping[str, Any], vocab: Vocab) -> "FeedForwardScorer":
        weights = {name: array.astype(np.float32) for name, array in state["weights"].items()}
        features, labels = state["feature_keys"].copy(), state["label_keys"].copy()
        return cls(vocab, state["columns"], features, labels, weights)


def _principal_axes(vectors: Floats) -> Floats:
    """Return the projection onto the directions in which the vectors vary most."""
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :_VECTOR_WIDTH]
    return np.ascontiguousarray(2 * axes, np.float32)


def _common(values: NDArray[Any]) -> NDArray[Any]:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts >= _MIN_COUNT]


def _keys(high: Any, low: Hashes) -> _Keys:
    return np.asarray(high, np.uint64) << np.uint64(32) | low


def _embedded_labels(batch: CandidateBatch) -> _Keys:
    """Return the keys of all roles alone, and of the common ones within their frames."""
    assert batch.gold is not None
    keys, starts = _label_keys(batch)
    right = (starts[:-1].repeat(np.diff(batch.row_starts)) + batch.gold)[batch.gold != NONE]
    return np.union1d(keys[:, 0], _common(keys[right, 1]))


def _label_keys(batch: CandidateBatch) -> tuple[_Keys, Ints]:
    """Return each decision's roles as keys, alone and within the frame, and where they start."""
    widths = np.where(np.diff(batch.row_starts) > 0, batch.widths, 0)
    starts = np.concatenate([[0], np.cumsum(widths)])
    labels = batch.labels[
        np.arange(starts[-1]) + (batch.label_ranges[:, 0] - starts[:-1]).repeat(widths)
    ]
    within = batch.features[batch.row_starts[:-1].repeat(widths), _FRAME]
    return np.stack([_keys(0, labels), _keys(within, labels)], axis=1), starts
