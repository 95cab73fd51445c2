"""Writing the columns of CoNLL-2012 and CoNLL-2005, with each role as a span."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from ...data.records import FrameAnnotation, Offsets, Record
from ...util.diagnostics import Diagnostics, quote
from ..conll.writing import check_size
from ..links import TARGET, UNCHECKED_IN_COLUMNS, piece_label
from ..losses import report_losses, with_events_joined
from ..tokens import Tokens
from .reading import DETAILS, EMPTY

_ROLESET = re.compile(r"(.+)\.(\d+|LV|XX)")
# The cells of CoNLL-2012 that follow the word, but for those of the roles
_UNANNOTATED = ("XX", "*", EMPTY, EMPTY, EMPTY, EMPTY, "*", EMPTY)
_NO_LABEL = re.compile(r"[\s()*]")


def conll2012_lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield the lines of CoNLL-2012. The columns that a record was not read with are left empty."""

    def sentences() -> Iterator[tuple[tuple[str, str], list[list[str]]]]:
        for record in records:
            document = _one_word(str(record.keys.get("document", ""))) or "document"
            for rows in _SpanWriter(record, "conll2012", diagnostics).sentences(document):
                yield (rows[0][0], rows[0][1]), rows

    for (document, part), group in groupby(sentences(), lambda pair: pair[0]):
        yield f"#begin document ({document}); part {part.zfill(3)}"
        for _, rows in group:
            yield from (*map("\t".join, rows), "")
        yield "#end document"


def conll2005_lines(records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield the lines of CoNLL-2005: the word, the sense, the predicate's lemma, and the roles."""
    for record in records:
        for rows in _SpanWriter(record, "conll2005", diagnostics).sentences(""):
            yield from (*map("\t".join, rows), "")


class _SpanWriter:
    """Turns one record into sentences of a layout."""

    def __init__(self, record: Record, layout: str, diagnostics: Diagnostics) -> None:
        record = with_events_joined(record, layout, diagnostics)
        self.record, self.layout, self.diagnostics = record, layout, diagnostics
        details = record.details.get(DETAILS)
        details = details if isinstance(details, dict) else {}
        self.tokens = Tokens(record, details.get("words"))
        self.words = [_one_word(record.text[start:end]) for start, end in self.tokens.offsets]
        self.bounds = [range(len(self.words))] if details else self.tokens.sentences()
        self.kept = self._kept_rows(details)
        lost = {
            "their sentences' being one record": len(self.bounds) > 1,
            "spacing": " ".join(self.words) != record.text,
            "the other columns": details.get("rows") and not self.kept,
            "not being complete": not record.complete,
        }
        held = {"complete", "unchecked", DETAILS}
        if layout == "conll2012":
            held.add("document")
        report_losses(record, layout, diagnostics, held, lost)

    def _kept_rows(self, details: dict[str, Any]) -> list[list[str]]:
        """Return the cells that the record was read with, if they suit the layout and the words."""
        rows = details.get("rows")
        if details.get("layout") != self.layout or not isinstance(rows, list):
            return []
        # Users can edit them as JSON, so they may have any shape.
        fits = len(rows) == len(self.words) and all(
            isinstance(cells, list)
            and len(cells) == (12 if self.layout == "conll2012" else max(len(rows[0]), 2))
            and all(isinstance(cell, str) and cell and cell == _one_word(cell) for cell in cells)
            for cells in rows
        )
        return rows if fits else []

    def sentences(self, document: str) -> Iterator[list[list[str]]]:
        """Yield the rows of each sentence."""
        sentence_of = {word: at for at, words in enumerate(self.bounds) for word in words}
        frames: list[dict[int, FrameAnnotation]] = [{} for _ in self.bounds]
        for frame in self.record.frames:
            word = self.tokens.at(min(frame.target))[0]
            if not frame.is_named:
                self.diagnostics.add("Targets left out, as they have no frame", frame.origin)
            elif frames[sentence_of[word]].setdefault(word, frame) is not frame:
                self.diagnostics.add("Frames left out, as their target has another", frame.origin)
        for words, by_word in zip(self.bounds, frames, strict=True):
            check_size(words, len(by_word), self.record.origin)
            columns = [self._column(by_word[word], words) for word in sorted(by_word)]
            rows = [
                self._row(document, word, at, by_word.get(word), [c[at] for c in columns])
                for at, word in enumerate(words)
            ]
            if rows:
                yield rows

    def _row(
        self, document: str, word: int, at: int, frame: FrameAnnotation | None, roles: list[str]
    ) -> list[str]:
        """Return the cells of the record's `word`, which is number `at` of its sentence."""
        name = _one_word(str(frame.frame)) if frame else EMPTY
        if frame and frame.is_unchecked:
            name = UNCHECKED_IN_COLUMNS + name
        lemma, sense = found.groups() if (found := _ROLESET.fullmatch(name)) else (name, EMPTY)
        kept = self.kept[word] if self.kept else None
        if self.layout == "conll2005":
            before = kept[:-1] if kept else [self.words[word]]
            if len(before) > 1 and (before[-1] == EMPTY or before[-1].isdecimal()):
                before.pop()
            return [*before, sense, lemma, *roles]
        cells = kept or [document, "0", str(at), self.words[word], *_UNANNOTATED]
        *before, old_lemma, old_sense, word_sense, speaker, entity, coreference = cells
        if not frame and old_sense == EMPTY:
            lemma = old_lemma  # The lemma of a word sense
        return [*before, lemma, sense, word_sense, speaker, entity, *roles, coreference]

    def _column(self, frame: FrameAnnotation, words: range) -> list[str]:
        """Return the cells of one frame, and warn of the roles that they cannot hold."""
        cells = ["*"] * len(words)
        taken: set[int] = set()

        def add(label: str, pieces: list[Offsets]) -> str | None:
            """Mark the pieces, or return why they cannot be marked."""
            spans = [self.tokens.at(piece) for piece in sorted(pieces)]
            marked = [word for span in spans for word in span]
            if not all(word in words for word in marked):
                return "they lie in another sentence"
            if not taken.isdisjoint(marked) or len(set(marked)) < len(marked):
                return "they overlap the target or another role"
            taken.update(marked)
            for number, span in enumerate(spans):
                cells[span[0] - words.start] = f"({piece_label(label, number)}*"
                cells[span[-1] - words.start] += ")"
            return None

        if add(TARGET, frame.target):
            first = self.tokens.at(min(frame.target))[0]
            add(TARGET, [self.tokens.offsets[first]])
            self.diagnostics.add("Targets cut down to their first word", frame.origin)
        # A continuation belongs to the last span of its name, so the order of the text is kept.
        for role in sorted(frame.roles or (), key=lambda role: sorted(role.spans)):
            is_label = not _NO_LABEL.search(role.role) and role.role != TARGET
            if why := add(role.role, role.spans) if is_label else "the format has no such names":
                self.diagnostics.add(f"Roles left out, as {why}", frame.origin, quote(role.role))
        return cells


def _one_word(text: str) -> str:
    return "_".join(text.split())
