"""The word vectors that the models of the method "seeds" score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ...corpus.vectors import model_vectors, unit_rows
from ...util.hashed_words import HashedWords
from ..arrays import Floats, Ints
from ..protocols import ContextualEncoder
from ..text import TextBatch

# The pipeline's vectors are standardised over this many of its first rows.
_SAMPLE = 20_000
_CONTENT = frozenset({"NOUN", "PROPN", "VERB", "ADJ"})


@dataclass
class Embeddings:
    """Joins the pipeline's vectors or an encoder's with those of the raw text's word space.

    Each kind is standardised and has unit length, as its raw dimensions share a large mean that
    says nothing about a word.

    Attributes:
        vocab: Has the pipeline's vectors, if there are any.
        word_space: A unit vector for each common lemma of the raw text.
        encoder: Gives vectors to words, in their context or alone, in place of the pipeline's.
    """

    vocab: Vocab
    word_space: Mapping[str, Floats] | HashedWords[Floats]
    encoder: ContextualEncoder | None

    @property
    def is_pruned(self) -> bool:
        """Whether most words borrow their general vector from another word."""
        table = self.vocab.vectors
        return not self.encoder and table.n_keys > 2 * table.shape[0]

    def of_lemmas(self, lemmas: Sequence[str]) -> tuple[Floats, Floats]:
        """Return the lemmas' general vectors and those of the word space; zeros if unknown."""
        if self.encoder:
            return self.encoder.embed(lemmas), self._in_word_space(lemmas)
        vectors, (mean, scale) = model_vectors(self.vocab, lemmas), self._moments
        standardised = unit_rows((vectors - mean) * scale) * vectors.any(axis=1, keepdims=True)
        return standardised, self._in_word_space(lemmas)

    def of_phrases(self, phrases: Sequence[Sequence[str]]) -> list[Floats]:
        """Return what `of_lemmas` does, as the mean over the lemmas of each phrase."""
        starts = np.cumsum([0, *map(len, phrases)])[:-1]
        blocks = self.of_lemmas([lemma for phrase in phrases for lemma in phrase])
        return [unit_rows(np.add.reduceat(block, starts)) for block in blocks]

    def of_words(self, text: TextBatch, words: Ints) -> tuple[Floats, Ints]:
        """Return a table of vectors, and the row there of each of some words of the text."""
        used, rows = np.unique(words, return_inverse=True)
        column = text.column("lemmas")
        lemmas = [column[word] for word in used.tolist()]
        if self.encoder:
            blocks = self.encoder.encode(text, used), self._in_word_space(lemmas)
        else:
            row_of = {lemma: row for row, lemma in enumerate(dict.fromkeys(lemmas))}
            blocks = self.of_lemmas(list(row_of))
            rows = np.fromiter(map(row_of.__getitem__, lemmas), np.int64)[rows]
        return np.hstack(blocks), rows.reshape(words.shape)

    def of_sentences(self, text: TextBatch, words: Ints) -> tuple[Floats, Ints]:
        """Return the mean vectors of the content words of some words' sentences, and their rows."""
        numbers = text.sentence_starts.searchsorted(np.arange(text.size), "right") - 1
        used, rows = np.unique(numbers[words], return_inverse=True)
        is_content = np.fromiter((pos in _CONTENT for pos in text.values("pos")), np.bool_)
        content = np.flatnonzero(is_content & np.isin(numbers, used))
        table, columns = self.of_words(text, np.concatenate([content, words[:1]]))
        cells = used.searchsorted(numbers[content]), columns[: len(content)]
        counts = csr_array((np.ones(len(content), np.float32), cells), (len(used), len(table)))
        return unit_rows(counts @ table), rows

    def _in_word_space(self, lemmas: Sequence[str]) -> Floats:
        unknown = np.zeros_like(next(iter(self.word_space.values()), ()), np.float32)
        vectors = [self.word_space.get(lemma, unknown) for lemma in lemmas]
        return np.array(vectors, np.float32).reshape(len(lemmas), len(unknown))

    @cached_property
    def _moments(self) -> tuple[Any, Any]:
        """The mean of the pipeline's unit vectors, and the inverse of their deviation."""
        table = unit_rows(to_numpy(self.vocab.vectors.data[:_SAMPLE]))
        if len(table) < 2:
            return np.float32(0), np.float32(1)
        return table.mean(axis=0), 1 / np.maximum(table.std(axis=0), 1e-6)

    def to_state(self) -> dict[str, Any]:
        """Return the word space. The vocabulary and the encoder are stored by their owners."""
        return HashedWords.of(self.word_space).to_state(np.float16)

    @classmethod
    def from_state(
        cls, state: dict[str, Any], vocab: Vocab, encoder: ContextualEncoder | None
    ) -> "Embeddings":
        """Restore what `to_state` returned."""
        return cls(vocab, HashedWords.from_state(state), encoder)
