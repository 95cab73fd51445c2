"""Fitting the weights of a choice among options, from a start that rules or priors give."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import spmatrix
from sklearn.feature_extraction import DictVectorizer


def matrix_of(rows: Sequence[Mapping[str, float]]) -> tuple[spmatrix, list[str]]:
    """Return named features as a sparse matrix, and the name of each of its columns."""
    vectorizer = DictVectorizer()
    return vectorizer.fit_transform(rows), vectorizer.feature_names_


def fitted_weights(
    options: spmatrix,
    offsets: NDArray[np.float64],
    starts: NDArray[np.int64],
    gold: NDArray[np.int64],
    l2: float,
) -> NDArray[np.float64]:
    """Return the weights of a conditional logit. scikit-learn's models take no offsets.

    Args:
        options: A row of features for each option of each choice.
        offsets: The logit of each option while all weights are 0.
        starts: The row of each choice's first option.
        gold: The row of each choice's right option.
        l2: How strongly the weights are held at 0.
    """
    choice_of = np.repeat(np.arange(len(starts)), np.diff([*starts, len(offsets)]))

    def loss_and_gradient(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = offsets + options @ weights
        log_probabilities = logits - np.logaddexp.reduceat(logits, starts)[choice_of]
        errors = np.exp(log_probabilities)
        errors[gold] -= 1
        loss = -log_probabilities[gold].sum() + l2 / 2 * (weights @ weights)
        return loss, options.T @ errors + l2 * weights

    return minimize(loss_and_gradient, np.zeros(options.shape[1]), jac=True, method="L-BFGS-B").x
