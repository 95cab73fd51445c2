"""Matching a user's own frames and role names with those of a background corpus."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from spacy.vocab import Vocab

from ...corpus.vectors import model_vectors
from ...labeling.svm.candidates import candidates_of
from ...labeling.svm.classifier import NO_ROLE
from ...labeling.svm.features import slot_of
from ...syntax.examples import TrainingExample
from ...syntax.role_matching import match_roles
from .relations import Renaming

_NEAREST_LEMMAS = 40
_FRAMES_COMPARED = 10
# A frame gains this much for the logarithm of the number of its lemmas among the nearest.
_COMPANY = 0.05
# The fillers, in expectation, that two roles must have in common to be taken for one.
_LEAST_OVERLAP = 0.2
# What a filler adds to that if the two have one name.
_SAME_NAME = 0.5

# For each grammatical slot, how often it carries each role, or NO_ROLE.
Linking = Mapping[str, Counter[str]]


class Thesaurus:
    """Finds the background's frames that have lemmas like some others."""

    def __init__(self, vocab: Vocab, lemmas_of: Mapping[str, Iterable[str]]) -> None:
        """Lemmas are as FrameNet's, "give up.v", or have no word class."""
        entries = sorted(
            {(*_split(lemma), frame) for frame, lemmas in lemmas_of.items() for lemma in lemmas}
        )
        self._vocab = vocab
        self._words, self._classes, self._frames = np.array(entries, object).reshape(-1, 3).T
        self._vectors = model_vectors(vocab, self._words.tolist())

    def frames_like(self, predicates: Collection[tuple[str, str]]) -> dict[str, float]:
        """The likest frames for some lemmas with their word classes, each with its likeness."""
        likeness: dict[str, float] = defaultdict(float)
        for lemma, word_class in sorted(predicates):
            cosines = self._vectors @ model_vectors(self._vocab, [lemma])[0]
            cosines[self._words == lemma] = 1
            cosines[(self._classes != word_class) & (self._classes != "")] = 0
            near: dict[str, list[float]] = {}
            for at in np.argsort(-cosines, kind="stable")[:_NEAREST_LEMMAS]:
                if cosines[at] > 0:
                    near.setdefault(self._frames[at], []).append(float(cosines[at]))
            for frame, found in near.items():
                likeness[frame] += (found[0] + _COMPANY * math.log(len(found))) / len(predicates)
        return dict(sorted(likeness.items(), key=lambda pair: -pair[1])[:_FRAMES_COMPARED])


def _split(lemma: str) -> tuple[str, str]:
    words, dot, word_class = lemma.rpartition(".")
    if not (dot and words.strip() and word_class.isalpha()):
        words, word_class = lemma, ""
    return words.strip().partition(" ")[0], word_class


def linking_of(seeds: Sequence[TrainingExample]) -> Linking:
    linking: dict[str, Counter[str]] = {}
    for seed in seeds:
        structure = candidates_of(seed.tree, seed.target)
        roles = match_roles(structure, seed.frame).roles
        for at, argument in enumerate(structure.arguments):
            slot = "^" * (argument.via == "sibling") + slot_of(structure, argument)
            linking.setdefault(slot, Counter())[roles.get(at, NO_ROLE)] += 1
    return linking


def renaming(theirs: Linking, ours: Linking) -> tuple[Renaming, float]:
    """Pair the roles that fill the same slots. The number says how well our fillers agree."""
    our_roles, their_roles = _roles(ours), _roles(theirs)
    overlap = np.zeros((len(our_roles), len(their_roles)))
    for slot in sorted(ours.keys() & theirs.keys()):
        shares = np.array([theirs[slot][role] for role in their_roles]) / (theirs[slot].total() + 1)
        overlap += np.outer([ours[slot][role] for role in our_roles], shares)
    for row, role in enumerate(our_roles):
        if role in their_roles:
            count = sum(counts[role] for counts in ours.values())
            overlap[row, their_roles.index(role)] += _SAME_NAME * count
    rows, columns = linear_sum_assignment(overlap, maximize=True)
    fillers = sum(counts.total() - counts[NO_ROLE] for counts in ours.values())
    pairs = zip(rows, columns, strict=True)
    names = {their_roles[c]: our_roles[r] for r, c in pairs if overlap[r, c] > _LEAST_OVERLAP}
    return names, float(overlap[rows, columns].sum()) / max(fillers, 1)


def _roles(linking: Linking) -> list[str]:
    return sorted({role for counts in linking.values() for role in counts} - {NO_ROLE})
