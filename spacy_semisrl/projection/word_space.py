"""The word space of section 4 of Fürstenau and Lapata (2009), counted from unparsed text."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from spacy.vocab import Vocab

from ..util.errors import SemisrlError, check_choice
from ..util.hashed_words import HashedWords

WEIGHTINGS = ("ratio", "pmi")
MAX_WORDS = 50_000
MAX_WINDOW = 50
MAX_DIMENSIONS = 20_000

_WORDS_AT_ONCE = 500_000
_RARE = -1
_SETTINGS = ("window", "dimensions", "weighting")


class WordSpace:
    """Count-based word vectors, with P(context | word) / P(context) for each context word.

    The weighting "pmi" takes the positive part of the logarithm of that. Before `fit`, no word is
    known.
    """

    def __init__(self, *, window: int, dimensions: int, weighting: str) -> None:
        check_choice("weighting", weighting, WEIGHTINGS)
        if not (1 <= window <= MAX_WINDOW and 1 <= dimensions <= MAX_DIMENSIONS):
            raise SemisrlError(
                f"window is {window} and dimensions {dimensions}, but they must be "
                f"from 1 to {MAX_WINDOW} and from 1 to {MAX_DIMENSIONS:,}"
            )
        self.window = window
        self.dimensions = dimensions
        self.weighting = weighting
        self._row_of: HashedWords[int] = HashedWords()
        self._table = csr_array((0, 0), dtype=np.float32)

    @property
    def size(self) -> int:
        """Return the number of words that have a vector."""
        return len(self._row_of)

    def __call__(self, vocab: Vocab, words: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each word, or zeros for an unknown one."""
        rows = np.fromiter(map(self._row_of.get, words, repeat(_RARE)), np.intp, len(words))
        vectors = np.zeros((len(words), self._table.shape[1]), np.float32)
        vectors[rows != _RARE] = self._table[rows[rows != _RARE]].toarray()
        return vectors

    def fit(
        self, passages: Callable[[], Iterable[Sequence[str]]], stop_words: Collection[str]
    ) -> None:
        """Count the vectors from text. The contexts are the commonest words but `stop_words`.

        `passages` returns lists of words, and is called twice so that they need not be kept in
        memory.
        """
        frequency: Counter[str] = Counter()
        for passage in passages():
            frequency.update(passage)
        words = [word for word, _ in frequency.most_common(MAX_WORDS)]
        row_of = {word: row for row, word in enumerate(words)}
        contexts = [row for row, word in enumerate(words) if word not in stop_words]
        del contexts[self.dimensions :]
        counts = self._count(passages(), row_of, contexts).tocoo()
        occurrences = np.array([frequency[word] for word in words], np.float64)
        rows, columns = counts.row, counts.col
        given_word = counts.data / (2 * self.window * occurrences[rows])
        values = given_word / (occurrences[contexts][columns] / max(frequency.total(), 1))
        if self.weighting == "pmi":
            values = np.log(np.maximum(values, 1))
        lengths = np.sqrt(np.bincount(rows, values**2, len(words)))
        values = (values / np.maximum(lengths, 1e-12)[rows]).astype(np.float32)
        # The rows are put in the order of the hashes, as that of frequency would tell on the words.
        hashed = HashedWords.of(row_of)
        self._row_of = HashedWords(hashed.hashes(), range(len(hashed)))
        self._table = csr_array((values, (rows, columns)), counts.shape)[hashed.values()]
        self._table.eliminate_zeros()

    def _count(
        self, passages: Iterable[Sequence[str]], row_of: dict[str, int], contexts: list[int]
    ) -> csr_array:
        """Return how often each word (a row) has each context word (a column) in its window."""
        shape = len(row_of), len(contexts)
        # The extra last item is the one that _RARE, as an index, selects.
        column_of = np.full(shape[0] + 1, _RARE)
        column_of[contexts] = np.arange(len(contexts))
        counts = csr_array(shape, dtype=np.int64)
        for rows in self._numbered(passages, row_of):
            columns = column_of[rows]
            for distance in range(1, self.window + 1):
                word = np.concatenate([rows[distance:], rows[:-distance]])
                context = np.concatenate([columns[:-distance], columns[distance:]])
                known = (word != _RARE) & (context != _RARE)
                ones = np.ones(known.sum(), np.int64)
                counts += coo_array((ones, (word[known], context[known])), shape).tocsr()
        return counts

    def _numbered(
        self, passages: Iterable[Sequence[str]], row_of: dict[str, int]
    ) -> Iterator[NDArray[np.intp]]:
        """Yield batches of passages as arrays of word ids, padded so that no window spans two."""
        rows: list[int] = []
        for passage in passages:
            rows += map(row_of.get, passage, repeat(_RARE))
            rows += [_RARE] * self.window
            if len(rows) >= _WORDS_AT_ONCE:
                yield np.array(rows, np.intp)
                rows = []
        yield np.array(rows, np.intp)

    def to_state(self) -> dict[str, Any]:
        """Return the settings and the vectors, as data that can be serialized."""
        table = self._table
        return {
            "settings": {name: getattr(self, name) for name in _SETTINGS},
            "rows": self._row_of.to_state(np.int32),
            "width": table.shape[1],
            "table": [table.data, table.indices, table.indptr],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "WordSpace":
        """Rebuild a word space from the result of `to_state`."""
        space = cls(**state["settings"])
        space._row_of = HashedWords.from_state(state["rows"])
        shape = len(space._row_of), state["width"]
        space._table = csr_array(tuple(state["table"]), shape, copy=True)
        return space
