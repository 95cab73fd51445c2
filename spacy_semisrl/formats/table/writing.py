"""Turning records into the table's rows."""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from ...data.frames import NO_FRAME
from ...data.records import FrameAnnotation, Offsets, Record, RoleAnnotation
from ...files import replacing
from ...util.diagnostics import Diagnostics
from ..csv import csv_line
from ..documents import needs_review
from ..normalization import NormalizedText
from ..string_spans import PIECE_SEPARATOR
from ..tokens import pieces_of, repeatable_sentences
from . import columns
from .columns import FILLER_SEPARATOR, KEY_PREFIX, OFFSETS, REFERENT, ROLE_PREFIX, SCORE
from .values import ValueColumns

Row = dict[str, Any]

# Where a row keeps its values until all rows are known. No role or key can have this heading.
_VALUES = ROLE_PREFIX


def lines(
    records: Iterable[Record], diagnostics: Diagnostics, delimiter: str = ","
) -> Iterator[str]:
    """Yield the header and the rows as CSV."""
    builder = RowBuilder(diagnostics)
    # The columns are known only after the last record, so the rows wait on disk.
    with TemporaryFile("w+", encoding="ascii") as waiting:
        waiting.writelines(json.dumps(row, default=str) + "\n" for row in builder.rows(records))
        waiting.seek(0)
        header = builder.header()
        yield csv_line(header, delimiter)
        for row in builder.with_values(map(json.loads, waiting)):
            yield csv_line(map(row.get, header), delimiter)


def write(records: Iterable[Record], path: Path, diagnostics: Diagnostics) -> None:
    """Write a file atomically, with tabs if its name ends in .tsv."""
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    with replacing(path) as scratch, scratch.open("wb") as file:
        for line in lines(records, diagnostics, delimiter):
            file.write(line.encode(errors="backslashreplace") + b"\n")


def complete_rows(records: Iterable[Record]) -> list[Row]:
    """Return the rows, each with all the columns in order, and None where it has no value."""
    builder = RowBuilder(Diagnostics())
    rows = list(builder.rows(records))
    empty = dict.fromkeys(builder.header())
    return [empty | row for row in builder.with_values(rows)]


