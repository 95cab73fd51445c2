"""The Typer application. Commands import their code when called, so that --help is quick."""

from typing import Annotated

import typer
from typer import Option

import spacy_semisrl as library

from ..treebank import cli as treebank
from . import annotating, annotations, learning, teaching

app = typer.Typer(
    help="Events and their roles, learned from a language model or from a few annotations.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(treebank.app, name="treebank")


def _show_version(asked: bool) -> None:
    """Print the version and exit, if --version was given."""
    if asked:
        print(library.__version__)
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Declare the options that come before a command."""


app.command()(teaching.teach)
app.command()(learning.train)
app.command()(annotations.label)
app.command()(annotating.view)
app.command()(learning.expand)
app.command()(annotating.suggest)
app.command()(annotating.annotate)
app.command()(annotations.evaluate)
app.command()(annotations.convert)
app.command()(learning.experiment)
