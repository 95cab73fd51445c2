"""The frames that a word may evoke, from annotations, lexical units or similar words."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np
from spacy.vocab import Vocab

from ...corpus.vectors import SIMILAR_WORDS, model_vectors
from ...data.definitions import FrameDefinition
from ...syntax.clauses import particles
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
_MIN_MISPARSED, _MISPARSED_SHARE = 2, 0.25

_FramesOf = Mapping[PredicateType, Sequence[str]]


class FrameLexicon(Lexicon):
    """A lexicon with the frames that each predicate may evoke.

    Attributes:
        frames: The frames of each predicate.
        units: The frames of each lexical unit, such as "sue.v".
        misparsed: Frames that a predicate had only by a mistake of the tagger or the lemmatizer.
            A given target may evoke them, but they make no word a target.
        has_rivals: Whether `find` returns all the instances that a word heads, for a model to
            choose from, rather than the longest.
    """

    def __init__(
        self,
        vocab: Vocab,
        frames: _FramesOf,
        units: Mapping[str, Sequence[str]],
        bare: Any = (),
        needs: Any = (),
        misparsed: _FramesOf | None = None,
        has_rivals: bool = False,
    ) -> None:
        super().__init__(frames, bare, needs)
        self.vocab, self.frames, self.units = vocab, frames, units
        self.misparsed, self.has_rivals = misparsed or {}, has_rivals
        self.names = sorted({frame for names in frames.values() for frame in names})
        self.is_numbered = is_numbered(self.names)

    @property
    def admits_all(self) -> bool:
        """Whether it finds words that it does not list, as it does with PropBank's verbs."""
        return self.is_numbered

    @classmethod
    def fit(
        cls,
        vocab: Vocab,
        examples: Sequence[TrainingExample],
        defined: Mapping[str, FrameDefinition],
        has_rivals: bool = False,
    ) -> "FrameLexicon":
        """Collect the predicates of the examples, and the lexical units `defined` for frames."""
        frames: dict[PredicateType, set[str]] = {}
        units: dict[str, set[str]] = {}
        votes: Counter[PredicateType] = Counter()
        uses: Counter[tuple[str, str]] = Counter()
        doubtful: Counter[tuple[PredicateType, str, str]] = Counter()
        for example in examples:
            tree, target = example.tree, example.target
            name, unit = example.frame.name, example.frame.lemma or ""
            uses[unit, name] += 1
            for predicate in predicates_at(tree, target, unit):
                if has_rivals and _contradicts(predicate, unit):
                    doubtful[predicate, unit, name] += 1
                else:
                    frames.setdefault(predicate, set()).add(name)
                if predicate.particles:
                    votes[predicate] += 1 if len(target) == 1 else -1
            if unit:
                units.setdefault(unit, set()).add(name)
        misparsed: dict[PredicateType, set[str]] = {}
        for (predicate, unit, name), count in doubtful.items():
            # The tagger takes "broken.a" for a verb so often that this is how it must be found.
            is_regular = count >= max(_MIN_MISPARSED, _MISPARSED_SHARE * uses[unit, name])
            (frames if is_regular else misparsed).setdefault(predicate, set()).add(name)
        for name, definition in defined.items():
            for unit in definition.lemmas:
                units.setdefault(unit, set()).add(name)
                frames.setdefault(predicate_of(unit), set()).add(name)
        return cls(
            vocab,
            _sorted(frames),
            _sorted(units),
            (predicate for predicate, vote in votes.items() if vote > 0),
            Lexicon.of(examples[:1]).needs,
            _sorted(misparsed),
            has_rivals,
        )

    def may_occur_in(self, *_: Any) -> bool:
        return True

    def find(self, tree: DependencyTree) -> Iterator[PredicateInstance]:
        if self.has_rivals:
            heads = (word for word, lemma in enumerate(tree.lemmas) if lemma in self._lemmas)
            instances = [instance for head in heads for instance in self.rivals(tree, head)]
        else:
            instances = list(super().find(tree))
        if self.is_numbered:
            taken = {word for instance in instances for word in instance.target}
            verbs = (w for w in range(len(tree)) if tree.word_class(w) == "v" and w not in taken)
            instances += [
                PredicateInstance(tree, predicate_at(tree, (verb,)), (verb,)) for verb in verbs
            ]
        return iter(instances)

    def rivals(self, tree: DependencyTree, head: int) -> list[PredicateInstance]:
        """Return the instances that a word heads, the longest first, and one for each target."""
        by_target: dict[tuple[int, ...], PredicateInstance] = {}
        for instance in self.headed_by(tree, head):
            if not _borrows_a_modifier(instance, head):
                by_target.setdefault(instance.target, instance)
        return list(by_target.values())

    def look_up(
        self, tree: DependencyTree, target: tuple[int, ...], lemma: str | None
    ) -> PredicateInstance:
        instance = super().look_up(tree, target, lemma) or PredicateInstance(
            tree, predicate_at(tree, target), target
        )
        return instance._replace(unit=lemma or "")

    def options(self, instance: PredicateInstance, is_given: bool = False) -> Sequence[str]:
        """Return the frames that an instance may evoke: none if no known word is similar."""
        if listed := self.units.get(instance.unit):
            return listed
        if listed := self._listed(instance, is_given):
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

    def _listed(self, instance: PredicateInstance, is_given: bool) -> Sequence[str]:
        """Return the frames of all the predicates that an instance's words may stand for."""
        tree, predicate, target, _ = instance
        if not self.has_rivals:
            return self.frames.get(predicate, ())
        head = target[0] if len(target) == 1 else tree.top(target)
        predicates = [predicate]
        if len(target) > 1 or particles(tree, head):
            # PropBank often leaves the particle out of the target.
            rivals = self.headed_by(tree, head)
            predicates += [r.predicate for r in rivals if self.is_numbered or r.target == target]
        names = {name for known in predicates for name in self.frames.get(known, ())}
        if is_given:
            parsed = predicate_at(tree, target)
            names.update(self.misparsed.get(parsed, ()))
            # The tagger may be wrong, and then the lemmatizer is too.
            for lemma, word_class in product({parsed.lemma, tree.forms[head]}, WORD_CLASSES):
                names.update(
                    self.frames.get(parsed._replace(lemma=lemma, word_class=word_class), ())
                )
        return sorted(names)

    @cached_property
    def _vectors(self) -> tuple[list[PredicateType], Any]:
        single = [predicate for predicate in self.frames if str(predicate) == predicate.lemma]
        return single, model_vectors(self.vocab, [predicate.lemma for predicate in single])

    def to_state(self) -> dict[str, Any]:
        return {
            "frames": list(self.frames.items()),
            "units": self.units,
            "bare": sorted(self.bare),
            "needs": self.needs,
            "misparsed": list(self.misparsed.items()),
            "has_rivals": self.has_rivals,
        }

    @classmethod
    def restore(cls, vocab: Vocab, state: dict[str, Any]) -> "FrameLexicon":
        frames, misparsed = (
            {PredicateType.from_state(predicate): names for predicate, names in state[key]}
            for key in ("frames", "misparsed")
        )
        bare = map(PredicateType.from_state, state["bare"])
        units, needs = state["units"], state["needs"]
        return cls(vocab, frames, units, bare, needs, misparsed, state["has_rivals"])


