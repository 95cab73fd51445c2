"""The questions that a reader is fine-tuned on, and the order in which it gets them."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from spacy.training.batchers import minibatch_by_words

from ..data.frames import NO_FRAME
from ..models.neural.passages import Passage, passage_around
from ..models.seeds.gold import CONTINUED, gold_fillers
from ..models.text import Target, TextBatch
from ..syntax.examples import TrainingSet
from .weights import LOGLINEAR_WEIGHTS

# Fine-tuning reads the geometric mean of one epoch's pieces and this many: several epochs of a few
# seeds, and one of a thousand sentences. The bounds keep it within minutes on a CPU.
_TYPICAL_PIECES, _MAX_EPOCHS, _MAX_PIECES = 120_000, 5, 500_000
# Batches grow within these numbers of pieces, so that there are about this many.
_BATCH_SIZES, _STEPS = (200, 800), 150
_PIECES_OF_WORD, _PIECES_OF_QUESTION = 1.25, 13
# A role that a frame seldom has is seldom asked for, but must still learn to stay empty.
_MIN_RATE = 0.05


class Question(NamedTuple):
    """One role of one annotated target. Spans are the first and last word in the passage.

    Attributes:
        answers: The role's fillers, if it has any.
        ignored: Their later pieces, and fillers that the passage has only a part of.
    """

    target: Target
    role: str
    passage: Passage
    answers: list[tuple[int, int]]
    ignored: list[tuple[int, int]]
    weight: float

    @property
    def size(self) -> int:
        """About how many word pieces it has."""
        return round(_PIECES_OF_WORD * len(self.passage.words)) + _PIECES_OF_QUESTION


def questions_in(training_set: TrainingSet) -> list[Question]:
    """Return a question for each seed and each role that some seed of its frame has."""
    seeds = [e for e in training_set.with_known_roles() if e.is_seed and e.frame.name != NO_FRAME]
    text = TextBatch(seed.tree for seed in seeds)
    fillers: list[dict[str, list[tuple[int, int]]]] = [{} for _ in seeds]
    roles: dict[str, set[str]] = {seed.frame.name: set() for seed in seeds}
    for filler in gold_fillers(text, seeds):
        fillers[filler.decision].setdefault(filler.name, []).append((filler.first, filler.last))
        roles[seeds[filler.decision].frame.name].add(filler.name.removesuffix(CONTINUED))
    questions = []
    for seed, own in zip(seeds, fillers, strict=True):
        target = Target(seed.tree, seed.target, seed.frame.name)
        passage = passage_around(text, target)
        start, length = text.starts[seed.tree] + passage.words.start, len(passage.words)
        for role in sorted(roles[target.frame]):
            firsts, later = (
                [(first - start, last - start) for first, last in own.get(label, ())]
                for label in (role, role + CONTINUED)
            )
            answers = [(first, last) for first, last in firsts if first >= 0 and last < length]
            ignored = [span for span in (*firsts, *later) if span not in answers]
            weight = LOGLINEAR_WEIGHTS(seed)
            questions.append(Question(target, role, passage, answers, ignored, weight))
    return questions


def planned_batches(questions: Sequence[Question], steps: int | None) -> list[list[Question]]:
    """Return all the batches of fine-tuning, or just `steps` of them."""
    generator = random.Random(0)
    in_epoch = sum(question.size for question in _epoch(questions, generator))
    total = max(in_epoch, (_TYPICAL_PIECES * in_epoch) ** 0.5)
    total = min(total, _MAX_EPOCHS * in_epoch, _MAX_PIECES)
    size = round(min(max(total / _STEPS, _BATCH_SIZES[0]), _BATCH_SIZES[1]))

    def batches() -> Iterator[list[Question]]:
        while in_epoch:
            # Questions of similar length go together, as padding costs as much as words.
            epoch = sorted(
                _epoch(questions, generator), key=lambda q: q.size * generator.uniform(1, 1.15)
            )
            groups = list(minibatch_by_words(epoch, size, 0, get_length=lambda q: q.size))
            yield from generator.sample(groups, len(groups))

    if steps is not None:
        return list(islice(batches(), steps))
    planned = []
    for batch in batches():
        planned.append(batch)
        if (total := total - sum(question.size for question in batch)) <= 0:
            break
    return planned


def _epoch(questions: Sequence[Question], generator: random.Random) -> list[Question]:
    """Return the questions that have an answer and as many others, mostly of common roles."""
    answered = [question for question in questions if question.answers]
    asked, filled = (Counter((q.target.frame, q.role) for q in qs) for qs in (questions, answered))

    def waiting_time(question: Question) -> float:
        key = question.target.frame, question.role
        return generator.expovariate(filled[key] / asked[key] + _MIN_RATE)

    empty = sorted((question for question in questions if not question.answers), key=waiting_time)
    return answered + empty[: len(answered)]
