"""What all readers share: their result type, and turning linked nodes into a valid tree."""

from collections.abc import Callable

from ...util.errors import SemisrlError, located
from ..node import Node
from ..tree import Tree
from ..validation import check_tree

# What a reader yields for a sentence: its tree, the error that makes it invalid, or None if the
# reader has left it out and said so. Readers go on after an invalid sentence.
ReadResult = Tree | SemisrlError | None


def tree_or_error(build: Callable[..., Tree | None], *arguments: object) -> ReadResult:
    """Return the tree that `build` makes of the arguments, validated, or else its error."""
    try:
        tree = build(*arguments)
        return tree and validated(tree)
    except SemisrlError as error:
        return error


def validated(tree: Tree) -> Tree:
    """Return a tree with its children in order, or raise with its origin if it is malformed."""
    with located(tree.origin):
        check_tree(tree)
    tree.tidy()
    return tree


def find_root(nodes: list[Node]) -> Node:
    """Return the root of nodes whose children are set, or raise if they do not form a tree.

    Several parentless nodes are put under a new root with the label "".
    """
    children: set[Node] = set()
    for child in (child for node in nodes for child in node.children):
        if child in children:
            raise SemisrlError(f"{child.word or child.label} has two parents")
        children.add(child)
    parentless = [node for node in nodes if node not in children]
    if sum(len(node.nodes()) for node in parentless) < len(nodes):
        raise SemisrlError("the phrases form a cycle: one of them is its own ancestor")
    return parentless[0] if len(parentless) == 1 else Node("", parentless)
