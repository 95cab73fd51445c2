"""Messages, progress bars and tables. Only results go to standard output."""

import io
import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    Task,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text
from typer.core import TyperGroup

from ..files import command_scope, escaped
from ..util.diagnostics import logger
from ..util.errors import SemisrlError
from ..util.progress import clear_bars, shown_on
from ..util.user_code import import_code


class _EscapingConsole(Console):
    """Shows the control characters of every string, so that no input can steer the terminal."""

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(escaped(text), **options)


class EscapingGroup(TyperGroup):
    """Shows the control characters in errors of usage, as only the newest Typer does by itself."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:  # Its class is Click's or Typer's own, by the release.
            if isinstance(message := getattr(error, "message", None), str):
                error.message = escaped(message)  # type: ignore[attr-defined]
            raise


class _Description(ProgressColumn):
    """The description of a progress bar, which may hold a name of the user's."""

    def render(self, task: Task) -> Text:
        return Text(escaped(task.description))


def console_on(*, stderr: bool) -> Console:
    """Return a Rich console on standard error or standard output."""
    # Users' text is printed literally: Rich must not read "[Lee](Agent)" as markup.
    return _EscapingConsole(
        stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True
    )


class _ConsoleLogHandler(logging.Handler):
    """Prints log messages to a Rich console, with warnings in yellow."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self.console = console

    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else None
        self.console.print(record.getMessage(), style=style)


@contextmanager
def reporting(*, verbose: bool, code: Path | None) -> Iterator[None]:
    """Run a command with log messages and progress bars, after importing the user's `code`.

    A SemisrlError or an OSError is printed without a traceback, and exits with status 1.
    """
    console = console_on(stderr=True)
    handler, level = _ConsoleLogHandler(console), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
    columns = _Description(), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    try:
        if code is not None:
            import_code(code)
        with command_scope(code), shown_on(progress if console.is_terminal else None):
            yield
    except BrokenPipeError:
        _discard_output()  # As with `| head`, the reader has all that it wants.
        raise typer.Exit from None
    except (SemisrlError, OSError) as error:
        _print_error(error)
        raise typer.Exit(1) from None
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def checked_output() -> Iterator[None]:
    """Run the program, and end it with a message if its standard output cannot be written."""
    if sys.stdout is None:
        # Python would print nothing, and say nothing. Each write to this fails instead.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    has_failed = False
    try:
        try:
            yield
        except SystemExit as end:
            has_failed = bool(end.code)
            sys.stdout.flush()
            raise
    except OSError as error:
        _discard_output()
        if not has_failed and not isinstance(error, BrokenPipeError):
            has_failed = True
            _print_error(OSError(error.errno, error.strerror, error.filename or "standard output"))
        sys.exit(int(has_failed))


def _discard_output() -> None:
    """Keep Python from failing once more, when it flushes standard output on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _print_error(error: Exception) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.filename and not error.filename2:
        message = f"{error.filename}: {error.strerror}"
    console_on(stderr=True).print(f"Error: {message}", style="red")


def print_line(text: str = "") -> None:
    """Print a line to standard output, with its control characters shown."""
    with _printing():
        console_on(stderr=False).print(text)


def print_json(value: object) -> None:
    """Print a value to standard output, as indented JSON."""
    with _printing():
        print(json.dumps(value, indent=1))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 1) -> None:
    """Print a table to standard output, with floats rounded to `digits` decimals."""
    table = Table(*header, box=None, show_header=bool(header))
    for row in rows:
        table.add_row(*(f"{c:.{digits}f}" if isinstance(c, float) else str(c) for c in row))
    for column in table.columns[1:]:
        column.justify = "right"
    with _printing():
        console_on(stderr=False).print(table, soft_wrap=False)


@contextmanager
def _printing() -> Iterator[None]:
    """Make room for results, and name standard output in the error of a write to it."""
    clear_bars()
    try:
        yield
    except OSError as error:
        error.filename = "standard output"
        raise
