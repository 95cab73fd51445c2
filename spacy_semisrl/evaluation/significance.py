"""Whether two systems differ by more than chance: stratified shuffling (Noreen 1989)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .scores import LEVELS, Scores

SHUFFLES = 10_000
SIGNIFICANT = 0.05


def compared(one: Scores, other: Scores) -> dict[str, dict[str, Any]]:
    """For each level, the F1 of `one` less that of `other`, and its p-value."""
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
    """How often F1 differs as much, either way, when each row changes sides by a coin's toss.

    A row is a stratum, with its counts of right, predicted and gold.
    """
    generator = np.random.default_rng(0)
    # Rows that differ alike are tossed together, so that the time does not grow with their number.
    kinds, counts = np.unique(second - first, axis=0, return_counts=True)
    moved = np.zeros((SHUFFLES, 3), np.int64)
    for kind, count in zip(kinds, counts, strict=True):
        moved += generator.binomial(count, 0.5, (SHUFFLES, 1)) * kind
    ours, theirs = first.sum(axis=0), second.sum(axis=0)
    observed = abs(_f1(ours) - _f1(theirs))
    shuffled = abs(_f1(ours + moved) - _f1(theirs - moved))
    return (int((shuffled >= observed - 1e-12).sum()) + 1) / (SHUFFLES + 1)


def _f1(counts: NDArray[np.int64]) -> Any:
    return 2 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1)
