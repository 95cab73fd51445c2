"""The words that a reader is given at once, and their word pieces."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...syntax.tree import DependencyTree
from ..arrays import Ints, Mask
from ..text import Target, TextBatch

# A passage has at most this many words on either side of its target, or twice as many in all.
_REACH = 50
# A longer word, such as an address, is represented by its beginning.
_MAX_CHARACTERS = 30
# These stand around the target that a question is about.
_OPENING, _CLOSING = "[ ", " ]"


class Passage(NamedTuple):
    """A sentence of a tree, or a part of a long one."""

    tree: DependencyTree
    words: range

    def cropped(self, kept: Sequence[int], before: int, after: int) -> "Passage":
        """Return the part that has some words of the tree, and so many others on either side."""
        start, stop = min(kept) - before, max(kept) + 1 + after
        return Passage(self.tree, range(max(start, self.words.start), min(stop, self.words.stop)))


class Pieces(NamedTuple):
    """A passage, with any question before it, as an encoder takes it.

    Attributes:
        ids, types: For each piece, its number and that of its segment.
        firsts, lasts: For each word of the passage, the index of its first and its last piece.
        is_read: For each word, whether it has a piece. One beyond the window has none.
    """

    ids: Ints
    types: Ints
    firsts: Ints
    lasts: Ints
    is_read: Mask


def passage_around(text: TextBatch, target: Target) -> Passage:
    """Return the words of a target's sentence that lie near enough to fill a role."""
    start, head, bounds = text.starts[target.tree], target.words[0], text.sentence_starts
    number = int(bounds.searchsorted(start + head, "right"))
    first, stop = (bounds[number - 1 : number + 1] - start).tolist()
    return Passage(target.tree, range(max(first, head - _REACH), min(stop, head + _REACH + 1)))


def sentence_parts(text: TextBatch, words: Ints) -> Iterator[tuple[int, Passage]]:
    """Yield each passage that holds one of some words, with the index of its first in the text."""
    bounds, tree_starts = text.sentence_starts, np.array(list(text.starts.values()))
    numbers = bounds.searchsorted(words, "right") - 1
    starts = words - (words - bounds[numbers]) % (2 * _REACH)
    for start in np.unique(starts).tolist():
        stop = min(start + 2 * _REACH, int(bounds[bounds.searchsorted(start, "right")]))
        tree = text.trees[tree_starts.searchsorted(start, "right") - 1]
        yield start, Passage(tree, range(start - text.starts[tree], stop - text.starts[tree]))


def tokenizer_from(description: str) -> Any:
    """Return the tokenizer that some JSON describes."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(description)
    # A user's "</s>" stays text.
    tokenizer.encode_special_tokens = True
    return tokenizer


def pieces_of(
    tokenizer: Any, passage: Passage, question: str = "", target: Sequence[int] = ()
) -> Pieces:
    """Tokenize a passage, with any question before it and with the question's target marked.

    The words are spaced as they are written, since that is what the encoder was trained on.
    """
    written, starts, stops = "", [], []
    for token in passage.tree.doc[passage.words.start : passage.words.stop]:
        if target and token.i == target[0]:
            written += _OPENING
        starts.append(len(written))
        written += token.text[:_MAX_CHARACTERS]
        stops.append(len(written))
        if target and token.i == target[-1]:
            written += _CLOSING
        written += token.whitespace_
    segments = [question, written.rstrip()] if question else [written.rstrip()]
    encoding = tokenizer.encode(*segments)
    own = np.flatnonzero([number == len(segments) - 1 for number in encoding.sequence_ids])
    offsets = np.array(encoding.offsets, np.int64).reshape(-1, 2)[own]
    firsts = offsets[:, 1].searchsorted(starts, "right")
    lasts = offsets[:, 0].searchsorted(stops, "left") - 1
    is_read = firsts <= lasts
    # A word with no piece takes the first of all, which stands for the whole input.
    places = np.append(own, 0)
    return Pieces(
        np.array(encoding.ids, np.int64),
        np.array(encoding.type_ids, np.int64),
        places[np.where(is_read, firsts, -1)],
        places[np.where(is_read, lasts, -1)],
        is_read,
    )
