"""The commands that make, score and convert annotations."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

import spacy_semisrl as library

from ..commands.options import ConvertOptions, EvaluateOptions, LabelOptions
from ..files import STANDARD_STREAM, check_not_read, standard_output, write_json
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError, check_choice
from ..util.progress import shown_on
from .console import console_on, print_json
from .flags import Json, output_flag, with_flags
from .scores import print_scores

_READABLE, _READABLE_TABLE = "readable", "readable-table"


@with_flags
def label(
    pipeline: Annotated[str, Argument(help="A trained pipeline: its folder, or its name.")],
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A file or a folder in any format, or -.")
    ],
    output: Annotated[Path | None, output_flag("A file. By default, standard output.")] = None,
    **options: Unpack[LabelOptions],
) -> None:
    """Find the frames and roles in text: one record out for each record in."""
    from ..commands.label import labelled
    from ..formats.registry import format_for, print_records, printed_format
    from .frames import print_events, print_frames

    to = options["to_format"]
    if output == STANDARD_STREAM:
        output = None
    # Progress bars would get between the lines that a terminal shows.
    with shown_on(None) if output is None and sys.stdout.isatty() else nullcontext():
        # A program that reads the output gets JSON Lines.
        name = to or (_READABLE if sys.stdout.isatty() else "jsonl")
        if output is not None:
            written = format_for(output, to)
        else:
            written = printed_format(name, _READABLE, _READABLE_TABLE)
        check_not_read(output or STANDARD_STREAM, source, pipeline)
        with labelled(pipeline, source, output, written, options) as records:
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


@with_flags
def evaluate(
    gold: Annotated[Path, Argument(help="The gold annotations.")],
    predicted: Annotated[Path, Argument(help="Predictions for the same texts, in order.")],
    per: Annotated[
        str | None,
        Option(metavar="frame|role", help="Also print the scores of each frame or role."),
    ] = None,
    as_json: Json = False,
    output: Annotated[Path | None, output_flag("Save the JSON too.")] = None,
    **options: Unpack[EvaluateOptions],
) -> None:
    """Score predicted targets, frames and roles against gold ones, in per cent."""
    from ..formats.detection import check_not_standoff_text

    if per is not None:
        check_choice("--per", per, ("frame", "role"))
    if output is not None:
        if output.is_dir():
            raise SemisrlError(f"{output}: the output must be a file, and this is a folder")
        check_not_standoff_text(output)
    check_not_read(
        output, gold, predicted, options["against"], options["definitions"], options["ceiling"]
    )
    scores = library.evaluate(gold, predicted, **options)
    if output is not None and output != STANDARD_STREAM:
        write_json(output, scores)
    if as_json or output == STANDARD_STREAM:
        print_json(scores)
    else:
        print_scores(scores, per, options["against"])


@with_flags
def convert(
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A file, a folder, or - for standard input.")
    ],
    output: Annotated[Path, output_flag("A file, or a folder for brat or WebAnno.")],
    **options: Unpack[ConvertOptions],
) -> None:
    """Write annotations in another format."""
    library.convert(source, output, **options)
