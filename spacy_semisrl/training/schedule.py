"""Which exercises a reader gets, how often, and in what order."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from random import Random
from typing import NamedTuple

from spacy.training.batchers import minibatch_by_words

from .exercises import Exercise, MarkedPassage, Question

Batch = list[Exercise]


class _Budget(NamedTuple):
    """How many word pieces fine-tuning reads: many epochs of a few seeds, and few of thousands.

    Attributes:
        typical: It reads the geometric mean of this number and one epoch's.
        min_epochs: It reads at least so many epochs, up to `most`.
        most: The limit, which keeps training within an hour on one core.
    """

    typical: int
    min_epochs: float
    most: int


_FOR_ROLES, _FOR_TARGETS = _Budget(400_000, 4, 1_000_000), _Budget(160_000, 2.5, 200_000)
_MAX_EPOCHS = 16
# Batches grow within these numbers of pieces, so that there are about this many of each kind.
_BATCH_SIZES, _STEPS = (170, 500), 220
# A role that a frame seldom has is seldom asked for, but must still learn to stay empty.
_MIN_RATE = 0.05
# A question's passage is cropped, as it will be in labelling, with margins in this range.
_MARGINS = 2, 8


def planned_batches(
    questions: Sequence[Question],
    passages: Sequence[MarkedPassage],
    steps: int | None,
    *,
    is_by_role: bool,
) -> list[Batch]:
    """Return all the batches of fine-tuning, or just `steps` of them. Each is of one kind.

    `is_by_role` says that each question is about one role.
    """
    generator = Random(0)
    for_roles = partial(_epoch_by_role, questions, generator) if is_by_role else lambda: questions
    for_targets = partial(_epoch_of_passages, passages, generator)

    def batches() -> Iterator[Batch]:
        while timed := [
            *_timed(for_roles, _FOR_ROLES, generator),
            *_timed(for_targets, _FOR_TARGETS, generator),
        ]:
            yield from (batch for _, batch in sorted(timed, key=lambda pair: pair[0]))
            if steps is None:
                return

    return list(islice(batches(), steps))


def _timed(
    epoch: Callable[[], Sequence[Exercise]], budget: _Budget, generator: Random
) -> Iterator[tuple[float, Batch]]:
    """Yield all the batches of one kind, each with the share of them that goes before it."""
    in_epoch, read = sum(exercise.size for exercise in epoch()), 0
    total = max((budget.typical * in_epoch) ** 0.5, budget.min_epochs * in_epoch)
    total = min(total, _MAX_EPOCHS * in_epoch, budget.most)
    size = round(min(max(total / _STEPS, _BATCH_SIZES[0]), _BATCH_SIZES[1]))
    while read < total:
        # Exercises of similar length go together, as padding costs as much as words.
        by_size = sorted(epoch(), key=lambda e: e.size * generator.uniform(1, 1.15))
        batches = list(minibatch_by_words(by_size, size, 0, get_length=lambda e: e.size))
        for batch in generator.sample(batches, len(batches)):
            if read < total:
                yield read / total, batch
                read += sum(exercise.size for exercise in batch)


def _epoch_by_role(questions: Sequence[Question], generator: Random) -> list[Question]:
    """Return the questions that have an answer and as many others, mostly of common roles."""
    answered = [question for question in questions if question.answers]
    asked, filled = (
        Counter((q.target.frame, *q.roles) for q in qs) for qs in (questions, answered)
    )

    def waiting_time(question: Question) -> float:
        key = question.target.frame, *question.roles
        return generator.expovariate(filled[key] / asked[key] + _MIN_RATE)

    def cropped(question: Question) -> Question:
        # Another role's filler stands for the wrong guesses of the log-linear model.
        every = [span for spans in question.fillers.values() for span in spans]
        other = generator.sample(every, min(len(every), 1))
        spans = question.target.words, *question.spans_of(*question.roles), *other
        margins = generator.randint(*_MARGINS), generator.randint(*_MARGINS)
        passage = question.passage.cropped([word for span in spans for word in span], *margins)
        return question._replace(passage=passage)

    empty = sorted((question for question in questions if not question.answers), key=waiting_time)
    return list(map(cropped, answered + empty[: len(answered)]))


def _epoch_of_passages(passages: Sequence[MarkedPassage], generator: Random) -> list[MarkedPassage]:
    """Return the passages that have a target, and at most as many others."""
    marked = [passage for passage in passages if passage.frames.any()]
    empty = [passage for passage in passages if not passage.frames.any()]
    return marked + generator.sample(empty, min(len(empty), len(marked)))
