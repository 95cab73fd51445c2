"""The commands of `semisrl treebank`, in a module for each job."""

import typer

from . import comparing, inspecting, parsing, scoring

app = typer.Typer(
    help="Convert, search, draw, transform, parse and score treebanks.", no_args_is_help=True
)

for _command in (
    *(inspecting.convert, inspecting.stats, inspecting.search, inspecting.view),
    *(parsing.train, parsing.parse, scoring.score, comparing.compare),
):
    app.command()(_command)
