"""Cutting sentences into overlapping windows that an encoder can take."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

# A word with more pieces than this, such as a long address, is represented by its first ones.
_MAX_PIECES = 12
_MAX_CHARACTERS = 100


@dataclass
class Window:
    """`words` has the index of each piece's word, or -1 for a piece that is only context."""

    pieces: list[int]
    words: list[int]

    def __len__(self) -> int:
        return len(self.pieces)


def windows_of(tokenizer: Any, sentences: Sequence[Sequence[str]], size: int) -> Iterator[Window]:
    """Yield windows of at most `size` pieces. Words are numbered through all the sentences.

    Neighbouring windows overlap by half, and a piece counts in the one where it has more context.
    """
    inner = size - tokenizer.num_special_tokens_to_add(is_pair=False)
    margin, first_word = inner // 4, 0
    for sentence in sentences:
        encoding = _encode(tokenizer, sentence)
        length, counted, parts = len(encoding), 0, [encoding]
        if length > inner:
            # The last window is a full one too, which reaches further back.
            last = deepcopy(encoding)
            last.truncate(inner, direction="left")
            encoding.truncate(inner, stride=2 * margin)
            parts = [encoding, *encoding.overflowing[:-1], last]
        for number, part in enumerate(parts if length else ()):
            is_last = part is parts[-1]
            start = length - len(part) if is_last else number * (inner - 2 * margin)
            end = length if is_last else start + inner - margin
            window = tokenizer.post_process(part)
            lead = window.special_tokens_mask.index(0)
            words = [
                first_word + word if counted <= at < end else -1
                for at, word in enumerate(window.word_ids, start - lead)
            ]
            yield Window(window.ids, words)
            counted = end
        first_word += len(sentence)


def _encode(tokenizer: Any, sentence: Sequence[str]) -> Any:
    """Return the pieces of a sentence, without special tokens, with overlong words cut short."""
    words = [word[:_MAX_CHARACTERS] for word in sentence]
    encoding = tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False)
    overlong = [word for word, count in Counter(encoding.word_ids).items() if count > _MAX_PIECES]
    for word in overlong:
        last_piece = encoding.word_to_tokens(word)[0] + _MAX_PIECES - 1
        words[word] = words[word][: encoding.offsets[last_piece][1]]
    if overlong:
        return tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False)
    return encoding
