"""A flat table with a role a row, for spreadsheets and databases."""

import csv
import io
import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from ..diagnostics import Diagnostics
from ..records import Offsets, Record
from .tokens import sentences_of

COLUMNS = (
    *(
        "id",
        "frame_number",
        "frame",
        "frame_score",
        "lemma",
        "target",
        "target_start",
        "target_end",
    ),
    *("role", "text", "start", "end", "pieces", "score", "sentence", "sentence_start", "unchecked"),
)

# With their full-width forms, which spreadsheets take too
_FORMULA = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """After COLUMNS come the first record's own keys."""
    own = None
    for number, record in enumerate(records, 1):
        keys = [key for key, its in record.keys.items() if key != "id" and its != record.text]
        if own is None:
            own = [key for key in keys if key not in COLUMNS]
            yield _line([*COLUMNS, *own])
        if lost := [key for key in keys if key not in own]:
            diagnostics.add("Records with keys that have no column", record.origin, ", ".join(lost))
        for row in _rows(record, number):
            yield _line([*row, *map(record.keys.get, own)])
    if own is None:
        yield _line(COLUMNS)


def _rows(record: Record, number: int) -> Iterator[list[object]]:
    source = record.details.get("source")
    name = record.keys.get("id", source.get("id") if isinstance(source, dict) else number)
    frames = [frame for frame in record.frames if frame.frame is not None]
    sentences = sentences_of(record) if frames else []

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


def _line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue().removesuffix("\n")


def _cell(value: object) -> object:
    if isinstance(value, str):
        is_formula = value.lstrip().startswith(_FORMULA) or value.startswith(("\t", "\r"))
        return f"'{value}" if is_formula else value
    return None if value is None else json.dumps(value, ensure_ascii=False)
