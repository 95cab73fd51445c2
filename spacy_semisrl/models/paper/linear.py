"""Linear SVMs on LIBLINEAR, over hashed feature templates."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ..arrays import Floats

Keys = NDArray[np.uint64]

# Odd multipliers, one for each place in a conjunction. Stored models depend on them.
_MULTIPLIERS = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93], np.uint64
)
_NEGLIGIBLE = 1e-4


def hashed(rows: Sequence[Sequence[str]], width: int) -> Keys:
    """Return the hashes of a table of strings."""
    features = map(hash_string, chain.from_iterable(rows))
    return np.fromiter(features, np.uint64, len(rows) * width).reshape(len(rows), width)


class FeatureTemplates:
    """Conjunctions of named features, such as "frame relation voice"."""

    def __init__(self, templates: Iterable[str], features: Sequence[str]) -> None:
        self.names = list(templates)
        self._columns = np.zeros((len(self.names), len(_MULTIPLIERS)), np.intp)
        self._multipliers = np.zeros(self._columns.shape, np.uint64)
        for row, template in enumerate(self.names):
            parts = [features.index(part) for part in template.split()]
            self._columns[row, : len(parts)] = parts
            self._multipliers[row, : len(parts)] = _MULTIPLIERS[: len(parts)]
        self._salts = np.array([hash_string(f"<{name}>") for name in self.names], np.uint64)

    def keys(self, features: Keys) -> Keys:
        """Return the hash of each template, for each row of features."""
        keys = np.tile(self._salts, (len(features), 1))
        for columns, multipliers in zip(self._columns.T, self._multipliers.T, strict=True):
            keys += features[:, columns] * multipliers
        return keys


@dataclass(frozen=True)
class SVMWeights:
    """Any number of SVMs in one sorted table, keyed by feature and by the name of the SVM.

    Only the SVMs that matter to an example are looked at, so the cost of scoring does not grow
    with the number of roles or frames that a model knows.
    """

    keys: Keys
    values: Floats

    @classmethod
    def joined(cls, svms: Iterable["SVMWeights"]) -> "SVMWeights":
        """Merge the weights of several SVMs into one table."""
        # The largest key ends the table, so that no search runs off it.
        parts = [*svms, cls(np.array([2**64 - 1], np.uint64), np.zeros(1, np.float32))]
        keys = np.concatenate([part.keys for part in parts])
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], np.concatenate([part.values for part in parts])[order])

    def margins(
        self, feature_keys: Keys, svms: Sequence[str], values: Floats | None = None
    ) -> Floats:
        """Return a row for each row of `feature_keys`, with a column for each of the named SVMs."""
        keys = feature_keys[:, None, :] + _salts(svms)[None, :, None]
        found = self.keys.searchsorted(keys)
        weights = np.where(self.keys[found] == keys, self.values[found], np.float32(0))
        return (weights if values is None else weights * values[:, None, :]).sum(axis=2)

    def to_state(self) -> dict[str, Any]:
        return {"keys": self.keys, "values": self.values}


def fit_svm(
    name: str,
    feature_keys: Keys,
    gold: NDArray[np.bool_],
    *,
    C: float,
    sample_weight: Floats,
    values: Floats | None = None,
    bias: float = 0,
) -> SVMWeights:
    """Train one binary SVM. The first column of keys is the constant one, which takes `bias`."""
    from scipy.sparse import csr_array
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    salt = _salts([name])
    if gold.all() or not gold.any():
        # LIBLINEAR needs both classes.
        keys = feature_keys[:1, 0] + salt
        return SVMWeights(keys, np.full(len(keys), 1 if gold.any() else -1, np.float32))
    keys, columns = np.unique(feature_keys.ravel(), return_inverse=True)
    starts = np.arange(0, feature_keys.size + 1, feature_keys.shape[1], dtype=np.int32)
    data = np.ones(feature_keys.size) if values is None else values.ravel().astype(np.float64)
    matrix = csr_array((data, columns.astype(np.int32), starts), (len(feature_keys), len(keys)))
    svm = LinearSVC(C=C, dual=True, fit_intercept=False, tol=1e-2, random_state=0)
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        weights = svm.fit(matrix, gold, sample_weight=sample_weight).coef_[0].astype(np.float32)
    weights[columns[0]] += bias
    kept = np.abs(weights) > _NEGLIGIBLE
    return SVMWeights(keys[kept] + salt, weights[kept])


class PlattScaling(NamedTuple):
    """A logistic curve from margins to probabilities (Platt 1999)."""

    slope: float
    intercept: float

    def probability(self, margin: float) -> float:
        """Return the probability that a decision with this margin is right."""
        return confidence((self.slope * margin + self.intercept) / 2)

    def margin(self, probability: float | None) -> float:
        """Return the margin that has this probability, or 0 for None."""
        if probability is None:
            return 0.0
        return (math.log(probability / (1 - probability)) - self.intercept) / self.slope


def confidence(margin: float) -> float:
    """Squash a margin to between 0 and 1. The result ranks decisions, but is no probability."""
    return 0.5 + 0.5 * math.tanh(margin)


def _salts(names: Sequence[str]) -> Keys:
    return np.fromiter(map(hash_string, names), np.uint64, len(names))
