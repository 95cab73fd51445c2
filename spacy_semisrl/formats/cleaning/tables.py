"""Making a paragraph of each cell of a table, and leaving out the rows of figures."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from ...data.records import Offsets
from .edits import BREAK, Edit, lines_of
from .stops import CONNECTIVES, ends_in_stop

# It begins with one set of signs, which is far quicker to search for than alternatives are.
_MAY_HAVE_TABLE = re.compile(r"[|│┃║\t\d.](?:(?<![\d.])|(?<=\d)[%)]? \S*\d\S{0,3} *\n|\.\.\.)")
_BARS = re.compile(r"[|│┃║]")
_TABS = re.compile(r"\t[ \t]*+")
# The space after the mark of a list's item divides no cells.
_GAP = re.compile(r"(?<=\S)(?<!(?<!\S)[-*+o•])(?<!^\d\.)(?: {2,}+| ?\.{4,}+ *+)(?=\S)")
_WIDE_GAP = " " * 5
_DELIMITER_ROW = re.compile(r"[ |:+]*+-[-|:+ ]*+")
_FIGURE = re.compile(
    r"(?i)[-+\u2212(*]*+[$€£¥]?\(?\d[\d,.]*+ ?(?:%|[kmbx]|bn|mn|mln|pct|[mb]illion)?[)*]*+"
    r"|[-\u2013\u2014]++|n/?a"
)
_WORD = re.compile(r"\S+")
_YEAR = re.compile(r"(?:19|20)\d\d")
# A label of figures, such as "Units sold", has at most this many words, and none of these.
_MAX_LABEL = 6
_DETERMINERS = {"a", "an", "the", "its", "their", "his", "her", "our", "not"}
_VERB_ENDINGS = ("ed", "old", "ought", "aid", "ook", "stole", "won", "uys", "ells", "ires")

_Row = list[Offsets]


def table_cells(text: str) -> Iterator[Edit]:
    """Replace what stands between the cells of each row by the end of a paragraph."""
    if "  " not in text and not _MAY_HAVE_TABLE.search(text):
        return
    for is_filled, group in groupby(lines_of(text), lambda line: bool(line[1].strip())):
        if not is_filled:
            continue
        starts, lines = zip(*group, strict=True)
        kinds = (find(lines) for find in (_barred, _tabbed, _aligned, _with_figures))
        rows: list[_Row] = [next(filter(None, found), []) for found in zip(*kinds, strict=True)]
        words = [[line[a:b] for a, b in row] for line, row in zip(lines, rows, strict=True)]
        for start, line, row, is_hidden in zip(
            starts, lines, rows, rows_of_figures(words), strict=True
        ):
            done = start
            for left, right in () if is_hidden else row:
                yield done, start + left, BREAK
                done = start + right
            if row:
                yield done, start + len(line), BREAK


def rows_of_figures(table: list[list[str]]) -> list[bool]:
    """Return for each row whether it has only figures and their labels, and so tells of no event.

    That is a label with figures after it or, in a table that is mostly figures, any row of both.
    """
    rows = [[cell.strip() for cell in row if any(map(str.isalnum, cell))] for row in table]
    values = [cell for row in list(filter(None, rows))[1:] for cell in row[1:]]
    is_of_figures = 2 * sum(map(_is_amount, values)) > len(values)

    def is_hidden(row: list[str]) -> bool:
        has_amounts = any(map(_is_amount, row[1:])) and all(map(_FIGURE.fullmatch, row[1:]))
        return (is_of_figures or has_amounts or not row) and all(map(_is_label, row))

    return list(map(is_hidden, rows))


def _is_amount(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell)


def _is_label(cell: str) -> bool:
    """Return whether a cell is like "Units sold", and not like "Acme sold the mill"."""
    words = cell.split()
    if len(words) > _MAX_LABEL or (ends_in_stop(cell) and len(words) > 2):
        return False
    capitals = {
        word[0].isupper() for word in words[1:] if word.isalpha() and word not in CONNECTIVES
    }
    has_object = any(
        verb.endswith(_VERB_ENDINGS) and word[0].isalnum() and word not in CONNECTIVES
        for verb, word in pairwise(words[1:])
    )
    return len(capitals) < 2 and not has_object and _DETERMINERS.isdisjoint(words)


def _cells(line: str, borders: list[Offsets]) -> _Row:
    """Return the offsets of a line's cells that are not empty."""
    edges = [0, *(at for border in borders for at in border), len(line)]
    return [
        cell for cell in zip(edges[::2], edges[1::2], strict=True) if line[slice(*cell)].strip()
    ]


