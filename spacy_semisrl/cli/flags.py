"""Turning the options of util/options.py into a command's flags, and the flags of all commands."""

import inspect
from collections.abc import Callable
from functools import update_wrapper
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import typer

from ..util.options import Option, Panel, split_parameters
from .console import reporting

_Code = Annotated[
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
_Verbose = Annotated[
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
    """Make a command of a function, with a flag for each option that its ``**options`` stands for.

    The function gets every option under its keyword, with its default if the flag was left out.
    The command also takes --code and --verbose, and reports progress, warnings and errors.
    """
    named, keywords = split_parameters(command)

    def run(*, code: _Code = None, verbose: _Verbose = False, **given: Any) -> None:
        for parameter, option in keywords:
            if given[parameter.name] is None:
                given[parameter.name] = option.default
        with reporting(verbose=verbose, code=code):
            command(**given)

    # Typer lists the panels in the order of their first flags.
    parameters = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in named]
    parameters += [_as_flag(*keyword) for keyword in keywords]
    parameters += [inspect.signature(run).parameters[name] for name in ("code", "verbose")]
    parameters.sort(key=lambda parameter: list(Panel).index(_panel_of(parameter)))
    update_wrapper(run, command)
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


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
