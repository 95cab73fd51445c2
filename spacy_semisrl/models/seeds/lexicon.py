"""Lexicon expansion: the seeds' predicates, and the new words that may be targets too."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Protocol

import numpy as np
from spacy.attrs import IS_STOP  # type: ignore[import-not-found]
from spacy.tokens import Doc

from ...syntax.clauses import particles
from ...syntax.lexicon import WORD_CLASSES, Lexicon, PredicateInstance, PredicateType, predicate_at
from ...syntax.scheme import DependencyScheme
from ...syntax.tree import DependencyTree
from ..arrays import Mask, hashes
from .embeddings import Embeddings

# Words with this many first letters in common share a stem.
STEM = 5
# The lowest cosine of a synonym: in one space, in two spaces at once, and with a common stem.
_NEAR, _NEAR_IN_BOTH, _NEAR_WITH_STEM = 0.55, 0.4, 0.15
# The lowest and the highest cosine of a verb that `Expansion.trusts_pruned` lets in
_NEAR_IF_PRUNED, _SAME = 0.75, 0.999
_MAX_CACHED = 200_000
_CLASSES = (*WORD_CLASSES, "x")


class Screen(Protocol):
    """Decides which words are worth trying, where any word may be a target."""

    def passes(self, predicates: Sequence[PredicateType]) -> Mask:
        """Return whether each predicate is to be tried."""

    def to_state(self) -> dict[str, Any]:
        """Return what it has learned."""


@dataclass(frozen=True)
class Expansion:
    """Which words that no seed has may be targets.

    Attributes:
        words: "all", "related" for synonyms and words of the same stem, or "none".
        marks_particles: Whether a new verb's particle is part of its target.
        trusts_pruned: Whether a verb is a synonym by a pruned table of vectors alone. Only older
            pipelines have this: en_core_web_md has one vector for "purchase", "select" and "store".
    """

    words: str
    marks_particles: bool
    trusts_pruned: bool


class ExpandedLexicon(Lexicon):
    """Finds the predicates of the lexicon `seeds`, and the words that an Expansion lets in.

    Related words are those near to the predicates `evoking`, which have some frame. Where all words
    may be targets, `screen` rules out the hopeless ones, also among the seeds'.
    """

    def __init__(
        self,
        seeds: Lexicon,
        evoking: Iterable[PredicateType],
        expansion: Expansion,
        embeddings: Embeddings,
    ) -> None:
        super().__init__(seeds.predicates, seeds.bare, seeds.needs)
        self.seeds, self.expansion, self._embeddings = seeds, expansion, embeddings
        self.screen: Screen | None = None
        # The verb of a phrase says little about it: "lay" is no word for "lay off".
        self._anchors = sorted(
            predicate[:2]
            for predicate in set(evoking)
            if not is_light(embeddings.vocab, predicate.lemma)
            and (predicate.word_class != "v" or str(predicate) == predicate.lemma)
        )
        self._classes: dict[str, Sequence[str]] = {}

    def may_occur_in(self, doc: Doc, scheme: DependencyScheme) -> bool:
        return self.has_new_words or super().may_occur_in(doc, scheme)

    def find(self, tree: DependencyTree) -> Iterator[PredicateInstance]:
        """Yield the instances in a tree, in order. They may overlap."""
        if self.admits_all:
            return self.instances(tree, range(len(tree)))
        classes = self.new_word_classes(tree.lemmas)
        heads = (word for word, own in enumerate(classes) if own and tree.word_class(word) in own)
        instances = self.instances(tree, heads)
        return (instance for instance in instances if instance.predicate not in self._screened_out)

    def instances(self, tree: DependencyTree, heads: Iterable[int]) -> Iterator[PredicateInstance]:
        """Yield the instances of the seeds' predicates, and one for each other word of `heads`."""
        known = {tree.top(instance.target): instance for instance in self.seeds.find(tree)}
        for head in sorted({*known, *heads}):
            if head in known:
                yield known[head]
            elif tree.types[head] == "punctuation":
                continue
            elif tree.children[head] and (found := particles(tree, head)):
                target = (
                    tuple(sorted([head, *found])) if self.expansion.marks_particles else (head,)
                )
                yield PredicateInstance(tree, predicate_at(tree, (head,)), target)
            else:  # Nearly every word, so it is spared the search for a head and its particles.
                predicate = PredicateType(tree.lemmas[head], tree.word_class(head))
                yield PredicateInstance(tree, predicate, (head,))

    def listed(self) -> Iterable[PredicateType]:
        return self.predicates - self._screened_out

    @property
    def has_new_words(self) -> bool:
        return self.expansion.words != "none"

    @property
    def admits_all(self) -> bool:
        return self.expansion.words == "all" and self.screen is None

    def new_word_classes(self, lemmas: Sequence[str]) -> Sequence[Sequence[str]]:
        if not self.has_new_words:
            return super().new_word_classes(lemmas)
        cache = self._classes if len(self._classes) < _MAX_CACHED else {}
        if new := sorted(set(lemmas).difference(cache)):
            found = self._find_passing(self.screen, new) if self.screen else self._find_related(new)
            cache.update(zip(new, found, strict=True))
        self._classes = cache
        return [cache[lemma] for lemma in lemmas]

    @cached_property
    def _screened_out(self) -> frozenset[PredicateType]:
        """The seeds' predicates that are too seldom targets to be tried."""
        known = sorted(self.predicates)
        return frozenset(compress(known, ~self.screen.passes(known)) if self.screen else ())

    def _find_passing(self, screen: Screen, words: Sequence[str]) -> list[Sequence[str]]:
        """Return all the word classes for each word that passes the screen, and else none."""
        passes = screen.passes([PredicateType(word, "x") for word in words])
        return [_CLASSES if is_passed else () for is_passed in passes.tolist()]

    def _find_related(self, words: Sequence[str]) -> list[Sequence[str]]:
        """Return the word classes in which each word is related to some seed's word."""
        embeddings = self._embeddings
        found: list[Sequence[str]] = [()] * len(words)
        if not self._anchors:
            return found
        anchors, classes = zip(*self._anchors, strict=True)
        vectors, anchor_vectors = embeddings.of_lemmas(words), embeddings.of_lemmas(anchors)
        general, in_domain = (a @ b.T for a, b in zip(vectors, anchor_vectors, strict=True))
        is_synonym = np.minimum(general, in_domain) >= _NEAR_IN_BOTH
        if not embeddings.is_pruned:
            is_synonym |= general >= _NEAR
        elif self.expansion.trusts_pruned:
            is_near = (general >= _NEAR_IF_PRUNED) & (general < _SAME)
            is_synonym |= is_near & (np.array(classes) == "v")
        stems = (hashes(word[:STEM] for word in some) for some in (words, anchors))
        is_derived = np.equal.outer(*stems) & ((general >= _NEAR_WITH_STEM) | (general == 0))
        for at in np.flatnonzero((is_synonym | is_derived).any(axis=1)).tolist():
            if not is_light(embeddings.vocab, words[at]):
                own = {classes[column] for column in np.flatnonzero(is_synonym[at])}
                found[at] = sorted(own.union(("v", "n") if is_derived[at].any() else ()))
        return found


def is_light(vocab: Any, word: str) -> bool:
    """Return whether a word is a stop word, such as a light verb, or has no letter."""
    return vocab.lex_attr_getters[IS_STOP](word) or not any(map(str.isalpha, word))
