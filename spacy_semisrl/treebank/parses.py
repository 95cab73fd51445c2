"""What a parser is, and what it returns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple, Protocol

from .tree import VIRTUAL_ROOT, Node, Tree


class Parse(NamedTuple):
    """A tree and its natural-log probability. A failed one has -inf, and only a root."""

    tree: Tree
    logprob: float

    @property
    def is_failed(self) -> bool:
        return self.logprob == -inf


class Parser(Protocol):
    def parse(self, trees: Sequence[Tree]) -> Iterator[Parse]: ...


def bare(word: Node, function: str = "") -> Node:
    """A word without what a gold tree says of its place."""
    return Node(word.label, [], function, word.word, word.position, word.lemma, word.morph)


def failed(source: Tree) -> Parse:
    label = source.root.label if source.has_virtual_root else VIRTUAL_ROOT
    return Parse(replace(source, root=Node(label, list(map(bare, source.words())))), -inf)
