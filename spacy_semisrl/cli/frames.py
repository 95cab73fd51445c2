"""Printing frames for a person to read."""

from collections import defaultdict
from collections.abc import Iterable
from zlib import crc32

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..data.frames import ACTUAL
from ..data.records import FrameAnnotation, Offsets, Record
from ..formats.normalization import NormalizedText
from ..formats.table.columns import OFFSETS, REFERENT
from ..formats.table.writing import Row, RowBuilder
from ..formats.tokens import joined_over, pieces_of, sentences_of
from ..util.diagnostics import Diagnostics

_COLOURS = ("cyan", "green", "magenta", "blue", "red", "bright_cyan", "bright_green")
_TARGET = "bold yellow"


def print_frames(records: Iterable[Record], console: Console) -> None:
    """Print each sentence, and below it each of its frames with a line for each role."""
    for record in records:
        frames = sorted((f for f in record.frames if f.frame), key=lambda f: min(f.target))[::-1]
        extents = (
            (min(pieces)[0], max(end for _, end in pieces)) for pieces in map(pieces_of, frames)
        )
        normalized = NormalizedText.of_record(record)
        for start, end in joined_over(sentences_of(record), extents):
            in_sentence = []
            while frames and min(frames[-1].target)[0] < end:
                in_sentence.append(frames.pop())
            console.print(_sentence(normalized, (start, end), in_sentence))
            for frame in in_sentence:
                console.print(*_lines(normalized, frame), sep="\n")
            console.print()


def print_events(records: Iterable[Record], console: Console) -> None:
    """Print a table for each frame, with its roles, and with referents in place of pronouns."""
    rows_of: dict[str, list[Row]] = defaultdict(list)
    for row in RowBuilder(Diagnostics()).rows(records):
        rows_of[row["frame"]].append(row)
    for frame, rows in rows_of.items():
        roles = dict.fromkeys(name for row in rows for name in row if name + OFFSETS in row)
        table = Table(frame, "status", "cue", *roles, box=None, pad_edge=False)
        for column in table.columns:
            column.overflow = "fold"
        for row in rows:
            fillers = (row.get(name + REFERENT) or row.get(name) for name in roles)
            cells = row["target"], row["status"], row["cue"], *fillers
            table.add_row(*(_printable(cell or "") for cell in cells))
        console.print(table, soft_wrap=False)
        console.print()


def _sentence(normalized: NormalizedText, bounds: Offsets, frames: list[FrameAnnotation]) -> Text:
    """Return a sentence with all its targets and the roles of its first frame in colour."""
    first, last = normalized.normalized_offsets(*bounds)
    text = Text(_printable(normalized.text[first:last]), "" if frames else "dim")
    roles = [(_colour(r.role), r.spans) for frame in frames[:1] for r in frame.roles or ()]
    for style, pieces in (*roles, *((_TARGET, frame.target) for frame in frames)):
        for start, end in normalized.all_normalized_offsets(pieces):
            text.stylize(style, start - first, end - first)
    return text


def _lines(normalized: NormalizedText, frame: FrameAnnotation) -> list[Text]:
    """Return a line for a frame's target and one for each role, with name, words and score."""
    status = "" if frame.status in (None, ACTUAL) else f" ({frame.status})"
    rows = [(f"  {frame.frame}{status}", _TARGET, frame.target, frame.details.get("score"))]
    rows += [(f"    {r.role}", _colour(r.role), r.spans, r.score) for r in frame.roles or ()]
    width = max(len(name) for name, *_ in rows) + 2
    return [
        Text.assemble(
            (_printable(name).ljust(width), style),
            " … ".join(_printable(normalized.words_at(*piece)) for piece in pieces),
            ("" if score is None else f"  {score:.2f}", "dim"),
        )
        for name, style, pieces, score in rows
    ]


def _colour(role: str) -> str:
    """Return the colour of a role name, which is the same in every run."""
    return _COLOURS[crc32(role.encode()) % len(_COLOURS)]


def _printable(text: str) -> str:
    """Replace control characters with spaces, which keeps offsets and disarms escape codes."""
    return "".join(" " if ord(char) < 32 or 127 <= ord(char) < 160 else char for char in text)
