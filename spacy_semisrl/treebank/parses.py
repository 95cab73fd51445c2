"""The interface that the constituent parsers share, and their result type."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple, Protocol

from .tree import VIRTUAL_ROOT, Node, Tree


class Parse(NamedTuple):
    """A parser's result for one sentence.

    Args:
        tree: The most probable tree. If parsing failed, a root directly over the words.
        logprob: The natural logarithm of the tree's probability, or -inf if parsing failed.
    """

    tree: Tree
    logprob: float

    @property
    def is_failed(self) -> bool:
        """Whether the parser found no tree for the sentence."""
        return self.logprob == -inf


class Parser(Protocol):
    """A constituent parser: the PCFG or benepar."""

    def parse(self, trees: Sequence[Tree]) -> Iterator[Parse]:
        """Yield a parse of each tree's sentence, in order, ignoring the tree's phrases."""


def bare(word: Node, function: str = "") -> Node:
    """Copy a word without its gold function, mark, secondary edges and attributes."""
    return Node(word.label, [], function, word.word, word.position, word.lemma, word.morph)


def failed_parse(source: Tree) -> Parse:
    """Return the result for a sentence that got no parse: a root directly over its words."""
    label = source.root.label if source.has_virtual_root else VIRTUAL_ROOT
    return Parse(replace(source, root=Node(label, list(map(bare, source.words())))), -inf)
