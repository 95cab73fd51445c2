"""The plot of variants' scores with their confidence intervals."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure

from ...reports.plots import COLOURS, MARKERS, STYLE, data_url


class Estimate(NamedTuple):
    """A value with the bounds of its confidence interval."""

    value: float
    low: float
    high: float


def interval_plot(
    names: Sequence[str],
    series: Mapping[str, Sequence[Estimate]],
    x_label: str,
    *,
    marks_zero: bool = False,
) -> str:
    """Draw a row for each name, with a point and interval for each series, as a data URL."""
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(7, 1.1 + 0.4 * len(names)), layout="constrained")
        axes = figure.subplots()
        for number, (label, estimates) in enumerate(series.items()):
            values, lows, highs = zip(*estimates, strict=True)
            rows = [row + 0.2 * (number - (len(series) - 1) / 2) for row in range(len(names))]
            colour = COLOURS[number % len(COLOURS)]
            axes.hlines(rows, lows, highs, colors=colour)
            axes.scatter(values, rows, 16, colour, marker=MARKERS[number], label=label)
        if marks_zero:
            axes.axvline(0, color="#808080", linewidth=1)
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel=x_label, ylim=(len(names) - 0.5, -0.5))
        return data_url(figure)
