"""Lexicon expansion: the seeds' predicates, and the new words that resemble them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from spacy.attrs import IS_STOP  # type: ignore[import-not-found]
from spacy.util import minibatch

from ....syntax.clauses import particles
from ....syntax.lexicon import (
    WORD_CLASSES,
    Lexicon,
    PredicateInstance,
    PredicateType,
    predicate_at,
)
from ....syntax.tree import DependencyTree
from ...arrays import Floats, hashes
from .embeddings import Embeddings

# What `SeedPredicates.similarities` returns for a predicate and a frame
SIMILARITIES = ("predicate", "lemma", "stem", "vector", "word_space", "name")
STEM = 5
# New words are sought among this many of the pipeline's words, which come commonest first.
_VOCABULARY = 60_000
# A new word must be as near to a seed's word as this quantile of the seeds' words are to another,
# less the margin, but within the bounds. So the more varied they are, the more words are let in.
_QUANTILE, _MARGIN, _BOUNDS = 0.25, 0.1, (0.1, 0.5)
_STEM_BONUS = 0.2
_AT_ONCE = 512

SeedEntry = tuple[str, PredicateType]


class SeedPredicates:
    """The pairs of a frame and a predicate in the seeds, for comparing other predicates with them.

    Attributes:
        counts: How many seeds have each pair, sorted by frame.
        frames: The names of the frames, sorted.
    """

    def __init__(self, counts: Counter[SeedEntry], embeddings: Embeddings) -> None:
        self.counts, self._embeddings = dict(sorted(counts.items())), embeddings
        self._column_of = {entry: column for column, entry in enumerate(self.counts)}
        frames, self._starts = np.unique([frame for frame, _ in self.counts], return_index=True)
        self.frames: list[str] = frames.tolist()
        predicates = [predicate for _, predicate in self.counts]
        self._keys = self._keys_of(predicates)
        self._vectors = embeddings.of_phrases([self._content_words(p) for p in predicates])
        self._names = embeddings.of_phrases([name_words(frame) for frame in self.frames])[0]

    def similarities(
        self, predicates: Sequence[PredicateType], own_frames: Sequence[str | None]
    ) -> Floats:
        """Return SIMILARITIES for each predicate and frame, as the highest with any of its seeds.

        A predicate with an own frame is a seed, and is not compared with itself. Otherwise a model
        would learn that every target is a known word.
        """
        result = np.zeros((len(predicates), len(self.frames), len(SIMILARITIES)), np.float32)
        for some in minibatch(range(len(predicates)), _AT_ONCE):
            chosen = [predicates[at] for at in some]
            vectors = self._embeddings.of_lemmas([predicate.lemma for predicate in chosen])
            table = np.stack(
                [
                    *(self._keys_of(chosen)[:, :, None] == self._keys[:, None]),
                    *(own @ seeds.T for own, seeds in zip(vectors, self._vectors, strict=True)),
                ],
                axis=2,
            )
            for row, at in enumerate(some):
                if self.counts.get(entry := (own_frames[at] or "", predicates[at])) == 1:
                    table[row, self._column_of[entry]] = 0
            result[some, :, :-1] = np.maximum.reduceat(table, self._starts, axis=1).clip(0)
            result[some, :, -1] = vectors[0] @ self._names.T
        return result

    def expanded(self, words: Iterable[str], *, is_strict: bool) -> list[str]:
        """Return the seeds' head words, and those of `words` that are near enough to one.

        If it `is_strict`, only close synonyms are, however varied the seeds' words.
        """
        vocab = self._embeddings.vocab
        heads = {(frame, p.lemma) for frame, p in self.counts if not _is_light(vocab, p.lemma)}
        if not heads:
            return []
        frames, lemmas = zip(*sorted(heads), strict=True)
        among_seeds = self._nearness(lemmas, lemmas)
        is_other = np.equal.outer(frames, frames) & ~np.eye(len(frames), dtype=bool)
        nearest = among_seeds.max(axis=1, where=is_other, initial=0)[is_other.any(axis=1)]
        least = _BOUNDS[1]
        if len(nearest) > 2 and not is_strict:
            least = np.clip(np.quantile(nearest, _QUANTILE) - _MARGIN, *_BOUNDS)
        found = set(lemmas)
        for some in minibatch(sorted(set(words)), 8 * _AT_ONCE):
            is_near = self._nearness(some, lemmas).max(axis=1) >= least
            found.update(some[at] for at in np.flatnonzero(is_near))
        return sorted(word for word in found if not _is_light(vocab, word))

    def _nearness(self, words: Sequence[str], others: Sequence[str]) -> Floats:
        """Return the mean cosine over the spaces that know both words, plus a bonus for a stem."""
        sums, counts = np.zeros((2, len(words), len(others)), np.float32)
        for one, other in zip(*map(self._embeddings.of_lemmas, (words, others)), strict=True):
            sums += one @ other.T
            counts += np.outer(one.any(axis=1), other.any(axis=1))
        stems = (hashes(word[:STEM] for word in some) for some in (words, others))
        return sums / counts.clip(1) + _STEM_BONUS * np.equal.outer(*stems)

    def _keys_of(self, predicates: Sequence[PredicateType]) -> Any:
        """Return the hashes of the predicates, of their lemmas and of their stems."""
        vocab = self._embeddings.vocab
        # "take" says little about "take part".
        lemmas = [str(p) if _is_light(vocab, p.lemma) else p.lemma for p in predicates]
        names = (f"{predicate}.{predicate.word_class}" for predicate in predicates)
        return np.stack([hashes(names), hashes(lemmas), hashes(lemma[:STEM] for lemma in lemmas)])

    def _content_words(self, predicate: PredicateType) -> list[str]:
        words = [*predicate.before, predicate.lemma, *predicate.after]
        return [word for word in words if not _is_light(self._embeddings.vocab, word)] or words


class ExpandedLexicon(Lexicon):
    """The seeds' lexicon, and `words` that may be targets in any word class and with any particle.

    `marks_particles` tells whether a particle is part of the target of a verb that no seed has.
    """

    def __init__(self, seeds: Lexicon, words: Collection[str], marks_particles: bool) -> None:
        classes = {predicate.word_class for predicate in seeds.predicates} | {*WORD_CLASSES[:2]}
        added = (PredicateType(word, word_class) for word in words for word_class in classes)
        super().__init__([*seeds.predicates, *added], seeds.bare, seeds.needs)
        self.seeds, self.words, self.marks_particles = seeds, frozenset(words), marks_particles

    def find(self, tree: DependencyTree) -> Iterator[PredicateInstance]:
        """Yield the instances in a tree, in order. They may overlap."""
        return self.instances(tree, self.words)

    def instances(
        self, tree: DependencyTree, words: Collection[str] | None
    ) -> Iterator[PredicateInstance]:
        """Yield the seeds' predicates, and each other word that is among `words`, if not None."""
        known = {tree.top(instance.target): instance for instance in self.seeds.find(tree)}
        for head, lemma in enumerate(tree.lemmas):
            if head in known:
                yield known[head]
            elif (words is None or lemma in words) and tree.types[head] != "punctuation":
                others = particles(tree, head) if self.marks_particles else ()
                target = tuple(sorted([head, *others]))
                yield PredicateInstance(tree, predicate_at(tree, (head,)), target)


def common_words(vocab: Any) -> Iterator[str]:
    """Yield the commonest words that have a vector in the pipeline, if they are in lower case."""
    keys = (key for key in islice(vocab.vectors.keys(), _VOCABULARY) if key in vocab.strings)
    words = map(vocab.strings.__getitem__, keys)
    return (word for word in words if word.isalpha() and word.islower())


def name_words(name: str) -> list[str]:
    """Return the words of a frame's name, such as "data" and "breach" of "DataBreach"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [name]


def _is_light(vocab: Any, word: str) -> bool:
    """Return whether a word is a stop word, such as a light verb, or has no letter."""
    return vocab.lex_attr_getters[IS_STOP](word) or not any(map(str.isalpha, word))
