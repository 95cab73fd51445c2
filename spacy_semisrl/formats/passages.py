"""Cutting raw text of any length into passages that a parser can take."""

import re
from collections.abc import Iterator
from itertools import pairwise

MAX_PASSAGE = 10_000

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n\s*")
# Where to cut a paragraph that is too long, the best first.
_CUTS = tuple(map(re.compile, (r"(?s).*[.!?。]\S?\n", r"(?s).*[.!?。]\S?\s", r"(?s).*\s")))
_STOP = re.compile(r"[.!?]+[\"'”»)\]\u2019]*\s+|[。\uff01\uff1f]\s*")
# Before a full stop: an initial, "Mr", "Corp", "e.g" or an ordinal
_SHORT = re.compile(r"(?:\b(?:\w|\d\d|[A-Z][a-z]{1,3})|\.\w\w)\Z")


def paragraphs(text: str) -> list[str]:
    """Split a text at blank lines, into one or more parts whose concatenation is the text."""
    ends = [found.end() for found in _PARAGRAPH_BREAK.finditer(text) if found.end() < len(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each paragraph, splitting those longer than MAX_PASSAGE."""
    offset = 0
    for paragraph in paragraphs(text):
        start, end = 0, len(paragraph.rstrip())
        while start < end:
            stop = end if end - start <= MAX_PASSAGE else _cut(paragraph, start)
            if paragraph[start:stop].strip():
                yield offset + start, paragraph[start:stop]
            start = stop
        offset += len(paragraph)


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each sentence, found by punctuation.

    In doubt it does not split, since the parser can split a passage but cannot join two.
    """
    for offset, passage in passages(text):
        start = len(passage) - len(passage.lstrip())
        for end in (
            *(stop.end() for stop in _STOP.finditer(passage) if _ends_sentence(stop)),
            len(passage),
        ):
            if sentence := passage[start:end].rstrip():
                yield offset + start, sentence
            start = end


def _ends_sentence(stop: re.Match[str]) -> bool:
    """Return whether a match of sentence-final punctuation really ends a sentence."""
    text, (start, end) = stop.string, stop.span()
    if text[start - 1 : start] == " " and "\n" in stop[0]:
        return True  # Text that is tokenized, with a sentence a line
    is_short = stop[0][0] == "." and _SHORT.search(text, max(0, start - 5), start)
    return not (is_short or text[end : end + 1].islower())


def _cut(text: str, start: int) -> int:
    """Return the best offset at which to end an overlong passage that begins at `start`."""
    limit = start + MAX_PASSAGE
    found = (cut.match(text, start + MAX_PASSAGE // 2, limit) for cut in _CUTS)
    return next((match.end() for match in found if match), limit)
