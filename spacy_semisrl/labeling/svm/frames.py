"""Choosing among the frames that the seeds give a predicate, "none of them" included."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.util import minibatch
from spacy.vocab import Vocab

from ...corpus.vectors import SIMILAR_WORDS, model_vectors
from ...frames import NO_FRAME, UNNAMED
from ...progress import track
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.lexicon import Lexicon, PredicateInstance, PredicateType, predicate_at, predicates_at
from ...syntax.tree import DependencyTree
from .context import context_features
from .linear import Weights, confidence, fit_svm

_USES_AT_ONCE = 256
# Negative targets are exceptions: with few examples, a use must be clearly like one.
_DOUBT = 0.75
# A projected frame is a guess from one neighbour, and negative targets are never projected.
_PROJECTION_WEIGHT = 0.01


@dataclass
class Identifier:
    """`frames` lists the outcomes of each predicate. Where there are several, each has an SVM."""

    vocab: Vocab
    lexicon: Lexicon
    frames: dict[PredicateType, list[str]]
    weights: Weights
    inherited: bool
    backs_off: bool = True

    @classmethod
    def fit(cls, vocab: Vocab, seeds: TrainingSet, *, C: float, inherited: bool) -> "Identifier":
        evoking, others = _from_background(seeds)
        lexicon = Lexicon.of([*seeds.examples, *evoking])
        examples: dict[PredicateType, list[tuple[PredicateInstance, str, float]]] = {}
        for seed in (*seeds.examples, *evoking):
            trust = _PROJECTION_WEIGHT if seed.is_projected else 1
            for predicate in predicates_at(seed.tree, seed.target, seed.frame.lemma):
                instance = PredicateInstance(seed.tree, predicate, seed.target)
                examples.setdefault(predicate, []).append((instance, seed.frame.name, trust))
        for instance in (*_unmarked_uses(seeds, lexicon), *others):
            examples[instance.predicate].append((instance, NO_FRAME, 1))

        frames = {}
        svms = []
        for predicate in track(sorted(examples), "Training frames"):
            instances, names, trusts = zip(*examples[predicate], strict=True)
            frames[predicate] = sorted(set(names))
            if len(frames[predicate]) > 1:
                keys, values = context_features(vocab, instances, inherited=inherited)
                weights = np.array(trusts, np.float32)
                for frame in frames[predicate]:
                    answers = np.array([name == frame for name in names])
                    name = _svm_name(predicate, frame)
                    bias = -_DOUBT / math.sqrt(weights.sum()) if frame == NO_FRAME else 0
                    svms.append(
                        fit_svm(name, keys, answers, C=C, trust=weights, values=values, bias=bias)
                    )
        return cls(vocab, lexicon, frames, Weights.joined(svms), inherited)

    def like(self, tree: DependencyTree, target: tuple[int, ...]) -> PredicateInstance | None:
        """A given target that no seed has, as a use of the predicate that is most like it."""
        own = predicate_at(tree, target)
        known = [its for its in self.frames if self.backs_off and its.word_class == own.word_class]
        vectors = model_vectors(self.vocab, [its.lemma for its in (own, *known)])
        cosines = vectors[1:] @ vectors[0]
        if not known or cosines.max() < SIMILAR_WORDS:
            return None
        return PredicateInstance(tree, known[cosines.argmax()], target)

    def identify(
        self,
        instances: Sequence[PredicateInstance],
        given: Sequence[bool],
        threshold: float | None = None,
    ) -> list[tuple[str, float]]:
        """The frame of each use, and its score. A use that is given as a target evokes a frame."""
        options = [
            [
                frame
                for frame in self.frames[instance.predicate]
                if not is_given or frame != NO_FRAME
            ]
            for instance, is_given in zip(instances, given, strict=True)
        ]
        found = [(frames[0] if frames else UNNAMED, 1.0) for frames in options]
        doubtful = [at for at, frames in enumerate(options) if len(frames) > 1]
        for batch in minibatch(doubtful, _USES_AT_ONCE):
            chosen = [instances[at] for at in batch]
            keys, values = context_features(self.vocab, chosen, inherited=self.inherited)
            for row, at in enumerate(batch):
                predicate, frames = instances[at].predicate, options[at]
                svms = [_svm_name(predicate, frame) for frame in frames]
                margins = self.weights.margins(keys[None, row], svms, values[None, row])[0]
                second, best = np.argsort(margins, kind="stable")[-2:]
                found[at] = frames[best], confidence(margins[best] - margins[second])
        return [
            (NO_FRAME, score) if not is_given and score < (threshold or 0) else (name, score)
            for (name, score), is_given in zip(found, given, strict=True)
        ]

    def to_state(self) -> dict[str, Any]:
        return {
            "lexicon": self.lexicon.to_state(),
            "frames": list(self.frames.items()),
            "weights": self.weights.to_state(),
            "inherited": self.inherited,
            "backs_off": self.backs_off,
        }

    @classmethod
    def from_state(cls, vocab: Vocab, state: dict[str, Any]) -> "Identifier":
        return cls(
            vocab,
            Lexicon.from_state(state["lexicon"]),
            {
                PredicateType.from_state(predicate): list(names)
                for predicate, names in state["frames"]
            },
            Weights(**state["weights"]),
            state["inherited"],
            state.get("backs_off", False),
        )


def _from_background(seeds: TrainingSet) -> tuple[list[TrainingExample], list[PredicateInstance]]:
    """The background's other predicates for the seeds' frames, and their uses in other frames.

    Of their own predicates only the seeds speak, and a frame of verbs gains no nouns.
    """
    own = Lexicon.of(seeds.examples).predicates if seeds.background else frozenset()
    wanted = {(s.frame.name, predicate_at(s.tree, s.target).word_class) for s in seeds.examples}
    evoking, others = [], []
    added: set[PredicateType] = set()
    for seed in seeds.background:
        predicates = predicates_at(seed.tree, seed.target, seed.frame.lemma)
        if seed.is_projected or not own.isdisjoint(predicates):
            continue
        if all((seed.frame.name, predicate.word_class) in wanted for predicate in predicates):
            evoking.append(seed)
            added.update(predicates)
        elif (seed.frame.name, predicates[-1].word_class) not in wanted:
            others += [
                PredicateInstance(seed.tree, predicate, seed.target) for predicate in predicates
            ]
    return evoking, [instance for instance in others if instance.predicate in added]


def _unmarked_uses(seeds: TrainingSet, lexicon: Lexicon) -> Iterator[PredicateInstance]:
    marked = {(seed.tree, word) for seed in seeds.examples for word in seed.target}
    for tree in seeds.complete:
        for instance in lexicon.find(tree):
            if not any((tree, word) in marked for word in instance.target):
                yield instance


def _svm_name(predicate: PredicateType, frame: str) -> str:
    return f"{predicate}.{predicate.word_class}\n{frame}"
