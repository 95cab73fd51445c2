"""Reading annotations from a table, as a spreadsheet saves it or a language model writes it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ...data.frames import NO_FRAME, STATUSES, UNNAMED
from ...data.records import FrameAnnotation, Offsets, Record, RoleAnnotation
from ...files import read_lines
from ...util.diagnostics import Diagnostics, counted, quote
from ...util.errors import SemisrlError
from ..csv import unescaped
from ..delimited import DELIMITERS, MAX_TITLE_LINES, Row, check_width, rows_of
from ..options import ReadOptions
from ..string_spans import OccurrenceChooser, Occurrences, occurrences_of
from . import columns
from .columns import FILLER_SEPARATOR, KEY_PREFIX, OFFSETS, ROLE_PREFIX, folded

# The columns that a table needs, each with the headings that it may have, the best first
_REQUIRED = {
    "sentence": ("sentence", "text"),
    "frame": ("frame", "event", "event_type"),
    "target": ("target", "target_word", "trigger", "predicate", "verb"),
}
_COMMENT_HEADINGS = ("note", "notes", "comment", "comments", "remark", "remarks")
_MAX_HEADER_LENGTH = 200_000
_MAX_CELL_LENGTH = 131_072
_MAX_ERRORS_SHOWN = 10
# What people, pandas and language models put in a cell that has no value
_NO_VALUE = re.compile(r"[-\u2013\u2014]*|#?n/a|null|nan", re.IGNORECASE)
# Numbers with signs and at most a month's name, as in 05-Mar-24, 3/5/2024 12:00 AM and 1.2E+10
_DATE_OR_NUMBER = re.compile(
    r"(?=.*\d)([\W\d]|jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]|[ap]m|[et])++",
    re.IGNORECASE,
)


@dataclass
class _Header:
    """The column numbers of a table's own columns, its roles, their offsets and the user's keys."""

    size: int
    own: dict[str, int]
    roles: dict[int, str] = field(default_factory=dict)
    offsets: dict[int, int] = field(default_factory=dict)
    keys: dict[int, str] = field(default_factory=dict)

    def cell(self, cells: list[str], name: str) -> str:
        """Return a row's cell in one of the table's own columns, or "" if it has no such column."""
        return cells[self.own[name]] if name in self.own else ""


def is_header(line: str) -> bool:
    """Return whether a line holds the headings that a table needs."""
    return _delimiter_of(line) is not None


def looks_annotated(headings: list[str]) -> bool:
    """Return whether a header has a column of frames or of targets, though perhaps not both."""
    return not {"frame", *_REQUIRED["target"]}.isdisjoint(map(folded, headings))


def no_header_error(path: Path, lines: list[str], text_key: str | None = None) -> SemisrlError:
    """Return the error for a file that is no table of annotations, nor with `text_key` of text."""
    first = next((line.strip() for line in lines if line.strip()), "")
    advice = "a table of annotations needs a row with the headings sentence, frame and target"
    if "frame_number" in first:
        advice = "the format csv, with a row for each role, is only written; use --to table"
    elif text_key:
        advice += f", and one of raw text a column {text_key!r}, or another that --text-key names"
    return SemisrlError(f"{path}:1: {advice} (this file begins with {quote(first)})")


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each run of rows of one sentence. One error lists the faulty rows."""
    headings, rows = _rows(path, options.encoding)
    diagnostics = options.diagnostics
    header = _Header(len(headings), _own_columns(headings))
    _fill_down(rows, header)
    if not _numbers_events(header, headings, rows):
        header.own.pop("event", None)
    _take_attributes(header, headings, rows, options.attributes)
    _sort_other_columns(header, headings, rows, diagnostics)
    chooser = OccurrenceChooser(diagnostics, options.parse)
    records, faults = [], list[str]()

    def sentence_and_id(row: Row) -> tuple[str, str]:
        return header.cell(row[1], "sentence"), header.cell(row[1], "id")

    for (sentence, name), group in groupby(rows, sentence_and_id):
        repeats = list(group)
        record = Record(sentence, keys={"id": name} if name else {}, origin=repeats[0][0])
        earlier_faults = len(faults)
        for origin, cells in repeats:
            try:
                record.frames += _frames(record, header, cells, origin, chooser)
            except SemisrlError as error:
                faults.append(f"{origin}: {error}")
        if len(faults) == earlier_faults:
            records.append(record)
    if faults and not options.skip_invalid:
        hidden = len(faults) - _MAX_ERRORS_SHOWN
        rest = [f"and {counted(hidden, 'more row')}"] if hidden > 0 else []
        faults = ["\n".join([*faults[:_MAX_ERRORS_SHOWN], *rest])]
    for fault in faults:
        options.reject(fault)
    yield from records


