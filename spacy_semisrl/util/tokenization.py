"""Tokenizing any text in linear time."""

import re
from collections.abc import Callable, Iterator

from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
from spacy.tokens import Doc

# spaCy strips one prefix or suffix at a time from a stretch with no space, and searches all the
# rest each time. So it is given no run of signs, and no stretch at all, that is longer than these.
MAX_SIGNS, MAX_UNSPACED = 100, 500

_LONG = re.compile(rf"(?<!\S)\S{{{MAX_SIGNS + 1},}}")
# Python's \w has the underscore, and lacks combining marks, such as those within an emoji.
_SIGNS = re.compile(rf"(?<![^\w\s])(?<!_)(?:[^\w\s]|_){{{MAX_SIGNS + 1},}}+")


def tokenized(tokenizer: Callable[[str], Doc], text: str) -> Doc:
    """Return what the tokenizer makes of a text, but with each long run of signs as one token."""
    # Other tokenizers are for languages that are written without spaces, or are the user's own.
    if not isinstance(tokenizer, Tokenizer) or not (cuts := list(_cuts(text))):
        return tokenizer(text)
    docs, done = [], 0
    for start, end in cuts:
        docs.append(tokenizer(text[done:start]))
        has_space = end > start and text.startswith(" ", end)
        if end > start:
            docs.append(Doc(tokenizer.vocab, [text[start:end]], [has_space]))
        done = end + has_space
    docs.append(tokenizer(text[done:]))
    return Doc.from_docs([doc for doc in docs if len(doc)], False, attrs=["NORM"])


def _cuts(text: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each long run of signs, and empty ones that divide what is left."""
    for stretch in _LONG.finditer(text):
        done = stretch.start()
        runs = [run.span() for run in _SIGNS.finditer(text, *stretch.span())]
        for start, end in (*runs, (stretch.end(), stretch.end())):
            yield from ((at, at) for at in range(done + MAX_UNSPACED, start, MAX_UNSPACED))
            if end > start:
                yield start, end
            done = end
