"""Undoing what layout and markup did to a text, while keeping track of the original offsets."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from ..data.records import Offsets, Record
from .cleaning import characters, markdown
from .cleaning.edits import PARAGRAPH_SEPARATOR, Edit, EditedText, Step
from .cleaning.html import html_markup
from .cleaning.hyphens import Dictionary, divided_words, has_divided_words
from .cleaning.lines import layout_breaks
from .cleaning.pages import double_spacing, page_breaks
from .cleaning.stops import missing_spaces
from .cleaning.tables import table_cells

# The detail of a record that lists divided words which only a dictionary spells right
SPELLINGS = "spellings"

# Most text is clean, so a step runs only if the text has one of the signs that are listed with it.
# Two stand for many: any but ASCII, Latin letters and the commonest typographic signs,
_RARE, _RARE_SIGN = "rare", re.compile(r"[^\t-\r -~\xc0-\u017f\u2013\u2014\u2019“”…€£]")
# and a line that may start with the mark of a heading or a list.
_MARKED_LINE, _PROSE = "marked line", re.compile(r'["“]?[^\W\d_].*+\Z')

# The order matters. Code hides its signs before they are read as markup, tables need the columns
# that inline markup fills, and what an entity stands for is never markup.
_STEPS: list[tuple[Iterable[str], Step]] = [
    (["\r", "\v", _RARE], characters.line_ends),
    ([_RARE], characters.invisible_characters),
    ("`~", markdown.fenced_code),
    ("`<", markdown.inline_code),
    ("\\", markdown.escapes),
    ("<", html_markup),
    (">&|", markdown.quoting_marks),
    ("<[{", markdown.other_links),
    ("\n", double_spacing),
    ("\n\f", page_breaks),
    (["\n", "\t", "|", _RARE], table_cells),
    ([_MARKED_LINE], markdown.block_marks),
    ("[", markdown.images),
    ("[", markdown.links),
    ("[", markdown.link_definitions),
    ("*_~", markdown.emphasis),
    ("&", characters.entities),
    ([_RARE], characters.invisible_characters),
    (["[", _RARE], markdown.footnotes),
    (".", markdown.flat_footnotes),
    (["`", _RARE], characters.look_alikes),
    ("\n", divided_words),
    ([_RARE], characters.remaining_soft_hyphens),
    ([_RARE], characters.full_width_signs),
    (".!?", missing_spaces),
    ([_RARE], markdown.hidden_signs),
]
_ODD_SPACE = re.compile(r"\s\s+|[^\S ]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")


def _applied(edited: EditedText, dictionary: Dictionary | None) -> EditedText:
    """Return a text after those of the steps that may concern it."""
    signs, seen = set[str](), None
    for triggers, step in _STEPS:
        if edited is not seen:
            seen, signs = edited, set(edited.text)
            if _RARE_SIGN.search("".join(signs)):
                signs.add(_RARE)
            if not _PROSE.match(edited.text):
                signs.add(_MARKED_LINE)
        if not signs.isdisjoint(triggers):
            needs_words = step is divided_words
            edits = divided_words(edited.text, dictionary) if needs_words else step(edited.text)
            edited = edited.edited(edits)
    return edited


def plain(word: str) -> str:
    """Return a token of the original text as a reader sees it, judging by the token alone."""
    if word.isascii() and word.isalnum():
        return word
    edited = EditedText(word)
    for step in (
        characters.line_ends,
        characters.entities,
        characters.invisible_characters,
        characters.look_alikes,
        divided_words,
    ):
        edited = edited.edited(step(edited.text))
    return edited.text


class NormalizedText:
    """The words of a text as a reader sees them, and where they lie in the original.

    Attributes:
        original: The text as it came.
        edits: What was done to it, for mapping arrays of offsets.
        text: Its words, with no markup and with single spaces.
        with_lines: The same with a line feed for each space that ended a line.
        paragraphs: The offsets in `text` of the parts that no sentence crosses.
    """

    def __init__(self, original: str, edited: EditedText, unbroken: Iterable[Offsets]) -> None:
        self.original = original
        self.edits = edited
        self.with_lines = edited.text.replace(PARAGRAPH_SEPARATOR, "\n")
        self.text = self.with_lines.replace("\n", " ")
        ends = [found.start() for found in re.finditer(PARAGRAPH_SEPARATOR, edited.text)]
        if ends and (stretches := sorted(unbroken)):
            ends = list(self._outside(ends, stretches))
        starts = [0, *(end + 1 for end in ends)]
        self.paragraphs = (
            list(zip(starts, [*ends, len(self.text)], strict=True)) if self.text else []
        )

    @classmethod
    def of(
        cls, original: str, unbroken: Iterable[Offsets] = (), dictionary: Dictionary | None = None
    ) -> "NormalizedText":
        """Normalize a text, in time that is linear in its length.

        Args:
            original: The text.
            unbroken: Stretches of it in which only a blank line ends a paragraph.
            dictionary: Helps to tell "ac-" and "quired" from "well-" and "paid" at a line's end.
        """
        edited = _applied(EditedText(original), dictionary)
        edited = edited.edited(layout_breaks(edited, original))
        return cls(original, edited.edited(_single_spaces(edited.text)), unbroken)

    @classmethod
    def with_markup(cls, original: str) -> "NormalizedText":
        """Return a text in which only the spaces are normalized."""
        return cls(original, EditedText(original).edited(_single_spaces(original)), ())

    @classmethod
    def of_record(cls, record: Record) -> "NormalizedText":
        """Normalize a record's text, with divided words as the pipeline spelled them."""
        spellings, tree = record.details.get(SPELLINGS), record.details.get("tree")
        dictionary = None
        if isinstance(spellings, list):
            dictionary = Dictionary(set(map(str, spellings)).__contains__)
        elif isinstance(tree, dict) and has_divided_words(record.text):
            dictionary = Dictionary.of_tokens(tree.get("words", ()))
        return cls.of(record.text, (), dictionary)

    def original_offsets(self, start: int, end: int) -> Offsets:
        """Return the offsets in the original of a stretch of this text."""
        return self.all_original_offsets([(start, end)])[0]

    def all_original_offsets(self, stretches: Sequence[Offsets]) -> list[Offsets]:
        """Return the `original_offsets` of many stretches, far faster than one by one."""
        if not stretches or not self.edits.steps:
            return list(stretches)
        starts, ends = self.edits.to_original(*zip(*stretches, strict=True))
        return list(zip(starts.tolist(), ends.tolist(), strict=True))

    def normalized_offsets(self, start: int, end: int) -> Offsets:
        """Return the offsets in this text of a stretch of the original, which may be empty."""
        return self.all_normalized_offsets([(start, end)])[0]

    def all_normalized_offsets(self, stretches: Sequence[Offsets]) -> list[Offsets]:
        """Return the `normalized_offsets` of many stretches, far faster than one by one."""
        if not stretches or not self.edits.steps:
            return list(stretches)
        starts, ends = self.edits.from_original(*zip(*stretches, strict=True))
        return list(zip(starts.tolist(), ends.tolist(), strict=True))

    def words_at(self, start: int, end: int) -> str:
        """Return the words of a stretch of the original, or itself if it is all markup."""
        words = self.text[slice(*self.normalized_offsets(start, end))].strip()
        return words or " ".join(self.original[start:end].split())

    def _outside(self, ends: list[int], stretches: list[Offsets]) -> Iterator[int]:
        """Yield the ends of paragraphs that lie in none of the stretches, or at a blank line."""
        reach = [-1, *accumulate((end for _, end in stretches), max)]
        gaps = self.all_original_offsets([(end - 1, end + 2) for end in ends])
        for end, (first, last) in zip(ends, gaps, strict=True):
            is_inside = reach[bisect_left(stretches, (first + 1, 0))] >= last
            if not is_inside or _BLANK_LINE.search(self.original, first, last):
                yield end


def _single_spaces(text: str) -> Iterator[Edit]:
    """Make one character of each run of space: a blank, a line feed or the end of a paragraph."""
    if not text.strip():
        yield from [(0, len(text), "")] if text else ()
        return
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if start:
        yield 0, start, ""
    if "  " in text or not text.isprintable():
        for space in _ODD_SPACE.finditer(text, start, end):
            if space[0].count("\n") > 1 or PARAGRAPH_SEPARATOR in space[0]:
                yield *space.span(), PARAGRAPH_SEPARATOR
            elif space[0] != "\n":
                yield *space.span(), "\n" if "\n" in space[0] else " "
    if end < len(text):
        yield end, len(text), ""
