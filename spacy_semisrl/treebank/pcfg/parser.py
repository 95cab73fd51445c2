"""Parsing trees' tags with a grammar, on several cores."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np

from ...diagnostics import Diagnostics
from ..parses import Parse, bare, failed
from ..tree import Node, Tree
from .grammar import Grammar
from .kernel import parse_all

MAX_WORDS = 500
_BATCH = 16


class PCFG:
    def __init__(self, trees: Iterable[Tree], *, workers: int | None = None) -> None:
        self.grammar = Grammar(trees)
        self._workers = workers or _cores()

    def parse(self, trees: Sequence[Tree]) -> Iterator[Parse]:
        """The best parse of each tree's tags, in order. Nothing else of the trees is looked at."""
        diagnostics = Diagnostics()
        sentences = [self._tags(tree, diagnostics) for tree in trees]
        diagnostics.report()
        batches = [sentences[at : at + _BATCH] for at in range(0, len(sentences), _BATCH)]
        pool = ThreadPoolExecutor(self._workers)
        try:
            derived = chain.from_iterable(pool.map(self._derive, batches))
            for tree, (logprob, derivation) in zip(trees, derived, strict=True):
                yield Parse(self._tree(tree, derivation), logprob) if derivation else failed(tree)
        finally:
            pool.shutdown(cancel_futures=True)

    def _tags(self, tree: Tree, diagnostics: Diagnostics) -> list[int]:
        tags = [word.label for word in tree.words()]
        if len(tags) > MAX_WORDS:
            diagnostics.add(f"Not parsed, as they have more than {MAX_WORDS} words", tree.origin)
        elif unknown := set(tags).difference(self.grammar.tags):
            diagnostics.add(
                "Not parsed, as training lacks a tag", tree.origin, " ".join(sorted(unknown))
            )
        else:
            return [self.grammar.tags[tag] for tag in tags]
        return []

    def _derive(self, sentences: list[list[int]]) -> list[tuple[float, list[tuple[int, int]]]]:
        tags = np.fromiter(chain.from_iterable(sentences), np.int32)
        starts = np.cumsum([0, *map(len, sentences)], dtype=np.int32)
        logprobs, derivations = parse_all(
            self.grammar.tables, tags, starts, max(map(len, sentences))
        )
        return list(zip(logprobs.tolist(), derivations, strict=True))

    def _tree(self, source: Tree, derivation: list[tuple[int, int]]) -> Tree:
        words = source.words()
        built: list[Node] = []
        for number, children in reversed(derivation[1:]):
            label, function, is_tag = self.grammar.symbols[number]
            if is_tag:
                built.append(bare(words.pop(), function))
            else:
                built[-children:] = [Node(label, built[: -children - 1 : -1], function)]
        return replace(source, root=built[0])


def _cores() -> int:
    # The cores that this process may use, where the system can tell.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
