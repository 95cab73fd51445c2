"""The order of teaching: a random part first, and then rounds of chosen sentences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from ..data.definitions import OwnDefinitions
from ..data.records import sentence_key
from ..util.diagnostics import counted, logger
from ..util.errors import SemisrlError
from .asking import Teacher, ask
from .course import Course
from .prompts import Prompter, estimated_tokens
from .sentences import Sentence
from .student import Student

# The random part shows the student what has no event, and the user how well it has learned.
_RANDOM_SHARE = 0.2
_ROUNDS = 3
# The tokens of the answer for a sentence with one event, as most chosen sentences have
_REPLY_TOKENS = 80
_SAMPLED_REQUESTS = 25


@dataclass
class Rounds:
    """Chooses and asks until the course has `total` sentences, or the text has no more."""

    course: Course
    student: Student
    definitions: OwnDefinitions
    prompter: Prompter
    total: int
    batch_size: int

    def __post_init__(self) -> None:
        pool = self.student.pool
        available = len(self.course.keys() | set(map(sentence_key, pool.candidates)))
        if not available:
            raise SemisrlError("the raw text has no sentence that is not among the seeds")
        if available < self.total:
            logger.info(f"The raw text has only {counted(available, 'sentence')} to ask about")
        self._takes_all = available <= self.total
        self.total = min(self.total, available)

    def choose_random_part(self) -> None:
        """Choose the first sentences of the pool's random order, as far as there is room."""
        size = self.total if self._takes_all else math.ceil(_RANDOM_SHARE * self.total)
        room, known, drawn = self._unchosen(), self.course.keys(), []
        for candidate in self.student.pool.random[:size]:
            room -= sentence_key(candidate.record.text) not in known
            if room < 0:
                break
            drawn.append(candidate)
        self.course.choose(drawn, at_random=True)

    def choose(self, most: int) -> None:
        """Choose up to `most` further sentences, by what the student has learned so far."""
        if (count := min(most, self._unchosen())) > 0:
            course = self.course
            best = self.student.choose(count, self.definitions, course.records(), course.keys())
            course.choose(best, at_random=False)

    def requests(self, only: Sequence[Sentence] | None = None) -> list[list[Sentence]]:
        """Return the requests for the waiting sentences, or for those among `only`."""
        waiting = self.course.waiting()
        # An earlier run may have chosen more than are wanted now.
        waiting = waiting[: max(len(waiting) + self._unchosen(), 0)]
        wanted = waiting if only is None else [s for s in only if s in waiting]
        return self.course.requests(wanted, self.batch_size)

    def cost(self) -> str | None:
        """Return what is still to be sent, in words, or None if that is nothing."""
        requests, unchosen = self.requests(), max(self._unchosen(), 0)
        sentences = sum(map(len, requests)) + unchosen
        if not sentences:
            return None
        rounds = [min(self._round_size(), left) for left in range(unchosen, 0, -self._round_size())]
        count = len(requests) + sum(math.ceil(size / self.batch_size) for size in rounds)
        sample = self.samples()
        sent = count * mean(estimated_tokens(self.prompter.messages(r)) for r in sample)
        received = _REPLY_TOKENS * sentences
        return (
            f"{counted(sentences, 'sentence')} in {counted(count, 'request')}, with about "
            f"{_rounded(sent):,} tokens, and about {_rounded(received):,} in the replies "
            f"(some servers also bill {_rounded(count * self.prompter.schema_tokens):,} for the "
            "replies' JSON schema)"
        )

    def samples(self) -> list[list[Sentence]]:
        """Return the next requests or, where those are still to be chosen, some earlier ones."""
        requests = self.requests()
        if not requests:
            records = self.course.records()
            earlier = [*self.course.sentences.values()] or [Sentence("1", r) for r in records]
            requests = self.course.requests(earlier, self.batch_size)
        return requests[:_SAMPLED_REQUESTS]

    def run(self, teacher: Teacher, concurrency: int) -> None:
        """Ask about all the sentences, and about each failed one again in smaller requests."""
        has_tried = False
        while self.requests() or self._unchosen() > 0:
            if not self.requests():
                self.choose(self._round_size())
            # The first request goes alone, so that a mistake in the set-up costs only that one.
            only = None if has_tried else self.requests()[0]
            while requests := self.requests(only):
                try:
                    ask(self.course, teacher, self.prompter, requests, concurrency)
                finally:
                    self.course.update()
            if only and len(only) > 1 and not self.course.records():
                raise SemisrlError(
                    f"{teacher.name} gave no usable answer for any of the first "
                    f"{len(only)} sentences, so it is asked no more"
                )
            has_tried = True

    def _unchosen(self) -> int:
        return self.total - len(self.course.keys())

    def _round_size(self) -> int:
        """Return the sentences of a round, which fill whole requests."""
        size = (1 - _RANDOM_SHARE) * self.total / _ROUNDS
        return math.ceil(size / self.batch_size) * self.batch_size


def _rounded(number: float) -> int:
    """Return a number with two significant digits."""
    return round(float(f"{number:.2g}"))
