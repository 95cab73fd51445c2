"""The report on a reproduction of Fürstenau and Lapata (2009), from its results.json."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .pages import write_page
from .plots import Line, line_plot

Row = Mapping[str, Any]

_PAPER_CURVES = ("paper", "paper-printed", "paper-text")


def write_report(results: Mapping[str, Any], path: Path) -> None:
    """Write the HTML report, with the measured figures beside the published ones."""
    protocol, titles = results["protocol"], results["methods"]
    measured, published_means = results["means"], results["published"]["means"]

    def with_published(rows: list[Row]) -> list[tuple[Row, Row | None]]:
        """Pair each row with the published row of the same setting, or with None."""
        published = {_setting(row): row for row in published_means}
        return [(row, published.get(_setting(row))) for row in rows]

    def at_usual_k(rows: list[Row]) -> list[Row]:
        return [row for row in rows if row["k"] in (0, protocol["k"])]

    printed = [row for row in measured if row["method"] in ("paper", "paper-printed")]
    self_training = [row for row in measured if row["method"] == "paper-self-training"]
    table_2 = [r for r in (*printed, *self_training) if r["seeds"] == protocol["neighbours_seeds"]]
    table_3 = sorted(at_usual_k(printed), key=lambda row: (row["annotated_frames"], row["k"]))
    usual = at_usual_k(measured)
    fast = [name for name in titles if name.startswith("fast")]
    published = {name: f"2009: {titles[name]}" for name in _PAPER_CURVES[:2]}
    paper_curves = _curves(usual, {name: titles[name] for name in _PAPER_CURVES})
    paper_curves += _curves([row for row in published_means if row["k"] in (0, 2)], published)
    write_page(
        "reproduction.html",
        path,
        **results,
        table_2=with_published(table_2),
        table_3=with_published(table_3),
        rows=usual,
        savings=with_published([row for row in usual if "worth" in row]),
        fast_plot=_learning_plot(_curves(usual, {name: titles[name] for name in fast})),
        paper_plot=_learning_plot(paper_curves),
    )


def _setting(row: Row) -> tuple[object, ...]:
    """Return what identifies a row's experiment: the method, the number of seeds and k."""
    return row["method"], row["seeds"], row["k"]


def _curves(rows: list[Row], labels: Mapping[str, str]) -> list[Line]:
    """Return each method's learning curve. Published ones have no deviation, and are dashed."""
    lines = []
    for method, label in labels.items():
        if points := [row for row in rows if row["method"] == method and row["seeds"]]:
            sizes, f1s = ([row[key] for row in points] for key in ("annotated_frames", "f1"))
            errors = [row.get("sd") or 0 for row in points]
            lines.append(Line(label, sizes, f1s, errors, "sd" not in points[0]))
    return lines


def _learning_plot(lines: list[Line]) -> str | None:
    """Return a plot of the curves on a logarithmic x axis, or None if there are none."""
    if not lines:
        return None
    sizes = [size for line in lines for size in line.xs]
    round_numbers = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
    ticks = [tick for tick in round_numbers if min(sizes) / 2 < tick < 2 * max(sizes)]
    return line_plot(lines, "annotated sentences", "labelled F1", log_ticks=ticks)
