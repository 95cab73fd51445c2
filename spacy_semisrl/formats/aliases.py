"""Reading a user's table of aliases (see docs/events.md)."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from ..data.records import Record
from ..files import Pathish, read_lines, suffix_of
from ..util.errors import located
from ..values.names import Aliases
from .delimited import rows_of
from .own_definitions import read_own_definitions

_MAX_CELL_LENGTH = 10_000

AliasTable = Pathish | Mapping[str, Iterable[str]]


def renaming(source: AliasTable | None) -> Callable[[Iterable[Record]], Iterator[Record]]:
    """Read a table now, and return a function that gives records its names as their values."""
    return iter if source is None else partial(map, read_aliases(source).applied_to)


def read_aliases(source: AliasTable) -> Aliases:
    """Return the aliases of a dict, of a definitions file, or of rows that begin with a name."""
    if isinstance(source, Mapping):
        return Aliases(source)
    path = Path(source)
    if suffix_of(path) == ".toml":
        return Aliases(read_own_definitions(path, needs_frames=False).aliases)
    lines = list(read_lines(path, "utf-8"))
    # A name may hold a comma, and hardly a tab or a semicolon.
    delimiter = next((d for d in "\t;" if any(d in line for _, line in lines)), ",")
    table: dict[str, list[str]] = {}
    for _, cells in rows_of(lines, delimiter, _MAX_CELL_LENGTH):
        name, *aliases = (cell.strip() for cell in cells)
        # A spreadsheet's user leaves out the name that the row above has.
        table.setdefault(name or next(reversed(table), ""), []).extend(filter(None, aliases))
    with located(str(path)):
        return Aliases(table)
