"""95% intervals of a ratio of sums, by resampling sentences (Efron's percentile bootstrap)."""

import numpy as np
from numpy.typing import NDArray

# A row for each sentence, with its numerator and its denominator.
Parts = NDArray[np.int64]


class Bootstrap:
    """Every call draws the same resamples, so that differences are paired. All is in per cent."""

    def __init__(self, sentences: int, resamples: int, seed: int) -> None:
        self._sentences, self._resamples, self._seed = sentences, resamples, seed

    def interval(self, parts: Parts) -> list[float]:
        return _middle(self._resampled(parts))

    def difference(self, parts: Parts, other: Parts) -> dict[str, float | list[float]]:
        change = _ratio(parts.sum(axis=0)) - _ratio(other.sum(axis=0))
        resampled = self._resampled(parts) - self._resampled(other)
        return {"value": round(float(change), 4), "interval": _middle(resampled)}

    def _resampled(self, parts: Parts) -> NDArray[np.float64]:
        generator, count = np.random.default_rng(self._seed), self._sentences
        draws = (generator.integers(count, size=count) for _ in range(self._resamples))
        return _ratio(np.array([np.bincount(draw, minlength=count) @ parts for draw in draws]))


def _ratio(sums: Parts) -> NDArray[np.float64]:
    return 100 * sums[..., 0] / np.maximum(sums[..., 1], 1)


def _middle(values: NDArray[np.float64]) -> list[float]:
    return [round(float(bound), 4) for bound in np.percentile(values, [2.5, 97.5])]
