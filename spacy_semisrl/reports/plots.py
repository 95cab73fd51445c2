"""Plots as SVG data URLs, for embedding in HTML reports."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

# The palette of Okabe and Ito, which colour-blind readers can tell apart.
_COLOURS = ("#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "osD^vPX"
# A fixed salt and no date, so that the same figures give the same file.
_STYLE = {"svg.hashsalt": "semisrl", "font.size": 10, "text.parse_math": False}


class Line(NamedTuple):
    """One line of a line plot. `errors` are the half-lengths of its error bars."""

    label: str
    xs: Sequence[float]
    ys: Sequence[float]
    errors: Sequence[float] | None = None
    is_dashed: bool = False


class Estimate(NamedTuple):
    """A value with the bounds of its confidence interval."""

    value: float
    low: float
    high: float


def line_plot(
    lines: Sequence[Line], x_label: str, y_label: str, *, log_ticks: Sequence[float] = ()
) -> str:
    """Draw a line plot as a data URL. `log_ticks` gives it a logarithmic x axis."""
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(7, 4.2), layout="constrained")
        axes = figure.subplots()
        for number, line in enumerate(lines):
            axes.errorbar(
                line.xs,
                line.ys,
                line.errors,
                label=line.label,
                color=_COLOURS[number % len(_COLOURS)],
                marker=_MARKERS[number % len(_MARKERS)],
                linestyle="--" if line.is_dashed else "-",
                markersize=4,
                elinewidth=0.7,
                capsize=2,
            )
        if log_ticks:
            axes.set_xscale("log")
            axes.set_xticks(log_ticks, [f"{tick:,}" for tick in log_ticks])
            axes.xaxis.set_minor_locator(NullLocator())
        axes.set(xlabel=x_label, ylabel=y_label)
        return _data_url(figure)


def interval_plot(
    names: Sequence[str],
    series: Mapping[str, Sequence[Estimate]],
    x_label: str,
    *,
    marks_zero: bool = False,
) -> str:
    """Draw a row for each name, with a point and interval for each series, as a data URL."""
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(7, 1.1 + 0.4 * len(names)), layout="constrained")
        axes = figure.subplots()
        for number, (label, estimates) in enumerate(series.items()):
            values, lows, highs = zip(*estimates, strict=True)
            rows = [row + 0.2 * (number - (len(series) - 1) / 2) for row in range(len(names))]
            colour = _COLOURS[number % len(_COLOURS)]
            axes.hlines(rows, lows, highs, colors=colour)
            axes.scatter(values, rows, 16, colour, marker=_MARKERS[number], label=label)
        if marks_zero:
            axes.axvline(0, color="#808080", linewidth=1)
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel=x_label, ylim=(len(names) - 0.5, -0.5))
        return _data_url(figure)


def _data_url(figure: Figure) -> str:
    """Add the grid and legend to a figure, and return it as an SVG data URL."""
    axes = figure.axes[0]
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
