"""Reading the columns of CoNLL-2012, of CoNLL-2005 and of PropBank's own release.

In all three, each predicate has a column in which `(ARG0*` opens a span and `*)` closes it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from ...data.records import FrameAnnotation, Offsets, Record
from ...files import read_lines
from ...util.diagnostics import quote
from ...util.errors import SemisrlError
from ..conll.blocks import MAX_WORDS
from ..links import TARGET_LABELS, frame_from
from ..offsets import spelled
from ..options import ReadOptions

EMPTY = "-"
# The key of `Record.details` for the words and the other columns
DETAILS = "conll2012"
# What the release's skeletons have in place of each word
NO_WORD = "[WORD]"

_SENSE = re.compile(r"\d+|LV|XX|-")
_OPENING = re.compile(r"(?:\([A-Z][\w-]*)+\*\)*")


@dataclass
class SpanSentence:
    """The rows of one sentence, with the file and line of each."""

    rows: list[list[str]] = field(default_factory=list)
    places: list[str] = field(default_factory=list)

    def column(self, at: int) -> list[str]:
        return [cells[at] for cells in self.rows]


class SpanLayout(NamedTuple):
    """The columns of the word, the predicate's lemma and its sense, and those of the roles."""

    name: str
    word: int
    lemma: int | None
    sense: int | None
    roles: range


def is_first_row(line: str) -> bool:
    """Return whether a line can only be the top of a file in one of the three layouts."""
    if line.startswith("#"):
        return line.startswith("#begin document")
    cells = line.split()[1:]
    opening = sum(bool(_OPENING.fullmatch(cell)) for cell in cells)
    return opening > 0 and "_" not in cells and (opening > 1 or EMPTY in cells or "*" in cells)


def has_span_columns(start: str) -> bool:
    """Return whether the start of a file is in one of the three layouts."""
    return any(map(is_first_row, start.split("\n")))


def read(path: Path, options: ReadOptions) -> Iterator[Record]:
    """Yield a complete record for each sentence, with its words joined by spaces."""
    for sentence in span_sentences(path, options.encoding):
        with options.skippable("sentence"):
            yield _record(sentence)


def span_sentences(path: Path, encoding: str) -> Iterator[SpanSentence]:
    """Yield the sentences of a file, which blank lines separate."""
    sentence = SpanSentence()
    for place, line in read_lines(path, encoding):
        # In CoNLL-2005 a row begins with its word, which may be "#".
        if line.strip() and not re.match(r"#\s*(begin|end) document", line):
            if len(sentence.rows) == MAX_WORDS:
                raise SemisrlError(f"{place}: a sentence may have at most {MAX_WORDS:,} words")
            sentence.rows.append(re.split(r"[ \t]+", line.strip(" \t\r\n")))
            sentence.places.append(place)
        elif sentence.rows:
            yield sentence
            sentence = SpanSentence()
    if sentence.rows:
        yield sentence


def _record(sentence: SpanSentence) -> Record:
    layout = span_layout(sentence)
    words = sentence.column(layout.word)
    if set(words) == {NO_WORD}:
        raise SemisrlError(
            f"{sentence.places[0]}: a skeleton has no words; give the folder that holds both "
            "propbank-release and UD_English-EWT"
        )
    text, offsets = spelled(words, repeat(True))
    record = Record(text, frames_in(sentence, offsets), True, origin=sentence.places[0])
    if layout.name != "conll2005":
        record.keys["document"] = sentence.rows[0][0]
    first, stop = layout.roles.start, layout.roles.stop
    others = [cells[:first] + cells[stop:] for cells in sentence.rows]
    record.details[DETAILS] = {"words": words, "layout": layout.name, "rows": others}
    return record


def span_layout(sentence: SpanSentence) -> SpanLayout:
    """Return a sentence's layout, after checking that all its rows are equally wide."""
    width = len(sentence.rows[0])
    for cells, place in zip(sentence.rows, sentence.places, strict=True):
        if len(cells) != width:
            raise SemisrlError(
                f"{place}: this row has {len(cells)} columns, and the sentence's first has {width}"
            )

    def has_brackets(at: int) -> bool:
        return all("*" in cell or cell.startswith("(") for cell in sentence.column(at))

    if width >= 8 and all(map(str.isdecimal, sentence.column(1) + sentence.column(2))):
        if width >= 12 and not has_brackets(8):
            return SpanLayout("conll2012", 3, 6, 7, range(11, width - 1))
        return SpanLayout("release", 3, None, 7, range(8, width))
    # Versions of CoNLL-2005 differ in the columns between the word and the predicate.
    first = width
    while first > 1 and has_brackets(first - 1):
        first -= 1
    if first < 2:
        raise SemisrlError(
            f"{sentence.places[0]}: a row of CoNLL-2005 needs its word before its predicate; "
            "paste the file of words to the left of the file of props"
        )
    has_senses = first > 2 and all(map(_SENSE.fullmatch, sentence.column(first - 2)))
    sense = first - 2 if has_senses else None
    return SpanLayout("conll2005", 0, first - 1, sense, range(first, width))


def frames_in(sentence: SpanSentence, offsets: Sequence[Offsets]) -> list[FrameAnnotation]:
    """Return a sentence's frames. `offsets` has the offsets of each word in the record's text."""
    layout, frames = span_layout(sentence), []
    for column in layout.roles:
        spans = list(_spans(sentence.column(column), sentence.places))
        verbs = [words for label, words in spans if label in TARGET_LABELS]
        names = [(_name(sentence.rows[w], layout), w) for words in verbs for w in words]
        # OntoNotes gives a lemma, but no roleset, to words that have only a word sense.
        name, word = max(names, key=lambda pair: ("." in pair[0], bool(pair[0])), default=("", 0))
        if not verbs:
            raise SemisrlError(f"{sentence.places[0]}: column {column + 1} marks no (V*)")
        links = [(label, (offsets[w[0]][0], offsets[w[-1]][1])) for label, w in spans]
        target = next(span for label, span in links if label in TARGET_LABELS)
        frames.append(frame_from(name, target, links, sentence.places[word]))
    return frames


def _name(cells: list[str], layout: SpanLayout) -> str:
    """Return the name of a row's frame, such as "sell.01", or "" if it has none."""
    parts = (cells[at] for at in (layout.lemma, layout.sense) if at is not None)
    return ".".join(part for part in parts if part != EMPTY)


def _spans(cells: list[str], places: list[str]) -> list[tuple[str, range]]:
    """Return the label and the words of each span in a column, in the order of their starts."""
    spans: list[tuple[str, range]] = []
    opened: list[tuple[str, int]] = []
    for word, (cell, place) in enumerate(zip(cells, places, strict=True)):
        labels, star, closing = cell.partition("*")
        if not star:
            labels, closing = cell.rstrip(")"), cell[len(cell.rstrip(")")) :]
        before, *names = labels.split("(")
        opened += [(name, word) for name in names]
        if before or not all(names) or closing.count(")") > len(opened):
            raise SemisrlError(f"{place}: {quote(cell)} is no span, such as (ARG0*, * or *)")
        for _ in range(closing.count(")")):
            name, start = opened.pop()
            spans.append((name, range(start, word + 1)))
    if opened:
        raise SemisrlError(f"{places[opened[0][1]]}: the span {opened[0][0]} is never closed")
    return sorted(spans, key=lambda span: span[1].start)
