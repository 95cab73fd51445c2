"""Lexicon expansion: the seeds' predicates, and the new words that may be targets too."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.attrs import IS_STOP  # type: ignore[import-not-found]
from spacy.tokens import Doc
from spacy.util import minibatch

from ...syntax.clauses import particles
from ...syntax.lexicon import Lexicon, PredicateInstance, PredicateType, predicate_at
from ...syntax.scheme import DependencyScheme
from ...syntax.tree import DependencyTree
from ...util.diagnostics import logger
from ...util.hashed_words import HashedWords
from ..arrays import hashes
from .embeddings import Embeddings

# Words with this many first letters in common share a stem.
STEM = 5
# The lowest cosine of a synonym: in one space, in two spaces at once, and with a common stem.
_NEAR, _NEAR_IN_BOTH, _NEAR_WITH_STEM = 0.55, 0.4, 0.15
# A pruned table, as of en_core_web_md, gives one vector to words as unlike as "hire" and "pay".
# Only verbs are taken on its word alone: if they are this near, but have not the same vector.
_NEAR_IF_PRUNED, _SAME = 0.75, 0.999
_AT_ONCE, _MAX_CACHED = 10_000, 200_000


@dataclass(frozen=True)
class Expansion:
    """Which words that no seed has may be targets.

    Attributes:
        words: "all", "related" for synonyms and words of the same stem, or "none".
        marks_particles: Whether a new verb's particle is part of its target.
    """

    words: str
    marks_particles: bool


class ExpandedLexicon(Lexicon):
    """Finds the predicates of the lexicon `seeds`, and the words that an Expansion lets in.

    Related words are those near to the predicates `evoking`, which have some frame.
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
        # The verb of a phrase says little about it: "lay" is no word for "lay off".
        self._anchors = sorted(
            predicate[:2]
            for predicate in set(evoking)
            if not is_light(embeddings.vocab, predicate.lemma)
            and (predicate.word_class != "v" or str(predicate) == predicate.lemma)
        )
        self._classes: dict[str, Sequence[str]] = {}

    def may_occur_in(self, doc: Doc, scheme: DependencyScheme) -> bool:
        return self.expansion.words != "none" or super().may_occur_in(doc, scheme)

    def find(self, tree: DependencyTree) -> Iterator[PredicateInstance]:
        """Yield the instances in a tree, in order. They may overlap."""
        if self.expansion.words == "related":
            classes = self._related_classes(tree.lemmas)
            heads = (w for w, own in enumerate(classes) if own and tree.word_class(w) in own)
            return self.instances(tree, heads)
        return self.instances(tree, range(len(tree)) if self.expansion.words == "all" else ())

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
        yield from self.predicates
        if self.expansion.words == "all":
            logger.warning(
                "--filter looks only for the seeds' words, so it misses the frames that this "
                "pipeline finds on new words in other sentences"
            )
        elif self.expansion.words == "related":
            vocab: Any = self._embeddings.vocab
            known = (vocab.strings[key] for key in vocab.vectors if key in vocab.strings)
            words = {word for word in known if word.isalpha() and word.islower()}
            space = HashedWords.of(self._embeddings.word_space)
            words.update(vocab.strings[key] for key in space.hashes() if key in vocab.strings)
            words.update(lemma for lemma, _ in self._anchors)
            for some in minibatch(sorted(words), _AT_ONCE):
                for word, classes in zip(some, self._find_related(some), strict=True):
                    yield from (PredicateType(word, word_class) for word_class in classes)

    def _related_classes(self, lemmas: Sequence[str]) -> list[Sequence[str]]:
        """Return what `_find_related` does, from a cache."""
        cache = self._classes if len(self._classes) < _MAX_CACHED else {}
        if new := sorted(set(lemmas).difference(cache)):
            cache.update(zip(new, self._find_related(new), strict=True))
        self._classes = cache
        return [cache[lemma] for lemma in lemmas]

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
        if embeddings.is_pruned:
            is_near = (general >= _NEAR_IF_PRUNED) & (general < _SAME)
            is_synonym |= is_near & (np.array(classes) == "v")
        else:
            is_synonym |= general >= _NEAR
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