def _spans(pattern: re.Pattern[str], line: str) -> list[Offsets]:
    return [found.span() for found in pattern.finditer(line)]


def _neighbours(number: int, count: int) -> list[int]:
    return [other for other in (number - 1, number + 1) if 0 <= other < count]


def _barred(lines: tuple[str, ...]) -> Iterator[_Row]:
    """Yield each line's cells if bars divide them, as in Markdown."""
    bars = [_spans(_BARS, line) for line in lines]
    has_delimiter = any("|" in line and _DELIMITER_ROW.fullmatch(line) for line in lines)
    for number, line in enumerate(lines):
        own, words = bars[number], line.strip()
        is_framed = len(own) > 1 and _BARS.match(words) and _BARS.match(words[-1])
        is_like_next = any(len(bars[at]) == len(own) for at in _neighbours(number, len(lines)))
        is_row = has_delimiter or is_framed or is_like_next
        yield _cells(line, own) if own and is_row else []


def _tabbed(lines: tuple[str, ...]) -> Iterator[_Row]:
    """Yield each line's cells if tabs divide them, and do not just stand for spaces."""
    rows = [_cells(line, _spans(_TABS, line)) if "\t" in line else [] for line in lines]
    for number, (line, cells) in enumerate(zip(lines, rows, strict=True)):
        if len(cells) < 2:
            yield []
            continue
        near = [len(rows[at]) for at in _neighbours(number, len(lines))]
        going_on = sum(line[start].islower() for start, _ in cells[1:])
        has_key = any(map(str.isdigit, line[slice(*cells[0])]))
        stands_alone = not going_on and (len(cells) > 2 or has_key)
        is_like_next = len(cells) in near or (not going_on and max(near, default=0) > 1)
        yield cells if stands_alone or is_like_next else []


def _aligned(lines: tuple[str, ...]) -> Iterator[_Row]:
    """Yield each line's cells if runs of spaces put them in columns with the next line's."""
    rows = [_cells(line, _spans(_GAP, line)) for line in lines]
    width = max(map(len, lines))
    # Justified text has short runs of spaces too, and some line up by chance.
    full = sum(len(line) == width and not line[-1].isdigit() and line[-1] != " " for line in lines)
    is_justified = 2 * full > len(lines) and not any(_WIDE_GAP in line.strip() for line in lines)
    edges = [_edges(line, cells) for line, cells in zip(lines, rows, strict=True)]
    every = [set().union(*own) for own in edges]
    for number, (line, cells) in enumerate(zip(lines, rows, strict=True)):
        near = [every[at] for at in _neighbours(number, len(lines))]
        aligned = sum(any(cell & other for other in near) for cell in edges[number])
        going_on = sum(line[start].islower() for start, _ in cells[1:])
        around = every[max(number - 2, 0) : number + 3]
        is_strict = all(sum(bool(cell & other) for other in around) > 2 for cell in edges[number])
        is_row = aligned and (is_strict or (not going_on and 2 * aligned >= len(edges[number])))
        has_figures = len(cells) > 2 and all(_FIGURE.fullmatch(line[a:b]) for a, b in cells[1:])
        yield cells if (is_row and not is_justified) or has_figures else []


def _edges(line: str, cells: _Row) -> list[set[int]]:
    """Return for each cell but the first its column, and as a negative number that of its end."""
    edges = []
    for (_, before), (start, end) in pairwise(cells):
        # Typists put two spaces after a stop.
        if start - before == 2 and ends_in_stop(line[max(before - 4, 0) : before]):
            continue
        edges.append({start, -end} if _FIGURE.fullmatch(line, start, end) else {start})
    return edges


def _with_figures(lines: tuple[str, ...]) -> Iterator[_Row]:
    """Yield the cells of lines that end in several figures, as a PDF's tables do with one space."""
    rows = []
    for line in lines:
        words = _spans(_WORD, line) if line.rstrip()[-1] not in ".," else []
        count = len(words)
        while count and _FIGURE.fullmatch(line, *words[count - 1]):
            count -= 1
        has_figures = count and len(words) - count > 1
        rows.append([(0, words[count - 1][1]), *words[count:]] if has_figures else [])
    for number, cells in enumerate(rows):
        is_like_next = any(len(rows[at]) == len(cells) for at in _neighbours(number, len(rows)))
        yield cells if is_like_next else []
