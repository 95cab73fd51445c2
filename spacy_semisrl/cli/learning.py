"""The commands that start from seeds or raw text."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument

import spacy_semisrl as library

from ..commands.options import ExpandOptions, ExperimentOptions, TrainOptions
from ..util.diagnostics import logger
from .console import print_table
from .flags import output_flag, with_flags

Seeds = Annotated[
    list[Path], Argument(metavar="SEEDS...", help="Annotations: files or folders, in any format.")
]


@with_flags
def train(
    seeds: Seeds,
    output: Annotated[Path, output_flag("The folder for the pipeline.")],
    **options: Unpack[TrainOptions],
) -> None:
    """Train a spaCy pipeline on annotated sentences, raw text and a background corpus."""
    library.train(seeds, output, **options)
    logger.info(f"Saved the pipeline to {output}")


@with_flags
def expand(
    seeds: Seeds,
    output: Annotated[Path, output_flag("A file, such as .jsonl or .roles.")],
    **options: Unpack[ExpandOptions],
) -> None:
    """Project the seeds' roles onto their nearest sentences in raw text, and write those."""
    library.expand(seeds, output, **options)


@with_flags
def experiment(
    config: Annotated[Path, Argument(help="A protocol, as in spacy_semisrl/configs/.")],
    output: Annotated[Path, output_flag("The results folder. An interrupted run resumes.")],
    **options: Unpack[ExperimentOptions],
) -> None:
    """Measure what a few seeds give, and what each method adds to them."""
    results = library.experiment(config, output, **options)
    means = results["means"]
    columns = [*means[0]]
    if "method" in columns:
        columns = ["method", "seeds", "k", "f1", "sd", "gain"]
    elif "strategy" in columns:
        columns = ["corpus", "strategy", "sentences", "events", "roles", "sd", "estimates", "held"]
    print_table(columns, (["" if row[c] is None else row[c] for c in columns] for row in means))
