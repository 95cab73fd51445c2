"""Tables of results as data, from which a page, a CSV file and a LaTeX file are made."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template

from ...files import replacing
from ...formats.csv import csv_line

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a line break, these would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
    "\n": " ",
}
_LATEX_TABLE = Template(r"""\begin{table}
\centering
\begin{tabular}{l$alignment}
\hline
$header \\
\hline
$rows
\hline
\end{tabular}
\caption{$caption}
\end{table}
""")
_MAX_NAME_LENGTH = 60


@dataclass(frozen=True)
class TableCell:
    """A number or nothing, with its format and any 95% interval. A change has a sign: "+.2f"."""

    value: float | None = None
    spec: str = ".2f"
    interval: Sequence[float] | None = None
    is_best: bool = False

    @property
    def is_significant(self) -> bool:
        """Whether this is a change whose interval excludes zero."""
        is_change = self.spec.startswith("+")
        return bool(is_change and self.interval and self.interval[0] * self.interval[1] > 0)

    @property
    def interval_spec(self) -> str:
        """The format of the bounds of the interval."""
        return "+.1f" if self.spec.startswith("+") else ".1f"


@dataclass
class ResultTable:
    """A table with a name for each row, and its cells by column. `name` is its files' stem."""

    name: str
    caption: str
    corner: str
    row_names: list[str]
    columns: dict[str, list[TableCell]]

    @property
    def rows(self) -> list[tuple[str, list[TableCell]]]:
        """Each row's name with its cells."""
        return [
            (name, [cells[index] for cells in self.columns.values()])
            for index, name in enumerate(self.row_names)
        ]

    def write(self, folder: Path) -> None:
        """Write the table to a folder as CSV and as LaTeX."""
        for suffix, text in (".csv", self._as_csv()), (".tex", self._as_latex()):
            with replacing(folder / f"{self.name}{suffix}") as scratch:
                scratch.write_text(text, encoding="utf-8", newline="")

    def _as_csv(self) -> str:
        """Return the table with unrounded values, and two more columns for each with intervals."""
        columns: list[list[object]] = [[self.corner, *self.row_names]]
        for heading, cells in self.columns.items():
            columns.append([heading, *(cell.value for cell in cells)])
            if any(cell.interval for cell in cells):
                for index, bound in enumerate(("low", "high")):
                    bounds = (cell.interval and cell.interval[index] for cell in cells)
                    columns.append([f"{heading}, {bound}", *bounds])
        return "".join(f"{csv_line(row)}\n" for row in zip(*columns, strict=True))

    def _as_latex(self) -> str:
        """Return a table environment that needs no package."""
        header = " & ".join(map(_latex_text, [self.corner, *self.columns]))
        rows = [
            " & ".join([_latex_text(name), *map(_latex_cell, cells)]) + r" \\"
            for name, cells in self.rows
        ]
        return _LATEX_TABLE.substitute(
            alignment="r" * len(self.columns),
            header=header,
            rows="\n".join(rows),
            caption=_latex_text(self.caption),
        )


def with_best_marked(cells: list[TableCell]) -> list[TableCell]:
    """Mark the highest of a column's values, unless all are equal or all are losses."""
    values = [0 if cell.value is None else cell.value for cell in cells]
    if len(cells) < 2 or len({cell.value for cell in cells}) < 2:
        return cells
    return [replace(cell, is_best=cell.value == max(values) != 0) for cell in cells]


def file_names(names: Iterable[str]) -> dict[str, str]:
    """Return for each name a different one that is safe for a file or a folder on any system."""
    chosen: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^\w+-]+", "_", name)[:_MAX_NAME_LENGTH].lstrip("-") or "_"
        taken, file, number = {other.casefold() for other in chosen.values()}, stem, 1
        while file.casefold() in taken:
            file = f"{stem}-{(number := number + 1)}"
        chosen[name] = file
    return chosen


def _latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def _latex_cell(cell: TableCell) -> str:
    """Return a number in bold if it is the best, with a star if significant, and its interval."""
    if cell.value is None:
        return ""
    number = format(cell.value, cell.spec).replace(",", "{,}")
    text = rf"\mathbf{{{number}}}" if cell.is_best else number
    if cell.is_significant:
        text += "^{*}"
    if cell.interval:
        low, high = (format(bound, cell.interval_spec) for bound in cell.interval)
        text += rf"\;{{\scriptstyle[{low},\,{high}]}}"
    return f"${text}$"
