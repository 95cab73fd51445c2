"""Cross-validating how much the projected sentences should count."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...diagnostics import counted, logger
from ...evaluation.significance import SIGNIFICANT, p_value
from ...evaluation.tally import Counts, Tally
from ...progress import track
from .classifier import RoleClassifier
from .training_data import Lesson, table_of

FEWEST_SEEDS = 50

_FOLDS = 5
# More held-out seeds than this would cost time, and change no decision.
_ENOUGH_SEEDS = 2000
# Multiples of the classifier's own weight for projections. The first is the usual one.
_FACTORS = {1: "at their usual weight", 0: "not at all", 5: "at five times that weight"}


def trusted(classifier: RoleClassifier, lessons: Sequence[Lesson]) -> Sequence[Lesson]:
    """The lessons, with the weight for projections under which held-out seeds come out best."""
    if not any(lesson.is_projected for lesson in lessons):
        return lessons
    own = [lesson for lesson in lessons if not (lesson.is_projected or lesson.seed.is_background)]
    sizes = Counter(lesson.seed.frame.name for lesson in own)
    # The only seed of a frame cannot be labelled without itself.
    testable = [lesson for lesson in own if sizes[lesson.seed.frame.name] > 1]
    if len(testable) < FEWEST_SEEDS:
        logger.info(
            f"The projected sentences count {_FACTORS[1]}: to cross-validate it takes "
            f"{FEWEST_SEEDS} seeds whose frames have two or more, and there are {len(testable)}"
        )
        return lessons
    testable.sort(key=lambda lesson: lesson.seed.frame.name)
    folds = [testable[fold::_FOLDS] for fold in range(_FOLDS)]
    del folds[1 + _ENOUGH_SEEDS // len(folds[0]) :]
    relevant = [lesson for lesson in lessons if lesson.seed.frame.name in sizes]
    counts: dict[int, list[Counts]] = {factor: [] for factor in _FACTORS}
    for held_out in track(folds, "Cross-validating"):
        rest = _without(relevant, held_out)
        for factor, rows in counts.items():
            rows += _tried(classifier, _weighted(rest, factor), held_out)
    f1 = {factor: Tally(*np.sum(rows, axis=0)).f1 for factor, rows in counts.items()}
    # Following every small difference costs accuracy, as most of them are noise.
    sure = (f for f in _FACTORS if p_value(np.array(counts[f]), np.array(counts[1])) < SIGNIFICANT)
    best = max([1, *sure], key=f1.__getitem__)
    found = ", ".join(f"{f1[factor]:.1f} {how}" for factor, how in _FACTORS.items())
    reason = "so" if f1[best] == max(f1.values()) else "that may be chance, so"
    logger.info(
        f"Cross-validated on {counted(sum(map(len, folds)), 'seed')}, F1 on the parser's phrases "
        f"with the projected sentences is {found}; {reason} they count {_FACTORS[best]}"
    )
    return _weighted(lessons, best)


def _without(lessons: Sequence[Lesson], held_out: Sequence[Lesson]) -> list[Lesson]:
    """A seed's projections go with it, or they would give its roles away."""
    gone = {id(lesson) for lesson in held_out}
    names = {lesson.seed.name for lesson in held_out}
    return [
        lesson
        for lesson in lessons
        if id(lesson) not in gone and not (lesson.is_projected and lesson.seed.frame.seed in names)
    ]


def _weighted(lessons: Sequence[Lesson], factor: float) -> list[Lesson]:
    return [
        replace(lesson, weight=factor) if lesson.is_projected else lesson
        for lesson in lessons
        if factor or not lesson.is_projected
    ]


def _tried(
    classifier: RoleClassifier, lessons: Sequence[Lesson], held_out: Sequence[Lesson]
) -> Iterator[Counts]:
    table = table_of(lessons)
    classifier.fit(table)
    for lesson in held_out:
        roles = table.inventory.get(lesson.seed.frame.name)
        choices = classifier.choose(lesson.facts, [len(lesson.facts)], roles)[0] if roles else []
        right = sum(lesson.roles[choice.candidate] == choice.role for choice in choices)
        yield right, len(choices), sum(map(bool, lesson.roles))
