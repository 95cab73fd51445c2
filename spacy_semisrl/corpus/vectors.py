"""Words as unit vectors, whose products are the `sem` of Fürstenau and Lapata (2009)."""

from collections.abc import Sequence
from itertools import repeat
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.vocab import Vocab
from thinc.api import to_numpy

# The cosine from which two words are taken to be alike.
SIMILAR_WORDS = 0.6


class WordVectors(Protocol):
    def __call__(self, vocab: Vocab, words: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each word, or of length 0 for a word that is unknown."""


def model_vectors(vocab: Vocab, words: Sequence[str]) -> NDArray[np.float32]:
    """The pipeline's own vectors. If it has none, every word is unknown."""
    table = vocab.vectors
    if not table.size or not words:
        return np.zeros((len(words), table.shape[1]), np.float32)
    if getattr(table, "mode", None) == "default":
        # get_batch would answer with the last row for a word that it lacks.
        row_of = table.key2row.get
        rows = np.fromiter(map(row_of, map(get_string_id, words), repeat(-1)), np.intp)
        # Lemmas come in lower case, and some tables know a name only with its capital.
        for at in np.flatnonzero(rows < 0).tolist():
            rows[at] = row_of(get_string_id(words[at].capitalize()), -1)
        vectors = to_numpy(table.data.take(rows, axis=0))
        vectors[rows < 0] = 0
    else:
        vectors = to_numpy(table.get_batch(words))
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors *= 1 / np.maximum(lengths, 1e-12)[:, None]
    return vectors.astype(np.float32, copy=False)
