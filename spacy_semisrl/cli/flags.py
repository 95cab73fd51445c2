"""Turning the options of util/options.py into a command's flags, and the flags of all commands."""

import inspect
from collections.abc import Callable
from functools import wraps
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import typer

from ..util.options import Option, Panel, split_parameters

Code = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE.py",
        help="Python code to import first, for your own components, formats or transforms.",
        rich_help_panel=Panel.OTHER,
    ),
]
Json = Annotated[
    bool, typer.Option("--json", help="Print JSON, not a table.", rich_help_panel=Panel.OTHER)
]
Verbose = Annotated[
    bool,
    typer.Option(
        "--verbose",
        "-v",
        help="List every warning, not only the first 10 of each kind.",
        rich_help_panel=Panel.OTHER,
    ),
]


def output_flag(help: str, panel: Panel = Panel.MAIN) -> Any:
    """Return the flag -o with this help, for a parameter's annotation."""
    return typer.Option("--output", "-o", help=help, rich_help_panel=panel)


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each option that its ``**options`` stands for.

    The command gets every option under its keyword, with its default if the flag was left out.
    """
    named, keywords = split_parameters(command)

    @wraps(command)
    def with_defaults(**given: Any) -> None:
        for parameter, option in keywords:
            if given[parameter.name] is None:
                given[parameter.name] = option.default
        command(**given)

    # Typer lists the panels in the order of their first flags.
    parameters = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in named]
    parameters += [_as_flag(*keyword) for keyword in keywords]
    parameters.sort(key=lambda parameter: list(Panel).index(_panel_of(parameter)))
    with_defaults.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return with_defaults


def _as_flag(keyword: Parameter, option: Option) -> Parameter:
    """Return a keyword as the parameter from which Typer makes its flag."""
    flag = option.flag or f"--{keyword.name.replace('_', '-')}"
    if option.default is True:
        flag += f"/--no-{flag.removeprefix('--')}"
    settings = typer.Option(
        flag,
        help=option.help,
        metavar=option.metavar,
        min=option.min,
        max=option.max,
        rich_help_panel=option.panel,
    )
    value_type = option.takes or keyword.annotation
    if get_origin(value_type) is list and keyword.default is not Parameter.empty:
        keyword = keyword.replace(default=None)
    return keyword.replace(annotation=Annotated[value_type, settings])


def _panel_of(parameter: Parameter) -> Panel:
    return get_args(parameter.annotation)[1].rich_help_panel or Panel.MAIN
