"""Cross-validating how much the projected sentences should count."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...evaluation.significance import SIGNIFICANT, p_value
from ...evaluation.tally import Counts, Tally
from ...util.diagnostics import counted, logger
from ...util.progress import track
from .classifier import RoleClassifier
from .training_data import FeaturizedExample, table_of

_MIN_SEEDS = 50

_FOLDS = 5
# More held-out seeds than this would cost time, and change no decision.
_MAX_HELD_OUT = 2000
# Multiples of the classifier's own weight for projections. The first is the usual one.
_FACTORS = {1: "at their usual weight", 0: "not at all", 5: "at five times that weight"}


def cross_validated(
    classifier: RoleClassifier, items: Sequence[FeaturizedExample]
) -> Sequence[FeaturizedExample]:
    """Return the examples, with projections weighted so that held-out seeds score best."""
    if not any(item.is_projection for item in items):
        return items
    seeds = [item for item in items if item.example.is_seed]
    sizes = Counter(item.frame for item in seeds)
    # The only seed of a frame cannot be labelled without itself.
    testable = [item for item in seeds if sizes[item.frame] > 1]
    if len(testable) < _MIN_SEEDS:
        logger.info(
            f"The projected sentences count {_FACTORS[1]}: to cross-validate it takes "
            f"{_MIN_SEEDS} seeds whose frames have two or more, and there are {len(testable)}"
        )
        return items
    testable.sort(key=lambda item: item.frame)
    folds = [testable[fold::_FOLDS] for fold in range(_FOLDS)]
    del folds[1 + _MAX_HELD_OUT // len(folds[0]) :]
    relevant = [item for item in items if item.frame in sizes]
    counts: dict[int, list[Counts]] = {factor: [] for factor in _FACTORS}
    for held_out in track(folds, "Cross-validating"):
        rest = _without(relevant, held_out)
        for factor, rows in counts.items():
            rows += _held_out_counts(classifier, _reweighted(rest, factor), held_out)
    f1 = {factor: Tally(*np.sum(rows, axis=0)).f1 for factor, rows in counts.items()}
    # Following every small difference costs accuracy, as most of them are noise.
    significant = (
        f for f in _FACTORS if p_value(np.array(counts[f]), np.array(counts[1])) < SIGNIFICANT
    )
    best = max([1, *significant], key=f1.__getitem__)
    scores = ", ".join(f"{f1[factor]:.1f} {how}" for factor, how in _FACTORS.items())
    reason = "so" if f1[best] == max(f1.values()) else "that may be chance, so"
    logger.info(
        f"Cross-validated on {counted(sum(map(len, folds)), 'seed')}, F1 on the parser's phrases "
        f"with the projected sentences is {scores}; {reason} they count {_FACTORS[best]}"
    )
    return _reweighted(items, best)


def _without(
    items: Sequence[FeaturizedExample], held_out: Sequence[FeaturizedExample]
) -> list[FeaturizedExample]:
    """Return the training part of a fold. Projections of held-out seeds would leak their roles."""
    removed = {id(item) for item in held_out}
    names = {item.example.name for item in held_out}
    return [
        item
        for item in items
        if id(item) not in removed and not (item.is_projection and item.example.frame.seed in names)
    ]


def _reweighted(items: Sequence[FeaturizedExample], factor: float) -> list[FeaturizedExample]:
    return [
        replace(item, sample_weight=factor * item.sample_weight) if item.is_projection else item
        for item in items
        if factor or not item.is_projection
    ]


def _held_out_counts(
    classifier: RoleClassifier,
    items: Sequence[FeaturizedExample],
    held_out: Sequence[FeaturizedExample],
) -> Iterator[Counts]:
    """Train on `items`, and yield the right, predicted and gold roles of each held-out seed."""
    table = table_of(items)
    classifier.fit(table)
    for item in held_out:
        roles = table.inventory.get(item.frame)
        assignments = (
            classifier.predict(item.features, [len(item.features)], roles)[0] if roles else []
        )
        right = sum(
            item.roles[assignment.candidate] == assignment.role for assignment in assignments
        )
        yield right, len(assignments), sum(map(bool, item.roles))
