"""Plain text, Markdown and HTML: a record for the file, or for each line that is not blank."""

from collections.abc import Iterator
from pathlib import Path

from ..data.records import Record
from ..files import read_text, suffix_of
from .options import ReadOptions

# A file of markup is one record, since a script or a comment may hold any number of lines.
MARKUP_SUFFIXES = (".md", ".markdown", ".html", ".htm")

_PART = 25_000


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for the whole file, for each line, or for each part of a long file."""
    lines, is_plain = options.lines_of(path), suffix_of(path) not in MARKUP_SUFFIXES
    if options.lines and is_plain:
        yield from (_line_record(origin, line, options) for origin, line in lines if line.strip())
    elif options.in_parts and is_plain:
        offset = 0
        for text in _parts(line for _, line in lines):
            yield Record(text, details={"offset": offset}, origin=str(path))
            offset += len(text)
    else:
        yield Record(read_text(path, options.encoding), origin=str(path))


def _line_record(origin: str, line: str, options: ReadOptions) -> Record:
    """Return a line without the space around it, but with its offset if it is indented."""
    record = Record(line.strip(), origin=origin)
    if indent := len(line) - len(line.lstrip()):
        source = {"id": origin, "offset": indent}
        record.details = {"offset": indent} if options.in_parts else {"source": source}
    return record


def _parts(lines: Iterator[str]) -> Iterator[str]:
    """Join lines into parts of at least _PART characters, except for the last.

    A part ends at a blank line. If it grows too long, the end of a sentence will do, and then the
    end of any line.
    """
    waiting, size = [], 0
    for line in lines:
        waiting.append(line)
        size += len(line)
        if size > _PART and (
            line.isspace()
            or (size > 2 * _PART and line.rstrip()[-1] in ".!?。")
            or size > 4 * _PART
        ):
            yield "".join(waiting)
            waiting, size = [], 0
    yield "".join(waiting)
