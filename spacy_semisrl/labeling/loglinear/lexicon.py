"""Which frames a word may evoke: by a corpus, by FrameNet's lexical units, or by its likes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from spacy.vocab import Vocab

from ...corpus.vectors import SIMILAR_WORDS, model_vectors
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
_LIKES = 8
_LARGE = 1_000


class FrameLexicon(Lexicon):
    """`frames` has those of each predicate, and `units` those of each lemma such as "sue.v"."""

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
        self.names = sorted({frame for own in frames.values() for frame in own})
        self.is_numbered = is_numbered(self.names)

    @classmethod
    def gather(
        cls, vocab: Vocab, seeds: Sequence[TrainingExample], defined: Mapping[str, Sequence[str]]
    ) -> "FrameLexicon":
        """`defined` has the lexical units of each frame, such as "give up.v"."""
        frames: dict[PredicateType, set[str]] = {}
        units: dict[str, set[str]] = {}
        votes: Counter[PredicateType] = Counter()
        for seed in seeds:
            tree, target = seed.tree, seed.target
            for predicate in predicates_at(tree, target, seed.frame.lemma):
                frames.setdefault(predicate, set()).add(seed.frame.name)
                if predicate.particles:
                    votes[predicate] += 1 if len(target) == 1 else -1
            if seed.frame.lemma:
                units.setdefault(seed.frame.lemma, set()).add(seed.frame.name)
        for frame, names in defined.items():
            for name in names:
                units.setdefault(name, set()).add(frame)
                frames.setdefault(_predicate_of(name), set()).add(frame)
        return cls(
            vocab,
            {predicate: sorted(own) for predicate, own in sorted(frames.items())},
            {name: sorted(own) for name, own in sorted(units.items())},
            (predicate for predicate, vote in votes.items() if vote > 0),
            Lexicon.of(seeds[:1]).needs,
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
        """Empty only for an unknown word that is like no known one."""
        if known := self.units.get(instance.unit) or self.frames.get(instance.predicate):
            return known
        if self.is_numbered:
            return [
                first_sense("_".join([instance.predicate.lemma, *instance.predicate.particles]))
            ]
        if not any(map(str.isalnum, instance.predicate.lemma)):
            return ()
        predicates, vectors = self._vectors
        cosines = vectors @ model_vectors(self.vocab, [instance.predicate.lemma])[0]
        # In a small lexicon even the nearest words may be nothing like it.
        least = SIMILAR_WORDS if len(predicates) < _LARGE else 0
        is_same = [
            predicate.word_class == instance.predicate.word_class for predicate in predicates
        ]
        nearest = np.argsort(-(cosines + 0.2 * np.array(is_same)), kind="stable")[:_LIKES]
        likes = (predicates[at] for at in nearest if cosines[at] > least)
        return sorted({frame for like in likes for frame in self.frames[like]})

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
        frames = {PredicateType.from_state(predicate): own for predicate, own in state["frames"]}
        return cls(
            vocab,
            frames,
            state["units"],
            map(PredicateType.from_state, state["bare"]),
            state["needs"],
        )


def _predicate_of(unit: str) -> PredicateType:
    """FrameNet puts what is no part of the word in brackets: "strike [work].n"."""
    name, _, word_class = unit.lower().rpartition(".")
    words = re.sub(r"[\[(].*?[\])]", "", name).replace("_", " ").split() or [name]
    if word_class in ("n", "a"):
        return PredicateType(words[-1], word_class, tuple(words[:-1]))
    return PredicateType(
        words[0], word_class if word_class in WORD_CLASSES else "x", (), tuple(words[1:])
    )
