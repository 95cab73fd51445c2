"""Role labeling with a reader too, which is asked for each role that a target may have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

from ...syntax.examples import TrainingSet
from ...syntax.phrases import without_punctuation
from ...util.diagnostics import logger
from ..arrays import NONE, Floats
from ..loglinear.fillers import Filler
from ..neural.passages import passage_around
from ..neural.reader import Query, Reader
from ..protocols import ModelContext, RoleModel
from ..text import Target, TextBatch
from .negatives import show_any_word
from .roles import HeadRoleModel

# Unless a comment says otherwise, these were fitted on the dev parts of CASIE, PHEE and WLP.
# The reader's share of the log odds rises with the seeds' fillers. A background teaches only the
# log-linear model.
_FILLERS, _SHARES, _SHARE_WITH_BACKGROUND = (15, 45, 5_000), (0.25, 0.58, 0.78), 0.3
_SLOPE = 0.95
# Few seeds make both models overlook fillers in new text, which the bias makes up for. They also
# make them too sure of the others, so log odds above the threshold's are damped, which changes no
# decision. Both corrections fade as the fillers grow from 10 ** 2 to 10 ** 4.
_POWERS_OF_TEN, _BIASES, _DAMPINGS = (2, 4), (0.7, -0.1), (0.45, 0.8)
# Typed seeds teach a reader their few patterns, and make the log-linear model bold in real text.
# These two were chosen on model-labelled newswire.
_SHARE_IF_TYPED, _BIAS_IF_TYPED = 0.3, 0.2
# The threshold, as a share of the log-linear model's, whose scores run higher. A new head is shy
# even of roles that are the parse's arguments, so its threshold does not rise with that model's.
_THRESHOLD_SHARE, _ONE_PASS_THRESHOLD = 0.88, 0.24
# Less likely fillers of either model are left out. Each model gives this much to any span, so that
# neither has a veto.
_FLOOR = 0.01
# A question costs as much as parsing its sentence twice. So a role that has one of its own is asked
# for only if the log-linear model expects this many fillers of it.
_MIN_EXPECTED = 0.08
# For the same reason, it reads only this many words beyond the fillers that are so likely.
_MARGIN, _MIN_READ = 8, 0.02
# A reader is not asked if it leaves less than this share of the roles in so many of the seeds.
_MIN_KEPT, _CHECKED_SEEDS = 0.8, 120
# Fine-tuning makes the reader too sure, so its logits are multiplied by this.
_READER_SLOPE = 0.8
_MAX_LOGIT = 50.0
_OWN_FIELDS = "share", "bias", "damping"


@dataclass(kw_only=True)
class QuestionRoleModel(HeadRoleModel):
    """Adds the reader's log odds of each span to the log-linear model's.

    The reader may answer with any span, so a wrong parse need not lose a role.

    Attributes:
        reader: Answers the questions.
        share: The reader's weight in the sum.
        bias: Is added to the sum.
        damping: Multiplies the part of that which exceeds the threshold's log odds.
    """

    reader: Reader
    share: float
    bias: float
    damping: float

    def with_loglinear(self, plain: HeadRoleModel) -> Self:
        """Return the same model with another log-linear part."""
        own = {name: getattr(self, name) for name in _OWN_FIELDS}
        return self.of(replace(plain, threshold=self.threshold), self.reader, **own)

    def _fillers(
        self, text: TextBatch, targets: Sequence[Target], threshold: float
    ) -> Iterator[tuple[int, Filler]]:
        # The frame model may have asked for the same targets' roles already.
        known: dict[Target, list[Filler]] = text.cached(self._fillers, dict)
        if new := [target for target in dict.fromkeys(targets) if target not in known]:
            known.update((target, []) for target in new)
            for decision, filler in chain(*self.joined_and_unasked(text, new)):
                known[new[decision]].append(filler)
        for decision, target in enumerate(targets):
            yield from ((decision, filler) for filler in known[target] if filler.score >= threshold)

    def joined_and_unasked(
        self, text: TextBatch, targets: Sequence[Target]
    ) -> tuple[list[tuple[int, Filler]], list[tuple[int, Filler]]]:
        """Return the fillers that both models scored, and the rest, with their targets' indexes."""
        by_role: dict[tuple[int, str], list[Filler]] = {}
        for decision, filler in super()._fillers(text, targets, _FLOOR):
            by_role.setdefault((decision, filler.name), []).append(filler)
        queries = {
            (decision, role): query
            for decision, target in enumerate(targets)
            for role in self.reader.questions.get(target.frame, ())
            if (query := self._query(text, target, role, by_role.get((decision, role), ())))
        }
        answers = self.reader.answers(list(queries.values()))
        joined = [
            (key[0], filler)
            for (key, query), logits in zip(queries.items(), answers, strict=True)
            for filler in self._joined(text, query, logits, by_role.pop(key, []))
        ]
        return joined, [(key[0], filler) for key, own in by_role.items() for filler in own]

    def _query(
        self, text: TextBatch, target: Target, role: str, own: Sequence[Filler]
    ) -> Query | None:
        """Return the query for a role, unless the log-linear model's fillers make it needless."""
        passage = text.cached((passage_around, target), lambda: passage_around(text, target))
        if self.reader.columns:
            return Query(target, role, passage)
        if sum(filler.score for filler in own) < _MIN_EXPECTED:
            return None
        likely = (filler for filler in own if filler.score > _MIN_READ)
        edges = [edge - text.starts[target.tree] for filler in likely for edge in filler.ends[:2]]
        return Query(target, role, passage.cropped([*target.words, *edges], _MARGIN, _MARGIN))

    def _joined(
        self, text: TextBatch, query: Query, logits: Floats, own: list[Filler]
    ) -> list[Filler]:
        """Return a role's fillers by both models. `own` has the log-linear model's, best first."""
        target = query.target
        by_edges = {(filler.ends[0], filler.ends[1]): filler for filler in own[::-1]}
        answered: dict[tuple[int, int], float] = {}
        for first, last, probability in self._spans(text, query, logits):
            if self.edges is None:
                # The user chose a style of spans, so an answer counts for a filler that it heads.
                within = (filler for filler in own if first <= filler.head <= last)
                if not (filler := next(within, None)):
                    continue
                first, last = filler.ends[:2]
            elif (first, last) not in by_edges:
                # An answer that runs across the target is a whole clause, which is seldom a role.
                if first <= text.starts[target.tree] + target.words[0] <= last:
                    continue
                head = self._head_of(text, target, first, last)
                ends = [first, last, NONE, NONE]
                if self.style.relatives == "both":
                    ends = self._with_pronoun(text, target, head, ends[:2])
                by_edges[first, last] = Filler(query.role, ends, head, 0.0)
            answered[first, last] = answered.get((first, last), 0) + probability
        if not by_edges:
            return []
        table = np.array([(f.score, answered.get(edges, 0)) for edges, f in by_edges.items()])
        log_odds = np.log((table + _FLOOR) / (1 - table.clip(max=1) + _FLOOR))
        weighted = (1 - self.share) * log_odds[:, 0] + self.share * log_odds[:, 1]
        total = _SLOPE * weighted + self.bias
        excess = (total - logit(self.threshold)).clip(min=0)
        scores = expit(total - (1 - self.damping) * excess).tolist()
        return [f._replace(score=p) for f, p in zip(by_edges.values(), scores, strict=True)]

    def _spans(
        self, text: TextBatch, query: Query, logits: Floats
    ) -> Iterator[tuple[int, int, float]]:
        """Yield the first and last word of each likely answer, and its probability."""
        logits = np.minimum(_READER_SLOPE * logits.astype(np.float64), _MAX_LOGIT)
        odds = np.triu(np.outer(*np.exp(logits.T)))
        rivals = odds.sum()
        if query.role in self.roles.repeated:
            # A span competes only with those that start before its end and end after its start.
            rivals = np.flip(np.flip(odds.cumsum(axis=0), 1).cumsum(axis=1), 1).T
        probabilities = odds / (1 + rivals)
        tree, start = query.target.tree, text.starts[query.target.tree]
        for first, last in np.argwhere(probabilities >= _FLOOR).tolist():
            words = without_punctuation(tree, query.passage.words[first : last + 1])
            if tree.types[words[0]] != "punctuation":
                yield start + words[0], start + words[-1], float(probabilities[first, last])

    def _head_of(self, text: TextBatch, target: Target, first: int, last: int) -> int:
        """Return the content word of a span: "mill" of "for a mill"."""
        start = text.starts[target.tree]
        head = start + target.tree.top(range(first - start, last + 1 - start))
        while (content := int(text.words.contents[head])) != head and first <= content <= last:
            head = content
        return head

    def to_state(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in _OWN_FIELDS}
        return super().to_state() | own | {"kind": "question_roles"}

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> Self:
        plain = HeadRoleModel.from_state(state, context)
        return cls.of(plain, context.reader, **{name: state[name] for name in _OWN_FIELDS})

    @classmethod
    def of(cls, plain: HeadRoleModel, reader: Reader, **added: Any) -> Self:
        """Return a log-linear model with a reader added."""
        own = {field.name: getattr(plain, field.name) for field in fields(plain)}
        return cls(**own, reader=reader, **added)


