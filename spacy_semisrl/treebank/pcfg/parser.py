"""Parsing tag sequences with a treebank PCFG, in several threads."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import numpy as np

from ...diagnostics import Diagnostics
from ..parses import Parse, bare, failed_parse
from ..tree import Node, Tree
from .grammar import Grammar
from .kernel import parse_all

MAX_WORDS = 500
_SENTENCES_PER_BATCH = 16


class PCFG:
    """A parser whose grammar is read off the given trees. By default it uses all cores."""

    def __init__(self, trees: Iterable[Tree], *, workers: int | None = None) -> None:
        self.grammar = Grammar(trees)
        self._workers = workers or _available_cores()

    def parse(self, trees: Sequence[Tree]) -> Iterator[Parse]:
        """Yield the most probable parse of each tree's tag sequence, in order."""
        diagnostics = Diagnostics()
        sentences = [self._tag_ids(tree, diagnostics) for tree in trees]
        diagnostics.report()
        batches = [
            sentences[start : start + _SENTENCES_PER_BATCH]
            for start in range(0, len(sentences), _SENTENCES_PER_BATCH)
        ]
        pool = ThreadPoolExecutor(self._workers)
        try:
            derived = chain.from_iterable(pool.map(self._parse_batch, batches))
            for tree, (logprob, derivation) in zip(trees, derived, strict=True):
                yield (
                    Parse(self._build_tree(tree, derivation), logprob)
                    if derivation
                    else failed_parse(tree)
                )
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

    def _parse_batch(self, sentences: list[list[int]]) -> list[tuple[float, list[tuple[int, int]]]]:
        """Return the log-probability and best derivation of each sequence of tag ids."""
        tags = np.fromiter(chain.from_iterable(sentences), np.int32)
        starts = np.cumsum([0, *map(len, sentences)], dtype=np.int32)
        logprobs, derivations = parse_all(
            self.grammar.tables, tags, starts, max(map(len, sentences))
        )
        return list(zip(logprobs.tolist(), derivations, strict=True))

    def _build_tree(self, source: Tree, derivation: list[tuple[int, int]]) -> Tree:
        """Build the tree of a derivation over the words of `source`."""
        words = source.words()
        stack: list[Node] = []
        for number, children in reversed(derivation[1:]):
            label, function, is_tag = self.grammar.symbols[number]
            if is_tag:
                stack.append(bare(words.pop(), function))
            else:
                stack[-children:] = [Node(label, stack[: -children - 1 : -1], function)]
        return replace(source, root=stack[0])


def _available_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