class RowBuilder:
    """Makes rows that lack the columns of other frames' roles, and collects the columns."""

    def __init__(self, diagnostics: Diagnostics) -> None:
        self._diagnostics = diagnostics
        self._roles: dict[str, None] = {}
        self._keys: dict[str, None] = {}
        self._attributes: dict[str, None] = {}
        self._optional: set[str] = set()
        self._values = ValueColumns()

    def header(self) -> list[str]:
        """Return the columns of the rows so far. Roles stand in the order in which they came."""
        return [
            *columns.LEADING,
            *self._attributes,
            *self._roles,
            *self._value_headings().values(),
            *(role + REFERENT for role in self._roles),
            *columns.TRAILING,
            *(role + detail for detail in (SCORE, OFFSETS) for role in self._roles),
            *(name for name in columns.OPTIONAL if name in self._optional),
            *(name for name in self._keys if name not in self._attributes),
        ]

    def rows(self, records: Iterable[Record]) -> Iterator[Row]:
        """Yield a row for each frame."""
        for number, record in enumerate(records, 1):
            name, offset = _source_of(record, number)
            if not record.frames:
                continue
            sentences, clean = repeatable_sentences(record), NormalizedText.of_record(record)
            with_markup = cache(partial(NormalizedText.with_markup, record.text))
            for frame in record.frames:
                text, shown = clean, _sentences_of(frame, sentences)
                pieces = list(pieces_of(frame))
                # The sentence must hold each piece, even one that was taken for markup.
                if not all(
                    clean.text[a:b].strip() for a, b in clean.all_normalized_offsets(pieces)
                ):
                    starts, ends = zip(*shown, *pieces, strict=True)
                    text, shown = with_markup(), [(min(starts), max(ends))]
                row = {"id": name} | _frame_cells(text, frame, shown, offset)
                self._optional.update(row.keys() & columns.OPTIONAL)
                row |= self._role_cells(text, frame, offset)
                yield row | self._key_cells(record, frame)

    def with_values(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows with the cells of their values. `rows` must have run to its end before."""
        headings = self._value_headings()
        for row in rows:
            cells = self._values.cells(row.pop(_VALUES), headings)
            yield row | cells

    def _value_headings(self) -> dict[tuple[str, str], str]:
        return self._values.headings(self._roles, {*self._roles, *self._keys})

    def _role_cells(self, text: NormalizedText, frame: FrameAnnotation, offset: int) -> Row:
        fillers_of: dict[str, list[RoleAnnotation]] = defaultdict(list)
        for role in frame.roles or ():
            if role.spans:
                fillers_of[role.role].append(role)
            else:
                self._diagnostics.add(
                    "Null instantiations, which a table cannot hold", frame.origin
                )
        cells: Row = {_VALUES: {}}
        for name, fillers in fillers_of.items():
            is_taken = columns.is_reserved(name) or name in self._keys
            heading = ROLE_PREFIX + name if is_taken else name
            self._roles[heading] = None
            words = [_words(text, role.spans) for role in fillers]
            cells[heading] = _joined(words)
            cells[_VALUES][heading] = self._values.add(heading, zip(fillers, words, strict=True))
            if any(role.referent for role in fillers):
                meant = ([role.referent] if role.referent else role.spans for role in fillers)
                cells[heading + REFERENT] = _joined(_words(text, pieces) for pieces in meant)
            scores = (role.score for role in fillers if role.score is not None)
            cells[heading + SCORE] = min(scores, default=None)
            cells[heading + OFFSETS] = [
                [offset + start, offset + end] for role in fillers for start, end in role.spans
            ]
        return cells

    def _key_cells(self, record: Record, frame: FrameAnnotation) -> Row:
        """Return the attributes, and the user's own keys that no other column shows."""
        cells = {}
        shown = ("status", frame.status), ("event", frame.event)
        for name, value in (record.keys | frame.keys | frame.attributes).items():
            if name != "id" and value != record.text and (name, value) not in shown:
                is_taken = name not in self._keys and name in self._roles
                heading = KEY_PREFIX + name if is_taken or columns.is_reserved(name) else name
                cells[heading] = value
                if name in frame.attributes:
                    self._attributes[heading] = None
        self._keys |= dict.fromkeys(cells)
        return cells


def _source_of(record: Record, number: int) -> tuple[Any, int]:
    """Return the id of the text that a record is from, and the record's offset in that text."""
    source = record.details.get("source")
    if "id" in record.keys or not isinstance(source, dict):
        return record.keys.get("id", number), 0
    offset = source.get("offset")
    return source.get("id"), offset if isinstance(offset, int) else 0


def _sentences_of(frame: FrameAnnotation, sentences: list[Offsets]) -> list[Offsets]:
    """Return the sentences that hold a part of a frame."""
    numbers = {
        number
        for start, end in pieces_of(frame)
        for number in range(
            bisect_right(sentences, start, key=lambda sentence: sentence[1]),
            bisect_left(sentences, end, key=lambda sentence: sentence[0]),
        )
    }
    return [sentences[number] for number in sorted(numbers)] or frame.target


def _frame_cells(
    text: NormalizedText, frame: FrameAnnotation, shown: list[Offsets], offset: int
) -> Row:
    """Return the cells that every row has."""
    optional = {
        "event": frame.event,
        "mentions": frame.details.get("mentions"),
        "unchecked": needs_review(frame) or None,
    }
    return {
        "frame": frame.frame or NO_FRAME,
        "status": frame.status,
        "cue": frame.cue and _words(text, [frame.cue]),
        "target": _words(text, frame.target),
        "sentence": " ".join(text.words_at(*sentence) for sentence in shown),
        "frame_score": frame.details.get("score"),
        "target_start": offset + min(frame.target)[0],
        "target_end": offset + max(end for _, end in frame.target),
        "sentence_start": offset + shown[0][0],
        "sentence_end": offset + shown[-1][1],
    } | {name: value for name, value in optional.items() if value is not None}


def _words(text: NormalizedText, pieces: list[Offsets]) -> str:
    """Return the words of some pieces, with an ellipsis where other words lie between them."""
    joined: list[Offsets] = []
    for start, end in sorted(pieces):
        if joined and not text.text[slice(*text.normalized_offsets(joined[-1][1], start))].strip():
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return f" {PIECE_SEPARATOR} ".join(text.words_at(*piece) for piece in joined)


def _joined(fillers: Iterable[str]) -> str:
    return f" {FILLER_SEPARATOR} ".join(fillers)
