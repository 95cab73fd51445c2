"""The commands that train and run a parser."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ... import treebank as library
from ...cli import options
from ...cli.console import reporting
from ...cli.options import PARSING_PANEL
from .options import (
    OUTPUT_PANEL,
    Apply,
    BeneparInput,
    Dev,
    Encoder,
    Fallback,
    Gpu,
    Minutes,
    OutputFile,
    RandomSeed,
    SchemeName,
    Steps,
    ToFormat,
    Workers,
)


def train(
    source: Annotated[Path, Argument(metavar="TRAIN", help="The training trees.")],
    output: Annotated[
        Path,
        Option("--output", "-o", help="The folder for the model.", rich_help_panel=OUTPUT_PANEL),
    ],
    dev: Dev = None,
    input: BeneparInput = None,
    encoder: Encoder = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: RandomSeed = 0,
    gpu_id: Gpu = None,
    apply: Apply = None,
    workers: Workers = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Train a benepar model. Run the same command again to resume after an interruption."""
    with reporting(verbose=verbose, code=code):
        library.train(
            source,
            output,
            dev=dev,
            input=input,
            encoder=encoder,
            minutes=minutes,
            steps=steps,
            seed=seed,
            gpu_id=gpu_id,
            apply=apply or (),
            scheme=scheme,
            encoding=encoding,
            workers=workers,
            skip_invalid=skip_invalid,
        )


def parse(
    train: Annotated[Path, Argument(help="The training trees, or a benepar model's folder.")],
    test: Annotated[Path, Argument(help="The trees whose sentences are parsed.")],
    output: OutputFile,
    parser: Annotated[
        str,
        Option(metavar="pcfg|benepar", help="The parser to train.", rich_help_panel=PARSING_PANEL),
    ] = "pcfg",
    logprobs: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A file to write each parse's natural-log probability to.",
            rich_help_panel=OUTPUT_PANEL,
        ),
    ] = None,
    apply: Apply = None,
    to: ToFormat = None,
    fallback: Fallback = False,
    dev: Dev = None,
    input: BeneparInput = None,
    encoder: Encoder = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: RandomSeed = 0,
    gpu_id: Gpu = None,
    workers: Workers = None,
    scheme: SchemeName = "auto",
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Train or load a parser, and parse the test sentences. The PCFG reads their gold tags."""
    with reporting(verbose=verbose, code=code):
        library.parse(
            train,
            test,
            output,
            parser=parser,
            logprobs=logprobs,
            fallback=fallback,
            apply=apply or (),
            scheme=scheme,
            to_format=to,
            encoding=encoding,
            workers=workers,
            skip_invalid=skip_invalid,
            dev=dev,
            input=input,
            encoder=encoder,
            minutes=minutes,
            steps=steps,
            seed=seed,
            gpu_id=gpu_id,
        )
