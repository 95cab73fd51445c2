"""Finding targets with a reader too: by a probe on its vectors, their frequency and their roles."""

import random
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit, logit, softmax
from spacy.util import minibatch

from ...data.frames import NO_FRAME, Frame
from ...syntax.examples import TrainingSet, target_of
from ...syntax.lexicon import PredicateInstance
from ...syntax.tree import DependencyTree
from ...util.progress import track
from ..arrays import Floats, Ints
from ..neural.reader import Reader
from ..protocols import FrameModel, ModelContext, RoleModel
from ..text import Target, TextBatch
from .frames import WordFrameModel
from .negatives import Labelled, has_sparse_events, labelled_instances

# The weights of the log-linear model's logits and of the probe's
_WEIGHTS = 0.38, 0.57
# Thresholds of the log-linear model alone, and those of both. A probe of few seeds is shy.
_THRESHOLDS = (0.2, 0.3, 0.34, 0.4), (0.15, 0.22, 0.38, 0.42)
# A word that the log-linear model finds less likely than this is not worth reading its sentence.
_MIN_PROBABILITY = 0.005
_INVERSE_PENALTY, _ITERATIONS = 20.0, 40
# These bound the time of training, and its memory.
_MAX_WORDS, _MAX_NEGATIVES, _RAW_SENTENCES = 150_000, 30_000, 400
_SENTENCES_AT_ONCE, _MIN_TARGETS = 256, 30
_ROUNDS, _PSEUDO_COUNT = 20, 2.0
# A target that has this share of the threshold is asked for its roles, which may yet carry it over.
_DOUBTFUL = 0.85
# Its log odds rise by this weight times its best role's score, less the typical score. A role under
# the second number counts as none.
_ROLE_WEIGHT, _MIN_ROLE = 3.0, 0.1


class Probe(NamedTuple):
    """A logistic regression on a reader's word vectors."""

    weights: Floats
    bias: Floats

    def logits(self, vectors: Floats) -> Floats:
        """Return, for each vector, each frame's log odds against none."""
        return vectors @ self.weights + self.bias


