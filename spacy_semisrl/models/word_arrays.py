"""The trees of a TextBatch as arrays that compiled code can walk."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from ..syntax.clauses import is_relative_pronoun
from ..syntax.scheme import TYPES, DependencyScheme
from ..syntax.tree import DependencyTree
from ..util.compilation import compiled
from .arrays import NONE, Hashes, Ints, Mask, hashes

# The types of relations, in the order of scheme.TYPES.
SUBJECT, OBJECT, OBLIQUE, PREDICATIVE, COMPLEMENT = range(5)
ADVERBIAL, ADVERBIAL_CLAUSE, RELATIVE_CLAUSE, ATTRIBUTE, POSSESSOR = range(5, 10)
COMPOUND, APPOSITION, CONJUNCT, AUXILIARY, OTHER, FUNCTION, PUNCTUATION = range(10, 17)
# Distinctions between labels that their types do not make.
PLAIN, PREPOSITION_OBJECT, ADPOSITION, AGENT = range(4)

_TYPE_NUMBERS = {name: number for number, name in enumerate(TYPES)}
# The parts of speech that introduce a phrase: prepositions, complementizers and "to".
MARKING = ("ADP", "SCONJ", "PART")


class WordArrays(NamedTuple):
    """An item for each word. Punctuation is nobody's child, and lies at no edge of a subtree.

    Attributes:
        heads: The word's governor, or itself for a root.
        types: The type of its relation, such as SUBJECT.
        extras: PLAIN, PREPOSITION_OBJECT, ADPOSITION or AGENT.
        labels, lemmas, forms, tags: Their hashes.
        clusters: The cluster of its lemma's vector.
        lefts, rights: The first and the last word of its subtree.
        child_starts, children: Its dependents are children[child_starts[w] : child_starts[w + 1]].
        contents: The object of a preposition, or else the word itself.
        markers: The hashed lemma of its phrase's preposition or complementizer, or 0.
        pronouns: The relative pronoun of its phrase, or NONE.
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


def word_arrays(trees: Sequence[DependencyTree]) -> WordArrays:
    """Return the arrays of one or more trees, laid end to end. All words are in cluster 0."""

    def values(name: str) -> Iterator[Any]:
        return chain.from_iterable(getattr(tree, name) for tree in trees)

    sizes = list(map(len, trees))
    scheme, labels = trees[0].scheme, list(values("labels"))
    offsets = np.repeat(list(accumulate(sizes[:-1], initial=0)), sizes)
    heads = np.fromiter(values("heads"), np.int64) + offsets
    types = np.fromiter(map(_TYPE_NUMBERS.__getitem__, values("types")), np.int64)
    extra_of = {label: _extra(label, scheme) for label in set(labels)}
    extras = np.fromiter(map(extra_of.__getitem__, labels), np.int64)
    is_marking = np.fromiter(map(MARKING.__contains__, values("pos")), np.bool_)
    relatives: Iterator[bool]
    if scheme.relative_pronoun_tags:
        relatives = map(scheme.relative_pronoun_tags.__contains__, values("tags"))
    else:
        relatives = (is_relative_pronoun(tree, word) for tree in trees for word in range(len(tree)))
    lemmas, forms, tags = (hashes(values(name)) for name in ("lemmas", "forms", "tags"))
    shape = _shape(heads, types, extras, lemmas, is_marking, np.fromiter(relatives, np.bool_))
    clusters = np.zeros(sum(sizes), np.uint32)
    return WordArrays(heads, types, extras, hashes(labels), lemmas, forms, tags, clusters, *shape)


def _extra(label: str, scheme: DependencyScheme) -> int:
    if label in scheme.agent:
        return AGENT
    if label in scheme.preposition_object:
        return PREPOSITION_OBJECT
    return ADPOSITION if label in scheme.adposition else PLAIN


@compiled(nogil=True)
def _shape(
    heads: Ints,
    types: Ints,
    extras: Ints,
    lemmas: Hashes,
    is_marking: Mask,
    is_relative: Mask,
) -> tuple[Ints, Ints, Ints, Ints, Ints, Hashes, Ints]:
    """Return the fields of WordArrays from `lefts` on."""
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
