"""Teaching a second model the same choices as the linear ones, and weighing the two."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from thinc.api import Model

from ..syntax.examples import TrainingSet
from .batch import CandidateBatch
from .ensemble import Judge, Mix, Opinion
from .loglinear.clusters import Clusters
from .loglinear.words import TextBatch

# Until dev data says better. They are those of FrameNet's dev documents.
_MIXES = {
    "targets": Mix(0.46, 0.21, 0.35),
    "frames": Mix(0.37, 0.28, 0.0),
    "roles": Mix(0.44, 0.38, 0.09),
}
# That of the dev lemmas
_OF_FEW_SEEDS = {"roles": Mix(0.5, 0.03, -1.3, 0.58)}


class Judged(Protocol):
    clusters: Clusters

    def judges(self) -> Sequence[Judge]: ...

    def lessons(
        self, text: TextBatch, seeds: TrainingSet, *, to_learn: bool
    ) -> Sequence[CandidateBatch]:
        """For each judge, the choices that it faces on these seeds, with their answers."""


def heed(parts: Sequence[Judged], *, has_few_seeds: bool) -> None:
    """Give the second model its say."""
    for judge in (judge for part in parts for judge in part.judges()):
        judge.mix = (_MIXES | _OF_FEW_SEEDS if has_few_seeds else _MIXES)[judge.task]


def learn(model: Model[Any, Any], parts: Sequence[Judged], seeds: TrainingSet) -> float:
    """It learns by itself: on their own training data, the linear models seem never to be wrong."""
    if not seeds.trees():
        return 0.0
    text = TextBatch(seeds.trees(), parts[0].clusters)
    asked = [(judge.task, choices) for judge, choices in _lessons(text, parts, seeds, True)]
    if not asked:
        return 0.0
    scores, backprop = model.begin_update((text, asked))
    errors = []
    for (_, choices), own in zip(asked, scores, strict=True):
        assert choices.weights is not None
        weights = choices.weights[choices.cells()[0]]
        errors.append(((choices.probabilities(own) - choices.truth()) * weights).astype(np.float32))
    # A constant, so that a decision counts the same in a batch of few as in one of many.
    backprop([error / 100 for error in errors])
    return float(sum((error**2).sum() for error in errors))


def calibrate(parts: Sequence[Judged], seeds: TrainingSet, opinion: Opinion | None) -> None:
    text = TextBatch(seeds.trees(), parts[0].clusters)
    for judge, choices in _lessons(text, parts, seeds, False):
        # Answers of one kind, such as only words that are no target, would teach only that.
        if 0 < choices.truth().sum() < choices.score_starts[-1]:
            judge.calibrate(text, choices, opinion)


def _lessons(
    text: TextBatch, parts: Sequence[Judged], seeds: TrainingSet, to_learn: bool
) -> Iterator[tuple[Judge, CandidateBatch]]:
    for part in parts:
        lessons = part.lessons(text, seeds, to_learn=to_learn)
        for judge, choices in zip(part.judges(), lessons, strict=True):
            if choices.score_starts[-1]:
                yield judge, choices
