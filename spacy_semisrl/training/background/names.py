"""Matching a user's own frames and role names with those of a background corpus."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from spacy.vocab import Vocab

from ...corpus.vectors import model_vectors
from ...syntax.examples import TrainingExample
from ...syntax.role_candidates import candidates_of
from ...syntax.role_matching import match_roles
from ...syntax.structure import slot_of
from .relations import Renaming

# A user's frame is compared only with the frames of the lemmas that are nearest to its own.
_NEAREST_LEMMAS = 40
_FRAMES_COMPARED = 10
# The weight of the logarithm of how many of a frame's lemmas are among the nearest
_LEMMA_COUNT_WEIGHT = 0.05
# Two roles are paired only if their expected number of fillers in the same slots is above this.
_MIN_OVERLAP = 0.2
# What each filler adds to that number if the two roles have the same name
_SAME_NAME_BONUS = 0.5

NO_ROLE = ""

# For each grammatical slot, how often it carries each role, or NO_ROLE.
Linking = Mapping[str, Counter[str]]


class FrameIndex:
    """Finds the background frames whose lemmas have vectors similar to some given lemmas."""

    def __init__(self, vocab: Vocab, lemmas_of: Mapping[str, Iterable[str]]) -> None:
        """Index each frame's lemmas, which are like "give up.v" or have no word class."""
        entries = sorted(
            {(*_split(lemma), frame) for frame, lemmas in lemmas_of.items() for lemma in lemmas}
        )
        self._vocab = vocab
        self._words, self._classes, self._frames = np.array(entries, object).reshape(-1, 3).T
        self._vectors = model_vectors(vocab, self._words.tolist())

    def frames_like(self, predicates: Collection[tuple[str, str]]) -> dict[str, float]:
        """Return the frames most similar to some (lemma, word class) pairs, with their scores."""
        similarity: dict[str, float] = defaultdict(float)
        for lemma, word_class in sorted(predicates):
            cosines = self._vectors @ model_vectors(self._vocab, [lemma])[0]
            cosines[self._words == lemma] = 1
            cosines[(self._classes != word_class) & (self._classes != "")] = 0
            near: dict[str, list[float]] = {}
            for at in np.argsort(-cosines, kind="stable")[:_NEAREST_LEMMAS]:
                if cosines[at] > 0:
                    near.setdefault(self._frames[at], []).append(float(cosines[at]))
            for frame, found in near.items():
                similarity[frame] += (found[0] + _LEMMA_COUNT_WEIGHT * math.log(len(found))) / len(
                    predicates
                )
        return dict(sorted(similarity.items(), key=lambda pair: -pair[1])[:_FRAMES_COMPARED])


def _split(lemma: str) -> tuple[str, str]:
    """Return the first word of a lemma such as "give up.v", and its word class or ""."""
    words, dot, word_class = lemma.rpartition(".")
    if not (dot and words.strip() and word_class.isalpha()):
        words, word_class = lemma, ""
    return words.strip().partition(" ")[0], word_class


def linking_of(seeds: Sequence[TrainingExample]) -> Linking:
    """Count, for each grammatical slot in some examples, how often it carries each role."""
    linking: dict[str, Counter[str]] = {}
    for seed in seeds:
        structure = candidates_of(seed.tree, seed.target)
        roles = match_roles(structure, seed.frame).roles
        for at, argument in enumerate(structure.arguments):
            slot = "^" * (argument.via == "sibling") + slot_of(structure, argument)
            linking.setdefault(slot, Counter())[roles.get(at, NO_ROLE)] += 1
    return linking


def renaming(background: Linking, user: Linking) -> tuple[Renaming, float]:
    """Map background role names to the user's, pairing the roles that fill the same slots.

    Also return the agreement: the total overlap of the pairs, divided by the user's fillers.
    """
    user_roles, background_roles = _roles(user), _roles(background)
    overlap = np.zeros((len(user_roles), len(background_roles)))
    for slot in sorted(user.keys() & background.keys()):
        shares = np.array([background[slot][role] for role in background_roles]) / (
            background[slot].total() + 1
        )
        overlap += np.outer([user[slot][role] for role in user_roles], shares)
    for row, role in enumerate(user_roles):
        if role in background_roles:
            count = sum(counts[role] for counts in user.values())
            overlap[row, background_roles.index(role)] += _SAME_NAME_BONUS * count
    rows, columns = linear_sum_assignment(overlap, maximize=True)
    fillers = sum(counts.total() - counts[NO_ROLE] for counts in user.values())
    pairs = zip(rows, columns, strict=True)
    names = {background_roles[c]: user_roles[r] for r, c in pairs if overlap[r, c] > _MIN_OVERLAP}
    return names, float(overlap[rows, columns].sum()) / max(fillers, 1)


def _roles(linking: Linking) -> list[str]:
    """Return the role names that occur in a linking, sorted."""
    return sorted({role for counts in linking.values() for role in counts} - {NO_ROLE})
