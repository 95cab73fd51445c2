"""Finding the root of a tree whose file lists its nodes one by one."""

from ...errors import SemisrlError
from ..tree import Node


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
    if sum(len(node.walk()) for node in parentless) < len(nodes):
        raise SemisrlError("the phrases form a cycle: one of them is its own ancestor")
    return parentless[0] if len(parentless) == 1 else Node("", parentless)
