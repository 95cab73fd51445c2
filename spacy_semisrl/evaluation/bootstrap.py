"""95% intervals of a ratio of sums, by resampling sentences (Efron's percentile bootstrap)."""

import numpy as np
from numpy.typing import NDArray

# A row for each sentence, with its numerator and its denominator.
Parts = NDArray[np.int64]


class Bootstrap:
    """Confidence intervals in per cent. All calls share their resamples, so tests are paired."""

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


def _ratio(sums: Parts) -> NDArray[np.float64]:
    """Return numerator over denominator in per cent, along the last axis."""
    return 100 * sums[..., 0] / np.maximum(sums[..., 1], 1)


def _central_interval(values: NDArray[np.float64]) -> list[float]:
    """Return the 2.5th and the 97.5th percentile."""
    return [round(float(bound), 4) for bound in np.percentile(values, [2.5, 97.5])]
