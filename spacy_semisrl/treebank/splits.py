"""Splitting a treebank into training and test sentences."""

import random
from collections.abc import Sequence

from .tree import Tree

_SINGLE_SPLIT_PARTS = 10


def held_out_folds(trees: Sequence[Tree], folds: int, seed: int) -> list[list[int]]:
    """Return the indices of the test trees of each cross-validation fold.

    A single fold holds out a tenth of the sentences. Duplicates of a sentence go into the same
    fold.
    """
    indices_by_sentence: dict[tuple[str | None, ...], list[int]] = {}
    for index, tree in enumerate(trees):
        indices_by_sentence.setdefault(tuple(word.word for word in tree.words()), []).append(index)
    groups = list(indices_by_sentence.values())
    random.Random(seed).shuffle(groups)
    step = folds if folds > 1 else _SINGLE_SPLIT_PARTS
    return [
        sorted(index for group in groups[fold::step] for index in group) for fold in range(folds)
    ]
