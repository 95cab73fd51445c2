"""Tuning A, B and a by Powell's method, as in section 4 of Fürstenau and Lapata (2009)."""

from collections.abc import Callable, Sequence
from typing import Any

from scipy.optimize import minimize

from ..projection.similarity import Similarity

# Syntax and meaning weigh the same, so that the paper's values give no head start.
_START = (1.0, 0.5, 0.5)
_BOUNDS = ((0.0, 4.0), (0.0, 2.0), (0.0, 1.0))
# F1 is a step function, and nothing is gained by looking closer.
_TOLERANCE = 0.1


def tune(f1_of: Callable[[Similarity], float], evaluations: int) -> dict[str, Any]:
    """Return the best point, and all that were tried in their order."""
    tried: dict[Similarity, float] = {}

    def loss(point: Sequence[float]) -> float:
        similarity = Similarity(*(round(float(value), 2) + 0.0 for value in point))
        if similarity not in tried:
            tried[similarity] = f1_of(similarity)
        return -tried[similarity]

    options = {"maxfev": evaluations, "xtol": _TOLERANCE}
    minimize(loss, _START, method="Powell", bounds=_BOUNDS, options=options)
    points = [vars(similarity) | {"f1": f1} for similarity, f1 in tried.items()]
    return {"best": max(points, key=lambda point: point["f1"]), "tried": points}
