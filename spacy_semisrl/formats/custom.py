"""Adapters from the functions that users give `register_format` to the table's own signatures."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..data.records import Record
from ..files import read_lines
from ..util.diagnostics import Diagnostics, quote
from ..util.errors import SemisrlError
from . import jsonl
from .options import ReadOptions

LineReader = Callable[[Iterator[str]], Iterable[Record | Mapping[str, Any]]]
LineWriter = Callable[[Iterable[Record]], Iterable[str]]


def read(name: str, reader: LineReader, path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield the records that a user's reader makes of a file, each with its origin set."""
    for number, item in enumerate(_run_reader(name, reader, path, options.encoding), 1):
        origin = f"{path}, record {number}"
        if isinstance(item, Record):
            yield replace(item, origin=item.origin or origin)
            continue
        with options.skippable():
            yield jsonl.from_json(item, origin, options.text_key)


def _run_reader(name: str, reader: LineReader, path: Path, encoding: str) -> Iterator[object]:
    """Yield the reader's items, and report its ValueError at the last line that it took."""
    last_place = str(path)

    def tracked_lines() -> Iterator[str]:
        nonlocal last_place
        for place, line in numbered_lines:
            last_place = place
            yield line

    with closing(read_lines(path, encoding)) as numbered_lines:
        try:
            yield from reader(tracked_lines())
        except ValueError as error:
            if str(error).startswith(f"{path}:"):
                raise  # An error of decoding or unpacking names the file already.
            raise SemisrlError(f"{last_place}: not readable as {name}: {error}") from error


def lines(
    name: str, writer: LineWriter, records: Iterable[Record], diagnostics: Diagnostics
) -> Iterator[str]:
    """Yield the lines that a user's writer makes of the records."""
    written = writer(records)
    # One string is iterable too, and would be written with a character on each line.
    if isinstance(written, str) or not isinstance(written, Iterable):
        raise SemisrlError(
            f"the writer of {name} must yield lines, but returned a {type(written).__name__}"
        )
    for line in written:
        if not isinstance(line, str):
            raise SemisrlError(f"the writer of {name} must yield strings, not {quote(repr(line))}")
        yield line
