"""The commands. Each imports its work when it is called, so that --help is quick."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import spacy_semisrl as library

from ..defaults import BACKGROUND_SIZE, DEFAULT_BASE, NEIGHBOURS, SUGGESTIONS
from ..errors import check_choice
from ..notes import Notes, logger
from . import options, treebank
from .console import console_on, print_table, reporting
from .scores import print_scores

app = typer.Typer(
    help="Semantic roles from a few annotated sentences and raw text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(treebank.app, name="treebank")

_READABLE = "readable"


def _show_version(asked: bool) -> None:
    if asked:
        print(library.__version__)
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def train(
    seeds: options.Seeds,
    output: Annotated[Path, Option("--output", "-o", help="The folder for the pipeline.")],
    text: options.Text = None,
    background: options.Background = None,
    definitions: options.Definitions = None,
    background_size: options.BackgroundSize = BACKGROUND_SIZE,
    dev: Annotated[
        list[Path] | None, Option(help="Other annotations, to calibrate a large model's scores on.")
    ] = None,
    preset: Annotated[str, Option(metavar="fast|paper|accurate", help="The labeler.")] = "fast",
    encoder: Annotated[
        str | None, Option(help="For accurate: a Hugging Face encoder's name or folder.")
    ] = None,
    steps: Annotated[
        int | None, Option(min=1, help="For accurate: the batches to train on.")
    ] = None,
    teacher: Annotated[
        str | None,
        Option(metavar="PIPELINE", help="Let this label --text, in place of projection."),
    ] = None,
    constituents: Annotated[
        str | None,
        Option(metavar="MODEL", help="Take candidates from this benepar model's constituents."),
    ] = None,
    gpu_id: options.GpuId = -1,
    spans: options.Spans = None,
    k: options.Neighbours = NEIGHBOURS,
    words: options.Words = "model",
    base: options.Base = DEFAULT_BASE,
    scheme: options.Scheme = "auto",
    name: Annotated[str, Option(help="The pipeline's name, for `spacy package`.")] = "roles",
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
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
            cap=cap,
            parse_all=parse_all,
            workers=workers,
            scheduler=scheduler,
        )
        logger.info(f"Saved the pipeline to {output}")


@app.command()
def label(
    pipeline: Annotated[str, Argument(help="A trained pipeline: its folder, or its name.")],
    source: Annotated[Path, Argument(metavar="INPUT", help="A file or a folder, in any format.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file. By default, standard output.")
    ] = None,
    given: Annotated[
        str | None, Option(metavar="targets|frames", help="What to keep of the input's frames.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The least probability of a role: higher gives fewer and surer.")
    ] = None,
    gpu_id: options.GpuId = -1,
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT", help="As for convert, or readable. By default by name or terminal."
        ),
    ] = None,
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    workers: options.Workers = 1,
    scheduler: options.Scheduler = None,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Find the frames and roles in text: one record out for each record in."""
    from ..commands.label import label_lazily
    from ..files import check_not_read
    from ..formats.options import ReadOptions
    from ..formats.table import format_for, print_records, printed_format
    from ..pipeline.shard_labeling import resumable
    from ..shards.parallel import Parallel
    from .frames import print_frames

    with reporting(verbose=verbose, code=code, bars=bool(output) or not sys.stdout.isatty()):
        # A program that reads the output gets JSON Lines.
        name = to or (_READABLE if sys.stdout.isatty() else "jsonl")
        if output is not None:
            written = format_for(output, to)
            check_not_read(output, source)
        else:
            written = printed_format(name, _READABLE)
        reading = ReadOptions(encoding=encoding, lines=lines, text_key=text_key, layer=layer)
        settings, parallel = (given, threshold, written.uses_trees), Parallel(workers, scheduler)
        with resumable(output) as folder:
            records = label_lazily(pipeline, source, settings, reading, gpu_id, parallel, folder)
            if output is not None:
                library.write(records, output, format=to)
            elif name == _READABLE:
                print_frames(records, console_on(stderr=False))
            else:
                # This output is for a glance, so nothing is said of the scores that a format lacks.
                print_records(records, written, sys.stdout.buffer, Notes())
                sys.stdout.buffer.flush()


