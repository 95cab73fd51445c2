"""What the offsets in a tool's file count, which depends on its version and its settings."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from enum import Enum

import regex  # type: ignore[import-untyped]

from ...data.records import Offsets
from ..offsets import wide_characters

# A text, and the offsets of its spans, each with the words that the file quotes, if any
QuotedSpans = tuple[str, list[tuple[Offsets, str | None]]]


class OffsetUnit(Enum):
    """What offsets count. The values are how messages name them."""

    CHARACTERS = "characters"
    UTF16 = "UTF-16 code units"
    ONE_FOR_CRLF = "characters, with CRLF as one"
    GRAPHEMES = "grapheme clusters"

    def to_characters(self, text: str, spans: list[Offsets]) -> list[Offsets]:
        """Convert offsets in this unit to offsets in the characters of `text`."""
        if self is OffsetUnit.CHARACTERS or not spans:
            return spans
        if self is OffsetUnit.UTF16:
            sign, places = -1, wide_characters(text)
        elif self is OffsetUnit.ONE_FOR_CRLF:
            sign, places = 1, [found.start() for found in re.finditer("\r\n", text)]
        else:
            clusters = (found.span() for found in regex.finditer(r"\X", text))
            sign, places = 1, [at for start, end in clusters for at in range(start, end - 1)]
        # After each of these offsets, the two counts differ by one more.
        steps = [at - sign * number for number, at in enumerate(places)]
        return [
            (start + sign * bisect_left(steps, start), end + sign * bisect_left(steps, end))
            for start, end in spans
        ]


def ranked_units(texts: Iterable[QuotedSpans], usual: OffsetUnit) -> list[OffsetUnit]:
    """Return all units, those first under which the fewest spans miss their words.

    A span with no quotation should begin and end with a word. In a tie, `usual` comes first.
    """
    misses = dict.fromkeys([usual, *OffsetUnit], 0)
    for text, spans in texts:
        for unit in () if text.isascii() and "\r" not in text else misses:
            moved = unit.to_characters(text, [offsets for offsets, _ in spans])
            misses[unit] += sum(
                not (fits(text, at, words) and (words or _is_whole_words(text, at)))
                for at, (_, words) in zip(moved, spans, strict=True)
            )
    return sorted(misses, key=misses.__getitem__)


def fits(text: str, offsets: Offsets, words: str | None) -> bool:
    """Return whether offsets are in range, and have the quoted words if there are any."""
    start, end = offsets
    if not 0 <= start < end <= len(text):
        return False
    return not words or _letters(words) == _letters(text[start:end])


def _letters(text: str) -> str:
    r"""Return a text without its spacing. Label Studio quotes a line break as "\n"."""
    return re.sub(r"\s+|\\n", "", text)


def _is_whole_words(text: str, offsets: Offsets) -> bool:
    start, end = offsets
    cuts_word = any(text[at - 1 : at + 1].isalnum() for at in offsets if 0 < at < len(text))
    words = text[start:end]
    return not cuts_word and words == words.strip() and any(map(str.isalnum, words))
