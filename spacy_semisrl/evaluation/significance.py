"""Whether two systems differ by more than chance: stratified shuffling (Noreen 1989)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .scores import LEVELS, Scores

SHUFFLES = 10_000
SIGNIFICANT = 0.05


def compared(one: Scores, other: Scores) -> dict[str, dict[str, Any]]:
    """Return, for each level, the F1 of `one` minus that of `other`, and its p-value."""
    targets = list(one.by_target | other.by_target)
    nothing = [(0, 0, 0)] * len(LEVELS)
    first, second = (
        np.array([scores.by_target.get(target, nothing) for target in targets], np.int64)
        for scores in (one, other)
    )
    return {
        level: {
            "difference": round(getattr(one, level).f1 - getattr(other, level).f1, 2),
            "p": round(p_value(first[:, at], second[:, at]), 4),
        }
        for at, level in enumerate(LEVELS)
    }


def p_value(first: NDArray[np.int64], second: NDArray[np.int64]) -> float:
    """Return the two-sided p-value of the difference in F1, by swapping rows at random.

    A row is a stratum, with one system's counts of right, predicted and gold.
    """
    generator = np.random.default_rng(0)
    # Rows with equal differences share one binomial draw, so time does not grow with their number.
    differences, counts = np.unique(second - first, axis=0, return_counts=True)
    moved = np.zeros((SHUFFLES, 3), np.int64)
    for difference, count in zip(differences, counts, strict=True):
        moved += generator.binomial(count, 0.5, (SHUFFLES, 1)) * difference
    first_total, second_total = first.sum(axis=0), second.sum(axis=0)
    observed = abs(_f1(first_total) - _f1(second_total))
    shuffled = abs(_f1(first_total + moved) - _f1(second_total - moved))
    return (int((shuffled >= observed - 1e-12).sum()) + 1) / (SHUFFLES + 1)


def _f1(counts: NDArray[np.int64]) -> Any:
    """Return F1 from counts of right, predicted and gold along the last axis."""
    right, predicted, gold = counts.T
    return 2 * right / np.maximum(predicted + gold, 1)
