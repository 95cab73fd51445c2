"""The parts of a compiled pattern: descriptions of nodes, and conditions on them."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..node import Node
from ..scheme import Scheme
from ..tree import Tree
from .relations import Leaf, Position, Relation, SearchedTree

_CACHE_SIZE = 2**17


class NodeMatch(NamedTuple):
    """A node that a pattern matches.

    Args:
        tree: The tree that it is in.
        node: The phrase or the word.
        label: What the pattern's first description matched: a category, a tag or a word's text.
    """

    tree: Tree
    node: Node
    label: str


# A name, a regular expression, or None for any
Text = str | re.Pattern[str] | None


class Alternative(NamedTuple):
    """One alternative of a description, such as NP, NP:SBJ, /^VB/ or :SB."""

    label: Text
    function: Text

    def accepts(self, label: str, function: str) -> bool:
        """Return whether a node has this label and function. A word's text has no function."""
        if self.function is not None:
            return _matches(self.label, label) and _has_function(self.function, function)
        if _matches(self.label, label):
            return True
        if not function:
            return False
        # The function may be written after a hyphen, as in a Penn file.
        if isinstance(self.label, str):
            wanted = self.label.removeprefix(f"{label}-")
            return wanted != self.label and _has_function(wanted, function)
        return _matches(self.label, f"{label}-{function}")


def _matches(wanted: Text, text: str) -> bool:
    if wanted is None or isinstance(wanted, str):
        return wanted in (None, text)
    return bool(wanted.search(text))


def _has_function(wanted: Text, function: str) -> bool:
    """Return whether a function fits. A name may be a part of it, as PRD is of LOC-PRD."""
    if isinstance(wanted, str):
        return f"-{wanted}-" in f"-{function}-"
    return bool(function) and _matches(wanted, function)


# What a node must satisfy beside its description. It returns those nodes that do, in their order.
Condition = Callable[[SearchedTree, list[Position]], list[Position]]


class NodePattern:
    """A description of a node, with the conditions on it."""

    def __init__(self, alternatives: Sequence[Alternative], is_negated: bool) -> None:
        def accepts(label: str, function: str = "") -> bool:
            return any(one.accepts(label, function) for one in alternatives) != is_negated

        self.conditions: list[Condition] = []
        self._accepts: Callable[..., bool] = lru_cache(_CACHE_SIZE)(accepts)
        # Plain names are looked up without a call, which makes the usual search much faster.
        names = {one.label for one in alternatives if one.function is None}
        is_plain = len(names) == len(alternatives) and all(
            isinstance(name, str) and "-" not in name for name in names
        )
        self._names = names if is_plain and not is_negated else None

    def find(self, tree: SearchedTree) -> list[Position]:
        """Return the nodes of a tree that match, and then the leaves."""
        nodes, names, accepts = tree.nodes, self._names, self._accepts
        found: list[Position]
        if names:
            found = [node for node in nodes if node.label in names]
            found += [Leaf(node) for node in nodes if node.word in names]
        else:
            found = [node for node in nodes if accepts(node.label, node.function)]
            found += [Leaf(node) for node in nodes if node.word and accepts(node.word)]
        return all_of(self.conditions, tree, found)

    def matches_in(self, tree: Tree, scheme: Scheme) -> list[NodeMatch]:
        """Return the matches in a tree, in preorder."""
        searched = SearchedTree(tree, scheme)
        matches = [
            NodeMatch(tree, found.parent, str(found.parent.word))
            if isinstance(found, Leaf)
            else NodeMatch(tree, found, found.label)
            for found in self.find(searched)
        ]
        if len(matches) > 1 and matches[-1].node.is_word:
            order = {node: index for index, node in enumerate(searched.nodes)}
            matches.sort(key=lambda match: order[match.node])
        return matches


def related_to(
    relation: Relation, other: NodePattern, tree: SearchedTree, nodes: list[Position]
) -> list[Position]:
    """Return the nodes that stand in a relation to some node that matches a pattern."""
    others = other.find(tree)
    related = relation(tree, others) if others else ()
    return [node for node in nodes if node in related]


def all_of(parts: list[Condition], tree: SearchedTree, nodes: list[Position]) -> list[Position]:
    """Return the nodes that satisfy each of the conditions."""
    for condition in parts:
        nodes = nodes and condition(tree, nodes)
    return nodes


def any_of(parts: list[Condition], tree: SearchedTree, nodes: list[Position]) -> list[Position]:
    """Return the nodes that satisfy at least one of the conditions."""
    chosen = {node for condition in parts for node in condition(tree, nodes)}
    return [node for node in nodes if node in chosen]


def negated(condition: Condition, tree: SearchedTree, nodes: list[Position]) -> list[Position]:
    """Return the nodes that do not satisfy the condition."""
    excluded = set(condition(tree, nodes))
    return [node for node in nodes if node not in excluded]
