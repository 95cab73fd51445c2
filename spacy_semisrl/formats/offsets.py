"""The offsets of words in their text, and as files count them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable

from ..data.records import Offsets


def spelled(words: Iterable[str], spaces: Iterable[bool]) -> tuple[str, list[Offsets]]:
    """Return the text of some words, and their offsets. `spaces` says which a space follows."""
    parts, offsets, at = [], [], 0
    for word, is_spaced in zip(words, spaces, strict=False):
        parts.append(f"{word} " if is_spaced else word)
        offsets.append((at, at + len(word)))
        at += len(parts[-1])
    return "".join(parts).removesuffix(" "), offsets


def joined_across(text: str, pieces: Iterable[Offsets], gap: str) -> list[Offsets]:
    """Join each piece to the one before, if the text between them matches the pattern `gap`."""
    joined: list[Offsets] = []
    for start, end in pieces:
        if joined and re.fullmatch(gap, text[joined[-1][1] : start]):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def wide_characters(text: str) -> list[int]:
    """Return the offsets of the characters that take two code units in UTF-16."""
    return [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]


def to_file_offsets(doubled: list[int]) -> Callable[[int], int]:
    """Return a converter to offsets in which the characters at `doubled` count twice."""
    return lambda offset: offset + bisect_left(doubled, offset)


def from_file_offsets(doubled: list[int]) -> Callable[[int], int]:
    """Return the inverse of `to_file_offsets`."""
    counted = [at + number for number, at in enumerate(doubled)]
    return lambda offset: offset - bisect_left(counted, offset)
