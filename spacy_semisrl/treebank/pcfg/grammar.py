"""Estimating a PCFG by relative frequency, and storing it in arrays for the compiled parser."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...util.errors import SemisrlError
from ..rules import Rule, Symbol, rules_of
from ..tree import ROOT_LABELS, Tree
from .kernel import ENDS, NONE, TAKES_PHRASE, TAKES_TAG, Tables

# The start symbol expands to each tree's root, so trees may have different roots. The space keeps
# it apart from real labels.
_START = Symbol(" start", "", False)
# In the grammar of partial parses, this expands to a fragment and the fragments after it.
FRAGMENTS = Symbol(" fragments", "", False)


def grammar_rules(trees: Iterable[Tree]) -> Counter[Rule]:
    """Count the rules of trees, and those from the start symbol to their roots."""
    counts: Counter[Rule] = Counter()
    for tree in trees:
        counts.update(rules_of(tree))
        counts[_START, (tree.root.label, tree.root.function, tree.root.is_word)] += 1
    return counts


def without_start(counts: Counter[Rule]) -> Counter[Rule]:
    """Return the counts of the rules that stand in the trees themselves."""
    return Counter({rule: count for rule, count in counts.items() if rule[0] != _START})


def fragment_rules(counts: Counter[Rule]) -> Counter[Rule]:
    """Return the rules that derive any sequence of a grammar's phrases and tags.

    Each symbol is as probable a fragment as it is frequent. A virtual root is no fragment.
    """
    rules = without_start(counts)
    for rule, count in counts.items():
        for symbol in rule[1:]:
            label, _, is_tag = symbol
            if is_tag or label not in ROOT_LABELS:
                rules[FRAGMENTS, symbol, FRAGMENTS] += count
                rules[FRAGMENTS, symbol] += count
    rules[_START, FRAGMENTS] = 1
    return rules


class Grammar:
    """A PCFG from counts of rules. `symbols` lists the start symbol, the phrases, then the tags.

    A tag with a function, such as NN-SB, is a preterminal that yields the plain tag. So the parser
    has to predict the functions of words, and is not given them.
    """

    def __init__(self, counts: Counter[Rule]) -> None:
        if not counts:
            raise SemisrlError("there is no tree to learn a grammar from")
        seen = {Symbol(*symbol) for symbol in set().union(*counts)} - {_START}
        self.symbols = [_START, *sorted(seen, key=lambda symbol: (symbol.is_tag, symbol))]
        tags = sorted({symbol.label for symbol in seen if symbol.is_tag})
        self.tags = {tag: number for number, tag in enumerate(tags)}
        symbol_ids: dict[tuple[str, str, bool], int] = {s: n for n, s in enumerate(self.symbols)}
        totals: Counter[tuple[str, str, bool]] = Counter()
        for rule, count in counts.items():
            totals[rule[0]] += count
        # Sorted, so that ties between parses do not depend on the order of the trees.
        rules = sorted(
            ([symbol_ids[symbol] for symbol in rule], log(count / totals[rule[0]]))
            for rule, count in counts.items()
        )
        tag_of = np.array(
            [self.tags[s.label] if s.is_tag else NONE for s in self.symbols], np.int32
        )
        self.tables = _build_tables(
            [rule for rule, _ in rules], [score for _, score in rules], tag_of
        )


def _build_tables(rules: list[list[int]], scores: list[float], tag_of: NDArray[np.int32]) -> Tables:
    """Build the trie of right-hand sides and the lookahead filters for the parser.

    Each rule is a list of symbol ids, left-hand side first. `tag_of` maps a symbol id to its tag
    id, or to NONE for a phrase.
    """
    # A state is a node of the trie, that is, a prefix of a right-hand side. 0 is the empty prefix.
    states: dict[tuple[int, int], int] = {}
    final_states, state_parents = [], []
    for parent, *children in rules:
        state = 0
        for child in children:
            state = states.setdefault((state, child), len(states) + 1)
            state_parents.append((state, parent))
        final_states.append(state)
    count = len(states) + 1
    sources, symbols = np.array(list(states), np.int32).T
    targets = np.arange(1, count, dtype=np.int32)
    initial_states = np.zeros(len(tag_of), np.uint32)
    initial_states[symbols[sources == 0]] = targets[sources == 0]
    by_source = np.lexsort((symbols, sources))
    edge_starts = np.searchsorted(sources[by_source], np.arange(count + 1)).astype(np.int32)
    phrase_edges = np.bincount(sources[tag_of[symbols] == NONE], minlength=count)
    by_end = np.argsort(final_states, kind="stable").astype(np.int32)
    parents = np.array([rule[0] for rule in rules], np.uint32)

    # The tags that can precede a symbol are its FOLLOW set in the mirrored grammar.
    _, preceding = _first_and_follow([[rule[0], *rule[:0:-1]] for rule in rules], tag_of)
    first, following = _first_and_follow(rules, tag_of)
    is_tag = tag_of[:, None] != NONE
    edges = _boolean_matrix(list(states), count, len(tag_of))
    endings = _boolean_matrix(list(zip(final_states, parents, strict=True)), count, len(tag_of))
    lookahead = (
        ENDS * (endings @ following)
        | TAKES_TAG * (edges @ (first & is_tag))
        | TAKES_PHRASE * (edges @ (first & ~is_tag))
    )
    return Tables(
        phrases=int((tag_of == NONE).sum()),
        tag_starts=np.searchsorted(tag_of, np.arange(tag_of.max() + 2)).astype(np.int32),
        initial_states=initial_states,
        edge_starts=edge_starts,
        tag_edge_starts=(edge_starts[:-1] + phrase_edges).astype(np.int32),
        edge_symbols=symbols[by_source].astype(np.uint32),
        edge_targets=targets[by_source].astype(np.uint32),
        ending_starts=np.searchsorted(np.sort(final_states), np.arange(count + 1)).astype(np.int32),
        ending_parents=parents[by_end],
        ending_scores=np.array(scores)[by_end],
        ending_states=np.sort(final_states).astype(np.int32),
        state_sources=np.concatenate([[0], sources]).astype(np.int32),
        state_symbols=np.concatenate([[0], symbols]).astype(np.int32),
        may_precede=np.ascontiguousarray(preceding.T),
        may_follow=np.ascontiguousarray(following.T),
        may_precede_state=np.ascontiguousarray(
            (_boolean_matrix(state_parents, count, len(tag_of)) @ preceding).T
        ),
        lookahead=np.ascontiguousarray(lookahead.T),
    )


def _first_and_follow(
    rules: list[list[int]], tag_of: NDArray[np.int32]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return the FIRST and FOLLOW sets as symbol-by-tag matrices.

    The last column stands for the end of the sentence.
    """
    count = len(tag_of)
    first = np.zeros((count, tag_of.max() + 2), bool)
    first[tag_of != NONE, tag_of[tag_of != NONE]] = True
    first = _transitive_closure(
        first, _boolean_matrix([(rule[0], rule[1]) for rule in rules], count, count)
    )
    adjacent = [pair for rule in rules for pair in pairwise(rule[1:])]
    following = _boolean_matrix(adjacent, count, count) @ first
    following[0, -1] = True
    return first, _transitive_closure(
        following, _boolean_matrix([(rule[-1], rule[0]) for rule in rules], count, count)
    )


def _boolean_matrix(pairs: Sequence[tuple[int, int]], rows: int, columns: int) -> csr_array:
    """Return a sparse matrix that is True at the given (row, column) pairs."""
    coordinates = np.array(pairs, np.int32).reshape(-1, 2).T
    return csr_array((np.ones(len(pairs), bool), tuple(coordinates)), shape=(rows, columns))


def _transitive_closure(sets: NDArray[np.bool_], inherits: csr_array) -> NDArray[np.bool_]:
    """Add to each row of `sets` the rows that it inherits from, until nothing changes."""
    while not np.array_equal(grown := sets | inherits @ sets, sets):
        sets = grown
    return sets
