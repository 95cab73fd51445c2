"""Training on a part of the seeds and predicting the rest, to choose a method or to estimate."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ..data.frames import NO_FRAME, Frame
from ..data.records import Record
from ..evaluation.events import EventTallies, tally_events, totals
from ..evaluation.tally import Tally
from ..events.lists.splitting import with_lists_split
from ..formats.docbin import annotation_of
from ..models.labeler import Labeler
from ..syntax.examples import TrainingExample, TrainingSet
from ..syntax.tree import DependencyTree
from ..util.defaults import FOLDS
from .pseudo_labels import TEACHER

# No further fold is trained once this many annotations are tested.
_ENOUGH_TESTED = 400

# A held-out record, and what was predicted for it
RecordPair = tuple[Record, Record]
_HeldOut = Mapping[DependencyTree, Sequence[TrainingExample]]


def held_out_f1(fit: Callable[[TrainingSet], Labeler], training_set: TrainingSet) -> float | None:
    """Return the cross-validated F1 of roles, or else of targets, or None if no fold can be made.

    The labels of a teacher pipeline are left out, as it has probably learned from the seeds.
    """
    training_set = training_set.without_teacher(TEACHER)
    complete = set(training_set.complete)
    trees = dict.fromkeys([*training_set.complete, *(seed.tree for seed in training_set.seeds())])
    pairs: list[RecordPair] = []
    for rest, held_out in folds_of(training_set, list(trees), FOLDS):
        if (labeler := fit(rest)).frame_model:
            pairs += predictions_from_text(labeler, held_out, complete)
        else:
            bare = {
                tree: [replace(seed.frame, roles=(), roles_known=False) for seed in seeds]
                for tree, seeds in held_out.items()
            }
            pairs += _paired(held_out, labeler.annotate(bare, None))
    if not pairs:
        return None
    targets, roles = totals(tallies_of(pairs))
    return (roles if labeler.role_model else targets).f1


def folds_of(
    training_set: TrainingSet, trees: Sequence[DependencyTree], count: int
) -> Iterator[tuple[TrainingSet, _HeldOut]]:
    """Yield what to train on, and the held-out seeds by tree, for `count` parts of `trees`.

    Records of one frame are dealt out in turn, so that each fold leaves some of them to train on.
    A background is left out, as it would take most of the time.
    """
    seeds_on: dict[DependencyTree, list[TrainingExample]] = {tree: [] for tree in trees}
    for seed in training_set.seeds():
        if seed.tree in seeds_on:
            seeds_on[seed.tree].append(seed)
    shuffled, tested = random.Random(0).sample(trees, len(trees)), 0
    shuffled.sort(key=lambda tree: _events_in(seeds_on[tree])[:1])
    for number in range(min(count, len(shuffled))):
        held_out = {tree: seeds_on[tree] for tree in shuffled[number::count]}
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
        if _events_in(rest.seeds()) and _has_roles(rest) == _has_roles(training_set):
            yield rest, held_out
            tested += sum(len(_events_in(seeds)) for seeds in held_out.values())
        if tested >= _ENOUGH_TESTED:
            break


def predictions_from_text(
    labeler: Labeler, held_out: _HeldOut, complete: Collection[DependencyTree]
) -> list[RecordPair]:
    """Return each held-out record with what a labeler finds in it, given nothing."""
    found = labeler.annotate(dict.fromkeys(held_out, ()), None)
    for tree in held_out.keys() - complete:
        # Nobody said whether the other words of an incomplete record are targets.
        marked = {word for seed in held_out[tree] for word in seed.target}
        found[tree] = [frame for frame in found[tree] if marked & _target_words(frame)]
    return list(_paired(held_out, found))


def tallies_of(pairs: Iterable[RecordPair]) -> EventTallies:
    """Return the counts of each frame and role."""
    tallies: EventTallies = defaultdict(Tally)
    for gold, predicted in pairs:
        tally_events(gold, predicted, tallies)
    return tallies


def _events_in(seeds: Iterable[TrainingExample]) -> list[str]:
    return [seed.frame.name for seed in seeds if seed.frame.name != NO_FRAME]


def _target_words(frame: Frame) -> set[int]:
    return {token.i for piece in frame.targets for token in piece}


def _has_roles(training_set: TrainingSet) -> bool:
    return any(role.spans for seed in training_set.seeds() for role in seed.frame.roles)


def _paired(
    gold: _HeldOut, predicted: Mapping[DependencyTree, Sequence[Frame]]
) -> Iterator[RecordPair]:
    """Yield the records. Roles that are found where the gold leaves them open are not judged."""
    for tree, seeds in gold.items():
        text, frames = tree.doc.text, [frame for seed in seeds for frame in seed.events]
        unknown = {frame.targets[0].start for frame in frames if frame.awaits_roles}
        found = [
            replace(frame, roles=()) if unknown & _target_words(frame) else frame
            for frame in with_lists_split(tree, predicted[tree])
        ]
        yield (
            Record(text, list(map(annotation_of, frames))),
            Record(text, list(map(annotation_of, found))),
        )
