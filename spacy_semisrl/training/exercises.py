"""What a reader is fine-tuned on: questions about roles, and passages with their targets marked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..data.frames import NO_FRAME
from ..models.arrays import Floats, Ints
from ..models.neural.passages import Passage, passage_around, sentence_parts
from ..models.seeds.gold import CONTINUED, gold_fillers
from ..models.seeds.negatives import UNMARKED_WEIGHT
from ..models.text import Target, TextBatch
from ..syntax.examples import TrainingSet
from .weights import LOGLINEAR_WEIGHTS

_PIECES_OF_WORD, _PIECES_OF_QUESTION = 1.25, 10


class Question(NamedTuple):
    """An annotated target, and the roles that one reading of its passage is to find.

    Attributes:
        fillers: The first and last word in the tree of each of the target's fillers, by its label.
    """

    target: Target
    roles: Sequence[str]
    passage: Passage
    fillers: Mapping[str, Sequence[tuple[int, int]]]
    weight: float

    @property
    def answers(self) -> int:
        """The number of its roles' fillers."""
        return sum(len(self.fillers.get(role, ())) for role in self.roles)

    def spans_of(self, role: str) -> list[tuple[int, int]]:
        """Return a role's fillers, followed by their later pieces."""
        return [*self.fillers.get(role, ()), *self.fillers.get(role + CONTINUED, ())]

    def for_each_role(self) -> list["Question"]:
        """Return a question for each of its roles."""
        return [self._replace(roles=(role,)) for role in self.roles]

    @property
    def size(self) -> int:
        """About how many word pieces it has."""
        return round(_PIECES_OF_WORD * len(self.passage.words)) + _PIECES_OF_QUESTION


class MarkedPassage(NamedTuple):
    """A passage with each word's frame, counted from 1 with 0 for none, and each word's weight."""

    passage: Passage
    frames: Ints
    weights: Floats

    @property
    def size(self) -> int:
        """About how many word pieces it has."""
        return round(_PIECES_OF_WORD * len(self.passage.words)) + 2


Exercise = Question | MarkedPassage


def questions_in(training_set: TrainingSet) -> list[Question]:
    """Return a question for each seed, about all the roles that some seed of its frame has."""
    seeds = [e for e in training_set.with_known_roles() if e.is_seed and e.frame.name != NO_FRAME]
    text = TextBatch(seed.tree for seed in seeds)
    fillers: list[dict[str, list[tuple[int, int]]]] = [{} for _ in seeds]
    roles: dict[str, set[str]] = {seed.frame.name: set() for seed in seeds}
    for filler in gold_fillers(text, seeds):
        seed = seeds[filler.decision]
        span = filler.first - text.starts[seed.tree], filler.last - text.starts[seed.tree]
        fillers[filler.decision].setdefault(filler.name, []).append(span)
        roles[seed.frame.name].add(filler.name.removesuffix(CONTINUED))
    questions = []
    for seed, own in zip(seeds, fillers, strict=True):
        target = Target(seed.tree, seed.target, seed.frame.name)
        passage, weight = passage_around(text, target), LOGLINEAR_WEIGHTS(seed)
        if asked := sorted(roles[target.frame]):
            questions.append(Question(target, asked, passage, own, weight))
    return questions


def passages_in(training_set: TrainingSet) -> tuple[list[str], list[MarkedPassage]]:
    """Return the seeds' frames, and the passages of the seeds and of all complete records."""
    seeds = training_set.seeds() or training_set.examples
    names = sorted({seed.frame.name for seed in seeds} - {NO_FRAME})
    number_of = {name: number for number, name in enumerate([NO_FRAME, *names])}
    text = TextBatch([*(seed.tree for seed in seeds), *training_set.complete])
    frames, weights = np.zeros(text.size, np.int64), np.full(text.size, UNMARKED_WEIGHT, np.float32)
    for tree in training_set.complete:
        weights[text.starts[tree] : text.starts[tree] + len(tree)] = 1
    for seed in seeds:
        # A target's other words are neither right nor wrong.
        weights[[text.starts[seed.tree] + t.i for piece in seed.frame.targets for t in piece]] = 0
    for seed in seeds:
        head = text.starts[seed.tree] + seed.tree.top(seed.target)
        frames[head], weights[head] = number_of[seed.frame.name], 1
    passages = []
    for start, passage in sentence_parts(text, np.arange(text.size)):
        words = slice(start, start + len(passage.words))
        passages.append(MarkedPassage(passage, frames[words], weights[words]))
    return names, passages
