"""The commands that help a user to annotate."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument

import spacy_semisrl as library

from ..commands.options import AnnotateOptions, SuggestOptions, ViewOptions
from ..files import is_stream
from ..util.diagnostics import logger
from ..util.progress import shown_on
from .flags import output_flag, with_flags


@with_flags
def suggest(
    output: Annotated[Path, output_flag("A file, such as .roles, .jsonl or .ann.")],
    **options: Unpack[SuggestOptions],
) -> None:
    """Choose the sentences most worth annotating, and fill in an unchecked guess."""
    library.suggest(output, **options)


@with_flags
def view(
    annotations: Annotated[list[Path], Argument(help="Files or folders, in any format.")],
    output: Annotated[Path, output_flag("The page: a .html file.")],
    **options: Unpack[ViewOptions],
) -> None:
    """Write a page on which to read, accept, reject and correct frames and roles."""
    library.view(annotations, output, **options)
    if not is_stream(output):
        logger.info(f"Wrote {output}; open it in a browser")


@with_flags
def annotate(
    annotations: Annotated[
        Path, Argument(help="The .jsonl file that keeps your annotations. It may be new.")
    ],
    output: Annotated[
        Path | None,
        output_flag("The folder that the page saves the pipeline to; by default NAME_pipeline."),
    ] = None,
    **options: Unpack[AnnotateOptions],
) -> None:
    """Annotate on a live page, where a model chooses sentences, guesses and learns as you go."""
    with shown_on(None):
        library.annotate(annotations, output, **options)
