"""The command that compares the variants of treebanks."""

from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Argument

from ... import treebank as library
from ...cli.console import print_line, print_table
from ...cli.flags import output_flag, with_flags
from ...util.options import Panel
from ..commands.options import CompareOptions


@with_flags
def compare(
    config: Annotated[
        Path,
        Argument(help="A config of treebanks and variants, such as examples/trees/compare.cfg."),
    ],
    output: Annotated[
        Path,
        output_flag(
            "The folder for report.html, results.json, the tables and the parses.", Panel.OUTPUT
        ),
    ],
    **options: Unpack[CompareOptions],
) -> None:
    """Measure how each variant of a treebank's annotation scheme affects parsing."""
    results = library.compare(config, output, **options)
    print_table(
        # With headings on one line, a narrow terminal would cut off the variants' names.
        [
            *("treebank", "variant", "f1", "with\nfunctions"),
            *("common\nrecall", "shared\nrecall", "nodes\nper word"),
        ],
        (
            [
                treebank["name"],
                variant["name"],
                variant["labelled"]["f1"],
                variant["with_functions"]["f1"],
                variant["labelled"].get("common_recall", {}).get("value", ""),
                _shared_change(variant),
                variant["nodes_per_word"],
            ]
            for treebank in results["treebanks"]
            for variant in treebank["variants"]
        ),
        digits=2,
    )
    rows = [
        [treebank["name"], parser["input"], variant["name"], *_neural_scores(variant)]
        for treebank in results["treebanks"]
        for parser in treebank.get("benepar", ())
        for variant in parser["variants"]
    ]
    if rows:
        print_line()
        header = ["treebank", "benepar on", "variant", "f1", "with functions"]
        if options["task"]:
            header += ["roles", "with functions"]
        print_table(header, rows, digits=2)


def _neural_scores(variant: dict[str, Any]) -> list[float]:
    """Return a variant's PARSEVAL F1 without and with functions, then any role F1 likewise."""
    runs = variant["labelled"], variant["with_functions"]
    return [run["f1"] for run in runs] + [run["task"]["f1"] for run in runs if "task" in run]


def _shared_change(variant: dict[str, Any]) -> str:
    """Return a variant's change of shared recall without functions, or "" for the first variant."""
    change = variant["labelled"].get("shared_recall_change")
    return f"{change['value']:+.2f}" if change else ""
