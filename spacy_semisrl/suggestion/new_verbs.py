"""Lexicon expansion: finding verbs in raw text that behave like the verbs of a frame."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from spacy.vocab import Vocab

from ..corpus.vectors import SIMILAR_WORDS, model_vectors
from ..data.frames import NO_FRAME
from ..projection.similarity import profile_of
from ..syntax.examples import TrainingSet
from ..syntax.extraction import extract, predicates_in
from ..syntax.lexicon import PredicateType, predicate_at, predicates_at
from ..syntax.structure import Structure
from ..syntax.tree import DependencyTree
from .coverage import EMPTY_TYPES

# Relative to a weight of 1 for the cosine of the word vectors. `scripts/fit_constants.py` scores
# other values.
_SLOT_WEIGHT = 2
_FILLER_WEIGHT = 8
# A verb with this many instances has its fillers count half, since a few may agree by chance.
_FILLER_SHRINKAGE = 5
# A verb with fewer instances is often a tagging error, so it needs a similar word vector too.
_MIN_INSTANCES = 3

_Numbers = NDArray[np.floating]


class LexiconExpander:
    """Proposes new verbs for the seeds' frames, by their vectors, slots and slot fillers."""

    def __init__(self, vocab: Vocab, seeds: TrainingSet) -> None:
        self._vocab = vocab
        self._frequency: Counter[PredicateType] = Counter()
        self._slots: dict[PredicateType, Counter[Hashable]] = {}
        self._fillers: dict[PredicateType, Counter[Hashable]] = {}
        self._known: set[PredicateType] = set()
        self._verbs_of: dict[str, set[PredicateType]] = {}
        for seed in seeds.examples:
            self._known.update(predicates_at(seed.tree, seed.target, seed.frame.lemma))
            verb = predicate_at(seed.tree, seed.target)
            if verb.word_class == "v" and seed.frame.name != NO_FRAME:
                self._verbs_of.setdefault(seed.frame.name, set()).add(verb)
                self._count(verb, extract(seed.tree, seed.target))

    def count_verbs(self, tree: DependencyTree) -> set[PredicateType]:
        """Count the verbs of a tree, and return those that no seed has."""
        verbs = set()
        for structure in predicates_in(tree, inherited=True, nouns=False):
            verb = predicate_at(tree, structure.target)
            if verb.word_class == "v" and any(map(str.isalpha, verb.lemma)):
                self._count(verb, structure)
                verbs.add(verb)
        return verbs - self._known

    def proposals(
        self, count: int, taken: Collection[PredicateType] = ()
    ) -> dict[PredicateType, str]:
        """Return new verbs with their frames: the `count` most similar for each, except `taken`."""
        if not self._verbs_of:
            return {}
        verbs = sorted(self._frequency)
        new = np.array([verb not in self._known and verb not in taken for verb in verbs], bool)
        is_rare = np.array([self._frequency[verb] < _MIN_INSTANCES for verb in verbs])
        candidates = []
        for frame, cosines, similarity in self._similarities(verbs):
            eligible = new & (~is_rare | (cosines >= SIMILAR_WORDS))
            ranked = np.lexsort((-similarity, is_rare))
            for at in ranked[eligible[ranked]][: count * len(self._verbs_of)]:
                candidates.append((is_rare[at], -similarity[at], frame, verbs[at]))
        found: dict[PredicateType, str] = {}
        given: Counter[str] = Counter()
        for _, _, frame, verb in sorted(candidates):
            if given[frame] < count and verb not in found:
                found[verb] = frame
                given[frame] += 1
        return found

    def _count(self, verb: PredicateType, structure: Structure) -> None:
        """Count one instance of a verb, with its slots and the lemmas that fill them."""
        profile = profile_of(structure, diathesis=True)
        arguments = zip(profile.relations, profile.lemmas, profile.types, strict=True)
        fillers = sorted(
            {(slot, word) for slot, word, kind in arguments if kind not in EMPTY_TYPES}
        )
        self._frequency[verb] += 1
        self._slots.setdefault(verb, Counter()).update(dict(fillers).keys())
        self._fillers.setdefault(verb, Counter()).update(fillers)

    def _similarities(
        self, verbs: Sequence[PredicateType]
    ) -> Iterator[tuple[str, _Numbers, _Numbers]]:
        """Yield each frame, the verbs' vector similarity to its verbs, and their total one."""
        instances = np.array([self._frequency[verb] for verb in verbs])
        vectors = model_vectors(self._vocab, [verb.lemma for verb in verbs])
        slots = _scaled(
            _count_matrix([self._slots[verb] for verb in verbs]).sqrt(), np.ones(len(verbs))
        )
        fillers = _count_matrix([self._fillers[verb] for verb in verbs])
        fillers = _scaled(
            _weighted_pmi(fillers), np.sqrt(instances / (instances + _FILLER_SHRINKAGE))
        )
        row_of = {verb: row for row, verb in enumerate(verbs)}
        for frame, frame_verbs in self._verbs_of.items():
            rows = sorted(row_of[verb] for verb in frame_verbs)
            similarity = cosines = vectors @ vectors[rows].mean(axis=0)
            for table, weight in ((slots, _SLOT_WEIGHT), (fillers, _FILLER_WEIGHT)):
                similarity = similarity + weight * (table @ table[rows].mean(axis=0))
            yield frame, cosines, similarity


def _count_matrix(counts: Sequence[Mapping[Hashable, int]]) -> coo_array:
    """Return a sparse matrix with a row for each mapping, and a column for each key."""
    columns: dict[Hashable, int] = {}
    cells = [
        (row, columns.setdefault(key, len(columns)), count)
        for row, of_verb in enumerate(counts)
        for key, count in of_verb.items()
    ]
    rows, keys, values = np.array(cells, np.int64).reshape(-1, 3).T
    return coo_array((values.astype(float), (rows, keys)), (len(counts), max(len(columns), 1)))


def _weighted_pmi(counts: coo_array) -> coo_array:
    """Return the positive PMI of verb and filler, times the square root of P(filler | verb)."""
    share = counts.data / counts.sum(axis=1)[counts.row]
    information = np.log(share * counts.sum() / counts.sum(axis=0)[counts.col])
    values = np.sqrt(share) * np.maximum(information, 0)
    return coo_array((values, (counts.row, counts.col)), counts.shape)


def _scaled(table: coo_array, lengths: _Numbers) -> csr_array:
    """Return the matrix with each row scaled to the given Euclidean length."""
    present = np.sqrt(table.power(2).sum(axis=1))
    return csr_array(table.multiply((lengths / np.maximum(present, 1e-12))[:, None]))
