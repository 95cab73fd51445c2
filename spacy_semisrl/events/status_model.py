"""Learning, from seeds that carry a status, where to depart from the rules.

The model is a multinomial logistic regression whose logits start at the rules' answer. A few seeds
therefore teach it a few new cues, and thousands a corpus's own conventions. What a feature's name
means may not change, since stored models are keyed by it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..data.frames import ACTUAL, STATUSES
from ..syntax.clauses import verb_chain
from ..syntax.examples import TrainingSet
from ..syntax.tree import DependencyTree
from ..util.hashed_words import HashedWords
from .cues import cue_at
from .status import Judgement, StatusRules, attachment_of

_RULE_LOGIT = 2.5
_L2 = 8.0
# A feature's value. A word that may be a cue gets a larger one, so that its weight costs less.
_CUE, _CONTEXT = 4.0, 1.0
_MAX_GOVERNORS = 4
_NEGLIGIBLE = 0.005


class StatusFeature(NamedTuple):
    """A feature of a target, with its value and, if it may be a cue, its token."""

    name: str
    value: float
    word: int | None = None


@dataclass(frozen=True)
class StatusModel:
    """For each feature, a weight for each of STATUSES. The features name words, so are hashed."""

    weights: HashedWords[Sequence[float]]

    def judge(self, rules: StatusRules, word: int) -> Judgement:
        """Return a word's status. Where it is not the rules', the cue is the weightiest word."""
        by_rule = rules.judge(word)
        known = [f for f in _features(rules.tree, word, by_rule) if f.name in self.weights]
        logits = [
            (_RULE_LOGIT if status == by_rule.status else 0)
            + sum(feature.value * self.weights[feature.name][at] for feature in known)
            for at, status in enumerate(STATUSES)
        ]
        best = logits.index(max(logits))
        if STATUSES[best] == by_rule.status:
            return by_rule
        votes = [
            (f.value * self.weights[f.name][best], f.word) for f in known if f.word is not None
        ]
        weight, cue = max(votes, default=(0.0, 0))
        has_cue = STATUSES[best] != ACTUAL and weight > _RULE_LOGIT / 4
        return Judgement(STATUSES[best], cue_at(cue) if has_cue else None)

    def to_state(self) -> dict[str, Any]:
        return {"weights": self.weights.to_state(np.float64)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "StatusModel":
        """Restore what `to_state` returned."""
        return cls(HashedWords.from_state(state["weights"]))


def fit_status_model(training_set: TrainingSet, language: str) -> StatusModel | None:
    """Return a model of the seeds' statuses, or None if none of them differs from the rules'."""
    seeds = training_set.seeds()
    given = {seed.frame.status for seed in seeds}
    if given <= {None}:
        return None
    words = training_set.scheme.event_words(language)
    rules = {tree: StatusRules(tree, words) for tree in {seed.tree for seed in seeds}}
    rows, by_rule, gold = [], [], []
    for seed in seeds:
        # Who marks only the exceptions agrees with the rules on the other seeds.
        if seed.frame.status or ACTUAL not in given:
            word = seed.tree.top(seed.target)
            judged = rules[seed.tree].judge(word)
            rows.append({f.name: f.value for f in _features(seed.tree, word, judged)})
            by_rule.append(STATUSES.index(judged.status))
            gold.append(STATUSES.index(seed.frame.status or judged.status))
    if gold == by_rule:
        return None
    return StatusModel(HashedWords.of(_fitted_weights(rows, by_rule, gold)))


def _fitted_weights(
    rows: list[dict[str, float]], by_rule: list[int], gold: list[int]
) -> dict[str, Sequence[float]]:
    """Minimize the penalized log loss. scikit-learn's own model takes no offset for the logits."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax
    from sklearn.feature_extraction import DictVectorizer

    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(rows)
    one_hot = np.eye(len(STATUSES))
    offsets, truth = _RULE_LOGIT * one_hot[by_rule], one_hot[gold]

    def loss_and_gradient(flat: Any) -> tuple[float, Any]:
        weights = flat.reshape(-1, len(STATUSES))
        log_probabilities = log_softmax(offsets + matrix @ weights, axis=1)
        loss = -(log_probabilities * truth).sum() + _L2 / 2 * (flat @ flat)
        gradient = matrix.T @ (np.exp(log_probabilities) - truth) + _L2 * weights
        return loss, gradient.ravel()

    start = np.zeros(matrix.shape[1] * len(STATUSES))
    fitted = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    return {
        name: weights.round(4).tolist()
        for name, weights in zip(
            vectorizer.feature_names_, fitted.reshape(-1, len(STATUSES)), strict=True
        )
        if np.abs(weights).max() > _NEGLIGIBLE
    }


def _features(tree: DependencyTree, word: int, by_rule: Judgement) -> list[StatusFeature]:
    """Return the features of a target's head, each once."""
    return list({f.name: f for f in _all_features(tree, word, by_rule)}.values())


def _all_features(tree: DependencyTree, word: int, by_rule: Judgement) -> Iterator[StatusFeature]:
    lemmas = tree.lemmas
    yield StatusFeature(f"rule={by_rule.status}", _CONTEXT)
    yield StatusFeature(f"lemma={lemmas[word]}", _CONTEXT)
    yield StatusFeature(f"tag={tree.tags[word]}", _CONTEXT)
    if by_rule.cue:
        yield StatusFeature(f"cue={lemmas[by_rule.cue[0]]} {by_rule.status}", _CUE)
    for height in range(_MAX_GOVERNORS + 1):
        chain = verb_chain(tree, word)
        for child in (child for link in chain for child in tree.children[link]):
            if tree.types[child] in ("adverbial", "attribute", "auxiliary", "function"):
                is_cue = not height and tree.pos[child] in ("ADV", "ADJ", "SCONJ")
                name = f"{'above' if height else 'modifier'}={lemmas[child]}"
                yield StatusFeature(name, _CUE if is_cue else _CONTEXT, child)
            elif tree.types[child] == "subject":
                yield StatusFeature(f"subject={lemmas[child]}", _CONTEXT)
        if tree.word_class(word) == "v":
            yield StatusFeature(f"tense={tree.tags[chain[-1]]} {min(height, 1)}", _CONTEXT)
        attachment = attachment_of(tree, chain[-1])
        if attachment is None or height == _MAX_GOVERNORS:
            break
        word = attachment.governor
        yield StatusFeature(f"ancestor={lemmas[word]}", _CONTEXT, word)
        if not height and attachment.type != "conjunct":
            yield StatusFeature(f"governor={lemmas[word]}", _CUE, word)
