"""The similarity of predicate-argument structures: section 3.2 of Fürstenau and Lapata (2009)."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..syntax.diathesis import undone
from ..syntax.entities import AMOUNT, KINDS, NO_ENTITY, TIME, entity_kind
from ..syntax.structure import Structure
from ..util.errors import SemisrlError
from .kernel import Packed, align_all

# Words are compared in blocks of this size, so that their vectors stay in the processor's cache.
_WORDS_AT_ONCE = 256


@dataclass(frozen=True)
class Similarity:
    """The paper's weights: an aligned pair of arguments scores A * syn + sem - B.

    syn is 1 for equal relations, `a` for relations of one type, and otherwise 0. sem is the cosine
    of the two lemmas' vectors.
    """

    A: float
    B: float
    a: float

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.A, self.B))) or not 0 <= self.a <= 1:
            raise SemisrlError(f"{self} needs finite numbers for A and B, and 0 <= a <= 1")


class Profile(NamedTuple):
    """What similarity compares: the voice, and each argument's lemma, relation and type.

    This is the paper's Table 1. It has no `entities`, the kind of entity of each argument.
    """

    passive: bool
    lemmas: Sequence[str]
    relations: Sequence[str]
    types: Sequence[str]
    entities: Sequence[int] = ()


def profile_of(structure: Structure, *, diathesis: bool = False) -> Profile:
    """Return a structure's profile.

    `diathesis` goes beyond the paper: it undoes the passive and the dative alternation, and adds
    the kinds of entity.
    """
    arguments = structure.arguments
    lemmas = tuple([structure.tree.lemmas[argument.head] for argument in arguments])
    if diathesis:
        pairs = undone(structure)
        entities = tuple([entity_kind(structure.tree.entities[a.head]) for a in arguments])
        relations, types = tuple(r for r, _ in pairs), tuple(t for _, t in pairs)
        return Profile(False, lemmas, relations, types, entities)
    return Profile(
        structure.passive,
        lemmas,
        tuple([argument.relation for argument in arguments]),
        tuple([argument.type for argument in arguments]),
    )


class Alignments(NamedTuple):
    """The best alignment of each instance (a row) with each seed.

    `scores` has a column for each seed. `partners` and `gains` have one for each seed argument,
    with the index of the instance's argument (or UNALIGNED) and that pair's score. The arguments of
    seed s begin at column `starts[s]`.
    """

    scores: NDArray[np.float64]
    partners: NDArray[np.int32]
    gains: NDArray[np.float32]
    starts: NDArray[np.int64]


class Aligner:
    """Aligns a fixed set of seeds with any number of predicate instances."""

    def __init__(
        self,
        seeds: Sequence[Profile],
        similarity: Similarity,
        vectors: Callable[[Sequence[str]], NDArray[np.float32]],
    ) -> None:
        self._similarity = similarity
        self._vectors = vectors
        self._labels = _Numbering()
        self._has_entities = any(seed.entities for seed in seeds)
        self._seeds, self._words = self._pack(seeds)
        self._seed_vectors = np.ascontiguousarray(vectors(_lemmas(self._words)).T)

    def align(self, instances: Sequence[Profile]) -> Alignments:
        """Return the best alignment of every instance with every seed."""
        packed, words = self._pack(instances)
        sem = np.empty((len(words), len(self._words)), np.float32)
        listed = _lemmas(words)
        for start in range(0, len(listed), _WORDS_AT_ONCE):
            block = slice(start, start + _WORDS_AT_ONCE)
            np.matmul(self._vectors(listed[block]), self._seed_vectors, out=sem[block])
        if not np.isfinite(sem.sum()):  # The kernel would never end.
            raise SemisrlError("the word vectors hold values that are not finite")
        # A word's similarity to itself is 1, even if it has no vector.
        for word in self._words.keys() & words.keys():
            sem[words[word], self._words[word]] = 1
        seeds, similarity = self._seeds, self._similarity
        if self._has_entities:
            sem -= _penalties(similarity)[np.ix_(_entities(words), _entities(self._words))]
        scores = np.empty((len(instances), len(seeds.passive)))
        partners = np.empty((len(instances), len(seeds.words)), np.int32)
        gains = np.empty(partners.shape, np.float32)
        weights = float(similarity.A), float(similarity.B), float(similarity.a)
        align_all(seeds, packed, sem, *weights, scores, partners, gains)
        return Alignments(scores, partners, gains, seeds.starts)

    def _pack(self, profiles: Sequence[Profile]) -> tuple[Packed, dict[Any, int]]:
        """Return the profiles as arrays of ids, and the id of each of their words.

        A word is a lemma or, if the seeds have entities, a pair of a lemma and its kind.
        """
        passive: list[bool] = []
        starts = [0]
        lemmas: list[Any] = []
        relations: list[str] = []
        types: list[str] = []
        for profile in profiles:
            passive.append(profile.passive)
            if self._has_entities:
                lemmas += zip_longest(profile.lemmas, profile.entities, fillvalue=NO_ENTITY)
            else:
                lemmas += profile.lemmas
            relations += profile.relations
            types += profile.types
            starts.append(len(lemmas))
        words = _Numbering()
        packed = Packed(
            np.array(starts, np.int64),
            np.array(passive, np.bool_),
            _numbers(lemmas, words),
            _numbers(relations, self._labels),
            _numbers(types, self._labels),
        )
        return packed, words


def _lemmas(words: Iterable[Any]) -> list[str]:
    return [word if isinstance(word, str) else word[0] for word in words]


def _entities(words: Iterable[Any]) -> NDArray[np.intp]:
    return np.array([kind for _, kind in words], np.intp)


def _penalties(similarity: Similarity) -> NDArray[np.float32]:
    """Return what `sem` loses for each pair of kinds of entity.

    A time, an amount and a name never align with each other. A time or an amount aligns with a
    word that is no entity only if the relations or the words are alike, as the recognizer may
    have missed one.
    """
    table = np.full((KINDS, KINDS), abs(similarity.A) + abs(similarity.B) + 1, np.float32)
    table[NO_ENTITY] = table[:, NO_ENTITY] = 0
    table[NO_ENTITY, [TIME, AMOUNT]] = table[[TIME, AMOUNT], NO_ENTITY] = (
        similarity.A * similarity.a
    )
    np.fill_diagonal(table, 0)
    return table


class _Numbering(dict[Any, int]):
    """A dict that gives each new key the next free id."""

    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))


def _numbers(names: list[str], numbering: dict[str, int]) -> NDArray[np.int64]:
    """Return the id of each name, as an array."""
    return np.fromiter(map(numbering.__getitem__, names), np.int64, len(names))
