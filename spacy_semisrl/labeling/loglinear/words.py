"""The trees of a batch end to end, as arrays that compiled code can walk."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ...syntax.clauses import is_relative_pronoun
from ...syntax.scheme import TYPES, DependencyScheme
from ...syntax.tree import DependencyTree
from .clusters import Clusters

Ints = NDArray[np.int64]
Hashes = NDArray[np.uint32]

NONE = -1
SUBJECT, OBJECT, OBLIQUE, PREDICATIVE, COMPLEMENT = range(5)
ADVERBIAL, ADVERBIAL_CLAUSE, RELATIVE_CLAUSE, ATTRIBUTE, POSSESSOR = range(5, 10)
COMPOUND, APPOSITION, CONJUNCT, AUXILIARY, OTHER, FUNCTION, PUNCTUATION = range(10, 17)
# What a label says beyond its type
PLAIN, PREPOSITION_OBJECT, ADPOSITION, AGENT = range(4)

_TYPE_NUMBERS = {name: number for number, name in enumerate(TYPES)}
MARKING = ("ADP", "SCONJ", "PART")


class WordArrays(NamedTuple):
    """Edges leave out punctuation, which is nobody's child.

    `contents` leads from a preposition to its object. `markers` has the lemma of a phrase's
    preposition or complementizer, and `pronouns` the relative pronoun of a phrase.
    """

    heads: Ints
    types: Ints
    extras: Ints
    labels: Hashes
    lemmas: Hashes
    forms: Hashes
    tags: Hashes
    clusters: Hashes
    lefts: Ints
    rights: Ints
    child_starts: Ints
    children: Ints
    contents: Ints
    markers: Hashes
    pronouns: Ints


class TextBatch:
    """`starts` has the number of each tree's first word."""

    def __init__(self, trees: Iterable[DependencyTree], clusters: Clusters) -> None:
        self.trees = list(dict.fromkeys(trees))
        starts = list(accumulate(map(len, self.trees), initial=0))
        self.starts = dict(zip(self.trees, starts, strict=False))
        self.words = _words(self.trees, np.array(starts, np.int64), clusters)
        # What an encoder has made of the words so far
        self.encoded: Any = None

    def sentences_with(self, words: Ints) -> list[tuple[int, list[str]]]:
        """The first word's number and the words of each sentence that holds one of these."""
        if not len(words):
            return []
        bounds, forms = self._sentences
        numbers = np.unique(bounds.searchsorted(words, "right") - 1)
        spans = zip(bounds[numbers].tolist(), bounds[numbers + 1].tolist(), strict=True)
        return [(start, forms[start:stop]) for start, stop in spans]

    @cached_property
    def _sentences(self) -> tuple[Ints, list[str]]:
        starts = [self.starts[tree] + its.start for tree in self.trees for its in tree.doc.sents]
        forms = [token.text for tree in self.trees for token in tree.doc]
        return np.array([*starts, len(forms)]), forms


def hashes(strings: Iterable[str]) -> Hashes:
    return np.fromiter(map(hash_string, strings), np.uint64).astype(np.uint32)


def _words(trees: Sequence[DependencyTree], starts: Ints, clusters: Clusters) -> WordArrays:
    def column(name: str) -> list[str]:
        return list(chain.from_iterable(getattr(tree, name) for tree in trees))

    scheme, labels, lemmas = trees[0].scheme, column("labels"), column("lemmas")
    heads = np.array(column("heads"), np.int64) + starts[:-1].repeat(np.diff(starts))
    types = np.fromiter(map(_TYPE_NUMBERS.__getitem__, column("types")), np.int64)
    extra_of = {label: _extra(label, scheme) for label in set(labels)}
    extras = np.fromiter(map(extra_of.__getitem__, labels), np.int64)
    is_marking = np.fromiter(map(MARKING.__contains__, column("pos")), np.bool_)
    if scheme.relative_pronoun_tags:
        relatives = map(scheme.relative_pronoun_tags.__contains__, column("tags"))
    else:
        relatives = (is_relative_pronoun(t, w) for t in trees for w in range(len(t)))  # type: ignore[assignment]
    keys = hashes(lemmas)
    shape = _shape(heads, types, extras, keys, is_marking, np.fromiter(relatives, np.bool_))
    forms, tags = hashes(column("forms")), hashes(column("tags"))
    return WordArrays(
        heads, types, extras, hashes(labels), keys, forms, tags, clusters(lemmas), *shape
    )


def _extra(label: str, scheme: DependencyScheme) -> int:
    if label in scheme.agent:
        return AGENT
    if label in scheme.preposition_object:
        return PREPOSITION_OBJECT
    return ADPOSITION if label in scheme.adposition else PLAIN


@njit(cache=True, nogil=True)
def _shape(
    heads: Ints,
    types: Ints,
    extras: Ints,
    lemmas: Hashes,
    is_marking: NDArray[np.bool_],
    is_relative: NDArray[np.bool_],
) -> tuple[Ints, Ints, Ints, Ints, Ints, Hashes, Ints]:
    count = len(heads)
    lefts, rights = np.full(count, NONE, np.int64), np.full(count, NONE, np.int64)
    contents, pronouns = np.full(count, NONE, np.int64), np.full(count, NONE, np.int64)
    markers, child_starts = np.zeros(count, np.uint32), np.zeros(count + 2, np.int64)
    for word in range(count):
        for edges, edge in ((lefts, word), (rights, count - 1 - word)):
            above = edge
            while types[edge] != PUNCTUATION and edges[above] == NONE:
                edges[above] = edge
                above = heads[above]
        contents[word] = word
    for word in range(count):
        head = heads[word]
        if lefts[word] == NONE:
            lefts[word] = rights[word] = word
        if is_relative[word]:
            pronouns[word] = word
        if head == word or types[word] == PUNCTUATION:
            continue
        child_starts[head + 2] += 1
        is_minor = extras[word] == ADPOSITION or AUXILIARY <= types[word] <= FUNCTION
        if extras[word] == PREPOSITION_OBJECT and is_marking[head]:
            contents[head], markers[head] = word, lemmas[head]
        elif is_marking[word] and is_minor and word < head and not markers[head]:
            markers[head] = lemmas[word]
        if is_relative[word] and rights[head] - lefts[head] <= 2 and types[head] <= OBLIQUE:
            pronouns[head] = word
    for word in range(count):
        child_starts[word + 2] += child_starts[word + 1]
    children = np.zeros(count, np.int64)
    for word in range(count):
        if heads[word] != word and types[word] != PUNCTUATION:
            children[child_starts[heads[word] + 1]] = word
            child_starts[heads[word] + 1] += 1
    return lefts, rights, child_starts, children, contents, markers, pronouns
