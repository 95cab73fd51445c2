"""Writing CoNLL: records as sentences, with each role on its head word."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ...data.frames import NO_FRAME, UNNAMED
from ...data.records import FrameAnnotation, Offsets, Record
from ...util.diagnostics import Diagnostics, quote
from ...util.errors import SemisrlError
from ..links import (
    FURTHER_TARGET,
    TARGET,
    TARGET_LABELS,
    UNCHECKED_IN_COLUMNS,
    piece_label,
)
from ..losses import report_losses, with_events_joined
from ..offsets import spelled
from ..tokens import Tokens
from .layouts import CONLL_2009, CONLLU, EMPTY, LAYOUTS, Layout, rows_of

MAX_CELLS = 1_000_000

# A frame's name, and for each word its labels
_Column = tuple[str, dict[int, list[str]]]


def lines(name: str | None, records: Iterable[Record], diagnostics: Diagnostics) -> Iterator[str]:
    """Yield the lines of a file in the layout `name`.

    If that is None, the layout is the one that the first record was read in, or else CoNLL-2009.
    """
    layout, document, number = LAYOUTS.get(name or ""), None, 0
    for number, record in enumerate(records, 1):
        if layout is None:
            layout = LAYOUTS.get(str(_details(record).get("layout")), CONLL_2009)
        opening = []
        if record.keys.get("document", document) != document:
            opening = [f"# newdoc id = {_one_line(document := record.keys['document'])}"]
        for comments, rows in _ConllWriter(record, layout, diagnostics).sentences(number):
            if layout.is_ud:
                yield from chain(opening, comments)
            yield from map("\t".join, rows)
            yield ""
            opening = []


def check_size(words: range, frames: int, origin: str) -> None:
    """Refuse a sentence whose table of words by frames is too large."""
    if len(words) * frames > MAX_CELLS:
        raise SemisrlError(
            f"{origin}: CoNLL has a cell for each word and frame of a sentence, and this one "
            f"would have over {MAX_CELLS:,}; write it as .jsonl"
        )


class _ConllWriter:
    """Turns one record into CoNLL sentences."""

    def __init__(self, record: Record, layout: Layout, diagnostics: Diagnostics) -> None:
        if not (layout.is_ud or layout.repeats):
            record = with_events_joined(record, "CoNLL-2009", diagnostics)
        self.record, self.layout, self.diagnostics = record, layout, diagnostics
        details = _details(record)
        self.tokens = Tokens(record, details.get("words"))
        self.bounds = [range(len(self.tokens))] if details else self.tokens.sentences()
        self.kept = details if self._fits(details) else {}

    def _fits(self, details: dict[str, Any]) -> bool:
        """Return whether stored columns, rows and comments are valid for this layout and tokens.

        Users can edit them as JSON, so they may have any shape.
        """
        try:
            columns, rows = details.get("columns", {}), details.get("rows", [])
            cells = chain(*columns.values(), *(row for _, row in rows), details.get("comments", ()))
            return (
                details.get("layout") == self.layout.name
                and all(0 < int(at) <= self.layout.width for at in columns)
                and all(len(column) == len(self.tokens) for column in columns.values())
                and all(isinstance(at, int) for at, _ in rows)
                and not any("\n" in cell or not cell.strip() for cell in cells if cell != "")
            )
        except (AttributeError, TypeError, ValueError):
            return False

    def sentences(self, number: int) -> Iterator[tuple[list[str], list[list[str]]]]:
        """Yield each sentence's comments and rows. `number` is the id of a record with none."""
        record, bounds = self.record, [words for words in self.bounds if words]
        self._report_losses(bounds)
        starts = {word: at for at, words in enumerate(bounds) for word in words}
        frames: list[list[tuple[int, FrameAnnotation]]] = [[] for _ in bounds]
        for frame in record.frames:
            target = self.tokens.top(w for piece in frame.target for w in self.tokens.at(piece))
            frames[starts[target]].append((target, frame))
        name = _one_line(record.keys.get("id", number))
        for at, (words, in_sentence) in enumerate(zip(bounds, frames, strict=True), 1):
            tree = self.tokens.tree(words)
            comments = self._comments(name if len(bounds) == 1 else f"{name}-{at}", tree)
            check_size(words, len(in_sentence), record.origin)
            for copy in self._copies(in_sentence):
                columns = {word: self._column(word, copy[word], words) for word in sorted(copy)}
                unchecked = [str(w - words.start + 1) for w in sorted(copy) if copy[w].is_unchecked]
                mark = [f"# unchecked = {' '.join(unchecked)}"] if unchecked else []
                yield comments + mark, self._rows(tree, words, columns)

    def _report_losses(self, bounds: list[range]) -> None:
        """Warn about what the layout cannot hold of the record."""
        record, layout, tokens = self.record, self.layout, self.tokens
        frames = record.frames
        spans = (span for frame in frames for role in frame.roles or () for span in role.spans)
        texts = (_text_of(tokens.tree(words)) for words in bounds)
        has_columns = _details(record).keys() - {"layout", "words"}
        tree = tokens.tree(range(len(tokens)))
        further = {
            "all of a role but its head word": any(len(tokens.at(span)) > 1 for span in spans),
            "their sentences' being one record": len(bounds) > 1,
            "spacing": " ".join(texts) != record.text
            or not (layout.is_ud or all(tree["spaces"][:-1])),
            "the other columns and comments": has_columns and not self.kept,
            "not being complete": not (layout.is_ud or record.complete),
            "universal parts of speech": not layout.is_ud
            and tree.get("pos", []) != tree.get("tags", [])
            and any(tree.get("pos", ())),
        }
        held = {"complete", "tree", "conll", "heads", "unchecked"}
        if layout.is_ud:
            held |= {"id", "document"}
        report_losses(record, layout.name, self.diagnostics, held, further)

    def _comments(self, name: str, tree: dict[str, Any]) -> list[str]:
        """Return a sentence's comments: its id, those that were read, its text and `complete`."""
        kept = [line for line in self.kept.get("comments", ()) if line.startswith("#")]
        comments = [f"# sent_id = {name}", *kept]
        if not any(line[1:].split("=")[0].strip() == "text" for line in kept):
            comments.append(f"# text = {_text_of(tree)}")
        if self.record.frames:
            comments = [line for line in comments if line != "# propbank = no-up"]
        complete_by_default = not self.layout.repeats and "# propbank = no-up" not in comments
        if self._has_frame_columns and complete_by_default != self.record.complete:
            comments.append(f"# complete = {str(self.record.complete).lower()}")
        return comments

    @property
    def _has_frame_columns(self) -> bool:
        """Return whether to write frame columns. Raw text is written as plain CoNLL-U."""
        return self.layout is not CONLLU or bool(self.record.frames) or self.record.complete

    def _copies(
        self, frames: list[tuple[int, FrameAnnotation]]
    ) -> list[dict[int, FrameAnnotation]]:
        """Spread frames over copies of the sentence, as a word has only one frame in each.

        Each copy maps the index of a target word to its frame.
        """
        if self.layout.repeats:
            return [{word: frame} for word, frame in frames] or [{}]
        copies: list[dict[int, FrameAnnotation]] = [{}]
        for word, frame in frames:
            if word in copies[0] and not self.layout.is_ud:
                self.diagnostics.add("Frames left out, as their target has another", frame.origin)
            elif word in copies[-1]:
                copies.append({word: frame})
            else:
                next(copy for copy in copies if word not in copy)[word] = frame
        return copies

    def _column(self, target: int, frame: FrameAnnotation, words: range) -> _Column:
        """Return a frame's name and its column of role labels, and warn of roles left out."""
        labels: dict[int, list[str]] = {} if self.layout.has_flag else {target: [TARGET]}
        for word in (word for piece in frame.target for word in self.tokens.at(piece)):
            if word != target and word in words:
                labels[word] = [FURTHER_TARGET]
        for role in frame.roles or ():
            heads = sorted({self._head(piece, role.head, frame) for piece in role.spans})
            if "|" in role.role or role.role in (*TARGET_LABELS, EMPTY):
                self.diagnostics.add(
                    "Roles left out for their names", frame.origin, quote(role.role)
                )
            elif not all(head in words for head in heads):
                self.diagnostics.add(
                    "Roles left out, as they lie in another sentence", frame.origin
                )
            else:
                for number, head in enumerate(heads):
                    labels.setdefault(head, []).append(piece_label(role.role, number))
        is_unnamed = frame.frame in (UNNAMED, EMPTY)
        name = (EMPTY if self.layout.has_flag else UNNAMED) if is_unnamed else frame.frame
        is_marked = frame.is_unchecked and not self.layout.is_ud and not is_unnamed
        return (UNCHECKED_IN_COLUMNS if is_marked else "") + (name or NO_FRAME), labels

    def _head(self, piece: Offsets, head: Offsets | None, frame: FrameAnnotation) -> int:
        """Return the index of a piece's head word, from the tree or else from the role's `head`."""
        words = self.tokens.at(piece)
        if len(words) > 1 and not self.tokens.has_tree:
            if not (head and piece[0] <= head[0] < piece[1]):
                raise SemisrlError(
                    f"{frame.origin}: CoNLL puts a role on its head word, which only a tree "
                    "shows; `semisrl convert` parses the text"
                )
            words = self.tokens.at(head)
        return self.tokens.top(words)

    def _rows(
        self, tree: dict[str, Any], words: range, columns: dict[int, _Column]
    ) -> list[list[str]]:
        """Return a sentence's cells: the tree, any stored columns and rows, and the roles."""
        layout, rows = self.layout, rows_of(tree, self.layout)
        for at, column in self.kept.get("columns", {}).items():
            for cells, cell in zip(rows, column, strict=True):
                cells[int(at) - 1] = cell or EMPTY
        for word, cells in zip(words, rows, strict=True) if self._has_frame_columns else ():
            if layout.has_flag:
                cells.append("Y" if word in columns else EMPTY)
            cells.append(columns[word][0] if word in columns else EMPTY)
            roles = ["|".join(labels.get(word, [EMPTY])) for _, labels in columns.values()]
            cells += [EMPTY] if layout.repeats and not roles else roles
        width = len(rows[0])
        for at, cells in reversed(self.kept.get("rows", ())):
            rows.insert(at, [*cells, *[EMPTY] * (width - len(cells))])
        return rows


def _details(record: Record) -> dict[str, Any]:
    """Return what the CoNLL reader stored with a record, or an empty dict."""
    details = record.details.get("conll")
    return details if isinstance(details, dict) else {}


def _text_of(tree: dict[str, Any]) -> str:
    """Return the text that a tree's words and spaces spell."""
    return spelled(tree["words"], tree["spaces"])[0]


def _one_line(value: object) -> str:
    return " ".join(str(value).split())
