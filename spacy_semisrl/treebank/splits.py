"""Holding sentences out."""

import random
from collections.abc import Sequence

from .tree import Tree

_PARTS = 10


def held_out_folds(trees: Sequence[Tree], folds: int, seed: int) -> list[list[int]]:
    """The test sentences of each fold, or a tenth of all for one. Repeats stay on one side."""
    places: dict[tuple[str | None, ...], list[int]] = {}
    for at, tree in enumerate(trees):
        places.setdefault(tuple(word.word for word in tree.words()), []).append(at)
    groups = list(places.values())
    random.Random(seed).shuffle(groups)
    step = folds if folds > 1 else _PARTS
    return [sorted(at for group in groups[fold::step] for at in group) for fold in range(folds)]