@dataclass(kw_only=True)
class ProbedFrameModel(WordFrameModel):
    """Adds a probe's logits to the log-linear model's.

    Attributes:
        reader: Gives the words their vectors.
        probe: Has a column for each of `seeds.frames`.
        frequencies: How much commoner each frame is in the raw text than among the seeds.
        typical_role: The mean score of a target's best role in the raw text, if that is known.
        role_model: Finds those roles. A target that clearly has one is likelier to be an event.
    """

    reader: Reader
    probe: Probe
    frequencies: Floats
    typical_role: float | None = None
    role_model: RoleModel | None = None

    def predict(
        self,
        text: TextBatch,
        instances: Sequence[PredicateInstance],
        is_given: Sequence[bool],
        threshold: float | None = None,
    ) -> list[tuple[PredicateInstance, str, float]]:
        if self.typical_role is None:
            return super().predict(text, instances, is_given, threshold)
        threshold = threshold or self.threshold
        lowest = _DOUBTFUL * min(threshold, self.threshold)
        predicted = super().predict(text, instances, is_given, lowest)
        for at, best in self._best_roles(text, predicted, is_given).items():
            instance, name, score = predicted[at]
            if best is not None:
                # Rounding may carry a probability past 1.
                odds = logit(min(score, 1)) + _ROLE_WEIGHT * (best - self.typical_role)
                score = float(expit(odds))
            predicted[at] = instance, name if score >= threshold else NO_FRAME, score
        return predicted

    def weigh_by_roles(self, role_model: RoleModel, raw: Sequence[DependencyTree]) -> None:
        """Weigh each target by its roles from now on, if the raw text shows what is typical."""
        self.role_model, text = role_model, TextBatch(raw[:_RAW_SENTENCES])
        instances = [instance for tree in text.trees for instance in self.lexicon.find(tree)]
        is_given = [False] * len(instances)
        predicted = super().predict(text, instances, is_given) if instances else []
        found = self._best_roles(text, predicted, is_given).values()
        if len(scores := [best for best in found if best is not None]) >= _MIN_TARGETS:
            self.typical_role = float(np.mean(scores))

    def _best_roles(
        self,
        text: TextBatch,
        predicted: Sequence[tuple[PredicateInstance, str, float]],
        is_given: Sequence[bool],
    ) -> dict[int, float | None]:
        """Return the best role's score by the index of each target that was found.

        It is None for a frame whose seeds have no role.
        """
        assert self.role_model
        targets = {
            at: Target(instance.tree, target_of(instance.tree, Frame(name, instance.pieces)), name)
            for at, (instance, name, _) in enumerate(predicted)
            if name != NO_FRAME and not is_given[at]
        }
        found = self.role_model.predict(text, list(targets.values()), _MIN_ROLE)
        has_roles = {frame for frame, roles in self.role_model.inventory.items() if roles}
        return {
            at: max((role.score or 0 for role in roles or ()), default=0)
            if target.frame in has_roles
            else None
            for (at, target), roles in zip(targets.items(), found, strict=True)
        }

    def _probabilities(
        self, text: TextBatch, instances: Sequence[PredicateInstance]
    ) -> tuple[Floats, Ints]:
        table, options = super()._probabilities(text, instances)
        totals = table.sum(axis=1, keepdims=True)
        if len(likely := np.flatnonzero(totals >= _MIN_PROBABILITY)):
            heads = _heads(text, [instances[at] for at in likely.tolist()])
            probed = self.reader.word_vectors(text, heads, self.probe.logits)
            own = np.log(table[likely].clip(1e-5) / (1 - totals[likely]).clip(1e-4))
            logits = _WEIGHTS[0] * own + _WEIGHTS[1] * np.take_along_axis(
                probed, options[likely], 1
            )
            table[likely] = softmax(np.insert(logits, 0, 0, axis=1), axis=1)[:, 1:]
        return _shifted(table, self.frequencies[options]), options

    def estimate_frequencies(self, raw: Sequence[DependencyTree], counts: Floats) -> None:
        """Set `frequencies` by expectation maximisation on raw text (Saerens et al. 2002).

        Ten seeds of each frame hide that one may be nine times as common as another. `counts` has
        the seeds of each.
        """
        if not (instances := [instance for tree in raw for instance in self.lexicon.find(tree)]):
            return
        table, options = self._probabilities(TextBatch(raw), instances)
        is_target = table.sum(axis=1) >= self.threshold
        table, options, among_seeds = table[is_target], options[is_target], counts / counts.sum()
        for _ in range(_ROUNDS):
            expected = _shifted(table, self.frequencies[options])
            found = np.bincount(options.ravel(), expected.ravel(), len(counts))
            found = found + _PSEUDO_COUNT * len(counts) * among_seeds
            self.frequencies = (found / found.sum() / among_seeds).astype(np.float32)

    def to_state(self) -> dict[str, Any]:
        own: dict[str, Any] = {"probe": list(self.probe), "frequencies": self.frequencies}
        own["typical_role"] = self.typical_role
        return super().to_state() | own | {"kind": "probed_frames"}

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> Self:
        plain = WordFrameModel.from_state(state, context)
        probed = cls.of(plain, context.reader, Probe(*state["probe"]), state["frequencies"])
        return replace(probed, typical_role=state["typical_role"])

    @classmethod
    def of(cls, plain: WordFrameModel, reader: Reader, probe: Probe, frequencies: Floats) -> Self:
        """Return a log-linear model with a probe added."""
        own = {field.name: getattr(plain, field.name) for field in fields(plain)}
        return cls(**own, reader=reader, probe=probe, frequencies=frequencies)


