"""Splitting a CoNLL file into sentences, each with its comments and rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...files import read_lines
from ...util.errors import SemisrlError
from .layouts import FORM, ID

MAX_WORDS = 100_000

_NUMBER = re.compile(r"\d{1,9}([-.]\d{1,9})?", re.ASCII)
_UD_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
# The columns of Universal Propositions 2.0, by the names that they have after any prefix
PREDICATE, ARGUMENT_HEADS, ARGUMENT_SPANS = "PRED", "ARGHEADS", "ARGSPANS"
_SYNONYMS = {"PREDS": PREDICATE, "DEPARGS": ARGUMENT_HEADS, "SPANARGS": ARGUMENT_SPANS}
_KNOWN_COLUMNS = {*_UD_COLUMNS, *_SYNONYMS.values()}


@dataclass
class ConllRow:
    """One line of a sentence. `named` has the CoNLL-U Plus cells that CoNLL-U has no column for."""

    place: str
    cells: list[str]
    named: dict[str, str]


@dataclass
class ConllSentence:
    """The lines of one sentence.

    `others` has the multi-word tokens (1-2) and empty nodes (1.1), each with the number of words
    before it. `fault` is the error of its first row that could not be read.
    """

    comments: list[str] = field(default_factory=list)
    words: list[ConllRow] = field(default_factory=list)
    others: list[tuple[int, ConllRow]] = field(default_factory=list)
    fault: SemisrlError | None = None

    def comment(self, name: str) -> str | None:
        """Return the value of the comment ``# name = value``, or None."""
        pairs = (line[1:].partition("=") for line in self.comments)
        return next((value.strip() for key, _, value in pairs if key.strip() == name), None)


def blocks(path: Path, encoding: str) -> Iterator[ConllSentence]:
    """Yield a file's sentences. Word 1 begins one, so blank lines may be missing or doubled."""
    block, names, is_after_blank = ConllSentence(), None, False
    for place, line in read_lines(path, encoding):
        line = line.strip(" \t\r\n")
        cells = [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else line.split()
        opens = line.startswith(("#", "1-", "0.")) or cells[:1] == ["1"]
        if opens and (block.words or block.fault):
            yield block
            block = ConllSentence()
        if line.startswith("# global.columns"):
            names = _column_names(line.partition("=")[2].split(), place)
        elif line.startswith("#"):
            block.comments.append(line)
        elif line and not block.fault:
            try:
                _add(block, _row(place, cells, names))
            except SemisrlError as error:
                if is_after_blank and block.words:  # It is the first row of another sentence.
                    yield block
                    block = ConllSentence()
                block.fault = error
        is_after_blank = not line
    if block.others and not (block.words or block.fault):
        block.fault = SemisrlError(f"{block.others[-1][1].place}: no words follow this row")
    if block.words or block.fault:
        yield block


def _column_names(declared: list[str], place: str) -> list[str]:
    """Return the columns of CoNLL-U Plus, with the known ones under their plain names.

    A prefix, as in STANZA:FORM, is kept on a later column of a name that is taken.
    """
    names: list[str] = []
    for name in declared:
        plain = name.rpartition(":")[2].upper()
        plain = _SYNONYMS.get(plain, plain)
        is_free = plain in _KNOWN_COLUMNS and plain not in names and plain not in declared
        names.append(plain if is_free else name)
    if "FORM" not in names:
        raise SemisrlError(f"{place}: there is no column FORM; merge the file with its treebank")
    return names


def _row(place: str, cells: list[str], names: list[str] | None) -> ConllRow:
    """Build a row. With the column `names` of CoNLL-U Plus, its cells get CoNLL-U's order."""
    if len(cells) < (needed := len(names or _UD_COLUMNS)):
        raise SemisrlError(
            f"{place}: a row needs {needed} columns between tabs, and has {len(cells)}"
        )
    if not names:
        return ConllRow(place, cells, {})
    named = dict(zip(names, cells, strict=False))
    return ConllRow(place, [named.pop(name, "_") for name in _UD_COLUMNS], named)


def _add(block: ConllSentence, row: ConllRow) -> None:
    """Add a row to a sentence, and check that words are numbered consecutively."""
    number = _NUMBER.fullmatch(row.cells[ID])
    if number and number[1]:
        block.others.append((len(block.words), row))
    elif row.cells[ID] != str(len(block.words) + 1) or not row.cells[FORM].strip():
        raise SemisrlError(f"{row.place}: expected word {len(block.words) + 1}, with its form")
    elif len(block.words) == MAX_WORDS:
        raise SemisrlError(f"{row.place}: a sentence may have at most {MAX_WORDS:,} words")
    else:
        block.words.append(row)
