"""Frame identification by one-against-all SVMs for each predicate, "no frame" included."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.util import minibatch
from spacy.vocab import Vocab

from ...corpus.vectors import SIMILAR_WORDS, model_vectors
from ...data.frames import NO_FRAME, UNNAMED
from ...syntax.examples import TrainingSet
from ...syntax.lexicon import Lexicon, PredicateInstance, PredicateType, predicate_at, predicates_at
from ...syntax.tree import DependencyTree
from ...util.progress import track
from ..background_targets import from_background
from ..protocols import FrameModel, ModelContext
from ..text import TextBatch
from .context import context_features
from .linear import SVMWeights, confidence, fit_svm

_BATCH_SIZE = 256
# Negative targets are exceptions: with few examples, an instance must closely resemble one.
_NO_FRAME_PENALTY = 0.75


@dataclass
class SVMFrameModel(FrameModel):
    """Takes every instance of a known predicate as a target, unless "no frame" wins.

    Attributes:
        vocab: For the word vectors.
        seed_lexicon: The predicates of the training set.
        outcomes: The frames of each predicate, and NO_FRAME if it has negative examples.
        weights: An SVM for each outcome of each predicate that has several.
        inherited: Whether the features include inherited arguments.
        backs_off: Whether a given target of an unknown predicate is named like a similar one.
    """

    vocab: Vocab
    seed_lexicon: Lexicon
    outcomes: dict[PredicateType, list[str]]
    weights: SVMWeights
    inherited: bool
    backs_off: bool = True

    @property
    def lexicon(self) -> Lexicon:
        return self.seed_lexicon

    @property
    def frames(self) -> dict[PredicateType, list[str]]:
        return self.outcomes

    @classmethod
    def fit(
        cls, vocab: Vocab, training_set: TrainingSet, *, C: float, inherited: bool
    ) -> "SVMFrameModel":
        """Train on the examples, and on the background's other predicates for their frames."""
        evoking, others = from_background(training_set)
        lexicon = Lexicon.of([*training_set.examples, *evoking])
        examples: dict[PredicateType, list[tuple[PredicateInstance, str, float]]] = {}
        for example in (*training_set.examples, *evoking):
            sample_weight = training_set.sample_weight(example)
            for predicate in predicates_at(example.tree, example.target, example.frame.lemma):
                instance = PredicateInstance(example.tree, predicate, example.target)
                examples.setdefault(predicate, []).append(
                    (instance, example.frame.name, sample_weight)
                )
        for instance in (*_unmarked_instances(training_set, lexicon), *others):
            examples[instance.predicate].append((instance, NO_FRAME, 1))

        frames = {}
        svms = []
        for predicate in track(sorted(examples), "Training frames"):
            instances, names, sample_weights = zip(*examples[predicate], strict=True)
            frames[predicate] = sorted(set(names))
            if len(frames[predicate]) > 1:
                keys, values = context_features(vocab, instances, inherited=inherited)
                weights = np.array(sample_weights, np.float32)
                for frame in frames[predicate]:
                    gold = np.array([name == frame for name in names])
                    name = _svm_name(predicate, frame)
                    bias = -_NO_FRAME_PENALTY / math.sqrt(weights.sum()) if frame == NO_FRAME else 0
                    svms.append(
                        fit_svm(
                            name, keys, gold, C=C, sample_weight=weights, values=values, bias=bias
                        )
                    )
        return cls(vocab, lexicon, frames, SVMWeights.joined(svms), inherited)

    def look_up(
        self, tree: DependencyTree, target: tuple[int, ...], lemma: str | None
    ) -> PredicateInstance | None:
        """Return a target as an instance of its predicate or else of the most similar one."""
        if instance := self.lexicon.look_up(tree, target, lemma):
            return instance
        new = predicate_at(tree, target)
        known = [p for p in self.frames if self.backs_off and p.word_class == new.word_class]
        vectors = model_vectors(self.vocab, [predicate.lemma for predicate in (new, *known)])
        cosines = vectors[1:] @ vectors[0]
        if not known or cosines.max() < SIMILAR_WORDS:
            return None
        return PredicateInstance(tree, known[cosines.argmax()], target)

    def predict(
        self,
        text: TextBatch,
        instances: Sequence[PredicateInstance],
        is_given: Sequence[bool],
        threshold: float | None = None,
    ) -> list[tuple[PredicateInstance, str, float]]:
        options = [
            [frame for frame in self.frames[instance.predicate] if not given or frame != NO_FRAME]
            for instance, given in zip(instances, is_given, strict=True)
        ]
        found = [(frames[0] if frames else UNNAMED, 1.0) for frames in options]
        ambiguous = [at for at, frames in enumerate(options) if len(frames) > 1]
        for batch in minibatch(ambiguous, _BATCH_SIZE):
            chosen = [instances[at] for at in batch]
            keys, values = context_features(self.vocab, chosen, inherited=self.inherited)
            for row, at in enumerate(batch):
                predicate, frames = instances[at].predicate, options[at]
                svms = [_svm_name(predicate, frame) for frame in frames]
                margins = self.weights.margins(keys[None, row], svms, values[None, row])[0]
                second, best = np.argsort(margins, kind="stable")[-2:]
                found[at] = frames[best], confidence(margins[best] - margins[second])
        return [
            (instance, NO_FRAME if not given and score < (threshold or 0) else name, score)
            for instance, (name, score), given in zip(instances, found, is_given, strict=True)
        ]

    def to_state(self) -> dict[str, Any]:
        return {
            "kind": "svm_frames",
            "lexicon": self.lexicon.to_state(),
            "frames": list(self.frames.items()),
            "weights": self.weights.to_state(),
            "inherited": self.inherited,
            "backs_off": self.backs_off,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> "SVMFrameModel":
        return cls(
            context.vocab,
            Lexicon.from_state(state["lexicon"]),
            {
                PredicateType.from_state(predicate): list(names)
                for predicate, names in state["frames"]
            },
            SVMWeights(**state["weights"]),
            state["inherited"],
            state["backs_off"],
        )


def _unmarked_instances(training_set: TrainingSet, lexicon: Lexicon) -> Iterator[PredicateInstance]:
    """Yield the instances in complete records that are not marked as targets."""
    marked = {(example.tree, word) for example in training_set.examples for word in example.target}
    for tree in training_set.complete:
        for instance in lexicon.find(tree):
            if not any((tree, word) in marked for word in instance.target):
                yield instance


def _svm_name(predicate: PredicateType, frame: str) -> str:
    return f"{predicate}.{predicate.word_class}\n{frame}"
