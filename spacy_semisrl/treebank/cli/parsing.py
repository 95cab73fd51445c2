"""The commands that train and run a parser."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument

from ... import treebank as library
from ...cli.flags import output_flag, with_flags
from ...util.options import Panel
from ..commands.options import ParseOptions, TrainOptions
from .inspecting import OutputFile


@with_flags
def train(
    source: Annotated[Path, Argument(metavar="TRAIN", help="The training trees.")],
    output: Annotated[Path, output_flag("The folder for the model.", Panel.OUTPUT)],
    **options: Unpack[TrainOptions],
) -> None:
    """Train a benepar model. Run the same command again to resume after an interruption."""
    library.train(source, output, **options)


@with_flags
def parse(
    train: Annotated[Path, Argument(help="The training trees, or a benepar model's folder.")],
    test: Annotated[Path, Argument(help="The trees whose sentences are parsed.")],
    output: OutputFile,
    **options: Unpack[ParseOptions],
) -> None:
    """Train or load a parser, and parse the test sentences. The PCFG reads their gold tags."""
    library.parse(train, test, output, **options)