def with_probe(model: FrameModel, reader: Reader, training_set: TrainingSet) -> FrameModel:
    """Return a trained model with a probe, if its seeds are real text and so can teach one."""
    if not (isinstance(model, WordFrameModel) and model.expanded.expansion.words == "all"):
        return model
    frames = model.seeds.frames
    labelled = _sample(list(labelled_instances(training_set, model.expanded, for_training=True)))
    if {name for _, name, _ in labelled} != {NO_FRAME, *frames}:
        return model
    if not has_sparse_events(training_set):
        # The screen would save little here, and it rules out new words that the probe knows.
        model.expanded.screen = None
    probed = ProbedFrameModel.of(
        model, reader, _fit_probe(reader, labelled, frames), np.ones(len(frames), np.float32)
    )
    probed.threshold = round(float(np.interp(model.threshold, *_THRESHOLDS)), 2)
    counts = np.zeros(len(frames), np.float32)
    for (frame, _), count in model.seeds.counts.items():
        counts[frames.index(frame)] += count
    if len(frames) > 1:
        probed.estimate_frequencies(training_set.raw_sample[:_RAW_SENTENCES], counts)
    return probed


def _sample(labelled: list[Labelled]) -> list[Labelled]:
    """Return the instances of as many trees as can be read, with a weighted sample of negatives."""
    generator = random.Random(0)
    # Every frame keeps an example, however rare it is.
    kept = set({name: instance.tree for instance, name, _ in labelled}.values())
    trees, words = list(dict.fromkeys(instance.tree for instance, _, _ in labelled)), 0
    for tree in generator.sample(trees, len(trees)):
        if (words := words + len(tree)) <= _MAX_WORDS:
            kept.add(tree)
    positives = [item for item in labelled if item[0].tree in kept and item[1] != NO_FRAME]
    negatives = [item for item in labelled if item[0].tree in kept and item[1] == NO_FRAME]
    drawn = generator.sample(negatives, min(len(negatives), _MAX_NEGATIVES))
    return positives + [
        (i, name, len(negatives) / len(drawn) * weight) for i, name, weight in drawn
    ]


def _fit_probe(reader: Reader, labelled: Sequence[Labelled], frames: Sequence[str]) -> Probe:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    by_tree: dict[DependencyTree, list[Labelled]] = {}
    for item in labelled:
        by_tree.setdefault(item[0].tree, []).append(item)
    blocks = []
    for trees in minibatch(track(by_tree, "Reading the annotations"), _SENTENCES_AT_ONCE):
        text, instances = TextBatch(trees), [item[0] for tree in trees for item in by_tree[tree]]
        blocks.append(reader.word_vectors(text, _heads(text, instances)))
    _, names, weights = zip(*(item for items in by_tree.values() for item in items), strict=True)
    vectors, number_of = np.concatenate(blocks), {f: n for n, f in enumerate([NO_FRAME, *frames])}
    blocks.clear()
    mean, scale = vectors.mean(axis=0), vectors.std(axis=0).clip(1e-6) * vectors.shape[1] ** 0.5
    vectors -= mean
    vectors /= scale
    with warnings.catch_warnings():
        # Stopping early is part of its regularisation.
        warnings.simplefilter("ignore", ConvergenceWarning)
        regression = LogisticRegression(C=_INVERSE_PENALTY, max_iter=_ITERATIONS)
        regression.fit(vectors, [number_of[name] for name in names], weights)
    table = np.column_stack([regression.coef_ / scale, regression.intercept_])
    # With two classes, its one row is the log odds already.
    table = (table[1:] - table[0] if len(frames) > 1 else table).astype(np.float32)
    return Probe(table[:, :-1].T.copy(), table[:, -1] - table[:, :-1] @ mean)


def _heads(text: TextBatch, instances: Sequence[PredicateInstance]) -> Ints:
    return np.array([text.starts[i.tree] + i.tree.top(i.target) for i in instances], np.int64)


def _shifted(table: Floats, factors: Floats) -> Floats:
    """Return each row's probabilities in proportion to the factors, with the same sum."""
    weighted = table * factors
    return weighted * (table.sum(axis=1) / weighted.sum(axis=1).clip(1e-30))[:, None]
