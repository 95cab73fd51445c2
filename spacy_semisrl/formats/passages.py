"""Cutting text into paragraphs and sentences without a parser. All commands share these rules."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from ..data.records import Offsets
from .lines import CLOSERS, COMPANY_SUFFIXES, OPENERS, layout_breaks
from .normalization import INVISIBLE

MAX_PASSAGE = 10_000

_BLANK_LINE = re.compile(rf"\n(?:[^\S\n]|[{INVISIBLE}])*+\n\s*")
# Where to cut a paragraph that is too long, the best first.
_CUTS = tuple(
    re.compile(f"(?s).*{end}")
    for end in (r"\w{4}[.!?。]\S?\n\s*", r"\w{4}[.!?。]\S?\s+", r"[.!?。]\S?\s+", r"\s")
)
_CLOSER = rf"[{CLOSERS}{INVISIBLE}\u200c\u200d]|&(?:quot|apos|r[sda]quo|#34|#39|#8217|#8221);"
_STOP = re.compile(rf"[.!?](?<![.!?]{{2}})[.!?]*+(?:{_CLOSER})*+(?P<gap>\s+)|[。\uff01\uff1f]\s*")
# Before a full stop: an initial, an ordinal, or the end of "e.g" or "Ph.D"
_INITIAL = re.compile(r"(?:\b(?:\w|\d\d)|\.\w\w)\Z")
_LETTERS_BEFORE = re.compile(r"\b[^\W\d_]{1,4}\Z")
_WORD_AFTER = re.compile(r"[\"“]?(\w+)")
# Abbreviations that stand before a name or a number, and those that may end a sentence too
_TITLES = set("mr mrs ms dr prof st sen rep gov gen col lt sgt rev mt vs nr".split())  # noqa: SIM905
_ABBREVIATIONS = COMPANY_SUFFIXES.union(
    "jr sr no fig etc jan feb mar apr aug sep sept oct nov dec".split()  # noqa: SIM905
)


def paragraphs(text: str, unbroken: Iterable[Offsets] = ()) -> list[str]:
    """Split a text into one or more parts that no sentence crosses, and that spell the text.

    A part ends at a blank line, and wherever `layout_breaks` says, unless that is inside one of the
    stretches in `unbroken`.
    """
    ends = [found.end() for found in _BLANK_LINE.finditer(text) if found.end() < len(text)]
    blocks = pairwise([0, *ends, len(text)])
    if breaks := [start + at for start, end in blocks for at in layout_breaks(text[start:end])]:
        stretches = sorted([(-1, -1), *unbroken])
        reach = list(accumulate((end for _, end in stretches), max))
        ends += (at for at in breaks if reach[bisect_left(stretches, (at, 0)) - 1] <= at)
    return [text[start:end] for start, end in pairwise([0, *sorted(ends), len(text)])]


def shortened(paragraph: str, limit: int) -> Iterator[str]:
    """Yield a paragraph in parts of at most `limit` characters, cut between sentences if it can."""
    start = 0
    while len(paragraph) - start > limit:
        found = (cut.match(paragraph, start + limit // 2, start + limit) for cut in _CUTS)
        end = next((match.end() for match in found if match), start + limit)
        yield paragraph[start:end]
        start = end
    yield paragraph[start:]


def passages(text: str, unbroken: Iterable[Offsets] = ()) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each paragraph, splitting those longer than MAX_PASSAGE."""
    offset = 0
    for paragraph in paragraphs(text, unbroken):
        for part in shortened(paragraph, MAX_PASSAGE):
            if passage := part.rstrip():
                yield offset, passage
            offset += len(part)


def sentences(text: str, unbroken: Iterable[Offsets] = ()) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each sentence, found by layout and punctuation."""
    for offset, passage in passages(text, unbroken):
        for start, end in sentence_offsets(passage):
            yield offset + start, passage[start:end]


def sentence_offsets(passage: str) -> Iterator[Offsets]:
    """Yield the offsets of a paragraph's sentences, found by punctuation.

    In doubt it does not split, since the parser can split a passage but cannot join two.
    """
    start = len(passage) - len(passage.lstrip())
    ends = (stop.end() for stop in _STOP.finditer(passage) if _ends_sentence(stop))
    for end in (*ends, len(passage)):
        if sentence := passage[start:end].rstrip():
            yield start, start + len(sentence)
        start = end


def _ends_sentence(stop: re.Match[str]) -> bool:
    """Return whether a match of sentence-final punctuation really ends a sentence."""
    text, (start, end) = stop.string, stop.span()
    ends_line, following = "\n" in stop[0], text[end : end + 1]
    if text[start - 1 : start] == " " and ends_line:
        return True  # Text that is tokenized, with a sentence a line
    if stop[0][0] != ".":
        return not following.islower()
    letters = _LETTERS_BEFORE.search(text, max(0, start - 5), start)
    short_word = letters[0] if letters else ""
    if short_word.lower() in _TITLES:
        return False
    if (after := _WORD_AFTER.match(text, end)) and after[1] in OPENERS:
        return True
    if _INITIAL.search(text, max(0, start - 5), start) or short_word.lower() in _ABBREVIATIONS:
        return False
    if following.islower():
        return ends_line and not short_word and stop.start("gap") == start + 1
    return ends_line or not (short_word.istitle() or following.isdigit())
