"""The page of `treebank compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..treebank.tree import Tree
from .drawings import draw
from .pages import write_page
from .plots import Estimate, interval_plot

_CATEGORIES = 20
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
    treebanks = [
        figures
        | {
            "plot": _plot(figures["variants"]),
            "parsers": _by_parser(figures),
            "effects": _effects(_by_parser(figures)),
            "categories": _commonest(figures["variants"]),
            "drawings": {name: draw(tree) for name, tree in example.items()},
        }
        for figures, example in compared
    ]
    write_page("comparison.html", path, treebanks=treebanks, published=PUBLISHED)


def _plot(variants: list[dict[str, Any]]) -> str:
    series = {
        label: [Estimate(its[key]["f1"], *its[key]["f1_interval"]) for its in variants]
        for key, label in (("labelled", "categories"), ("with_functions", "with functions"))
    }
    return interval_plot([variant["name"] for variant in variants], series, "F1")


def _by_parser(figures: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    neural = {f"benepar on {its['input']}": its["variants"] for its in figures.get("benepar", ())}
    return {"PCFG": figures["variants"]} | neural


def _effects(parsers: dict[str, list[dict[str, Any]]]) -> str | None:
    names = [variant["name"] for variant in parsers["PCFG"][1:]]
    if len(parsers) == 1 or not names:
        return None
    series = {}
    for parser, variants in parsers.items():
        changes = (its["labelled"]["f1_change"] for its in variants[1:])
        series[parser] = [Estimate(change["value"], *change["interval"]) for change in changes]
    return interval_plot(names, series, "change of F1, categories alone", marks_zero=True)


def _commonest(variants: list[dict[str, Any]]) -> list[str]:
    most: dict[str, int] = {}
    for variant in variants:
        for label, scores in variant["labelled"]["categories"].items():
            most[label] = max(most.get(label, 0), scores["gold"])
    return sorted(most, key=lambda label: -most[label])[:_CATEGORIES]
