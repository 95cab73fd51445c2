"""The commands that help a user to annotate."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_semisrl as library

from ..files import is_stream
from ..util.defaults import BACKGROUND_SIZE, DEFAULT_BASE, SUGGESTIONS
from ..util.diagnostics import logger
from . import options
from .console import reporting


def suggest(
    text: options.Text,
    output: Annotated[
        Path, Option("--output", "-o", help="A file, such as .roles, .jsonl or .ann.")
    ],
    seeds: Annotated[
        list[Path] | None, Option(help="Your existing annotations. It can be repeated.")
    ] = None,
    lemma: Annotated[
        list[str] | None,
        Option(
            metavar="sue.v[=FRAME]",
            help="A predicate to look for; by default the seeds' own. It can be repeated.",
        ),
    ] = None,
    n: Annotated[
        int, Option("-n", min=1, help="How many sentences to suggest for each lemma.")
    ] = SUGGESTIONS,
    sentences: Annotated[
        int | None,
        Option(
            min=1,
            metavar="N",
            help="Choose the N whole sentences that the model doubts most, whatever their lemmas.",
        ),
    ] = None,
    new_verbs: Annotated[
        int, Option(min=0, help="How many new verbs to propose for each frame of the seeds.")
    ] = 0,
    background: options.Background = None,
    definitions: options.Definitions = None,
    background_size: options.BackgroundSize = BACKGROUND_SIZE,
    to: options.ToFormat = None,
    spans: options.Spans = None,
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
    """Choose the sentences most worth annotating, and fill in an unchecked guess."""
    with reporting(verbose=verbose, code=code):
        library.suggest(
            output,
            text=text or (),
            seeds=seeds or (),
            lemma=lemma or (),
            n=n,
            sentences=sentences,
            new_verbs=new_verbs,
            background=background or (),
            definitions=definitions,
            background_size=background_size,
            to_format=to,
            spans=spans,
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


def view(
    annotations: Annotated[list[Path], Argument(help="Files or folders, in any format.")],
    output: Annotated[Path, Option("--output", "-o", help="The page: a .html file.")],
    gold: Annotated[Path | None, Option(help="Gold annotations, to show the errors.")] = None,
    seeds: Annotated[
        list[Path] | None, Option(help="The seeds that a role_projector projected from.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Write a page on which to read, accept, reject and correct frames and roles."""
    with reporting(verbose=verbose, code=code):
        library.view(
            annotations,
            output,
            gold=gold,
            seeds=seeds,
            encoding=encoding,
            lines=lines,
            text_key=text_key,
            layer=layer,
            complete=complete,
            skip_invalid=skip_invalid,
        )
        if not is_stream(output):
            logger.info(f"Wrote {output}; open it in a browser")


def annotate(
    annotations: Annotated[
        Path, Argument(help="The .jsonl file that keeps your annotations. It may be new.")
    ],
    text: options.Text,
    lemma: Annotated[
        list[str] | None,
        Option(metavar="WORD[=FRAME]", help="A word to start with. It can be repeated."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The folder that the page saves the pipeline to; by default NAME_pipeline.",
        ),
    ] = None,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, help="The port on 127.0.0.1; by default 8737, or a free one."),
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    spans: options.Spans = None,
    base: options.Base = DEFAULT_BASE,
    scheme: options.Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Annotate on a live page, where a model chooses sentences, guesses and learns as you go."""
    with reporting(verbose=verbose, code=code, bars=False):
        library.annotate(
            annotations,
            output,
            text=text or (),
            lemma=lemma or (),
            port=port,
            browser=browser,
            spans=spans,
            base=base,
            scheme=scheme,
            encoding=encoding,
            lines=lines,
            text_key=text_key,
            skip_invalid=skip_invalid,
        )
