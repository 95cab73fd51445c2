"""How much a predicate resembles the seeds of each frame."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.util import minibatch

from ...syntax.lexicon import PredicateType
from ..arrays import Floats, hashes
from .embeddings import Embeddings
from .lexicon import STEM, is_light

# What `SeedPredicates.similarities` returns for a predicate and a frame
SIMILARITIES = ("predicate", "lemma", "stem", "vector", "word_space", "name")
_AT_ONCE = 512

SeedEntry = tuple[str, PredicateType]


class SeedPredicates:
    """The pairs of a frame and a predicate in the seeds, for comparing other predicates with them.

    Attributes:
        counts: How many seeds have each pair, sorted by frame.
        embeddings: The word vectors.
        predicates: The predicate of each pair.
        frames: The names of the frames, sorted.
    """

    def __init__(self, counts: Counter[SeedEntry], embeddings: Embeddings) -> None:
        self.counts, self.embeddings = dict(sorted(counts.items())), embeddings
        self._column_of = {entry: column for column, entry in enumerate(self.counts)}
        self._totals = Counter(predicate for _, predicate in counts.elements())
        frames, self._starts = np.unique([frame for frame, _ in self.counts], return_index=True)
        self.frames: list[str] = frames.tolist()
        self.predicates = predicates = [predicate for _, predicate in self.counts]
        self._keys = self._keys_of(predicates)
        self._vectors = embeddings.of_phrases([self._content_words(p) for p in predicates])
        self._names = embeddings.of_phrases([_name_words(frame) for frame in self.frames])[0]

    def similarities(
        self, predicates: Sequence[PredicateType], own_frames: Sequence[str | None]
    ) -> Floats:
        """Return SIMILARITIES for each predicate and frame, as the highest with any of its seeds.

        A predicate with an own frame is a seed. If it is the only one of its predicate, it is not
        compared with itself, or a model would learn that every target is a known word.
        """
        result = np.zeros((len(predicates), len(self.frames), len(SIMILARITIES)), np.float32)
        for some in minibatch(range(len(predicates)), _AT_ONCE):
            chosen = [predicates[at] for at in some]
            vectors = self.embeddings.of_lemmas([predicate.lemma for predicate in chosen])
            # By kind of similarity, seed and predicate, so that the maximum runs along rows
            table = np.empty((len(SIMILARITIES) - 1, len(self.counts), len(chosen)), np.float32)
            table[:3] = self._keys[:, :, None] == self._keys_of(chosen)[:, None]
            table[3:] = [seeds @ own.T for own, seeds in zip(vectors, self._vectors, strict=True)]
            for row, at in enumerate(some):
                entry = own_frames[at] or "", predicates[at]
                if entry in self.counts and self._totals[entry[1]] == 1:
                    table[:, self._column_of[entry], row] = 0
            highest = [part.max(axis=1) for part in np.split(table, self._starts[1:], axis=1)]
            result[some, :, :-1] = np.transpose(highest, (2, 0, 1)).clip(0)
            result[some, :, -1] = vectors[0] @ self._names.T
        return result

    def _keys_of(self, predicates: Sequence[PredicateType]) -> Any:
        """Return the hashes of the predicates, of their lemmas and of their stems."""
        vocab = self.embeddings.vocab
        # "take" says little about "take part".
        lemmas = [str(p) if is_light(vocab, p.lemma) else p.lemma for p in predicates]
        names = (f"{predicate}.{predicate.word_class}" for predicate in predicates)
        return np.stack([hashes(names), hashes(lemmas), hashes(lemma[:STEM] for lemma in lemmas)])

    def _content_words(self, predicate: PredicateType) -> list[str]:
        words = [*predicate.before, predicate.lemma, *predicate.after]
        return [word for word in words if not is_light(self.embeddings.vocab, word)] or words


def _name_words(name: str) -> list[str]:
    """Return the words of a frame's name, such as "data" and "breach" of "DataBreach"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [name]
