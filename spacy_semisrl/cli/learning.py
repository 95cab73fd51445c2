"""The commands that start from seeds or raw text."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_semisrl as library

from ..util.defaults import BACKGROUND_SIZE, DEFAULT_BASE, FOLDS, NEIGHBOURS
from ..util.diagnostics import logger
from . import options
from .console import print_table, reporting


def train(
    seeds: options.Seeds,
    output: Annotated[Path, Option("--output", "-o", help="The folder for the pipeline.")],
    text: options.Text = None,
    background: options.Background = None,
    definitions: options.Definitions = None,
    background_size: options.BackgroundSize = BACKGROUND_SIZE,
    dev: Annotated[
        list[Path] | None,
        Option(
            help="Held-out annotations, to calibrate the scores on.",
            rich_help_panel=options.DATA_PANEL,
        ),
    ] = None,
    preset: Annotated[
        str,
        Option(
            metavar="fast|paper|accurate",
            help="The kind of model to train.",
            rich_help_panel=options.MODEL_PANEL,
        ),
    ] = "fast",
    method: Annotated[
        str | None,
        Option(
            metavar="auto|seeds|corpus|svm",
            help="How to learn. For fast and accurate it is auto, which tries seeds and corpus.",
            rich_help_panel=options.MODEL_PANEL,
        ),
    ] = None,
    new_words: Annotated[
        bool,
        Option(
            help="Find frames also on words that no seed has.", rich_help_panel=options.MODEL_PANEL
        ),
    ] = True,
    exclude: Annotated[
        list[str] | None,
        Option(
            metavar="WORD",
            help="A word on which no frame is ever found. It can be repeated.",
            rich_help_panel=options.MODEL_PANEL,
        ),
    ] = None,
    folds: Annotated[
        int,
        Option(
            help="The folds of the cross-validation that estimates the quality, or 0 for none.",
            rich_help_panel=options.MODEL_PANEL,
        ),
    ] = FOLDS,
    encoder: Annotated[
        str | None,
        Option(
            help="For accurate: a Hugging Face encoder's name or folder.",
            rich_help_panel=options.MODEL_PANEL,
        ),
    ] = None,
    steps: Annotated[
        int | None,
        Option(
            min=1,
            help="For accurate: fine-tune the encoder, on this many batches.",
            rich_help_panel=options.MODEL_PANEL,
        ),
    ] = None,
    teacher: Annotated[
        str | None,
        Option(
            metavar="PIPELINE",
            help="A trained pipeline that pseudo-labels --text, in place of projection.",
            rich_help_panel=options.RAW_TEXT_PANEL,
        ),
    ] = None,
    constituents: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="Take candidate arguments from this benepar model's constituents.",
            rich_help_panel=options.MODEL_PANEL,
        ),
    ] = None,
    gpu_id: options.GpuId = -1,
    spans: options.Spans = None,
    k: options.Neighbours = NEIGHBOURS,
    words: options.Words = "model",
    base: options.Base = DEFAULT_BASE,
    scheme: options.Scheme = "auto",
    name: Annotated[
        str,
        Option(
            help="The pipeline's name, for `spacy package`.", rich_help_panel=options.MODEL_PANEL
        ),
    ] = "roles",
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
    skip_invalid: options.SkipInvalid = False,
    cap: options.Cap = None,
    parse_all: options.ParseAll = False,
    workers: options.Workers = 1,
    scheduler: options.Scheduler = None,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Train a spaCy pipeline on annotated sentences, raw text and a background corpus."""
    with reporting(verbose=verbose, code=code):
        library.train(
            seeds,
            output,
            text=text or (),
            background=background or (),
            definitions=definitions,
            background_size=background_size,
            dev=dev or (),
            preset=preset,
            method=method,
            new_words=new_words,
            exclude=exclude or (),
            folds=folds,
            encoder=encoder,
            steps=steps,
            teacher=teacher,
            constituents=constituents,
            gpu_id=gpu_id,
            spans=spans,
            k=k,
            words=words,
            base=base,
            scheme=scheme,
            name=name,
            encoding=encoding,
            lines=lines,
            text_key=text_key,
            layer=layer,
            complete=complete,
            skip_invalid=skip_invalid,
            cap=cap,
            parse_all=parse_all,
            workers=workers,
            scheduler=scheduler,
        )
        logger.info(f"Saved the pipeline to {output}")


def expand(
    seeds: options.Seeds,
    text: options.Text,
    output: Annotated[Path, Option("--output", "-o", help="A file, such as .jsonl or .roles.")],
    to: options.ToFormat = None,
    k: options.Neighbours = NEIGHBOURS,
    spans: options.Spans = None,
    words: options.Words = "model",
    diathesis: Annotated[
        bool,
        Option(
            help="Project across the passive and the dative alternation.",
            rich_help_panel=options.RAW_TEXT_PANEL,
        ),
    ] = True,
    base: options.Base = DEFAULT_BASE,
    scheme: options.Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
    skip_invalid: options.SkipInvalid = False,
    cap: options.Cap = None,
    parse_all: options.ParseAll = False,
    workers: options.Workers = 1,
    scheduler: options.Scheduler = None,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Project the seeds' roles onto their nearest sentences in raw text, and write those."""
    with reporting(verbose=verbose, code=code):
        library.expand(
            seeds,
            output,
            text=text or (),
            to_format=to,
            k=k,
            spans=spans,
            words=words,
            diathesis=diathesis,
            base=base,
            scheme=scheme,
            encoding=encoding,
            lines=lines,
            text_key=text_key,
            layer=layer,
            complete=complete,
            skip_invalid=skip_invalid,
            cap=cap,
            parse_all=parse_all,
            workers=workers,
            scheduler=scheduler,
        )


def experiment(
    config: Annotated[Path, Argument(help="A protocol, such as configs/reproduce-srl.cfg.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The results folder. An interrupted run resumes.")
    ],
    framenet: Annotated[
        Path | None,
        Option(
            help="A FrameNet release, folder or zip. By default the config's.",
            rich_help_panel=options.DATA_PANEL,
        ),
    ] = None,
    wordsim: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Word pairs rated for similarity, such as WordSim353.",
            rich_help_panel=options.DATA_PANEL,
        ),
    ] = None,
    corpora: Annotated[
        Path | None,
        Option(help="For own-frames.cfg: a folder of corpora. By default the config's."),
    ] = None,
    base: options.Base = DEFAULT_BASE,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Measure what a few seeds give, and what each method adds to them."""
    with reporting(verbose=verbose, code=code):
        results = library.experiment(
            config, output, framenet=framenet, wordsim=wordsim, corpora=corpora, base=base
        )
    means = results["means"]
    columns = ["method", "seeds", "k", "f1", "sd", "gain"] if "method" in means[0] else [*means[0]]
    print_table(columns, (["" if row[c] is None else row[c] for c in columns] for row in means))
