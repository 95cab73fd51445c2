"""Raw text as a CSV or TSV file with a row for each article. The other columns are its keys."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from ..data.records import Record
from ..files import read_lines, suffix_of
from ..files.reading import MAX_CHARACTERS
from ..util.diagnostics import quote
from ..util.errors import SemisrlError, located
from .delimited import DELIMITERS, MAX_TITLE_LINES, check_width, rows_of
from .jsonl import RECORD_KEYS
from .options import ReadOptions
from .table.columns import folded
from .table.reading import looks_annotated, no_header_error

# Keys that have a meaning under these names, however their headings are written
_KNOWN_KEYS = ("id", "date")


def has_text_column(start: str, options: ReadOptions) -> bool:
    """Return whether a file that starts like this is to be read as a table of articles."""
    return _header(start.split("\n")[:MAX_TITLE_LINES], DELIMITERS, options) is not None


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each row that is not empty, with its text as the cell has it."""
    faults: dict[str, str] = {}

    def note(message: str, line: str) -> str:
        # The line may be a part of a row, so it is read, and then the whole row is left out.
        faults[line] = message
        return line

    lines = read_lines(path, options.encoding, undecodable=note)
    start = list(islice(lines, MAX_TITLE_LINES))
    # With one column, the suffix decides at what the rows would be split.
    preferred = "\t" if suffix_of(path) == ".tsv" else ","
    header = _header([line for _, line in start], preferred + DELIMITERS, options)
    if header is None:
        raise no_header_error(path, [line for _, line in start], options.text_key)
    top, delimiter = header
    row_faults: list[str] = []

    def checked_lines() -> Iterator[tuple[str, str]]:
        for origin, line in chain(start[top:], lines):
            if faults and line in faults:
                row_faults.append(faults.pop(line))
            yield origin, line

    rows = rows_of(checked_lines(), delimiter, MAX_CHARACTERS)
    _, headings = next(rows)
    if row_faults:
        raise SemisrlError(row_faults[0])
    text_at = list(map(folded, headings)).index(folded(options.text_key))
    names = _key_names(headings, text_at, options.text_key)
    for origin, cells in rows:
        if row_faults:
            options.reject(row_faults[0], "row")
            row_faults.clear()
        elif cells != headings:
            with options.skippable("row"):
                yield _record(cells, names, text_at, origin)


def _header(lines: list[str], delimiters: str, options: ReadOptions) -> tuple[int, str] | None:
    """Return the index of the line that has the heading of the text, and its delimiter."""
    widest = dict.fromkeys(delimiters, 0)
    for at, line in enumerate(lines):
        for delimiter in widest:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                headings = [folded(cell) for cell in cells if cell.strip()]
                # Below a line that is as wide, this is a row with a cell that happens to be "text".
                if folded(options.text_key) in headings and len(headings) > widest[delimiter]:
                    is_seeds = options.expects_frames and not options.format
                    is_refused = "frame_number" in headings or (
                        is_seeds and looks_annotated(headings)
                    )
                    return None if is_refused else (at, delimiter)
                widest[delimiter] = max(widest[delimiter], len(headings))
    return None


def _key_names(headings: list[str], text_at: int, text_key: str) -> list[str]:
    """Return the key of each column. One whose name is taken gets its number added."""
    names: list[str] = []
    for at, heading in enumerate(headings):
        name = folded(heading) if folded(heading) in _KNOWN_KEYS else heading.strip()
        if at == text_at:
            name = text_key
        elif name and name in (*names, *RECORD_KEYS, text_key):
            name += f"_{at + 1}"
        names.append(name)
    return names


def _record(cells: list[str], names: list[str], text_at: int, origin: str) -> Record:
    with located(origin):
        check_width(cells, len(names))
        if len(cells) <= text_at:
            raise SemisrlError(f"the row ends before the column {quote(names[text_at])}")
    keys = {}
    for at, name in enumerate(names):
        cell = cells[at] if at < len(cells) else ""
        if at == text_at:
            keys[name] = cell
        elif cell.strip() or (name and name not in _KNOWN_KEYS):
            keys[name or f"column_{at + 1}"] = cell.strip()
    keys.pop("text", None)
    return Record(cells[text_at], keys=keys, origin=origin)
