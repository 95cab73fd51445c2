"""Clusters of word vectors, so that what is learned about a word carries over to similar ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab

from ...corpus.vectors import model_vectors
from ...syntax.tree import DependencyTree
from ..arrays import Hashes
from ..text import TextBatch
from ..word_arrays import WordArrays

_CLUSTERS = 300
_ITERATIONS = 20
_MAX_TREES = 50_000
_MAX_WORDS = 20_000
_MAX_CACHED = 200_000


class WordClusters:
    """A word's cluster is the nearest of `centres`, counted from 1, or 0 if it has no vector."""

    def __init__(self, vocab: Vocab, centres: NDArray[Any]) -> None:
        self.vocab = vocab
        self.centres = centres.astype(np.float16)
        self._columns = self.centres.astype(np.float32).T
        self._cache: dict[str, int] = {}

    @classmethod
    def fit(cls, vocab: Vocab, trees: Sequence[DependencyTree]) -> "WordClusters":
        """Cluster the commonest lemmas of the trees by k-means over their unit vectors."""
        from sklearn.cluster import KMeans
        from sklearn.preprocessing import normalize

        counts = Counter(lemma for tree in trees[:_MAX_TREES] for lemma in tree.lemmas)
        vectors = model_vectors(vocab, [lemma for lemma, _ in counts.most_common(_MAX_WORDS)])
        vectors = np.unique(vectors[vectors.any(axis=1)], axis=0)
        if not (count := min(_CLUSTERS, len(vectors) // 10)):
            return cls(vocab, vectors[:0])
        kmeans = KMeans(count, init="random", n_init=1, max_iter=_ITERATIONS, random_state=0)
        return cls(vocab, normalize(kmeans.fit(vectors).cluster_centers_))

    def added_to(self, text: TextBatch) -> WordArrays:
        """Return the arrays of a batch, with the cluster of each word."""
        return text.cached(
            self, lambda: text.words._replace(clusters=self.predict(text.values("lemmas")))
        )

    def predict(self, words: Iterable[str]) -> Hashes:
        """Return the cluster of each word."""
        words = list(words)
        if not len(self.centres):
            return np.zeros(len(words), np.uint32)
        cache = self._cache if len(self._cache) < _MAX_CACHED else {}
        if new := list(set(words).difference(cache)):
            vectors = model_vectors(self.vocab, new)
            clusters = (1 + (vectors @ self._columns).argmax(axis=1)) * vectors.any(axis=1)
            cache.update(zip(new, clusters.tolist(), strict=True))
        self._cache = cache
        return np.fromiter(map(cache.__getitem__, words), np.uint32, len(words))
