"""The frames that a word may evoke, from annotations, lexical units or similar words."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from spacy.vocab import Vocab

from ...corpus.vectors import SIMILAR_WORDS, model_vectors
from ...formats.frame_definition import FrameDefinition
from ...syntax.examples import TrainingExample
from ...syntax.lexicon import (
    WORD_CLASSES,
    Lexicon,
    PredicateInstance,
    PredicateType,
    predicate_at,
    predicates_at,
)
from ...syntax.tree import DependencyTree
from ..propbank import first_sense, is_numbered

# An unknown word may evoke the frames of this many of the nearest known ones.
_NEAREST_WORDS = 8
_LARGE = 1_000


class FrameLexicon(Lexicon):
    """A lexicon with the `frames` of each predicate, and of each of the `units` like "sue.v"."""

    def __init__(
        self,
        vocab: Vocab,
        frames: Mapping[PredicateType, Sequence[str]],
        units: Mapping[str, Sequence[str]],
        bare: Any = (),
        needs: Any = (),
    ) -> None:
        super().__init__(frames, bare, needs)
        self.vocab, self.frames, self.units = vocab, frames, units
        self.names = sorted({frame for names in frames.values() for frame in names})
        self.is_numbered = is_numbered(self.names)

    @classmethod
    def fit(
        cls,
        vocab: Vocab,
        examples: Sequence[TrainingExample],
        defined: Mapping[str, FrameDefinition],
    ) -> "FrameLexicon":
        """Collect the predicates of the examples, and the lexical units `defined` for frames."""
        frames: dict[PredicateType, set[str]] = {}
        units: dict[str, set[str]] = {}
        votes: Counter[PredicateType] = Counter()
        for example in examples:
            tree, target = example.tree, example.target
            for predicate in predicates_at(tree, target, example.frame.lemma):
                frames.setdefault(predicate, set()).add(example.frame.name)
                if predicate.particles:
                    votes[predicate] += 1 if len(target) == 1 else -1
            if example.frame.lemma:
                units.setdefault(example.frame.lemma, set()).add(example.frame.name)
        for frame, definition in defined.items():
            for name in definition.lemmas:
                units.setdefault(name, set()).add(frame)
                frames.setdefault(_predicate_of(name), set()).add(frame)
        return cls(
            vocab,
            {predicate: sorted(names) for predicate, names in sorted(frames.items())},
            {name: sorted(names) for name, names in sorted(units.items())},
            (predicate for predicate, vote in votes.items() if vote > 0),
            Lexicon.of(examples[:1]).needs,
        )

    def may_occur_in(self, *_: Any) -> bool:
        return True

    def find(self, tree: DependencyTree) -> Iterator[PredicateInstance]:
        instances = list(super().find(tree))
        if self.is_numbered:
            taken = {word for instance in instances for word in instance.target}
            verbs = (w for w in range(len(tree)) if tree.word_class(w) == "v" and w not in taken)
            instances += [
                PredicateInstance(tree, predicate_at(tree, (verb,)), (verb,)) for verb in verbs
            ]
        return iter(instances)

    def look_up(
        self, tree: DependencyTree, target: tuple[int, ...], lemma: str | None
    ) -> PredicateInstance:
        instance = super().look_up(tree, target, lemma) or PredicateInstance(
            tree, predicate_at(tree, target), target
        )
        return instance._replace(unit=lemma or "")

    def options(self, instance: PredicateInstance) -> Sequence[str]:
        """Return the frames that an instance may evoke: none if no known word is similar."""
        if listed := self.units.get(instance.unit) or self.frames.get(instance.predicate):
            return listed
        if self.is_numbered:
            return [
                first_sense("_".join([instance.predicate.lemma, *instance.predicate.particles]))
            ]
        if not any(map(str.isalnum, instance.predicate.lemma)):
            return ()
        predicates, vectors = self._vectors
        cosines = vectors @ model_vectors(self.vocab, [instance.predicate.lemma])[0]
        # In a small lexicon even the nearest words may be unrelated to it.
        least = SIMILAR_WORDS if len(predicates) < _LARGE else 0
        is_same = [
            predicate.word_class == instance.predicate.word_class for predicate in predicates
        ]
        nearest = np.argsort(-(cosines + 0.2 * np.array(is_same)), kind="stable")[:_NEAREST_WORDS]
        similar = (predicates[at] for at in nearest if cosines[at] > least)
        return sorted({frame for known in similar for frame in self.frames[known]})

    @cached_property
    def _vectors(self) -> tuple[list[PredicateType], Any]:
        single = [predicate for predicate in self.frames if str(predicate) == predicate.lemma]
        return single, model_vectors(self.vocab, [predicate.lemma for predicate in single])

    def to_state(self) -> dict[str, Any]:
        frames = list(self.frames.items())
        return {
            "frames": frames,
            "units": self.units,
            "bare": sorted(self.bare),
            "needs": self.needs,
        }

    @classmethod
    def restore(cls, vocab: Vocab, state: dict[str, Any]) -> "FrameLexicon":
        frames = {
            PredicateType.from_state(predicate): names for predicate, names in state["frames"]
        }
        return cls(
            vocab,
            frames,
            state["units"],
            map(PredicateType.from_state, state["bare"]),
            state["needs"],
        )


def _predicate_of(unit: str) -> PredicateType:
    """Parse a lexical unit. Brackets hold what is no part of the word: "strike [work].n"."""
    name, _, word_class = unit.lower().rpartition(".")
    words = re.sub(r"[\[(].*?[\])]", "", name).replace("_", " ").split() or [name]
    if word_class in ("n", "a"):
        return PredicateType(words[-1], word_class, tuple(words[:-1]))
    return PredicateType(
        words[0], word_class if word_class in WORD_CLASSES else "x", (), tuple(words[1:])
    )
