"""Parsing a normalized copy of a paragraph, and moving the parse back onto the user's own text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..data.records import Offsets
from ..formats.lines import CLOSERS
from ..formats.normalization import NormalizedText, plain
from ..formats.passages import sentence_offsets
from .truecasing import Truecaser, needs_truecasing

# Space between words other than one blank. Parsers are used to it after a stop.
_ODD_SPACE = re.compile(rf"(?<![.!?\s])(?<![.!?][{CLOSERS}])(?:\s\s|[^\S ])|\s[^\S ]\s*+[a-z]")
# News wires put angle brackets around a ticker symbol, or around the name of a firm that has none.
_TICKER = re.compile(r"(?<=\S )<([A-Z][\w.]{0,11})>")
_BRACKETED_NAME = re.compile(r"<([A-Z][^<>=]{0,80})>")

_COPIED = (
    "TAG",
    "POS",
    "MORPH",
    "LEMMA",
    "NORM",
    "DEP",
    "ENT_IOB",
    "ENT_TYPE",
    "ENT_KB_ID",
    "ENT_ID",
)
_ENT_IOB = _COPIED.index("ENT_IOB")
_INSIDE_ENTITY, _OUTSIDE_ENTITY = 1, 2


def is_clean(paragraph: str) -> bool:
    """Return whether a paragraph can be parsed as it stands."""
    text = paragraph.strip()
    return (
        not _ODD_SPACE.search(text)
        and plain(text) == text
        and not _BRACKETED_NAME.search(text)
        and not any(needs_truecasing(text[start:end]) for start, end in sentence_offsets(text))
    )


def normalized(paragraph: str, truecaser: Truecaser) -> NormalizedText | None:
    """Return what to parse in place of a paragraph, or None to parse the paragraph itself."""
    if is_clean(paragraph) or not (spaced := NormalizedText.of(paragraph)).text:
        return None
    # What follows keeps the length of the text, and so its offsets.
    text = _BRACKETED_NAME.sub(r'"\1"', _TICKER.sub(r"(\1)", spaced.text))
    parts, done = [], 0
    for start, end in sentence_offsets(text):
        if needs_truecasing(text[start:end]):
            parts += [text[done:start], truecaser(text[start:end])]
            done = end
    return replace(spaced, text="".join(parts) + text[done:])


def restored(doc: Doc, normalized_text: NormalizedText, original: str) -> Doc:
    """Return the Doc of an original text, with the parse of its normalized copy."""
    offsets = [normalized_text.original_offsets(token.idx, token.idx + len(token)) for token in doc]
    return moved_onto(doc, original, offsets)


def moved_onto(doc: Doc, text: str, offsets: Sequence[Offsets]) -> Doc:
    """Return a Doc of `text` with the annotations of `doc`, whose tokens lie at `offsets` in it.

    What lies between them, other than one blank, becomes a whitespace token.
    """
    words, spaces, positions = _tokens(text, offsets)
    moved = Doc(doc.vocab, words, spaces)
    old: Any = doc.to_array(["HEAD", *_COPIED])
    old_heads = (old[:, 0].astype(np.int64) + np.arange(len(doc))).tolist()
    values = np.zeros((len(words), len(_COPIED)), np.uint64)
    values[positions] = old[:, 1:]
    heads = np.zeros(len(words), np.int64)
    heads[positions] = np.array(positions)[old_heads]
    for following, (before, after) in enumerate(
        zip([-1, *positions], [*positions, len(words)], strict=True)
    ):
        if after - before > 1:
            values[before + 1] = _space_values(
                doc, words[before + 1], old[following : following + 1, 1:]
            )
            heads[before + 1] = positions[_head_of_space(old_heads, following)]
    relative = (heads - np.arange(len(words))).astype(np.uint64)
    array: Any = np.column_stack([relative, values])
    moved.from_array(["HEAD", *_COPIED], array)
    for key, group in doc.spans.items():
        moved.spans[key] = [
            Span(moved, positions[s.start], positions[s.end - 1] + 1, s.label, kb_id=s.kb_id)
            for s in group
            if len(s)
        ]
    return moved


def _tokens(text: str, offsets: Sequence[Offsets]) -> tuple[list[str], list[bool], list[int]]:
    """Return words and spaces that spell a text, and the index among them of each given token."""
    words: list[str] = []
    spaces: list[bool] = []
    positions, done = [], 0
    for start, end in [*offsets, (len(text), len(text))]:
        if words and text.startswith(" ", done, start):
            spaces[-1], done = True, done + 1
        if done < start:
            words.append(text[done:start])
            spaces.append(False)
        positions.append(len(words))
        words.append(text[start:end])
        spaces.append(False)
        done = end
    return words[:-1], spaces[:-1], positions[:-1]


def _space_values(doc: Doc, word: str, following: Any) -> Any:
    """Return the values of _COPIED for a whitespace token, given any row of the next token."""
    names = {"TAG": "_SP", "POS": "SPACE", "LEMMA": word, "DEP": "dep"}
    add = doc.vocab.strings.add
    values = [
        add(names[name]) if name in names and doc.has_annotation(name) else 0 for name in _COPIED
    ]
    if len(following) and following[0, _ENT_IOB] == _INSIDE_ENTITY:
        values[_ENT_IOB:] = following[0, _ENT_IOB:].tolist()
    elif doc.has_annotation("ENT_IOB"):
        values[_ENT_IOB] = _OUTSIDE_ENTITY
    return np.array(values, np.uint64)


def _head_of_space(heads: list[int], following: int) -> int:
    """Return the head for whitespace before a token, such that no phrase begins or ends with it.

    That is the lowest common ancestor of its neighbours, or else the root of the earlier one.
    """

    def path_to_root(word: int) -> list[int]:
        path = [min(max(word, 0), len(heads) - 1)]
        while heads[path[-1]] != path[-1]:
            path.append(heads[path[-1]])
        return path

    left = path_to_root(following - 1)
    right = set(path_to_root(following)) if 0 < following < len(heads) else set()
    return next((word for word in left if word in right), left[-1])
