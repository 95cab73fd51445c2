"""The parsed text that the models work on."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ..syntax.tree import DependencyTree
from .arrays import Ints

if TYPE_CHECKING:
    from .word_arrays import WordArrays

Value = TypeVar("Value")


class Target(NamedTuple):
    """The words of a tree that evoke a frame.

    Attributes:
        tree: The parsed Doc.
        words: The indexes of the target's words in it.
        frame: The frame's name.
        is_exemplar: Whether the sentence was picked for this word, and so is not running text.
    """

    tree: DependencyTree
    words: tuple[int, ...]
    frame: str = ""
    is_exemplar: bool = False


class TextBatch:
    """Parsed Docs laid end to end, so that each word has one index in the whole batch.

    It lives for one prediction or one fit, and holds what the models compute about its words.

    Attributes:
        trees: The trees, each once.
        starts: The index of each tree's first word.
        size: The number of words.
    """

    def __init__(self, trees: Iterable[DependencyTree]) -> None:
        self.trees = list(dict.fromkeys(trees))
        *starts, self.size = accumulate(map(len, self.trees), initial=0)
        self.starts = dict(zip(self.trees, starts, strict=True))
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return what `compute` returns, calling it only the first time that `key` is asked for."""
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def values(self, name: str) -> Iterator[Any]:
        """Yield one attribute of the trees, such as "lemmas", for all the words."""
        return chain.from_iterable(getattr(tree, name) for tree in self.trees)

    def column(self, name: str) -> list[Any]:
        """Return `values` as a list, which the batch keeps."""
        return self.cached(name, lambda: list(self.values(name)))

    @cached_property
    def words(self) -> "WordArrays":
        """The trees as arrays, for compiled code."""
        from .word_arrays import word_arrays  # The SVMs do without Numba.

        return word_arrays(self.trees)

    @cached_property
    def sentence_starts(self) -> Ints:
        """The index of each sentence's first word, followed by the number of words."""
        starts = [self.starts[tree] + sent.start for tree in self.trees for sent in tree.doc.sents]
        return np.array([*starts, self.size], np.int64)

    def sentences_with(self, words: Ints) -> list[tuple[int, list[str]]]:
        """Return the start and the tokens of each sentence that holds one of these words."""
        if not len(words):
            return []
        bounds = self.sentence_starts
        tokens = self.cached("tokens", lambda: [t.text for tree in self.trees for t in tree.doc])
        numbers = np.unique(bounds.searchsorted(words, "right") - 1)
        spans = zip(bounds[numbers].tolist(), bounds[numbers + 1].tolist(), strict=True)
        return [(start, tokens[start:stop]) for start, stop in spans]