def _own_columns(headings: list[str]) -> dict[str, int]:
    """Return the number of each column that has a fixed meaning. A later namesake is a role."""
    numbers: dict[str, int] = {}
    for number, heading in enumerate(headings):
        numbers.setdefault(folded(heading), number)
    aliases = {name: (name,) for name in columns.OWN_COLUMNS} | _REQUIRED
    found = {name: [numbers[a] for a in known if a in numbers] for name, known in aliases.items()}
    return {name: numbers[0] for name, numbers in found.items() if numbers}


def _numbers_events(header: _Header, headings: list[str], rows: list[Row]) -> bool:
    """Return whether a column "event" says which rows are one event, and holds no frame or role."""
    if header.own.get("event") == header.own["frame"] or "event" + OFFSETS in map(folded, headings):
        return False
    cells = (header.cell(cells, "event") for _, cells in rows)
    return "target_start" in header.own or all(re.fullmatch(r"[\d.]*", cell) for cell in cells)


def _take_attributes(
    header: _Header, headings: list[str], rows: list[Row], declared: Mapping[str, Collection[str]]
) -> None:
    """Make keys of the columns of declared attributes, and spell their cells as the values are."""
    names, taken = {folded(name): name for name in declared}, set(map(folded, headings))
    for number, heading in enumerate(map(folded, headings)):
        name = names.get(heading.removeprefix(KEY_PREFIX))
        if name and number not in header.own.values() and heading + OFFSETS not in taken:
            header.keys[number] = name
            values = {folded(value): value for value in declared[name]}
            for _, cells in rows:
                cell = "" if _NO_VALUE.fullmatch(cells[number]) else cells[number]
                cells[number] = values.get(folded(cells[number]), cell)


def _delimiter_of(line: str) -> str | None:
    """Return the delimiter with which a line is a table's header, or None."""
    for delimiter in DELIMITERS if len(line) <= _MAX_HEADER_LENGTH else ():
        headings = [heading.strip().strip('"*') for heading in line.split(delimiter)]
        # The format csv has these headings too, but a row for each role.
        if _own_columns(headings).keys() >= _REQUIRED.keys() and "frame_number" not in headings:
            return delimiter
    return None


def _rows(path: Path, encoding: str) -> tuple[list[str], list[Row]]:
    """Return the headings, and the origin and cells of each row below them that is not empty."""
    lines = list(read_lines(path, encoding))
    start = [line for _, line in lines[:MAX_TITLE_LINES]]
    top, delimiter = next(((at, d) for at, d in enumerate(map(_delimiter_of, start)) if d), (0, ""))
    if not delimiter:
        raise no_header_error(path, start)
    rows = [
        (origin, [unescaped(normalize("NFC", cell).strip()) for cell in cells])
        for origin, cells in rows_of(lines[top:], delimiter, _MAX_CELL_LENGTH)
    ]
    headings = [heading.strip("*") for heading in rows[0][1]]
    return headings, [
        (origin, cells + [""] * (len(headings) - len(cells)))
        for origin, cells in rows[1:]
        if cells != rows[0][1]
    ]


