"""Cutting text into paragraphs and sentences without a parser. All commands share these rules."""

import re
from collections.abc import Iterable, Iterator

from ..data.records import Offsets
from .cleaning.stops import sentence_offsets
from .normalization import NormalizedText

MAX_PASSAGE = 10_000

# Where to cut a paragraph that is too long, the best first.
_CUTS = tuple(
    re.compile(f"(?s).*{end}")
    for end in (r"\w{4}[.!?。]\S?\n\s*", r"\w{4}[.!?。]\S?\s+", r"[.!?。]\S?\s+", r"\s")
)
# Without these, a sentence that is cut out would have one half of a link or of an emphasis.
_OPENING, _MAX_OPENING = re.compile(r"(?<!\S)[*_`\[]++\Z"), 6
_CLOSING = re.compile(r"(?:(?:[*_`]|\]\([^\s()]*+\))++(?![^\s<]))?")


def shortened(paragraph: str, limit: int) -> Iterator[str]:
    """Yield a paragraph in parts of at most `limit` characters, cut between sentences if it can."""
    start = 0
    while len(paragraph) - start > limit:
        found = (cut.match(paragraph, start + limit // 2, start + limit) for cut in _CUTS)
        end = next((match.end() for match in found if match), start + limit)
        yield paragraph[start:end]
        start = end
    yield paragraph[start:]


def paragraph_offsets(normalized: NormalizedText, limit: int) -> Iterator[Offsets]:
    """Yield the paragraphs of a normalized text, splitting those longer than `limit`."""
    for start, end in normalized.paragraphs:
        if end - start <= limit:
            yield start, end
            continue
        for part in shortened(normalized.text[start:end], limit):
            if words := part.strip():
                yield (at := start + part.index(words[0])), at + len(words)
            start += len(part)


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each paragraph, splitting those longer than MAX_PASSAGE."""
    normalized = NormalizedText.of(text)
    return _stretches(normalized, list(paragraph_offsets(normalized, MAX_PASSAGE)))


def sentences(text: str, unbroken: Iterable[Offsets] = ()) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each sentence, found by markup, layout and punctuation.

    The layout ends none inside one of the stretches in `unbroken`.
    """
    normalized = NormalizedText.of(text, unbroken)
    found = [
        (offset + start, offset + end)
        for offset, stop in paragraph_offsets(normalized, MAX_PASSAGE)
        for start, end in sentence_offsets(normalized.with_lines[offset:stop])
    ]
    return _stretches(normalized, found)


def _stretches(normalized: NormalizedText, parts: list[Offsets]) -> Iterator[tuple[int, str]]:
    """Yield the offset and the original text of parts, with the inline markup at their ends."""
    text, done = normalized.original, 0
    for start, end in normalized.all_original_offsets(parts):
        if opening := _OPENING.search(text, max(start - _MAX_OPENING, done), start):
            start = opening.start()
        done = _CLOSING.match(text, end).end()  # type: ignore[union-attr]
        yield start, text[start:done]
