"""The command that has a language model label sentences."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument

import spacy_semisrl as library

from ..commands.teach_options import TeachOptions
from .flags import output_flag, with_flags


@with_flags
def teach(
    definitions: Annotated[Path, Argument(help="A TOML file that defines your frames and roles.")],
    output: Annotated[Path, output_flag("A .jsonl file. An interrupted run resumes.")],
    **options: Unpack[TeachOptions],
) -> None:
    """Have a language model label chosen sentences of raw text, for train to learn from."""
    library.teach(definitions, output, **options)