def _sort_other_columns(
    header: _Header, headings: list[str], rows: list[Row], diagnostics: Diagnostics
) -> None:
    """Add the columns of roles, of their offsets and of the user's keys to a header."""
    numbers = {folded(heading): number for number, heading in enumerate(headings)}
    details = {name + detail for name in numbers for detail in columns.ROLE_DETAILS}
    # A table that this library wrote spells its roles as they are, and has the records' keys too.
    was_written = "target_start" in headings
    if was_written:
        roles = {name for name in numbers if name + OFFSETS in numbers}
        values = {role + detail for role in roles for detail in columns.VALUE_DETAILS}
        # Where a role or a key has the heading of a value, that of the value ends in "_".
        details |= {name + "_" * (f"{name}_" in numbers) for name in values} - roles
    for number, heading in enumerate(headings):
        name = folded(heading)
        if number in header.own.values() or name in details or not name.strip("#_"):
            continue
        if number in header.keys:
            continue
        if name.startswith(KEY_PREFIX):
            header.keys[number] = heading[len(KEY_PREFIX) :].strip()
        elif name.startswith(ROLE_PREFIX):
            header.roles[number] = heading[len(ROLE_PREFIX) :].strip()
        elif name + OFFSETS in numbers or not (
            name in _COMMENT_HEADINGS or _is_no_role(number, heading, header, rows, diagnostics)
        ):
            header.roles[number] = heading if was_written else _role_name(heading)
        else:
            header.keys[number] = heading if was_written else heading.lower()
        if name + OFFSETS in numbers:
            header.offsets[number] = numbers[name + OFFSETS]


def _is_no_role(
    number: int, heading: str, header: _Header, rows: list[Row], diagnostics: Diagnostics
) -> bool:
    """Return whether a column's cells are plainly not words of their sentences.

    In a table that a person made, one such cell is more likely a slip, and several are reported.
    """
    filled = [(origin, cells) for origin, cells in rows if not _NO_VALUE.fullmatch(cells[number])]
    found = sum(
        all(f.places for f in _fillers(cells[number], header.cell(cells, "sentence")))
        for _, cells in filled
    )
    if "target_start" in header.own:
        return 2 * found < len(filled)
    if found or len(filled) < 2:
        return False
    diagnostics.add(
        "Columns kept as your own keys and not as roles, since no cell is in its sentence",
        filled[0][0],
        f"{heading}, such as {quote(filled[0][1][number])}{_if_rewritten(filled[0][1][number])}",
    )
    return True


def _if_rewritten(cell: str) -> str:
    """Return the likely cause why a date or a number is not in its sentence, or else ""."""
    if not _DATE_OR_NUMBER.fullmatch(cell):
        return ""
    return (
        "; a spreadsheet may have rewritten this date or number, so format the column as text "
        "and enter the words as the sentence has them"
    )


def _role_name(heading: str) -> str:
    """Return the role of a heading: Buyer for "BUYER" and "buyer", and ARG0 for "arg0"."""
    if re.fullmatch(r"([cr]-)?(a(rg)?\d|(am|argm)-)\S*", heading, re.IGNORECASE):
        return heading.upper()
    return heading.capitalize() if heading.isupper() or heading.islower() else heading


def _fill_down(rows: list[Row], header: _Header) -> None:
    """Give a row with no sentence, as under a merged cell, the sentence and id of the one above."""
    for (_, above), (_, cells) in pairwise(rows):
        if not header.cell(cells, "sentence"):
            for number in (header.own[name] for name in ("sentence", "id") if name in header.own):
                cells[number] = cells[number] or above[number]


