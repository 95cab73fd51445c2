"""From runs to means over the draws, significance, and the annotations that a method saves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import mean, stdev
from typing import Any

import numpy as np

from ..evaluation.significance import SIGNIFICANT, p_value
from .methods import METHODS, Setting

Row = dict[str, Any]

_SIZES = ("annotated_frames", "annotated_roles", "training_frames")


def by_setting(runs: Iterable[Row], names: Sequence[str]) -> Iterator[tuple[Row, list[Row]]]:
    """Yield each combination of values that the runs have for `names`, with its runs."""
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for run in runs:
        groups.setdefault(tuple(run[name] for name in names), []).append(run)
    for values, group in groups.items():
        yield dict(zip(names, values, strict=True)), group


def mean_f1(runs: Iterable[Row], score: str) -> float:
    """Return the mean of the runs' F1 for one of their scores, such as "roles"."""
    return round(mean(run[score]["f1"] for run in runs), 2)


def means(runs: Mapping[Setting, Sequence[Row]]) -> list[Row]:
    """Return a row for each setting, with the means of its runs and its gain over its baseline."""
    rows = []
    for setting, ours in runs.items():
        f1s = [run["roles"]["f1"] for run in ours]
        row = setting._asdict() | {name: round(mean(r[name] for r in ours)) for name in _SIZES}
        for name in ("precision", "recall", "f1"):
            row[name] = round(mean(run["roles"][name] for run in ours), 2)
        row |= {"sd": _deviation(f1s), "draws": f1s, "gain": None, "significant": False}
        if setting.baseline != setting and setting.baseline in runs:
            row |= _comparison(ours, runs[setting.baseline])
        rows.append(row)
    return rows


def _comparison(ours: Sequence[Row], theirs: Sequence[Row]) -> Row:
    """Return the mean gain and its p-value, over all draws' targets and for each draw."""
    gains = [a["roles"]["f1"] - b["roles"]["f1"] for a, b in zip(ours, theirs, strict=True)]
    first, second = ([np.array(run["by_target"]) for run in runs] for runs in (ours, theirs))
    p = p_value(np.vstack(first), np.vstack(second))
    return {
        "gain": round(mean(gains), 2),
        "gain_sd": _deviation(gains),
        "p": round(p, 4),
        "significant": p < SIGNIFICANT,
        "p_by_draw": [round(p_value(a, b), 4) for a, b in zip(first, second, strict=True)],
    }


def _deviation(values: Sequence[float]) -> float | None:
    return round(stdev(values), 2) if len(values) > 1 else None


def with_savings(rows: Iterable[Row]) -> list[Row]:
    """Add to each row how many annotations its method saves.

    `worth` is how many the seeds alone need for the same F1, and `saved` how many more that is than
    the method used. Past an end of the learning curve, `bound` says "at least" or "at most".
    """
    rows = list(rows)
    for row in rows:
        preset = METHODS[row["method"]].preset
        curve = sorted({(r["annotated_frames"], r["f1"]) for r in rows if r["method"] == preset})
        if row["method"] != preset and len(curve) > 1:
            worth, row["bound"] = _needed(curve, row["f1"])
            row |= {"worth": worth, "saved": worth - row["annotated_frames"]}
    return rows


def _needed(curve: Sequence[tuple[int, float]], f1: float) -> tuple[int, str | None]:
    """Return where the curve first reaches `f1`, interpolating in the logarithm of the size."""
    above = next((at for at, (_, reached) in enumerate(curve) if reached >= f1), None)
    if above is None:
        return curve[-1][0], "at least"
    if not above:
        return curve[0][0], "at most" if f1 < curve[0][1] else None
    (small, low), (large, high) = curve[above - 1 : above + 1]
    return round(small * (large / small) ** ((f1 - low) / (high - low))), None