def _borrows_a_modifier(instance: PredicateInstance, head: int) -> bool:
    """Return whether a verb's other word belongs to a noun, as in "get free tickets"."""
    tree, predicate, target, _ = instance
    return predicate.word_class == "v" and any(
        word != head and tree.types[word] == "attribute" and tree.heads[word] not in target
        for word in target
    )


def _sorted(frames: Mapping[Any, set[str]]) -> dict[Any, list[str]]:
    return {key: sorted(names) for key, names in sorted(frames.items())}


def _contradicts(predicate: PredicateType, unit: str) -> bool:
    """Return whether a parsed word has another lemma or word class than its lexical unit."""
    if unit.rpartition(".")[2] not in WORD_CLASSES or predicate.before or predicate.after:
        return False
    return predicate_of(unit)[:2] != predicate[:2]


@lru_cache(maxsize=20_000)
def predicate_of(unit: str) -> PredicateType:
    """Parse a lexical unit. Brackets hold what is no part of the word: "strike [work].n"."""
    name, _, word_class = unit.lower().rpartition(".")
    words = re.sub(r"[\[(].*?[\])]", "", name).replace("_", " ").split() or [name]
    if word_class in ("n", "a"):
        return PredicateType(words[-1], word_class, tuple(words[:-1]))
    return PredicateType(
        words[0], word_class if word_class in WORD_CLASSES else "x", (), tuple(words[1:])
    )
