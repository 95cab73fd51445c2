"""The commands that make, score and convert annotations."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_semisrl as library

from ..files import STANDARD_STREAM, check_not_read, standard_output, write_json
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError, check_choice
from . import options
from .console import console_on, reporting
from .scores import print_scores

_READABLE, _READABLE_TABLE = "readable", "readable-table"


def label(
    pipeline: Annotated[str, Argument(help="A trained pipeline: its folder, or its name.")],
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A file or a folder in any format, or -.")
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file. By default, standard output.")
    ] = None,
    given: Annotated[
        str | None,
        Option(
            metavar="words|targets|frames",
            help="Keep the input's target words, its targets with their lexical units, or its "
            "frames, and predict only the rest.",
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        Option(
            help="The minimum probability of a role. Higher trades recall for precision.",
            rich_help_panel=options.MODEL_PANEL,
        ),
    ] = None,
    filter: Annotated[
        bool,
        Option(
            "--filter",
            help="Parse only the sentences that may hold a frame, and cache their parses.",
            rich_help_panel=options.SCALE_PANEL,
        ),
    ] = False,
    gpu_id: options.GpuId = -1,
    from_format: options.FromFormat = None,
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="A format, as for convert, or readable or readable-table. By default the suffix "
            "of -o decides; without -o, a terminal gets readable and a pipe gets jsonl.",
        ),
    ] = None,
    merge: options.Merge = False,
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    skip_invalid: options.SkipInvalid = False,
    workers: options.Workers = 1,
    scheduler: options.Scheduler = None,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Find the frames and roles in text: one record out for each record in."""
    from ..commands.label import label_lazily
    from ..corpus.workers import Parallel
    from ..events.mentions import with_mentions_merged
    from ..formats.options import ReadOptions
    from ..formats.registry import format_for, print_records, printed_format
    from ..labeling.prediction import LabelingOptions
    from ..labeling.shards import resumable
    from .frames import print_events, print_frames

    if output == STANDARD_STREAM:
        output = None
    with reporting(verbose=verbose, code=code, bars=bool(output) or not sys.stdout.isatty()):
        # A program that reads the output gets JSON Lines.
        name = to or (_READABLE if sys.stdout.isatty() else "jsonl")
        if output is not None:
            written = format_for(output, to)
        else:
            written = printed_format(name, _READABLE, _READABLE_TABLE)
        check_not_read(output or STANDARD_STREAM, source, pipeline)
        reading = ReadOptions(
            format=from_format,
            encoding=encoding,
            lines=lines,
            text_key=text_key,
            layer=layer,
            skip_invalid=skip_invalid,
        )
        settings = LabelingOptions.for_output(written, given, threshold, filter)
        parallel = Parallel(workers, scheduler)
        with resumable(output) as folder:
            records = label_lazily(pipeline, source, settings, reading, gpu_id, parallel, folder)
            if merge:
                records = map(with_mentions_merged, records)
            if output is not None:
                library.write(records, output, format=to)
            elif name == _READABLE:
                print_frames(records, console_on(stderr=False))
            elif name == _READABLE_TABLE:
                print_events(records, console_on(stderr=False))
            else:
                # This output is for a glance, so nothing is said of the scores that a format lacks.
                with standard_output() as file:
                    print_records(records, written, file, Diagnostics())


def evaluate(
    gold: Annotated[Path, Argument(help="The gold annotations.")],
    predicted: Annotated[Path, Argument(help="Predictions for the same texts, in order.")],
    match: Annotated[
        str | None,
        Option(metavar="exact|head", help="By default exact, or head for gold on head words."),
    ] = None,
    against: Annotated[
        Path | None,
        Option(metavar="OTHER", help="Other predictions, to test the difference for significance."),
    ] = None,
    definitions: options.Definitions = None,
    ceiling: Annotated[
        str | None,
        Option(metavar="PIPELINE", help="Report the oracle recall of this pipeline's candidates."),
    ] = None,
    per: Annotated[
        str | None,
        Option(metavar="frame|role", help="Also print the scores of each frame or role."),
    ] = None,
    as_json: options.Json = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the JSON too.")] = None,
    encoding: options.Encoding = "utf-8",
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
    skip_invalid: options.SkipInvalid = False,
    code: options.Code = None,
    verbose: options.Verbose = False,
) -> None:
    """Score predicted targets, frames and roles against gold ones, in per cent."""
    from ..formats.detection import check_not_standoff_text

    with reporting(verbose=verbose, code=code):
        if per is not None:
            check_choice("--per", per, ("frame", "role"))
        if output is not None:
            if output.is_dir():
                raise SemisrlError(f"{output}: the output must be a file, and this is a folder")
            check_not_standoff_text(output)
        check_not_read(output, gold, predicted, against, definitions, ceiling)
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
            skip_invalid=skip_invalid,
        )
        if output is not None and output != STANDARD_STREAM:
            write_json(output, scores)
    if as_json or output == STANDARD_STREAM:
        print(json.dumps(scores, indent=1))
    else:
        print_scores(scores, per, against)


def convert(
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A file, a folder, or - for standard input.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="A file, or a folder for brat or WebAnno.")
    ],
    from_format: options.FromFormat = None,
    to: options.ToFormat = None,
    part: Annotated[
        str | None,
        Option(
            help="The split to read of FrameNet, PropBank or CoNLL-U: train, dev or test. "
            "The first two also have exemplars, fulltext and train-fulltext.",
            rich_help_panel=options.INPUT_PANEL,
        ),
    ] = None,
    base: Annotated[
        str | None,
        Option(
            metavar="PIPELINE",
            help="Parse with this pipeline, and keep the trees.",
            rich_help_panel=options.PARSING_PANEL,
        ),
    ] = None,
    entities: Annotated[
        bool,
        Option(
            help="With --base: find named entities too. That is a third of the parsing.",
            rich_help_panel=options.PARSING_PANEL,
        ),
    ] = True,
    workers: options.Workers = 1,
    spans: Annotated[
        str | None,
        Option(
            metavar="phrase|mention|head",
            help="Widen or narrow each role along the tree.",
            rich_help_panel=options.PARSING_PANEL,
        ),
    ] = None,
    scheme: options.Scheme = "auto",
    merge: options.Merge = False,
    encoding: options.Encoding = "utf-8",
    lines: options.Lines = False,
    text_key: options.TextKey = "text",
    layer: options.Layer = None,
    complete: options.Complete = False,
    skip_invalid: options.SkipInvalid = False,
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
            merge=merge,
            base=base,
            entities=entities,
            workers=workers,
            encoding=encoding,
            lines=lines,
            text_key=text_key,
            layer=layer,
            complete=complete,
            skip_invalid=skip_invalid,
        )
