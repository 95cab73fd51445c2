"""A grammar by relative frequency, laid out in arrays for the kernel."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...errors import SemisrlError
from ..rules import Rule, Symbol, rules_of
from ..tree import Tree
from .kernel import ENDS, NONE, TAKES_PHRASE, TAKES_TAG, Tables

# Above every root, so that trees need not share one. No label of a tree has a space.
_START = Symbol(" start", "", False)


class Grammar:
    """`symbols` has the start symbol first, then the other phrases, then the tags.

    A tag with a function is a symbol that yields just that tag, so that the parser is not told
    the functions of the words.
    """

    def __init__(self, trees: Iterable[Tree]) -> None:
        counts: Counter[Rule] = Counter()
        for tree in trees:
            counts.update(rules_of(tree))
            counts[_START, (tree.root.label, tree.root.function, tree.root.is_word)] += 1
        if not counts:
            raise SemisrlError("there is no tree to learn a grammar from")
        found = {Symbol(*symbol) for symbol in set().union(*counts)} - {_START}
        self.symbols = [_START, *sorted(found, key=lambda symbol: (symbol.is_tag, symbol))]
        tags = sorted({symbol.label for symbol in found if symbol.is_tag})
        self.tags = {tag: number for number, tag in enumerate(tags)}
        numbers: dict[tuple[str, str, bool], int] = {s: n for n, s in enumerate(self.symbols)}
        totals: Counter[tuple[str, str, bool]] = Counter()
        for rule, count in counts.items():
            totals[rule[0]] += count
        # Sorted, so that ties between parses do not depend on the order of the trees.
        rules = sorted(
            ([numbers[symbol] for symbol in rule], log(count / totals[rule[0]]))
            for rule, count in counts.items()
        )
        tag_of = np.array(
            [self.tags[s.label] if s.is_tag else NONE for s in self.symbols], np.int32
        )
        self.tables = _tables([rule for rule, _ in rules], [score for _, score in rules], tag_of)


def _tables(rules: list[list[int]], scores: list[float], tag_of: NDArray[np.int32]) -> Tables:
    # A state is a prefix of right-hand sides, and 0 the empty one.
    states: dict[tuple[int, int], int] = {}
    ends, passed = [], []
    for parent, *children in rules:
        state = 0
        for child in children:
            state = states.setdefault((state, child), len(states) + 1)
            passed.append((state, parent))
        ends.append(state)
    count = len(states) + 1
    sources, symbols = np.array(list(states), np.int32).T
    targets = np.arange(1, count, dtype=np.int32)
    opening = np.zeros(len(tag_of), np.uint32)
    opening[symbols[sources == 0]] = targets[sources == 0]
    by_source = np.lexsort((symbols, sources))
    edge_starts = np.searchsorted(sources[by_source], np.arange(count + 1)).astype(np.int32)
    phrase_edges = np.bincount(sources[tag_of[symbols] == NONE], minlength=count)
    by_end = np.argsort(ends, kind="stable").astype(np.int32)
    parents = np.array([rule[0] for rule in rules], np.uint32)

    _, before = _neighbours([[rule[0], *rule[:0:-1]] for rule in rules], tag_of)
    first, after = _neighbours(rules, tag_of)
    is_tag = tag_of[:, None] != NONE
    edges = _relation(list(states), count, len(tag_of))
    endings = _relation(list(zip(ends, parents, strict=True)), count, len(tag_of))
    prospects = (
        ENDS * (endings @ after)
        | TAKES_TAG * (edges @ (first & is_tag))
        | TAKES_PHRASE * (edges @ (first & ~is_tag))
    )
    return Tables(
        phrases=int((tag_of == NONE).sum()),
        tag_starts=np.searchsorted(tag_of, np.arange(tag_of.max() + 2)).astype(np.int32),
        opening=opening,
        edge_starts=edge_starts,
        tag_edge_starts=(edge_starts[:-1] + phrase_edges).astype(np.int32),
        edge_symbols=symbols[by_source].astype(np.uint32),
        edge_targets=targets[by_source].astype(np.uint32),
        ending_starts=np.searchsorted(np.sort(ends), np.arange(count + 1)).astype(np.int32),
        ending_parents=parents[by_end],
        ending_scores=np.array(scores)[by_end],
        ending_states=np.sort(ends).astype(np.int32),
        state_sources=np.concatenate([[0], sources]).astype(np.int32),
        state_symbols=np.concatenate([[0], symbols]).astype(np.int32),
        may_precede=np.ascontiguousarray(before.T),
        may_follow=np.ascontiguousarray(after.T),
        may_precede_state=np.ascontiguousarray((_relation(passed, count, len(tag_of)) @ before).T),
        prospects=np.ascontiguousarray(prospects.T),
    )


def _neighbours(
    rules: list[list[int]], tag_of: NDArray[np.int32]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which tags can begin each symbol, and which can follow it. The last column is the end."""
    count = len(tag_of)
    first = np.zeros((count, tag_of.max() + 2), bool)
    first[tag_of != NONE, tag_of[tag_of != NONE]] = True
    first = _closed(first, _relation([(rule[0], rule[1]) for rule in rules], count, count))
    adjacent = [pair for rule in rules for pair in pairwise(rule[1:])]
    following = _relation(adjacent, count, count) @ first
    following[0, -1] = True
    return first, _closed(
        following, _relation([(rule[-1], rule[0]) for rule in rules], count, count)
    )


def _relation(pairs: Sequence[tuple[int, int]], rows: int, columns: int) -> csr_array:
    places = np.array(pairs, np.int32).reshape(-1, 2).T
    return csr_array((np.ones(len(pairs), bool), tuple(places)), shape=(rows, columns))


def _closed(sets: NDArray[np.bool_], inherits: csr_array) -> NDArray[np.bool_]:
    while not np.array_equal(grown := sets | inherits @ sets, sets):
        sets = grown
    return sets