@app.command()
def view(
    annotations: Annotated[list[Path], Argument(help="Files or folders, in any format.")],
    output: Annotated[Path, Option("--output", "-o", help="The page: a .html file.")],
    gold: Annotated[Path | None, Option(help="The right annotations, to show the errors.")] = None,
    seeds: Annotated[
        list[Path] | None, Option(help="Those that a role_projector projected from.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
    verbose: options.Verbose = False,
) -> None:
    """Write a page on which to read, accept, reject and correct frames and roles."""
    with reporting(verbose=verbose):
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
        )
        logger.info(f"Wrote {output}; open it in a browser")


@app.command()
def expand(
    seeds: options.Seeds,
    text: options.Text,
    output: Annotated[Path, Option("--output", "-o", help="A file, such as .jsonl or .roles.")],
    k: options.Neighbours = NEIGHBOURS,
    spans: options.Spans = None,
    words: options.Words = "model",
    diathesis: Annotated[
        bool, Option(help="Project across the passive and the dative alternation.")
    ] = True,
    base: options.Base = DEFAULT_BASE,
    scheme: options.Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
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
            cap=cap,
            parse_all=parse_all,
            workers=workers,
            scheduler=scheduler,
        )


@app.command()
def suggest(
    text: options.Text,
    output: Annotated[
        Path, Option("--output", "-o", help="A file, such as .roles, .jsonl or .ann.")
    ],
    seeds: Annotated[
        list[Path] | None, Option(help="What is annotated already. It can be repeated.")
    ] = None,
    lemma: Annotated[
        list[str] | None,
        Option(
            metavar="sue.v[=FRAME]",
            help="A predicate to look for; by default the seeds' own. It can be repeated.",
        ),
    ] = None,
    n: Annotated[int, Option("-n", min=1, help="Sentences for each lemma.")] = SUGGESTIONS,
    new_verbs: Annotated[
        int, Option(min=0, help="Verbs of the text to propose for each frame of the seeds.")
    ] = 0,
    background: options.Background = None,
    definitions: options.Definitions = None,
    background_size: options.BackgroundSize = BACKGROUND_SIZE,
    spans: options.Spans = None,
    base: options.Base = DEFAULT_BASE,
    scheme: options.Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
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
            new_verbs=new_verbs,
            background=background or (),
            definitions=definitions,
            background_size=background_size,
            spans=spans,
            base=base,
            scheme=scheme,
            encoding=encoding,
            lines=lines,
            text_key=text_key,
            layer=layer,
            complete=complete,
            cap=cap,
            parse_all=parse_all,
            workers=workers,
            scheduler=scheduler,
        )


@app.command()
def evaluate(
    gold: Annotated[Path, Argument(help="The right annotations.")],
    predicted: Annotated[Path, Argument(help="The same texts, in the same order.")],
    match: Annotated[
        str | None,
        Option(metavar="exact|head", help="By default exact, or head for gold on head words."),
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="OTHER", help="Other predictions, to test the difference.")
    ] = None,
    definitions: options.Definitions = None,
    ceiling: Annotated[
        str | None, Option(metavar="PIPELINE", help="Say how many roles its candidates can reach.")
    ] = None,
    per: Annotated[
        str | None, Option(metavar="frame|role", help="Print each one's scores too.")
    ] = None,
    as_json: options.Json = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the JSON too.")] = None,
    encoding: options.Encoding = "utf-8",
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
    verbose: options.Verbose = False,
) -> None:
    """Score predicted targets, frames and roles against gold ones, in per cent."""
    from ..files import write_json

    with reporting(verbose=verbose):
        if per is not None:
            check_choice("--per", per, ("frame", "role"))
        scores = library.evaluate(
            gold,
            predicted,
            match=match,
            against=against,
            definitions=definitions,
            ceiling=ceiling,
            encoding=encoding,
            text_key=text_key,
            layer=layer,
            complete=complete,
        )
        if output is not None:
            write_json(output, scores)
    if as_json:
        print(json.dumps(scores, indent=1))
    else:
        print_scores(scores, per, against)


@app.command()
def convert(
    source: Annotated[Path, Argument(metavar="INPUT", help="A file or a folder.")],
    output: Annotated[
        Path, Option("--output", "-o", help="A file, or a folder for brat or WebAnno.")
    ],
    from_format: Annotated[
        str | None,
        Option(
            "--from",
            metavar="FORMAT",
            help="jsonl, roles, spacy, framenet, conll, brat, webanno or text.",
        ),
    ] = None,
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="jsonl, roles, spacy, conllu, conll2009, latvian, brat, webanno or csv.",
        ),
    ] = None,
    part: Annotated[
        str | None,
        Option(
            help="Of FrameNet or CoNLL-U: train, dev or test; exemplars, fulltext, train-fulltext."
        ),
    ] = None,
    base: Annotated[
        str | None, Option(metavar="PIPELINE", help="Parse with this, and keep the trees.")
    ] = None,
    spans: Annotated[
        str | None,
        Option(metavar="phrase|mention|head", help="Widen or narrow each role along the tree."),
    ] = None,
    scheme: options.Scheme = "auto",
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Write annotations in another format."""
    with reporting(verbose=verbose, code=code):
        library.convert(
            source,
            output,
            from_format=from_format,
            to_format=to,
            part=part,
            spans=spans,
            scheme=scheme,
            base=base,
            encoding=encoding,
            lines=lines,
            text_key=text_key,
            layer=layer,
            complete=complete,
        )


@app.command()
def experiment(
    config: Annotated[Path, Argument(help="A protocol, such as configs/reproduce-srl.cfg.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The folder for the results. A stopped run goes on.")
    ],
    framenet: Annotated[
        Path | None, Option(help="A FrameNet release, folder or zip. By default the config's.")
    ] = None,
    wordsim: Annotated[
        Path | None, Option(metavar="FILE", help="Rated pairs of words, such as WordSim353.")
    ] = None,
    base: options.Base = DEFAULT_BASE,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Measure on FrameNet what a few seeds give, and what each method adds to them."""
    with reporting(verbose=verbose, code=code):
        results = library.experiment(config, output, framenet=framenet, wordsim=wordsim, base=base)
    means = results["means"]
    columns = ["method", "seeds", "k", "f1", "sd", "gain"] if "method" in means[0] else [*means[0]]
    print_table(columns, (["" if row[c] is None else row[c] for c in columns] for row in means))
