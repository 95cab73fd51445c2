"""Messages, progress bars and tables. Only results go to standard output."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table

from ..diagnostics import logger
from ..errors import SemisrlError
from ..progress import shown_on


def console_on(*, stderr: bool) -> Console:
    """Return a Rich console on standard error or standard output."""
    # Users' text is printed literally: Rich must not read "[Lee](Agent)" as markup.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


class _ConsoleLogHandler(logging.Handler):
    """Prints log messages to a Rich console, with warnings in yellow."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self.console = console

    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else None
        self.console.print(record.getMessage(), style=style)


@contextmanager
def reporting(*, verbose: bool, code: Path | None = None, bars: bool = True) -> Iterator[None]:
    """Run a command with log messages and progress bars, after importing the user's `code`.

    A SemisrlError or an OSError is printed without a traceback, and exits with status 1.
    """
    console = console_on(stderr=True)
    handler, level = _ConsoleLogHandler(console), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
    columns = *Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn()
    hidden = not (bars and console.is_terminal)
    progress = Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=hidden
    )
    try:
        if code is not None:
            _import_code(code)
        with shown_on(progress):
            yield
    except BrokenPipeError:
        # As with `| head`. Python would flush the closed pipe once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (SemisrlError, OSError) as error:
        console.print(f"Error: {error}", style="red")
        raise typer.Exit(1) from None
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def _import_code(code: Path) -> None:
    """Import the Python file that --code names."""
    from spacy.util import import_file

    if not code.is_file() or code.suffix != ".py":
        raise SemisrlError(f"{code}: --code needs a Python file")
    import_file("python_code", code)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 1) -> None:
    """Print a table to standard output, with floats rounded to `digits` decimals."""
    table = Table(*header, box=None, show_header=bool(header))
    for row in rows:
        table.add_row(*(f"{c:.{digits}f}" if isinstance(c, float) else str(c) for c in row))
    for column in table.columns[1:]:
        column.justify = "right"
    console_on(stderr=False).print(table, soft_wrap=False)
