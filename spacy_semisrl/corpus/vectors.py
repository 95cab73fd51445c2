"""Words as unit vectors, whose dot products are the `sem` of Fürstenau and Lapata (2009)."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.vocab import Vocab
from thinc.api import to_numpy

# The minimum cosine at which two words count as similar
SIMILAR_WORDS = 0.6


class WordVectors(Protocol):
    """A source of word vectors, such as the pipeline's table or a word space."""

    def __call__(self, vocab: Vocab, words: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each word, or zeros for an unknown one."""


def model_vectors(vocab: Vocab, words: Sequence[str]) -> NDArray[np.float32]:
    """Return the pipeline's vector for each word at unit length, or zeros for an unknown one."""
    table = vocab.vectors
    if not table.size or not words:
        return np.zeros((len(words), table.shape[1]), np.float32)
    if getattr(table, "mode", None) == "default":
        # get_batch would return the last row for a word that it lacks.
        row_of = table.key2row.get
        rows = np.fromiter(map(row_of, map(get_string_id, words), repeat(-1)), np.intp)
        # Lemmas come in lower case, and some tables know a name only with its capital.
        for at in np.flatnonzero(rows < 0).tolist():
            rows[at] = row_of(get_string_id(words[at].capitalize()), -1)
        vectors = to_numpy(table.data.take(rows, axis=0))
        vectors[rows < 0] = 0
    else:
        vectors = to_numpy(table.get_batch(words))
    return unit_rows(vectors)


def unit_rows(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Return the rows of a matrix at unit length. Rows of zeros stay so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return (vectors * (1 / np.maximum(lengths, 1e-12))[:, None]).astype(np.float32, copy=False)
