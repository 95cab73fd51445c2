"""CSV output with one row for each role, for spreadsheets and databases."""

import csv
import io
import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from ..data.records import Offsets, Record
from ..util.diagnostics import Diagnostics
from .tokens import repeatable_sentences

COLUMNS = (
    "id", "frame_number", "frame", "frame_score", "lemma", "target", "target_start", "target_end",
    "role", "text", "start", "end", "pieces", "score", "sentence", "sentence_start", "unchecked",
)  # fmt: skip

# The characters that start a formula in a spreadsheet, including their full-width forms
_FORMULA = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield the header and the rows. The first record's own keys become columns after COLUMNS."""
    extra_columns = None
    for number, record in enumerate(records, 1):
        keys = [key for key, value in record.keys.items() if key != "id" and value != record.text]
        if extra_columns is None:
            extra_columns = [key for key in keys if key not in COLUMNS]
            yield csv_line([*COLUMNS, *extra_columns])
        if lost := [key for key in keys if key not in extra_columns]:
            diagnostics.add("Records with keys that have no column", record.origin, ", ".join(lost))
        for row in _rows(record, number):
            yield csv_line([*row, *map(record.keys.get, extra_columns)])
    if extra_columns is None:
        yield csv_line(COLUMNS)


def _rows(record: Record, number: int) -> Iterator[list[object]]:
    """Yield the values of COLUMNS for each role, and for each frame that has no role."""
    source = record.details.get("source")
    name = record.keys.get("id", source.get("id") if isinstance(source, dict) else number)
    frames = [frame for frame in record.frames if frame.frame is not None]
    sentences = repeatable_sentences(record) if frames else []

    def extent(pieces: list[Offsets]) -> list[object]:
        return [record.words_at(pieces), min(pieces)[0], max(end for _, end in pieces)]

    for count, frame in enumerate(frames, 1):
        at = bisect_right(sentences, min(frame.target)[0], key=lambda offsets: offsets[0])
        start, end = sentences[max(at - 1, 0)]
        before = [name, count, frame.frame, frame.details.get("score"), frame.lemma]
        before += extent(frame.target)
        after = [record.text[start:end], start, frame.is_unchecked or None]
        for role in frame.roles or ():
            place = extent(role.spans) if role.spans else [None] * 3
            yield [*before, role.role, *place, role.spans, role.score, *after]
        if not frame.roles:
            yield [*before, *[None] * 6, *after]


def csv_line(values: Iterable[object], delimiter: str = ",") -> str:
    """Return one row as CSV. It ends in a carriage return, to which the caller adds a newline."""
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(map(_cell, values))
    return line.getvalue().removesuffix("\n")


def unescaped(cell: str) -> str:
    """Return a cell's text without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA) else cell


def _cell(value: object) -> object:
    """Return a cell's content: text escaped so that it is no formula, or other values as JSON."""
    if isinstance(value, str):
        is_formula = value.lstrip().startswith(_FORMULA) or value.startswith(("\t", "\r"))
        return f"'{value}" if is_formula else value
    return None if value is None else json.dumps(value, ensure_ascii=False)
