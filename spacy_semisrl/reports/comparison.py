"""The HTML report of `treebank compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..treebank.tree import Tree
from .drawings import draw
from .pages import write_page
from .plots import Estimate, interval_plot

_MAX_CATEGORIES = 20
# Table 2 of Kübler (2005): F1 without and with functions, and the per cent not parsed with them.
PUBLISHED = {
    "NEGRA": (68.94, 52.30, 12.59),
    "NEGRA+traces": (None, 49.75, None),
    "NE_field": (76.18, 69.19, 2.17),
    "TüBa-D/Z": (86.00, 74.87, 1.03),
    "Tü_NU": (79.41, 63.73, 9.98),
    "Tü_flat": (85.93, 74.23, 3.55),
    "Tü_flat_NU": (76.93, 56.13, 18.87),
}


def write_report(compared: Sequence[tuple[dict[str, Any], dict[str, Tree]]], path: Path) -> None:
    """Write the report, given each treebank's results and its example sentence in each variant."""
    treebanks = [
        figures
        | {
            "plot": _f1_plot(figures["variants"]),
            "parsers": _variants_by_parser(figures),
            "effects": _f1_change_plot(_variants_by_parser(figures)),
            "categories": _most_common_categories(figures["variants"]),
            "drawings": {name: draw(tree) for name, tree in example.items()},
        }
        for figures, example in compared
    ]
    write_page("comparison.html", path, treebanks=treebanks, published=PUBLISHED)


def _f1_plot(variants: list[dict[str, Any]]) -> str:
    """Plot each variant's F1 under the PCFG, without and with functions, as a data URL."""
    series = {
        label: [Estimate(variant[key]["f1"], *variant[key]["f1_interval"]) for variant in variants]
        for key, label in (("labelled", "categories"), ("with_functions", "with functions"))
    }
    return interval_plot([variant["name"] for variant in variants], series, "F1")


def _variants_by_parser(figures: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Return the results of the variants under each parser, by the parser's name in the report."""
    neural = {
        f"benepar on {parser['input']}": parser["variants"] for parser in figures.get("benepar", ())
    }
    return {"PCFG": figures["variants"]} | neural


def _f1_change_plot(parsers: dict[str, list[dict[str, Any]]]) -> str | None:
    """Plot each variant's change of F1 under each parser, if there are several of both."""
    names = [variant["name"] for variant in parsers["PCFG"][1:]]
    if len(parsers) == 1 or not names:
        return None
    series = {}
    for parser, variants in parsers.items():
        changes = (variant["labelled"]["f1_change"] for variant in variants[1:])
        series[parser] = [Estimate(change["value"], *change["interval"]) for change in changes]
    return interval_plot(names, series, "change of F1, categories alone", marks_zero=True)


def _most_common_categories(variants: list[dict[str, Any]]) -> list[str]:
    """Return the categories with the most gold brackets in any variant, most frequent first."""
    counts: dict[str, int] = {}
    for variant in variants:
        for label, scores in variant["labelled"]["categories"].items():
            counts[label] = max(counts.get(label, 0), scores["gold"])
    return sorted(counts, key=lambda label: -counts[label])[:_MAX_CATEGORIES]
