"""A record's words and sentences, for the formats and pages that show them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

import spacy
from spacy.language import Language

from ..data.records import FrameAnnotation, Offsets, Record
from ..util.tokenization import tokenized
from .passages import sentences, shortened
from .trees import doc_from_tree

# Several formats repeat a text for each of its frames. So that their files grow no faster than the
# frames do, a text is cut if it has more frames and more characters than these.
MANY_FRAMES, LONG_TEXT = 20, 1000


@cache
def blank() -> Language:
    """Return a shared, language-neutral pipeline, for its tokenizer and vocabulary."""
    return spacy.blank("xx")


class Tokens:
    """The tokens of a record, without whitespace tokens.

    They are those of the record's tree, or else `words` if these spell its text, or else those of a
    language-neutral tokenizer.
    """

    def __init__(self, record: Record, words: object = None) -> None:
        self._record = record
        doc = doc_from_tree(blank().vocab, record)
        self.has_tree = doc is not None
        self._columns: dict[str, list[Any]] = {}
        if doc is None:
            self.offsets = _spelled(record.text, words) or _tokenized(record)
            return
        kept = {
            token.i: at for at, token in enumerate(token for token in doc if not token.is_space)
        }
        self.offsets = [(doc[at].idx, doc[at].idx + len(doc[at])) for at in kept]
        given = record.details["tree"]
        for name in given.keys() & {"lemmas", "pos", "tags", "morphs", "deps"}:
            self._columns[name] = [" ".join(given[name][at].split()) for at in kept]
        self._columns["heads"] = [
            next(
                (kept[ancestor.i] for ancestor in doc[at].ancestors if ancestor.i in kept), kept[at]
            )
            for at in kept
        ]

    def __len__(self) -> int:
        return len(self.offsets)

    def at(self, piece: Offsets) -> range:
        """Return the indices of the tokens that overlap some character offsets."""
        first = bisect_right(self.offsets, piece[0], key=lambda offsets: offsets[1])
        return range(first, bisect_left(self.offsets, piece[1], key=lambda offsets: offsets[0]))

    def top(self, words: Iterable[int]) -> int:
        """Return the head of some tokens, or the first of them if there is no tree.

        Of those that no other governs, it prefers a word to punctuation, and then one that has a
        dependent among them.
        """
        among, heads, text = sorted(set(words)), self._columns.get("heads"), self._record.text
        if heads is None or len(among) == 1:
            return among[0]
        inside, governors = set(among), {heads[word] for word in among}

        def rank(word: int) -> tuple[bool, bool, bool]:
            is_word = any(map(str.isalnum, text[slice(*self.offsets[word])]))
            return heads[word] == word or heads[word] not in inside, is_word, word in governors

        return max(among, key=rank)

    def sentences(self) -> list[range]:
        """Return the token range of each sentence. With a tree, it ends where no arc crosses."""
        if not self.has_tree:
            whole = joined_over(repeatable_sentences(self._record), self.offsets)
            return list(map(self.at, whole))
        reach = list(range(len(self)))
        for word, head in enumerate(self._columns["heads"]):
            reach[min(word, head)] = max(reach[min(word, head)], word, head)
        ends, farthest = [0], 0
        for word, far in enumerate(reach):
            if (farthest := max(farthest, far)) == word:
                ends.append(word + 1)
        return [range(*pair) for pair in pairwise(ends)]

    def tree(self, words: range) -> dict[str, Any]:
        """Return the tree of a range of tokens, with heads counted from its start."""
        text, offsets = self._record.text, self.offsets[words.start : words.stop]
        tree = {name: column[words.start : words.stop] for name, column in self._columns.items()}
        if "heads" in tree:
            tree["heads"] = [head - words.start for head in tree["heads"]]
        return tree | {
            "words": [" ".join(text[start:end].split()) for start, end in offsets],
            "spaces": [text[end : end + 1].isspace() for _, end in offsets],
        }


def pieces_of(frame: FrameAnnotation) -> list[Offsets]:
    """Return the offsets of all pieces of a frame's target and roles."""
    return [*frame.target, *(span for role in frame.roles or () for span in role.spans)]


def extents_of(record: Record) -> Iterator[Offsets]:
    """Yield, for each frame, the offsets from the first of its pieces to the last."""
    for pieces in map(pieces_of, record.frames):
        yield min(pieces)[0], max(end for _, end in pieces)


def sentences_of(record: Record) -> list[Offsets]:
    """Return the offsets of each sentence, by the record's tree or else by `sentences`."""
    if record.details.get("tree"):
        tokens = Tokens(record)
        return [
            (tokens.offsets[words[0]][0], tokens.offsets[words[-1]][1])
            for words in tokens.sentences()
        ]
    found = sentences(record.text, extents_of(record))
    return [(start, start + len(sentence)) for start, sentence in found]


def repeatable_sentences(record: Record) -> list[Offsets]:
    """Return what `sentences_of` does, but with the long sentences that have many frames cut."""
    extents, parts = sorted(extents_of(record)), list[Offsets]()
    for start, end in sentences_of(record):
        inside = extents[bisect_left(extents, (start, 0)) : bisect_left(extents, (end, 0))]
        if len(inside) <= MANY_FRAMES or end - start <= LONG_TEXT:
            parts.append((start, end))
        else:
            short = ((a, b) for a, b in inside if b <= min(end, a + LONG_TEXT))
            parts += joined_over(list(cut(record.text, (start, end))), short)
    return parts


def cut(text: str, sentence: Offsets) -> Iterator[Offsets]:
    """Yield the offsets of a sentence's parts of at most LONG_TEXT characters."""
    start, end = sentence
    for part in shortened(text[start:end], LONG_TEXT):
        yield from filter(None, [without_space(text, (start, start + len(part)))])
        start += len(part)


def joined_over(parts: list[Offsets], pieces: Iterable[Offsets]) -> list[Offsets]:
    """Return `parts`, merging those that one of `pieces` reaches across."""
    joined: list[Offsets] = []
    for start, end in sorted([*parts, *pieces]):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def without_space(text: str, piece: Offsets) -> Offsets | None:
    """Return offsets without the whitespace at both ends, or None if nothing else is there."""
    words = text[piece[0] : piece[1]]
    start = piece[1] - len(words.lstrip())
    return (start, start + len(words.strip())) if words.strip() else None


def _spelled(text: str, words: object) -> list[Offsets] | None:
    """Return the offsets of `words` in the text, or None if they do not spell it."""
    offsets, at = [], 0
    for word in words if isinstance(words, list) else ():
        at += text.startswith(" ", at)
        if not (isinstance(word, str) and word.strip() and text.startswith(word, at)):
            return None
        offsets.append((at, at := at + len(word)))
    return offsets if at == len(text) else None


def _tokenized(record: Record) -> list[Offsets]:
    """Return the offsets of a tokenizer's tokens, split wherever an annotation begins or ends."""
    edges = sorted({at for frame in record.frames for piece in pieces_of(frame) for at in piece})

    def split(start: int, end: int) -> Iterator[Offsets]:
        return pairwise([start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end])

    tokens = (token for token in tokenized(blank().tokenizer, record.text) if not token.is_space)
    return [part for token in tokens for part in split(token.idx, token.idx + len(token))]
