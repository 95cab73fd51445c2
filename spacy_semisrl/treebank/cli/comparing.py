"""The command that compares the variants of treebanks."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ... import treebank as library
from ...cli import options
from ...cli.console import print_table, reporting
from ...cli.options import INPUT_PANEL, PARSING_PANEL
from ...util.defaults import DEFAULT_BASE
from .options import HARDWARE_PANEL, OUTPUT_PANEL, SCORING_PANEL, Fallback, Gpu, Workers


def compare(
    config: Annotated[
        Path,
        Argument(help="A config of treebanks and variants, such as examples/trees/compare.cfg."),
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="The folder for report.html, results.json, the tables and the parses.",
            rich_help_panel=OUTPUT_PANEL,
        ),
    ],
    data: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="The folder that the config's paths are relative to. By default, the config's.",
            rich_help_panel=INPUT_PANEL,
        ),
    ] = None,
    parser: Annotated[
        str | None,
        Option(
            metavar="pcfg|benepar",
            help="Overrides the config's parser. benepar runs in addition to the PCFG.",
            rich_help_panel=PARSING_PANEL,
        ),
    ] = None,
    task: Annotated[
        tuple[Path, Path] | None,
        Option(
            metavar="TRAIN TEST",
            help="Role annotations, to train and score a role labeler on each variant's parses.",
            rich_help_panel=SCORING_PANEL,
        ),
    ] = None,
    fallback: Fallback = False,
    base: options.Base = DEFAULT_BASE,
    gpu_id: Gpu = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="A Dask cluster to run the variants on.",
            rich_help_panel=HARDWARE_PANEL,
        ),
    ] = None,
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Measure how each variant of a treebank's annotation scheme affects parsing."""
    with reporting(verbose=verbose, code=code):
        results = library.compare(
            config,
            output,
            data=data,
            workers=workers,
            parser=parser,
            task=task,
            scheduler=scheduler,
            base=base,
            gpu_id=gpu_id,
            fallback=fallback,
            skip_invalid=skip_invalid,
        )
    print_table(
        ["treebank", "variant", "f1", "with functions", "shared recall", "nodes per word"],
        (
            [
                treebank["name"],
                variant["name"],
                variant["labelled"]["f1"],
                variant["with_functions"]["f1"],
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
        print()
        header = ["treebank", "benepar on", "variant", "f1", "with functions"]
        print_table(header + ["roles", "with functions"] * bool(task), rows, digits=2)


def _neural_scores(variant: dict[str, Any]) -> list[float]:
    """Return a variant's PARSEVAL F1 without and with functions, then any role F1 likewise."""
    runs = variant["labelled"], variant["with_functions"]
    return [run["f1"] for run in runs] + [run["task"]["f1"] for run in runs if "task" in run]


def _shared_change(variant: dict[str, Any]) -> str:
    """Return a variant's change of shared recall without functions, or "" for the first variant."""
    change = variant["labelled"].get("shared_recall_change")
    return f"{change['value']:+.2f}" if change else ""
