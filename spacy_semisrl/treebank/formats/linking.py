"""Making a tree of nodes that a file lists one by one."""

from ...errors import SemisrlError
from ..tree import Node


def linked(nodes: list[Node]) -> Node:
    """The root over `nodes`, which have their children. Over several tops it is blank."""
    children: set[Node] = set()
    for child in (child for node in nodes for child in node.children):
        if child in children:
            raise SemisrlError(f"{child.word or child.label} has two parents")
        children.add(child)
    parentless = [node for node in nodes if node not in children]
    if sum(len(node.walk()) for node in parentless) < len(nodes):
        raise SemisrlError("the phrases form a circle, in which one is its own ancestor")
    return parentless[0] if len(parentless) == 1 else Node("", parentless)
