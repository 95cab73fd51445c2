"""Cutting raw text of any length into passages that a parser can take."""

import re
from collections.abc import Iterator
from itertools import pairwise

MAX_PASSAGE = 10_000

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n\s*")
# Where to cut a paragraph that is too long, the best first.
_CUTS = tuple(map(re.compile, (r"(?s).*[.!?。]\S?\n", r"(?s).*[.!?。]\S?\s", r"(?s).*\s")))


def paragraphs(text: str) -> list[str]:
    """At least one, and each with the space after it, so that together they spell the text."""
    ends = [found.end() for found in _PARAGRAPH_BREAK.finditer(text) if found.end() < len(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Each paragraph, or part of a long one, after its offset."""
    offset = 0
    for paragraph in paragraphs(text):
        start, end = 0, len(paragraph.rstrip())
        while start < end:
            stop = end if end - start <= MAX_PASSAGE else _cut(paragraph, start)
            if paragraph[start:stop].strip():
                yield offset + start, paragraph[start:stop]
            start = stop
        offset += len(paragraph)


def _cut(text: str, start: int) -> int:
    limit = start + MAX_PASSAGE
    found = (cut.match(text, start + MAX_PASSAGE // 2, limit) for cut in _CUTS)
    return next((match.end() for match in found if match), limit)
