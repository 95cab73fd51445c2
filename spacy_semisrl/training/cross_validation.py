"""Cross-validation on the seeds: choosing a method, and telling the user what to expect."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..data.frames import NO_FRAME, Frame
from ..data.records import Record
from ..evaluation.events import EventTallies, tally_events
from ..evaluation.tally import Tally
from ..formats.docbin import annotation_of
from ..models.labeler import Labeler
from ..syntax.examples import TrainingExample, TrainingSet
from ..syntax.tree import DependencyTree
from ..util.defaults import FOLDS
from .pseudo_labels import TEACHER

# No further fold is trained once this many annotations are tested.
_ENOUGH_TESTED = 400


def _tallies() -> EventTallies:
    return defaultdict(Tally)


@dataclass
class HeldOutScores:
    """What models got right on the seeds that they were not trained on.

    Attributes:
        from_text: The counts with nothing given.
        given: The counts with targets and frames given.
        tested: The number of annotations that were held out.
    """

    from_text: EventTallies = field(default_factory=_tallies)
    given: EventTallies = field(default_factory=_tallies)
    tested: int = 0


def cross_validate(
    fit: Callable[[TrainingSet], Labeler], training_set: TrainingSet, count: int = FOLDS
) -> HeldOutScores:
    """Train by `fit` on all but one of `count` folds of the records, and test on that one.

    A background is left out, as it would take most of the time. So are the labels of a teacher
    pipeline, which has probably learned from the held-out seeds.
    """
    training_set = training_set.without_teacher(TEACHER)
    scores = HeldOutScores()
    for rest, held_out in _folds(training_set, count):
        labeler, complete = fit(rest), set(training_set.complete)
        if labeler.frame_model:
            found = labeler.annotate(dict.fromkeys(held_out, ()), None)
            for tree in held_out.keys() - complete:
                # Nobody said whether the other words of an incomplete record are targets.
                marked = {word for seed in held_out[tree] for word in seed.target}
                found[tree] = [f for f in found[tree] if marked & _target_words(f)]
            _add(scores.from_text, held_out, found)
        if labeler.role_model:
            bare = {
                tree: [replace(seed.frame, roles=(), roles_known=False) for seed in seeds]
                for tree, seeds in held_out.items()
            }
            _add(scores.given, held_out, replace(labeler, frame_model=None).annotate(bare, None))
        scores.tested += sum(s.frame.name != NO_FRAME for seeds in held_out.values() for s in seeds)
        if scores.tested >= _ENOUGH_TESTED:
            break
    return scores


def _target_words(frame: Frame) -> set[int]:
    return {token.i for piece in frame.targets for token in piece}


def _folds(
    training_set: TrainingSet, count: int
) -> Iterator[tuple[TrainingSet, dict[DependencyTree, list[TrainingExample]]]]:
    """Yield what to train on, and the held-out trees with their seeds.

    Records of one frame are dealt out in turn, so that each fold leaves some of them to train on.
    """
    seeds_on: dict[DependencyTree, list[TrainingExample]] = {t: [] for t in training_set.complete}
    for seed in training_set.seeds():
        seeds_on.setdefault(seed.tree, []).append(seed)
    trees = random.Random(0).sample(list(seeds_on), len(seeds_on))
    trees.sort(key=lambda tree: seeds_on[tree][0].frame.name if seeds_on[tree] else "")
    for number in range(min(count, len(trees))):
        held_out = {tree: seeds_on[tree] for tree in trees[number::count]}
        names = {seed.name for seeds in held_out.values() for seed in seeds}
        rest = replace(
            training_set,
            background=[],
            examples=[
                example
                for example in training_set.examples
                if example.tree not in held_out and example.frame.seed not in names
            ],
            complete=[tree for tree in training_set.complete if tree not in held_out],
        )
        if rest.seeds() and _has_roles(rest) == _has_roles(training_set):
            yield rest, held_out


def _has_roles(training_set: TrainingSet) -> bool:
    return any(role.spans for seed in training_set.seeds() for role in seed.frame.roles)


def _add(
    tallies: EventTallies,
    gold: dict[DependencyTree, list[TrainingExample]],
    predicted: dict[DependencyTree, list[Frame]],
) -> None:
    def record(tree: DependencyTree, frames: Sequence[Frame]) -> Record:
        return Record(tree.doc.text, list(map(annotation_of, frames)))

    for tree, seeds in gold.items():
        frames = [seed.frame for seed in seeds]
        unknown = {frame.targets[0].start for frame in frames if frame.awaits_roles}
        found = [
            replace(frame, roles=()) if unknown & _target_words(frame) else frame
            for frame in predicted[tree]
        ]
        tally_events(record(tree, frames), record(tree, found), tallies)
