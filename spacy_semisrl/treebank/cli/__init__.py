"""The commands of `semisrl treebank`, in a module for each job."""

import typer

from . import comparing, inspecting, parsing, scoring

app = typer.Typer(
    help="Convert, search, draw, transform, parse and score treebanks.", no_args_is_help=True
)

app.command()(inspecting.convert)
app.command()(inspecting.stats)
app.command()(inspecting.search)
app.command()(inspecting.view)
app.command()(parsing.train)
app.command()(parsing.parse)
app.command()(scoring.score)
app.command()(comparing.compare)
