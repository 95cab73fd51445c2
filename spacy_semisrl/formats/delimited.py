"""The rows of CSV and TSV files, as spreadsheets save them and as people type them."""

import csv
import re
from collections.abc import Iterable, Iterator

from ..util.errors import SemisrlError

DELIMITERS = "\t;,|"
# The header is looked for in this many lines, since a title may stand above it.
MAX_TITLE_LINES = 30

# A rule of a Markdown table, or the fence of the code block that a language model puts a table in
_DECORATION = re.compile(r":?-{2,}:?|(`{3,}|~{3,})\w*|")

# A row's file and line, and its cells
Row = tuple[str, list[str]]


def rows_of(lines: Iterable[tuple[str, str]], delimiter: str, max_cell: int) -> Iterator[Row]:
    """Yield the rows in some numbered lines, but for those that are empty or mere decoration."""
    taken: list[tuple[str, str]] = []

    def remembered() -> Iterator[str]:
        for origin, line in lines:
            taken.append((origin, line))
            yield line

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True)
    while True:
        # The limit on a cell's characters is the whole program's, so it is put back.
        usual_limit = csv.field_size_limit(max_cell)
        try:
            if (cells := next(reader, None)) is None:
                return
            cells = _checked_quotes(cells, [line for _, line in taken], delimiter)
        except csv.Error as error:
            raise SemisrlError(
                f"{taken[0][0]}: {error}; a cell that has a quotation mark at its start needs a "
                'pair around it, with those inside doubled: """Sold,"" he said."'
            ) from None
        finally:
            csv.field_size_limit(usual_limit)
        if not all(_DECORATION.fullmatch(cell.strip()) for cell in cells):
            yield taken[0][0], cells
        taken.clear()


def check_width(cells: list[str], width: int) -> None:
    """Raise an error if a row has cells beyond the last heading."""
    if any(map(str.strip, cells[width:])):
        raise SemisrlError(
            f"the row has {len(cells)} cells and the header {width}; "
            "a cell with the delimiter in it needs quotation marks around it"
        )


def _checked_quotes(cells: list[str], source: list[str], delimiter: str) -> list[str]:
    """Return a row's cells, keeping quotation marks that are part of the text, as in typed TSV."""
    unpadded = (re.sub(rf'" +(?=[{delimiter}]|$)', '"', line) for line in source)
    try:
        list(csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        if len(source) > 1:
            raise
        return source[0].removesuffix("\n").split(delimiter)
    return cells
