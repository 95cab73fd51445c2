"""Cutting sentences into windows that an encoder can take, so that no word is left out."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tokenizers import Tokenizer

# A word that the tokenizer makes more pieces of, such as a long address, is known by its first.
_PIECES_OF_A_WORD = 12


class Window(NamedTuple):
    """`words` has the number of each piece's word, or -1 for a piece that is only context."""

    pieces: list[int]
    words: list[int]


def windows_of(tokenizer: Tokenizer, sentences: Sequence[list[str]], size: int) -> Iterator[Window]:
    """Words are numbered through all sentences. Each piece counts in the window that centres it."""
    first_word = 0
    for sentence in sentences:
        encoding = tokenizer.encode([word[:100] for word in sentence], is_pretokenized=True)
        ids = encoding.ids
        owners: list[Any] = encoding.word_ids
        inner = [at for at, owner in enumerate(owners) if owner is not None]
        if inner:
            opening, closing = ids[: inner[0]], ids[inner[-1] + 1 :]
            kept = [
                at
                for at in inner
                if at < _PIECES_OF_A_WORD or owners[at - _PIECES_OF_A_WORD] != owners[at]
            ]
            for seen, own in _cuts(len(kept), size - len(opening) - len(closing)):
                words = [first_word + owners[kept[at]] if at in own else -1 for at in seen]
                yield Window(
                    [*opening, *(ids[kept[at]] for at in seen), *closing],
                    [-1] * len(opening) + words + [-1] * len(closing),
                )
        first_word += len(sentence)


def _cuts(length: int, size: int) -> Iterator[tuple[range, range]]:
    """What each window sees, and the part of that which it answers for."""
    margin, done = size // 4, 0
    while done < length:
        start = max(0, min(done - margin, length - size))
        stop = min(start + size, length)
        end = stop if stop == length else stop - margin
        yield range(start, stop), range(done, end)
        done = end
