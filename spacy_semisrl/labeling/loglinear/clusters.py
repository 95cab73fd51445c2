"""Classes of words by their vectors, so that what is learned of one word serves its like."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab

from ...corpus.vectors import model_vectors

_CLASSES = 300
_ROUNDS = 8
_MOST_WORDS = 20_000
_REMEMBERED = 200_000


class Clusters:
    """A word's class is the nearest of `centres`, counted from 1, or 0 if it has no vector."""

    def __init__(self, vocab: Vocab, centres: NDArray[Any]) -> None:
        self.vocab = vocab
        self.centres = centres.astype(np.float16)
        self._columns = self.centres.astype(np.float32).T
        self._known: dict[str, int] = {}

    @classmethod
    def fit(cls, vocab: Vocab, words: Iterable[str]) -> "Clusters":
        """Spherical k-means over the first of the words, which should be the commonest."""
        vectors = model_vectors(vocab, list(words)[:_MOST_WORDS])
        vectors = np.unique(vectors[vectors.any(axis=1)], axis=0)
        count = min(_CLASSES, len(vectors) // 10)
        centres = vectors[np.random.default_rng(0).permutation(len(vectors))[:count]]
        for _ in range(_ROUNDS if count else 0):
            nearest = (vectors @ centres.T).argmax(axis=1)
            centres = (nearest == np.arange(count)[:, None]) @ vectors + 1e-6 * centres
            centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        return cls(vocab, centres)

    def __call__(self, words: Sequence[str]) -> NDArray[np.uint32]:
        if not len(self.centres):
            return np.zeros(len(words), np.uint32)
        known = self._known if len(self._known) < _REMEMBERED else {}
        if new := list(set(words).difference(known)):
            vectors = model_vectors(self.vocab, new)
            classes = (1 + (vectors @ self._columns).argmax(axis=1)) * vectors.any(axis=1)
            known.update(zip(new, classes.tolist(), strict=True))
        self._known = known
        return np.fromiter(map(known.__getitem__, words), np.uint32, len(words))
