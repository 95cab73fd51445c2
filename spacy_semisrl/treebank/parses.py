"""The interface that the constituent parsers share, and their result type."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple, Protocol

from .node import Node
from .tree import VIRTUAL_ROOT, Tree


class Parse(NamedTuple):
    """A parser's result for one sentence.

    Args:
        tree: The most probable tree. If parsing failed, a root directly over the words, or with
            `fallback` over the phrases of a partial parse.
        logprob: The natural logarithm of the tree's probability, or -inf if parsing failed.
    """

    tree: Tree
    logprob: float

    @property
    def is_failed(self) -> bool:
        """Whether the parser found no tree for the whole sentence."""
        return self.logprob == -inf


class Parser(Protocol):
    """A constituent parser: the PCFG or benepar."""

    def parse(self, trees: Sequence[Tree]) -> Iterator[Parse]:
        """Yield a parse of each tree's sentence, in order, ignoring the tree's phrases."""


def bare(word: Node, function: str = "") -> Node:
    """Copy a word without its gold function, mark, secondary edges and attributes."""
    return Node(word.label, [], function, word.word, word.position, word.lemma, word.morph)


# A node as its label, its function and its number of children, which is 0 for a word
PreorderNode = tuple[str, str, int]


def to_preorder(tree: Tree) -> list[PreorderNode]:
    """Return the nodes of a tree without crossing branches as plain data, without its words."""
    return [(node.label, node.function, len(node.children)) for node in tree.root.walk()]


def node_from_preorder(nodes: Sequence[PreorderNode], words: Sequence[Node]) -> Node:
    """Build what `to_preorder` describes over copies of the words, and return its top node."""
    remaining = list(words)
    stack: list[Node] = []
    for label, function, children in reversed(nodes):
        if children:
            stack[-children:] = [Node(label, stack[: -children - 1 : -1], function)]
        else:
            stack.append(bare(remaining.pop(), function))
    return stack[0]


def failed_parse(source: Tree) -> Parse:
    """Return the result for a sentence that got no parse: a root directly over its words."""
    label = source.root.label if source.has_virtual_root else VIRTUAL_ROOT
    return Parse(replace(source, root=Node(label, list(map(bare, source.words())))), -inf)
