"""The report of `treebank compare`: an HTML page, and its tables as CSV and LaTeX."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...reports.pages import write_page
from ...util.diagnostics import logger
from ..drawing import draw
from ..tree import Tree
from .comparison_tables import Figures, VariantTables, overview_table, published_table
from .conclusions import conclusion, size_warning
from .plots import Estimate, interval_plot
from .tables import ResultTable, file_names

TABLES = "tables"


def write_report(
    compared: Sequence[tuple[Figures, dict[str, Tree]]], path: Path, changes_page: str
) -> None:
    """Write the report, given each treebank's results and its example sentence in each variant.

    The tables go into a folder beside it. `changes_page` names the page in each variant's folder.
    """
    stems = file_names(figures["name"] for figures, _ in compared)
    treebanks: list[Figures] = [
        figures
        | {
            "warning": size_warning(figures),
            "plot": _f1_plot(figures["variants"]),
            "parsers": _parser_sections(figures, stems[figures["name"]]),
            "effects": _f1_change_plot(_variants_by_parser(figures)),
            "drawings": {name: draw(tree.root) for name, tree in example.items()},
        }
        for figures, example in compared
    ]
    overview, published = overview_table(treebanks), published_table()
    tables: list[ResultTable] = [overview, published]
    for treebank in treebanks:
        for section in treebank["parsers"].values():
            tables += [table for group in section["tables"].values() for table in group]
        if treebank["warning"]:
            logger.warning(treebank["warning"])
    for table in tables:
        table.write(path.parent / TABLES)
    write_page(
        Path(__file__).parent / "templates" / "comparison.html",
        path,
        treebanks=treebanks,
        overview=overview,
        published=published,
        tables_folder=TABLES,
        changes_page=changes_page,
    )


def _parser_sections(figures: Figures, stem: str) -> dict[str, dict[str, Any]]:
    """Return the conclusion and the groups of tables of each parser on a treebank."""
    sections = {}
    for parser, variants in _variants_by_parser(figures).items():
        parser_stem = f"{stem}.{parser.lower().replace(' on ', '-')}"
        tables = VariantTables(parser_stem, figures["name"], parser, variants)
        sections[parser] = {
            "conclusion": conclusion(variants),
            "tables": {
                "scores": tables.scores() + tables.against_crossing(),
                "gains": tables.changes_by_error(),
                "errors": tables.errors(),
                "details": tables.details(),
                "task": tables.task() if "task" in variants[0]["labelled"] else [],
            },
        }
    return sections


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
