"""Learning the attributes of events that the seeds mark: the status, and the user's own.

Each attribute has a multinomial logistic regression over the words around a target. The logits of
the status start at the rules' answer. A few seeds therefore teach it a few new cues, and thousands
a corpus's own conventions.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.frames import ACTUAL, STATUSES, Frame
from ..syntax.examples import TrainingExample, TrainingSet, target_of
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics
from ..util.hashed_words import HashedWords
from .attribute_features import (
    GOVERNOR,
    Feature,
    attribute_features,
    features_of_value,
    status_features,
)
from .cues import cue_at
from .status import Judgement, StatusRules

_RULE_LOGIT = 2.5
# The status has good rules to fall back on, and another attribute has only its seeds.
_L2_OF_STATUS, _L2 = 8.0, 2.0
_NEGLIGIBLE = 0.005
# The value of an attribute that none of its values fits
_NONE = ""


@dataclass(frozen=True)
class AttributeModel:
    """For each feature, a weight for each value. The features name words, so are hashed."""

    values: Sequence[str]
    weights: HashedWords[Sequence[float]]

    def logits(self, features: Iterable[Feature]) -> NDArray[np.float64]:
        logits = np.zeros(len(self.values))
        for feature in features:
            if feature.name in self.weights:
                logits += feature.value * np.asarray(self.weights[feature.name])
        return logits

    def judge(self, rules: StatusRules, word: int) -> Judgement:
        """Return a word's status. Where it is not the rules', the cue is the weightiest word."""
        by_rule = rules.judge(word)
        features = status_features(rules.tree, word, by_rule)
        logits = self.logits(features)
        logits[STATUSES.index(by_rule.status)] += _RULE_LOGIT
        best = int(logits.argmax())
        if STATUSES[best] == by_rule.status:
            return by_rule
        votes: dict[int, float] = defaultdict(float)
        for feature in features:
            if feature.word is not None:
                votes[feature.word] += self.logits([feature])[best]
        cue = max(votes, key=votes.__getitem__, default=0)
        has_cue = STATUSES[best] != ACTUAL and votes[cue] > _RULE_LOGIT / 4
        return Judgement(STATUSES[best], cue_at(cue) if has_cue else None)

    def to_state(self) -> dict[str, Any]:
        return {"values": list(self.values), "weights": self.weights.to_state(np.float64)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "AttributeModel":
        """Restore what `to_state` returned. A model of the status may lack its values."""
        return cls(state.get("values", STATUSES), HashedWords.from_state(state["weights"]))

    @classmethod
    def fit(
        cls,
        values: Sequence[str],
        examples: Sequence[tuple[Sequence[Feature], str]],
        l2: float,
        by_rule: Sequence[str] = (),
    ) -> "AttributeModel":
        """Learn from features with their right value and, for the status, with the rules'."""
        from scipy.sparse import identity, kron

        from .choices import fitted_weights, matrix_of

        matrix, names = matrix_of([{f.name: f.value for f in features} for features, _ in examples])
        starts = np.arange(len(examples), dtype=np.int64) * len(values)
        offsets = np.zeros(len(examples) * len(values))
        if by_rule:
            offsets[starts + np.fromiter(map(values.index, by_rule), np.int64)] = _RULE_LOGIT
        gold = starts + np.fromiter((values.index(value) for _, value in examples), np.int64)
        options = kron(matrix, identity(len(values)), format="csr")
        fitted = fitted_weights(options, offsets, starts, gold, l2).reshape(-1, len(values))
        weights = {
            name: row.round(4).tolist()
            for name, row in zip(names, fitted, strict=True)
            if np.abs(row).max() > _NEGLIGIBLE
        }
        return cls(values, HashedWords.of(weights))


# For each frame, the model of each of its attributes
AttributeModels = dict[str, dict[str, AttributeModel]]


def fit_status_model(training_set: TrainingSet, language: str) -> AttributeModel | None:
    """Return a model of the seeds' statuses, or None if none of them differs from the rules'."""
    seeds = training_set.seeds()
    given = {seed.frame.status for seed in seeds}
    if given <= {None}:
        return None
    words = training_set.scheme.event_words(language)
    rules = {tree: StatusRules(tree, words) for tree in {seed.tree for seed in seeds}}
    examples, by_rule = [], []
    for seed in seeds:
        # Who marks only the exceptions agrees with the rules on the other seeds.
        if seed.frame.status or ACTUAL not in given:
            word = seed.tree.top(seed.target)
            judged = rules[seed.tree].judge(word)
            features = status_features(seed.tree, word, judged)
            features = [feature for feature in features if not feature.name.startswith(GOVERNOR)]
            examples.append((features, seed.frame.status or judged.status))
            by_rule.append(judged.status)
    if [status for _, status in examples] == by_rule:
        return None
    return AttributeModel.fit(STATUSES, examples, _L2_OF_STATUS, by_rule)


def fit_attribute_models(
    training_set: TrainingSet, language: str, diagnostics: Diagnostics
) -> AttributeModels:
    """Return a model of each attribute that seeds mark, and report the values that none has."""
    seeds_of: dict[str, list[TrainingExample]] = defaultdict(list)
    for seed in training_set.seeds():
        seeds_of[seed.frame.name].append(seed)
    models: AttributeModels = {}
    for frame, seeds in seeds_of.items():
        definition = training_set.definitions.get(frame)
        declared = definition.attributes if definition else {}
        marked = {name: None for seed in seeds for name in seed.frame.attributes}
        features = [_features_of(seed, language) for seed in seeds] if marked else []
        for name in declared | marked:
            seen = {seed.frame.attributes.get(name, _NONE) for seed in seeds} - {_NONE}
            if unseen := [value for value in declared.get(name, ()) if value not in seen]:
                kind = "Values of attributes with no example, which will hardly be found"
                diagnostics.add(kind, frame, f"{name}: {', '.join(unseen)}")
            if not seen:
                continue
            # A teacher leaves out what none fits. A person does if they mark only one value, and
            # otherwise has said nothing.
            examples = [
                (found, seed.frame.attributes.get(name, _NONE))
                for seed, found in zip(seeds, features, strict=True)
                if name in seed.frame.attributes or seed.teacher or len(seen) == 1
            ]
            values = sorted({*unseen, *(value for _, value in examples)})
            examples += [(features_of_value(value), value) for value in values if value]
            models.setdefault(frame, {})[name] = AttributeModel.fit(values, examples, _L2)
    return models


def with_attributes(
    tree: DependencyTree, frames: Iterable[Frame], models: AttributeModels
) -> list[Frame]:
    """Return a tree's frames with the attributes that they lack."""
    if not models:
        return list(frames)
    rules = StatusRules(tree, tree.scheme.event_words(tree.doc.lang_))

    def completed(frame: Frame) -> Frame:
        if models.get(frame.name, {}).keys() <= frame.attributes.keys():
            return frame
        features = attribute_features(rules, tree.top(target_of(tree, frame)))
        found = {
            name: value
            for name, model in models[frame.name].items()
            if (value := model.values[int(model.logits(features).argmax())])
        }
        return replace(frame, attributes=found | dict(frame.attributes))

    return list(map(completed, frames))


def _features_of(seed: TrainingExample, language: str) -> list[Feature]:
    rules = StatusRules(seed.tree, seed.tree.scheme.event_words(language))
    return attribute_features(rules, seed.tree.top(seed.target))