def with_questions(model: RoleModel, reader: Reader, training_set: TrainingSet) -> RoleModel:
    """Return a trained model that asks the reader too, if that has learned to answer."""
    if not (isinstance(model, HeadRoleModel) and reader.questions):
        return model
    fillers = sum(len(seed.frame.roles) for seed in training_set.seeds())
    share = float(np.interp(fillers, _FILLERS, _SHARES))
    if training_set.background:
        share = _SHARE_WITH_BACKGROUND
    power = np.log10(max(fillers, 1))
    bias, damping = (float(np.interp(power, _POWERS_OF_TEN, ends)) for ends in (_BIASES, _DAMPINGS))
    asking = QuestionRoleModel.of(model, reader, share=share, bias=bias, damping=damping)
    by_role = round(_THRESHOLD_SHARE * model.threshold, 2)
    asking.threshold = _ONE_PASS_THRESHOLD if reader.columns else by_role
    seeds = training_set.seeds()[:_CHECKED_SEEDS]
    targets = [Target(seed.tree, seed.target, seed.frame.name) for seed in seeds]
    text = TextBatch(target.tree for target in targets)
    # The bias and the lower threshold would hide that a reader gives no answers.
    strict = replace(asking, bias=0, threshold=model.threshold)
    own, joined = (sum(map(len, filter(None, m.predict(text, targets)))) for m in (model, strict))
    if joined < _MIN_KEPT * own:
        logger.warning(
            f"{reader.name} has not learned even the seeds' roles, so it helps only to find "
            "targets. Give it more --steps, or give --encoder another model"
        )
        return model
    if not show_any_word(training_set):
        return replace(asking, share=min(share, _SHARE_IF_TYPED), bias=_BIAS_IF_TYPED)
    return asking
