"""Plain text: a record for the file, or for each line that is not blank."""

from collections.abc import Iterator
from pathlib import Path

from ..files import read_lines
from ..records import Record
from .options import ReadOptions


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    lines = read_lines(path, options.encoding)
    if options.lines:
        yield from (Record(line.strip(), origin=origin) for origin, line in lines if line.strip())
    else:
        yield Record("".join(line for _, line in lines), origin=str(path))
