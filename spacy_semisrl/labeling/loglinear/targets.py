"""Targets as the compiled code takes them, and how much each annotation counts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.vocab import Vocab

from ...syntax.clauses import is_passive, particle_lemmas
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.tree import DependencyTree
from ..batch import Floats
from .clusters import Clusters
from .words import Hashes, Ints, TextBatch, hashes

# Against 1 for a seed
_PROJECTED_WEIGHT = 0.1
_BACKGROUND_WEIGHT = 0.3
_ENOUGH_TREES = 50_000


class Target(NamedTuple):
    """`is_sampled` says that the sentence was chosen for this word, and is not running text."""

    tree: DependencyTree
    words: tuple[int, ...]
    frame: str = ""
    is_sampled: bool = False


def laid_out(text: TextBatch, targets: Sequence[Target]) -> tuple[Ints, Hashes]:
    """For each: its head, the ends of the head's piece and of its tree; and the facts GIVEN."""
    places, flags = [], []
    names: list[str] = []
    for tree, words, frame, is_sampled in targets:
        first = last = head = words[0]
        lemma = tree.lemmas[head]
        if len(words) > 1:
            first = last = head = tree.top(words)
            while first - 1 in words:
                first -= 1
            while last + 1 in words:
                last += 1
            lemma = " ".join([tree.lemmas[word] for word in words])
        word_class = tree.word_class(head)
        if word_class == "v" and len(words) == 1:
            lemma = " ".join([lemma, *particle_lemmas(tree, head)])
        start = text.starts[tree]
        places.append((start + head, start + first, start + last, start, start + len(tree)))
        names += frame, lemma, word_class
        flags.append((word_class == "v" and is_passive(tree, head), is_sampled))
    given = np.hstack([hashes(names).reshape(-1, 3), np.array(flags, np.uint32).reshape(-1, 2)])
    return np.array(places, np.int64).reshape(-1, 5), given


def targets_of(
    seeds: TrainingSet, some: Sequence[TrainingExample], has_running_text: bool
) -> list[Target]:
    complete = set(seeds.complete)
    return [
        Target(
            seed.tree,
            seed.target,
            seed.frame.name,
            seed.is_background
            or seed.is_projected
            or (has_running_text and seed.tree not in complete),
        )
        for seed in some
    ]


def weights_of(seeds: Sequence[TrainingExample]) -> Floats:
    weights = [
        (_PROJECTED_WEIGHT if seed.is_projected else 1)
        * (_BACKGROUND_WEIGHT if seed.is_background else 1)
        for seed in seeds
    ]
    return np.array(weights, np.float32)


def order_of(targets: Sequence[Target], repeats: int) -> Ints:
    """An epoch. Running text is what will be labelled, so it comes more often than the rest."""
    return np.arange(len(targets)).repeat([1 if its.is_sampled else repeats for its in targets])


def clusters_for(vocab: Vocab, seeds: TrainingSet) -> Clusters:
    counts = Counter(lemma for tree in seeds.trees()[:_ENOUGH_TREES] for lemma in tree.lemmas)
    return Clusters.fit(vocab, (lemma for lemma, _ in counts.most_common()))
