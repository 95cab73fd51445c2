"""Undoing what layout and markup did to a text, while keeping track of the original offsets."""

import html
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from ..data.records import Offsets

ENTITY = r"&(?:amp;)*(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
# Control codes, the soft hyphen, zero-width spaces, marks of direction and the byte order mark
INVISIBLE = r"\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"


def _decoded(entity: str) -> str:
    """Return the character that an HTML entity stands for, or the text itself if it is none."""
    character = html.unescape(re.sub(r"^&(amp;)+(?=.)", "&", entity))
    return character if len(character) <= 1 else entity


# Patterns with what replaces their matches, in the order in which they are applied
_WORD_STEPS: list[tuple[re.Pattern[str], Callable[[str], str]]] = [
    (re.compile(ENTITY), _decoded),
    (re.compile(f"[{INVISIBLE}]+"), lambda _: ""),
    # After other letters, and in emoji, the zero-width joiner and non-joiner are part of the word.
    (re.compile(r"[\u200c\u200d](?<![^\x00-\u024f\u2010-\u2027].)[\u200c\u200d]*"), lambda _: ""),
    (re.compile(r"[\ufb00-\ufb06]"), lambda ligature: unicodedata.normalize("NFKC", ligature)),
    # A word that is hyphenated at the end of a line
    (
        re.compile(r"-(?<=[a-zß-ÿ]{2}-)\r?\n[ \t]*(?=[a-zß-ÿ]{2})(?!(?:and|or|to|und|oder)\b)"),
        lambda _: "",
    ),
]
_SPACE = re.compile(r"\s{2,}|[^\S ]")


def plain(text: str) -> str:
    """Return a text with its words as a reader sees them.

    HTML entities and ligatures are decoded, invisible characters are removed, and words that are
    hyphenated at a line's end are joined.
    """
    if text.isascii() and text.isprintable() and "&" not in text:
        return text
    for pattern, replace in _WORD_STEPS:
        text = pattern.sub(lambda found: replace(found[0]), text)  # noqa: B023
    return text


@dataclass(frozen=True)
class NormalizedText:
    """A `plain` text with single spaces, and the original offsets of each of its characters."""

    text: str
    starts: list[int]
    ends: list[int]

    @classmethod
    def of(cls, original: str) -> "NormalizedText":
        normalized = cls(original, list(range(len(original))), list(range(1, len(original) + 1)))
        for pattern, replace in _WORD_STEPS:
            normalized = normalized._replaced(pattern, replace)
        spaced = normalized._replaced(_SPACE, lambda _: " ")
        return spaced._replaced(re.compile(r"\A | \Z"), lambda _: "")

    def original_offsets(self, start: int, end: int) -> Offsets:
        """Return the offsets in the original of a stretch of this text."""
        return self.starts[start], self.ends[end - 1]

    def _replaced(
        self, pattern: re.Pattern[str], replace: Callable[[str], str]
    ) -> "NormalizedText":
        """Replace a pattern's matches. Each new character stands for the whole of its match."""
        parts: list[str] = []
        starts, ends, done = [], [], 0
        for found in pattern.finditer(self.text):
            if (new := replace(found[0])) != found[0]:
                start, end = found.span()
                parts += self.text[done:start], new
                starts += self.starts[done:start] + [self.starts[start]] * len(new)
                ends += self.ends[done:start] + [self.ends[end - 1]] * len(new)
                done = end
        if not parts:
            return self
        text = "".join(parts) + self.text[done:]
        return NormalizedText(text, starts + self.starts[done:], ends + self.ends[done:])
