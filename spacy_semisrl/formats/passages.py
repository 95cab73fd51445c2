"""Cutting raw text of any length into passages that a parser can take."""

import re
from collections.abc import Iterator

MAX_PASSAGE = 10_000

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n\s*")
# Where to cut a paragraph that is too long, the best first.
_CUTS = tuple(map(re.compile, (r"(?s).*[.!?。]\S?\n", r"(?s).*[.!?。]\S?\s", r"(?s).*\s")))


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Each paragraph, or part of a long one, after its offset."""
    start = 0
    breaks = [found.span() for found in _PARAGRAPH_BREAK.finditer(text)]
    for end, following in [*breaks, (len(text), len(text))]:
        while start < end:
            stop = end if end - start <= MAX_PASSAGE else _cut(text, start)
            if text[start:stop].strip():
                yield start, text[start:stop]
            start = stop
        start = following


def _cut(text: str, start: int) -> int:
    limit = start + MAX_PASSAGE
    found = (cut.match(text, start + MAX_PASSAGE // 2, limit) for cut in _CUTS)
    return next((match.end() for match in found if match), limit)
