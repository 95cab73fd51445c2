"""Plots as SVG data URLs, for embedding in HTML reports."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

# The palette of Okabe and Ito, which colour-blind readers can tell apart.
COLOURS = ("#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = "osD^vPX"
# A fixed salt and no date, so that the same figures give the same file.
STYLE = {"svg.hashsalt": "semisrl", "font.size": 10, "text.parse_math": False}


class Line(NamedTuple):
    """One line of a line plot. `errors` are the half-lengths of its error bars."""

    label: str
    xs: Sequence[float]
    ys: Sequence[float]
    errors: Sequence[float] | None = None
    is_dashed: bool = False


def line_plot(
    lines: Sequence[Line], x_label: str, y_label: str, *, log_ticks: Sequence[float] = ()
) -> str:
    """Draw a line plot as a data URL. `log_ticks` gives it a logarithmic x axis."""
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(7, 4.2), layout="constrained")
        axes = figure.subplots()
        for number, line in enumerate(lines):
            axes.errorbar(
                line.xs,
                line.ys,
                line.errors,
                label=line.label,
                color=COLOURS[number % len(COLOURS)],
                marker=MARKERS[number % len(MARKERS)],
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
        return data_url(figure)


def data_url(figure: Figure) -> str:
    """Add the grid and legend to a figure, and return it as an SVG data URL."""
    axes = figure.axes[0]
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
