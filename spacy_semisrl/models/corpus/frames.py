"""Target and frame identification by log-linear models over a lexicon."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from ...data.frames import NO_FRAME, UNNAMED
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.lexicon import PredicateInstance, PredicateType
from ..arrays import NONE, Hashes, Ints, Mask, hashes
from ..batch import CandidateBatch, binary_batch
from ..ensemble import Ensemble
from ..loglinear.features import TARGET_FEATURES, target_features
from ..loglinear.scorer import (
    AdaGradSettings,
    LogLinearScorer,
    ensemble_state,
    load_ensemble,
    loglinear_ensemble,
)
from ..loglinear.targets import epoch_of, target_arrays, targets_of, weights_of
from ..protocols import FrameModel, ModelContext
from ..text import Target, TextBatch
from ..word_arrays import ATTRIBUTE, COMPOUND
from .clusters import WordClusters
from .lexicon import FrameLexicon
from .rivals import rival_features, without_rivals
from .weights import completed

FRAME_FEATURES = (*TARGET_FEATURES, "shape", "rival")

_NEAR = [name for name in TARGET_FEATURES if name.startswith("near")]
_AROUND = (
    *("tag", "label", "core", "parent", "parent_cluster", "before", "after", "subject_cluster"),
    *("object", "object_cluster", "modifier", "modifier_cluster", "marker", "marked_cluster"),
    *("determiner", "after_tag", "before_tag"),
)
# To the detector, the feature "frame" is the set of frames that the word may evoke.
_DETECTOR_TEMPLATES = (
    *("", "lemma", "lemma class", "form", "frame", "frame class", "frame label", "frame tag"),
    *("class label", "tag label", "tag before_tag after_tag", "label parent", "class core"),
    *("own_cluster class", "tag label parent_tag", "lemma after second_after"),
    *(f"lemma {name}" for name in _AROUND),
)
_CLASSIFIER_TEMPLATES = (
    *("", "domain", "class", "lemma", "lemma class", "lemma class domain", "lemma domain", "form"),
    *("own_cluster", "subject", "marked", "second_marker", "governor", "voice", *_AROUND, *_NEAR),
    *(f"lemma {name}" for name in (*_AROUND, "subject", "marked", "voice")),
    *("marker marked_cluster", "label parent", "class core"),
)
_RIVAL_TEMPLATES = (
    "domain",
    "shape",
    "shape class",
    "rival",
    "rival class",
    "lemma shape",
    "lemma rival",
)
_DETECTOR_TRAINING = AdaGradSettings(epochs=8, rate=0.05, damping=1.0, dropout=0.3)
_CLASSIFIER_TRAINING = AdaGradSettings(epochs=3, rate=0.06, damping=1.0, dropout=0.35)
# Exemplars are chosen for a word and are unlike running text, so that is seen more often.
_RUNNING_TEXT_REPEATS = 3
# Random frames join each training example, so that words of only one frame teach too.
_NEGATIVE_SAMPLES = 4
# The least probability of a target
THRESHOLD = 0.4
# FrameNet's running text leaves three verbs in ten unmarked, "plan" in two uses of three, and the
# detector learns those omissions. PropBank has every verb.
_VERB_THRESHOLD, _EVERY_VERB = 0.2, 1e-9


@dataclass
class LogLinearFrameModel(FrameModel):
    """Decides whether a word of the lexicon is a target, and then which of its frames it evokes.

    Attributes:
        frame_lexicon: The frames of each predicate.
        has_running_text: Whether it was trained mainly on complete records.
        clusters: The word clusters of its features.
        detector: Decides whether a word is a target. It is None if training had no negative
            example, and then every word of the lexicon is one.
        classifier: Chooses among a target's frames.
    """

    frame_lexicon: FrameLexicon
    has_running_text: bool
    clusters: WordClusters
    detector: Ensemble | None
    classifier: Ensemble

    @property
    def lexicon(self) -> FrameLexicon:
        return self.frame_lexicon

    @property
    def frames(self) -> Mapping[PredicateType, Sequence[str]]:
        return self.lexicon.frames

    @property
    def ensembles(self) -> list[Ensemble]:
        return [self.classifier, *filter(None, [self.detector])]

    @classmethod
    def fit(
        cls, training_set: TrainingSet, context: ModelContext, *, has_rivals: bool
    ) -> "LogLinearFrameModel":
        """Train on the examples. The lexicon also gets the training set's lexical units."""
        examples = _with_frames(training_set)
        foreground = [example for example in examples if not example.is_background]
        classifier = LogLinearScorer(FRAME_FEATURES, (), _CLASSIFIER_TEMPLATES)
        model = cls(
            FrameLexicon.fit(context.vocab, foreground, training_set.definitions, has_rivals),
            training_set.has_running_text(),
            WordClusters.fit(context.vocab, training_set.trees()),
            None,
            completed(loglinear_ensemble("frames", classifier), context),
        )
        text = TextBatch(training_set.trees())
        batch = model._gold_targets(text, training_set, for_training=True)
        if not batch.is_gold().all():
            templates = (*_DETECTOR_TEMPLATES, *_RIVAL_TEMPLATES * has_rivals)
            detector = LogLinearScorer(FRAME_FEATURES, templates, ())
            epoch = np.arange(len(batch.features))
            detector.train(batch, epoch, _DETECTOR_TRAINING, "Learning targets")
            model.detector = completed(loglinear_ensemble("targets", detector), context)
        targets = targets_of(training_set, examples, model.has_running_text)
        epoch = epoch_of(targets, _RUNNING_TEXT_REPEATS)
        batch = model._gold_frames(text, training_set, for_training=True)
        classifier.train(batch, epoch, _CLASSIFIER_TRAINING, "Learning frames")
        return model

    def gold_batches(
        self, text: TextBatch, annotations: TrainingSet, *, for_training: bool
    ) -> list[CandidateBatch]:
        frames = self._gold_frames(text, annotations, for_training=for_training)
        if not self.detector:
            return [frames]
        # Exemplars do not show how often a word of running text is a target, nor the reverse.
        if not for_training and annotations.has_running_text() != self.has_running_text:
            annotations = TrainingSet(annotations.scheme, [], [])
        return [frames, self._gold_targets(text, annotations, for_training=for_training)]

    def _gold_targets(
        self, text: TextBatch, annotations: TrainingSet, *, for_training: bool
    ) -> CandidateBatch:
        """Return the detector's batch. An unmarked word is a negative only in a complete record."""
        marked = {(e.tree, e.target): e for e in annotations.examples if not e.is_projected}
        instances = [found for tree in annotations.complete for found in self.lexicon.find(tree)]
        complete = set(annotations.complete)
        exemplars_from = len(instances)
        for (tree, target), example in marked.items():
            is_negative = example.frame.name == NO_FRAME
            if tree not in complete and (is_negative or not self.has_running_text):
                instances.append(self.lexicon.look_up(tree, target, None))
            elif tree not in complete and self.lexicon.has_rivals and for_training:
                # An exemplar does show which of the instances at its word is the target.
                rivals = self.lexicon.rivals(tree, tree.top(target))
                if len(rivals) > 1 and any(rival.target == target for rival in rivals):
                    instances += rivals
        examples = (marked.get((instance.tree, instance.target)) for instance in instances)
        is_target = np.array([e is not None and e.frame.name != NO_FRAME for e in examples], bool)
        features, positions = self._features(text, self._targets(instances))
        if self.lexicon.has_rivals:
            features[exemplars_from:, FRAME_FEATURES.index("domain")] = 1
        weights = np.ones(len(instances), np.float32)
        return binary_batch("targets", features, positions, is_target, weights)

    def _gold_frames(
        self, text: TextBatch, annotations: TrainingSet, *, for_training: bool
    ) -> CandidateBatch:
        """Return the classifier's batch.

        In training, random frames join each word's own as negative samples. Otherwise a word with
        a single frame would teach nothing.
        """
        examples = _with_frames(annotations)
        targets = targets_of(annotations, examples, self.has_running_text and for_training)
        # Raw text has no lexical units, so a corpus learns to do without them too.
        knows_units = not self.lexicon.has_rivals
        options = [
            self.lexicon.options(
                self.lexicon.look_up(e.tree, e.target, e.frame.lemma if knows_units else None),
                is_given=True,
            )
            for e in examples
        ]
        if for_training:
            names, shape = self.lexicon.names, (len(examples), _NEGATIVE_SAMPLES)
            samples = np.random.default_rng(text.size).integers(len(names), size=shape).tolist()
            options = [
                list(dict.fromkeys([example.frame.name, *frames, *(names[at] for at in sample)]))
                for example, frames, sample in zip(examples, options, samples, strict=True)
            ]
        gold = [
            frames.index(example.frame.name) if example.frame.name in frames else NONE
            for example, frames in zip(examples, options, strict=True)
        ]
        return replace(
            _frame_batch(*self._features(text, targets), options),
            gold=np.array(gold, np.int64),
            sample_weight=weights_of(annotations, examples),
        )

    def predict(
        self,
        text: TextBatch,
        instances: Sequence[PredicateInstance],
        is_given: Sequence[bool],
        threshold: float | None = None,
    ) -> list[tuple[PredicateInstance, str, float]]:
        features, positions = self._features(text, self._targets(instances))
        p_target = np.ones(len(instances), np.float32)
        if self.detector and not all(is_given):
            batch = binary_batch("targets", features, positions)
            p_target = np.where(is_given, p_target, self.detector.probabilities(text, batch))
        lowest = np.full(len(instances), threshold or THRESHOLD, np.float32)
        if self.lexicon.has_rivals:
            if threshold is None:
                of_verbs = _EVERY_VERB if self.lexicon.is_numbered else _VERB_THRESHOLD
                lowest[_are_verbs(text, positions[:, 0])] = of_verbs
            p_target = without_rivals(instances, is_given, positions[:, 0], p_target, lowest)
        kept = np.flatnonzero(p_target >= lowest).tolist()
        options = [self.lexicon.options(instances[at], is_given[at]) for at in kept]
        batch = _frame_batch(features[kept], positions[kept], options)
        p_frame = self.classifier.probabilities(text, batch).tolist()
        predicted = [(instance, NO_FRAME, 1.0) for instance in instances]
        ranges = batch.label_ranges.tolist()
        for at, frames, (start, stop) in zip(kept, options, ranges, strict=True):
            p, name = max(zip(p_frame[start:stop], frames, strict=True), default=(1.0, UNNAMED))
            predicted[at] = instances[at], name, p * float(p_target[at])
        return predicted

    def _targets(self, instances: Sequence[PredicateInstance]) -> list[Target]:
        return [
            Target(
                instance.tree, instance.target, " ".join(self.frames.get(instance.predicate, ()))
            )
            for instance in instances
        ]

    def _features(self, text: TextBatch, targets: Sequence[Target]) -> tuple[Hashes, Ints]:
        """Return the features and the positions of a batch with a row for each target."""
        positions, given = target_arrays(text, targets)
        features = target_features(self.clusters.added_to(text), positions, given)
        heads, firsts, lasts = positions[:, :3].T
        # A target is its own candidate.
        rows = np.column_stack([heads, heads, firsts, lasts])
        return np.hstack([features, rival_features(targets)]), rows

    def to_state(self) -> dict[str, Any]:
        return {
            "kind": "loglinear_frames",
            "lexicon": self.lexicon.to_state(),
            "has_running_text": self.has_running_text,
            "clusters": self.clusters.centres,
            "detector": self.detector and ensemble_state(self.detector),
            "classifier": ensemble_state(self.classifier),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> "LogLinearFrameModel":
        detector, classifier = (
            state[key] and load_ensemble(state[key], FRAME_FEATURES, context.scorers)
            for key in ("detector", "classifier")
        )
        return cls(
            FrameLexicon.restore(context.vocab, state["lexicon"]),
            state["has_running_text"],
            WordClusters(context.vocab, state["clusters"]),
            detector,
            classifier,
        )


def _are_verbs(text: TextBatch, words: Ints) -> Mask:
    """Return which words are verbs, other than those that stand before a noun as adjectives do."""
    pos, types = text.column("pos"), text.words.types[words]
    is_modifier = np.isin(types, (ATTRIBUTE, COMPOUND)) & (text.words.heads[words] > words)
    return np.array([pos[word] == "VERB" for word in words.tolist()], np.bool_) & ~is_modifier


def _frame_batch(
    features: Hashes, positions: Ints, options: Sequence[Sequence[str]]
) -> CandidateBatch:
    """Return a batch in which each row must take one of its own frames."""
    # These two are the detector's.
    features[:, FRAME_FEATURES.index("frame")] = hashes([""])[0]
    features[:, FRAME_FEATURES.index("rival")] = 0
    ranges = np.array(list(pairwise(accumulate(map(len, options), initial=0))), np.int64)
    labels, rows = hashes(chain.from_iterable(options)), np.arange(len(features) + 1)
    return CandidateBatch("frames", features, positions, rows, labels, ranges.reshape(-1, 2), True)


def _with_frames(annotations: TrainingSet) -> list[TrainingExample]:
    # A borrowed example carries another frame's name, which its own word does not evoke.
    background = (example for example in annotations.background if not example.is_projected)
    return [e for e in (*annotations.examples, *background) if e.frame.name != NO_FRAME]