def _frames(
    record: Record, header: _Header, cells: list[str], origin: str, chooser: OccurrenceChooser
) -> list[FrameAnnotation]:
    """Return a row's frame, or none if the row has only a sentence."""
    check_width(cells, header.size)
    name, target = header.cell(cells, "frame"), header.cell(cells, "target")
    filled = [number for number in header.roles if not _NO_VALUE.fullmatch(cells[number])]
    if _NO_VALUE.fullmatch(target) and _NO_VALUE.fullmatch(name) and not filled:
        return []
    if not record.text or not target:
        raise SemisrlError(f"the row has no {'target' if record.text else 'sentence'}")
    found = occurrences_of(target, record.text, is_target=True)
    if not found.places:
        raise SemisrlError(
            f"the target {quote(target)} is not in the sentence {quote(record.text)}"
        )
    extent = header.cell(cells, "target_start") + " " + header.cell(cells, "target_end")
    parts, names = [_at_written_offsets(found, extent, header, cells)], []
    for number in filled:
        written = cells[header.offsets[number]] if number in header.offsets else ""
        role = header.roles[number]
        for filler in _fillers(cells[number], record.text):
            if not filler.places:
                raise SemisrlError(
                    f"the {role} {quote(filler.words)} is not in the sentence {quote(record.text)} "
                    f"(a column that is no role needs a heading like {KEY_PREFIX}{role})"
                    f"{_if_rewritten(filler.words)}"
                )
            parts.append(_at_written_offsets(filler, written, header, cells))
            names.append(role)
    pieces, *spans = chooser.choose(record, parts, origin)
    roles = list(map(RoleAnnotation, names, spans))
    is_named = name not in ("", NO_FRAME, UNNAMED)
    keys: dict[str, Any] = {key: cells[at] for at, key in header.keys.items() if cells[at]}
    if event := header.cell(cells, "event"):
        number_of = re.fullmatch(r"(\d{1,18})(\.0)?", event)  # pandas writes 1.0 beside a gap.
        keys["event"] = int(number_of[1]) if number_of else event
    known = roles if roles or is_named else None
    details = _details(header, cells)
    return [FrameAnnotation(name or UNNAMED, pieces, known, None, keys, details, origin)]


def _fillers(cell: str, sentence: str) -> list[Occurrences]:
    """Return the occurrences of each filler in a cell."""
    if (whole := occurrences_of(cell, sentence)).places:
        return [whole]
    listed = [] if cell.lower() == "none" else re.split(rf"[{FILLER_SEPARATOR};\n]", cell)
    return [occurrences_of(words, sentence) for words in listed if words.strip()]


def _at_written_offsets(
    found: Occurrences, written: str, header: _Header, cells: list[str]
) -> Occurrences:
    """Narrow some occurrences to those that the row's offsets point to, if there are such.

    The offsets are those of the source, which has `slack` more characters than the sentence's cell.
    """
    bounds = _offsets_in(
        f"{header.cell(cells, 'sentence_start')} {header.cell(cells, 'sentence_end')}"
    )
    if len(found.places) == 1 or not bounds:
        return found
    origin, end = bounds[0]
    slack = end - origin - len(header.cell(cells, "sentence"))
    starts = sorted(start - origin for start, _ in _offsets_in(written))
    places = [
        place
        for place in found.places
        if bisect_left(starts, place[0][0]) < bisect_right(starts, place[0][0] + slack)
    ]
    return found._replace(places=places or found.places)


def _offsets_in(cell: str) -> list[Offsets]:
    """Return the pairs of whole numbers in a cell."""
    numbers = [int(digits) for digits in re.findall(r"(?<![\d.])\d{1,12}", cell)]
    return list(zip(numbers[::2], numbers[1::2], strict=False))


def _details(header: _Header, cells: list[str]) -> dict[str, object]:
    """Return a row's status, and whether it is unchecked."""
    details: dict[str, object] = {}
    if not _NO_VALUE.fullmatch(status := header.cell(cells, "status").rstrip(".")):
        if status.lower() not in STATUSES:
            raise SemisrlError(
                f"the status is {quote(status)}, but must be one of: {', '.join(STATUSES)} "
                f"(a role of that name needs the heading {ROLE_PREFIX}Status)"
            )
        details["status"] = status.lower()
    if header.cell(cells, "unchecked").lower() not in ("", "false", "no", "0"):
        details["unchecked"] = True
    return details
