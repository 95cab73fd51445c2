"""Parsing tag sequences with a treebank PCFG, in several threads."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby

import numpy as np

from ...util.diagnostics import Diagnostics
from ..node import Node
from ..parses import Parse, bare, failed_parse, node_from_preorder
from ..rules import Rule
from ..tree import Tree
from .grammar import FRAGMENTS, Grammar, fragment_rules, grammar_rules
from .kernel import parse_all

MAX_WORDS = 500
_SENTENCES_PER_BATCH = 16
# A partial parse is made in pieces of at most this length, since time is cubic.
_MAX_PIECE_WORDS = 150

# The nodes of a tree in preorder, each as its symbol's id and its number of children
_Derivation = list[tuple[int, int]]


class PCFG:
    """A parser whose grammar is read off trees, or given as the counts of `grammar_rules`.

    With `fallback`, a sentence that has no parse gets its most probable sequence of fragments. By
    default all cores are used.
    """

    def __init__(
        self,
        training: Iterable[Tree] | Counter[Rule],
        *,
        workers: int | None = None,
        fallback: bool = False,
    ) -> None:
        self._rules = training if isinstance(training, Counter) else grammar_rules(training)
        self.grammar = Grammar(self._rules)
        self._workers, self._has_fallback = workers or _available_cores(), fallback

    def parse(self, trees: Sequence[Tree]) -> Iterator[Parse]:
        """Yield the most probable parse of each tree's tag sequence, in order."""
        diagnostics = Diagnostics()
        sentences = [self._tag_ids(tree, diagnostics) for tree in trees]
        diagnostics.report()
        starts = range(0, len(trees), _SENTENCES_PER_BATCH)

        def parse_batch(start: int) -> list[Parse]:
            batch = slice(start, start + _SENTENCES_PER_BATCH)
            return list(map(self._result, trees[batch], _derive(self.grammar, sentences[batch])))

        pool = ThreadPoolExecutor(self._workers)
        try:
            yield from chain.from_iterable(pool.map(parse_batch, starts))
        finally:
            pool.shutdown(cancel_futures=True)

    def _tag_ids(self, tree: Tree, diagnostics: Diagnostics) -> list[int]:
        """Return the ids of a tree's tags, or [] with a diagnostic if it cannot be parsed."""
        tags = [word.label for word in tree.words()]
        if len(tags) > MAX_WORDS:
            diagnostics.add(f"Not parsed, as they have more than {MAX_WORDS} words", tree.origin)
        elif unknown := set(tags).difference(self.grammar.tags):
            diagnostics.add(
                "Not parsed, as they have a tag that is unseen in training",
                tree.origin,
                " ".join(sorted(unknown)),
            )
        else:
            return [self.grammar.tags[tag] for tag in tags]
        return []

    def _result(self, source: Tree, derived: tuple[float, _Derivation]) -> Parse:
        """Build the parse of a sentence from its log-probability and derivation, if it has one."""
        logprob, derivation = derived
        if derivation:
            root = _build_node(self.grammar, derivation, source.words())
            return Parse(replace(source, root=root), logprob)
        result = failed_parse(source)
        if self._has_fallback:
            result.tree.root.children = list(self._fragments(source.words()))
            result.tree.dissolve(lambda phrase: phrase.label == FRAGMENTS.label)
        return result

    @cached_property
    def _fragment_grammar(self) -> Grammar:
        return Grammar(fragment_rules(self._rules))

    def _fragments(self, words: list[Node]) -> Iterator[Node]:
        """Yield a node over the fragments of each run of known tags, and each other word alone."""
        grammar = self._fragment_grammar
        for is_known, group in groupby(words, lambda word: word.label in grammar.tags):
            run = list(group)
            if not is_known:
                yield from map(bare, run)
                continue
            for start in range(0, len(run), _MAX_PIECE_WORDS):
                piece = run[start : start + _MAX_PIECE_WORDS]
                ((_, derivation),) = _derive(grammar, [[grammar.tags[w.label] for w in piece]])
                yield _build_node(grammar, derivation, piece)


def _derive(grammar: Grammar, sentences: list[list[int]]) -> list[tuple[float, _Derivation]]:
    """Return the log-probability and best derivation of each sequence of tag ids."""
    tags = np.fromiter(chain.from_iterable(sentences), np.int32)
    starts = np.cumsum([0, *map(len, sentences)], dtype=np.int32)
    logprobs, derivations = parse_all(grammar.tables, tags, starts, max(map(len, sentences)))
    return list(zip(logprobs.tolist(), derivations, strict=True))


def _build_node(grammar: Grammar, derivation: _Derivation, words: list[Node]) -> Node:
    """Build the nodes that a derivation has below its start symbol, over copies of the words."""
    symbols = ((grammar.symbols[number], count) for number, count in derivation[1:])
    nodes = [(symbol.label, symbol.function, count) for symbol, count in symbols]
    return node_from_preorder(nodes, words)


def _available_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
