"""Intervals of a ratio of sums, by resampling sentences."""

import numpy as np
from numpy.typing import NDArray

# A row for each sentence, with its numerator and its denominator.
Parts = NDArray[np.int64]

_WEIGHTINGS = 4_000


class Bootstrap:
    """Efron's percentile intervals, in per cent. Calls share resamples, so tests are paired."""

    def __init__(self, sentences: int, resamples: int, seed: int) -> None:
        self._sentences, self._resamples, self._seed = sentences, resamples, seed

    def interval(self, parts: Parts) -> list[float]:
        """Return the 95% interval of the summed numerators over the summed denominators."""
        return _central_interval(self._resampled(parts))

    def difference(self, parts: Parts, other: Parts) -> dict[str, float | list[float]]:
        """Return the ratio of `parts` minus that of `other`, with its 95% interval."""
        change = _ratio(parts.sum(axis=0)) - _ratio(other.sum(axis=0))
        resampled = self._resampled(parts) - self._resampled(other)
        return {"value": round(float(change), 4), "interval": _central_interval(resampled)}

    def _resampled(self, parts: Parts) -> NDArray[np.float64]:
        """Return the ratio in each resample of the sentences."""
        generator, count = np.random.default_rng(self._seed), self._sentences
        draws = (generator.integers(count, size=count) for _ in range(self._resamples))
        return _ratio(np.array([np.bincount(draw, minlength=count) @ parts for draw in draws]))


def credible_range(parts: Parts, low: float, high: float) -> tuple[float, float]:
    """Return two quantiles of a ratio in per cent, which hold for a few sentences too.

    This is Rubin's Bayesian bootstrap. Its prior is one sentence of the usual size that is all
    right and one that is all wrong, without which five hits of five would leave no doubt.
    """
    rows, counts = np.unique(parts[parts[:, 1] > 0], axis=0, return_counts=True)
    size = np.average(rows[:, 1], weights=counts)
    shapes = [*counts, 1, 1]
    weights = np.random.default_rng(0).gamma(shapes, size=(_WEIGHTINGS, len(shapes)))
    sums = weights @ np.vstack([rows, (size, size), (0, size)])
    lower, upper = np.quantile(100 * sums[:, 0] / sums[:, 1], [low, high]).tolist()
    return lower, upper


def _ratio(sums: Parts) -> NDArray[np.float64]:
    """Return numerator over denominator in per cent, along the last axis."""
    return 100 * sums[..., 0] / np.maximum(sums[..., 1], 1)


def _central_interval(values: NDArray[np.float64]) -> list[float]:
    """Return the 2.5th and the 97.5th percentile."""
    return [round(float(bound), 4) for bound in np.percentile(values, [2.5, 97.5])]
