"""Role labeling with a reader too, which is asked for each role that a target may have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

from ...syntax.examples import TrainingSet
from ...syntax.phrases import without_punctuation
from ..arrays import NONE
from ..loglinear.fillers import Filler
from ..neural.reader import Reader
from ..protocols import ModelContext, RoleModel
from ..text import Target, TextBatch
from .roles import HeadRoleModel

# The reader's share of a filler's probability. A background teaches only the log-linear model.
_SHARE, _SHARE_WITH_BACKGROUND = 0.55, 0.3
# Less likely fillers of either model are left out.
_FLOOR = 0.01
# A question costs as much as parsing its sentence twice. So a role is asked for only if the
# log-linear model expects this many fillers of it.
_MIN_EXPECTED = 0.11
# Fine-tuning makes the reader too sure. Its logits, and those of the mixture, are multiplied by
# these, which were fitted on the dev parts of CASIE and PHEE.
_READER_SLOPE, _MIXTURE_SLOPE = 0.8, 0.75
_MAX_LOGIT = 50.0


@dataclass(kw_only=True)
class QuestionRoleModel(HeadRoleModel):
    """Averages the log-linear model's probability of each span with the reader's.

    The reader may answer with any span, so a wrong parse need not lose a role.

    Attributes:
        reader: Answers the questions.
        share: The reader's weight in the average.
    """

    reader: Reader
    share: float

    def _fillers(
        self, text: TextBatch, targets: Sequence[Target], threshold: float
    ) -> Iterator[tuple[int, Filler]]:
        by_role: dict[tuple[int, str], list[Filler]] = {}
        for decision, filler in super()._fillers(text, targets, _FLOOR):
            by_role.setdefault((decision, filler.name), []).append(filler)
        for (decision, role), fillers in by_role.items():
            target = targets[decision]
            if role in self.reader.questions.get(target.frame, ()):
                fillers = self._mixed(text, target, role, fillers)
            yield from ((decision, filler) for filler in fillers if filler.score >= threshold)

    def _mixed(self, text: TextBatch, target: Target, role: str, own: list[Filler]) -> list[Filler]:
        """Return a role's fillers by both models. `own` has the log-linear model's, best first."""
        by_edges = {(filler.ends[0], filler.ends[1]): filler for filler in own[::-1]}
        scores = {edges: (1 - self.share) * filler.score for edges, filler in by_edges.items()}
        is_asked = sum(filler.score for filler in own) >= _MIN_EXPECTED
        for first, last, probability in self._answers(text, target, role) if is_asked else ():
            if self.edges is None:
                # The user chose a style of spans, so an answer counts for a filler that it heads.
                within = (filler for filler in own if first <= filler.head <= last)
                if not (filler := next(within, None)):
                    continue
                first, last = filler.ends[:2]
            elif (first, last) not in by_edges:
                head = self._head_of(text, target, first, last)
                ends = [first, last, NONE, NONE]
                if self.style.relatives == "both":
                    ends = self._with_pronoun(text, target, head, ends[:2])
                by_edges[first, last] = Filler(role, ends, head, 0.0)
            scores[first, last] = scores.get((first, last), 0) + self.share * probability
        calibrated = expit(_MIXTURE_SLOPE * logit(np.minimum(list(scores.values()), 0.999)))
        pairs = zip(scores, calibrated.tolist(), strict=True)
        return [by_edges[edges]._replace(score=score) for edges, score in pairs]

    def _answers(
        self, text: TextBatch, target: Target, role: str
    ) -> Iterator[tuple[int, int, float]]:
        """Yield the first and last word of each likely answer, and its probability."""
        passage, logits = self.reader.answer(text, target, role)
        logits = np.minimum(_READER_SLOPE * logits.astype(np.float64), _MAX_LOGIT)
        odds = np.triu(np.outer(*np.exp(logits.T)))
        rivals = odds.sum()
        if role in self.roles.repeated:
            # A span competes only with those that start before its end and end after its start.
            rivals = np.flip(np.flip(odds.cumsum(axis=0), 1).cumsum(axis=1), 1).T
        probabilities = odds / (1 + rivals)
        start = text.starts[target.tree]
        for first, last in np.argwhere(probabilities >= _FLOOR).tolist():
            words = without_punctuation(target.tree, passage.words[first : last + 1])
            if target.tree.types[words[0]] != "punctuation":
                yield start + words[0], start + words[-1], float(probabilities[first, last])

    def _head_of(self, text: TextBatch, target: Target, first: int, last: int) -> int:
        """Return the content word of a span: "mill" of "for a mill"."""
        start = text.starts[target.tree]
        head = start + target.tree.top(range(first - start, last + 1 - start))
        while (content := int(text.words.contents[head])) != head and first <= content <= last:
            head = content
        return head

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"kind": "question_roles", "share": self.share}

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> Self:
        return cls.of(HeadRoleModel.from_state(state, context), context.reader, state["share"])

    @classmethod
    def of(cls, plain: HeadRoleModel, reader: Reader, share: float) -> Self:
        """Return a log-linear model with a reader added."""
        own = {field.name: getattr(plain, field.name) for field in fields(plain)}
        return cls(**own, reader=reader, share=share)


def with_questions(model: RoleModel, reader: Reader, training_set: TrainingSet) -> RoleModel:
    """Return a trained model that asks the reader too, if that has learned any questions."""
    if not (isinstance(model, HeadRoleModel) and reader.questions):
        return model
    share = _SHARE_WITH_BACKGROUND if training_set.background else _SHARE
    return QuestionRoleModel.of(model, reader, share)
