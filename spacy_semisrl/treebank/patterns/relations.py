"""The relations between nodes. Each takes all the nodes B at once, and gives each A with "A rel B".

Working on sets keeps the time of a pattern linear in the size of the tree, however it is nested.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ..node import Node
from ..scheme import Scheme
from ..tree import Tree


class Leaf(NamedTuple):
    """The text of a word, which in a pattern is the only child of its tag."""

    parent: Node


Position = Node | Leaf


class SearchedTree:
    """A tree with what relations need to know of it, computed when first asked for."""

    def __init__(self, tree: Tree, scheme: Scheme) -> None:
        self.nodes, self.scheme = tree.root.walk(), scheme

    @cached_property
    def extents(self) -> dict[Position, tuple[int, int]]:
        """The position of each node's first word, and the position after its last."""
        extents: dict[Position, tuple[int, int]] = {}
        for node in reversed(self.nodes):
            if node.word is not None:
                extents[node] = extents[Leaf(node)] = node.position, node.position + 1
            else:
                end = max([extents[child][1] for child in node.children])
                extents[node] = extents[node.children[0]][0], end
        return extents


Relation = Callable[[SearchedTree, Collection[Position]], Collection[Position]]
# From one node B to the nodes A that are one step from it
_Step = Callable[[SearchedTree, Position], Iterable[Position]]


def _children(node: Position) -> Sequence[Position]:
    if isinstance(node, Leaf):
        return ()
    return node.children or [Leaf(node)]


def _up(tree: SearchedTree, node: Position) -> Iterable[Position]:
    return () if node.parent is None else (node.parent,)


def _down(tree: SearchedTree, node: Position) -> Iterable[Position]:
    return _children(node)


def _down_to_child(number: int) -> _Step:
    """Return the step to the child of this number, from 1, or from -1 at the end."""
    index = number - (number > 0)
    return lambda tree, node: _children(node)[index : index + 1 or None]


def _down_to_only_child(tree: SearchedTree, node: Position) -> Iterable[Position]:
    return children if len(children := _children(node)) == 1 else ()


def _down_to_head(tree: SearchedTree, node: Position) -> Iterable[Position]:
    is_phrase = isinstance(node, Node) and node.children
    return [tree.scheme.head_of(node)] if is_phrase else _children(node)  # type: ignore[arg-type]


def _inverse(down: _Step) -> _Step:
    """Return the step from a child to its parent, if `down` leads from that parent to it."""
    return lambda tree, node: [p for p in _up(tree, node) if node in down(tree, p)]


def _once(step: _Step) -> Relation:
    return lambda tree, nodes: {found for node in nodes for found in step(tree, node)}


def _repeatedly(step: _Step) -> Relation:
    def relation(tree: SearchedTree, nodes: Collection[Position]) -> Collection[Position]:
        reached: set[Position] = set()
        while nodes := {found for node in nodes for found in step(tree, node)} - reached:
            reached |= nodes
        return reached

    return relation


def _sisters(select: Callable[[list[int], int], Iterable[int]]) -> Relation:
    """Return a relation among sisters. `select` gets the Bs' indices and the family's size."""

    def relation(tree: SearchedTree, nodes: Collection[Position]) -> Collection[Position]:
        wanted, found = set(nodes), set()
        for parent in {node.parent for node in nodes}:
            if parent is not None and (family := parent.children):
                indices = [index for index, child in enumerate(family) if child in wanted]
                found |= {family[i] for i in select(indices, len(family)) if 0 <= i < len(family)}
        return found

    return relation


def _immediately_precedes(tree: SearchedTree, nodes: Collection[Position]) -> Collection[Position]:
    starts = {tree.extents[node][0] for node in nodes}
    return {node for node, (_, end) in tree.extents.items() if end in starts}


def _immediately_follows(tree: SearchedTree, nodes: Collection[Position]) -> Collection[Position]:
    ends = {tree.extents[node][1] for node in nodes}
    return {node for node, (start, _) in tree.extents.items() if start in ends}


def _precedes(tree: SearchedTree, nodes: Collection[Position]) -> Collection[Position]:
    last_start = max(tree.extents[node][0] for node in nodes)
    return {node for node, (_, end) in tree.extents.items() if end <= last_start}


def _follows(tree: SearchedTree, nodes: Collection[Position]) -> Collection[Position]:
    first_end = min(tree.extents[node][1] for node in nodes)
    return {node for node, (start, _) in tree.extents.items() if start >= first_end}


def _vertical_relations() -> dict[str, Relation]:
    """Return the relations of dominance: <, <<, > and >>, alone and for each kind of child."""
    steps = {"": (_up, _down)} | {
        suffix: (_inverse(down), down)
        for suffix, down in {
            ",": _down_to_child(1),
            "-": _down_to_child(-1),
            ":": _down_to_only_child,
            "#": _down_to_head,
        }.items()
    }
    relations: dict[str, Relation] = {}
    for suffix, (up, down) in steps.items():
        relations |= {f"<{suffix}": _once(up), f"<<{suffix}": _repeatedly(up)}
        relations |= {f">{suffix}": _once(down), f">>{suffix}": _repeatedly(down)}
    return relations


RELATIONS: dict[str, Relation] = _vertical_relations() | {
    ".": _immediately_precedes,
    ",": _immediately_follows,
    "..": _precedes,
    ",,": _follows,
    "$": _sisters(lambda found, size: (i for i in range(size) if found != [i])),
    "$.": _sisters(lambda found, size: (index - 1 for index in found)),
    "$,": _sisters(lambda found, size: (index + 1 for index in found)),
    "$..": _sisters(lambda found, size: range(found[-1])),
    "$,,": _sisters(lambda found, size: range(found[0] + 1, size)),
    "==": lambda tree, nodes: set(nodes),
}
RELATIONS |= {
    alias: RELATIONS[name]
    for alias, name in {"$+": "$.", "$-": "$,", "$++": "$..", "$--": "$,,"}.items()
}
_NUMBERED = re.compile(r"([<>])(-?[1-9]\d{0,4})")
# The longest operator is taken, so that << is not read as two.
OPERATOR = re.compile(
    "|".join([_NUMBERED.pattern, *map(re.escape, sorted(RELATIONS, key=len, reverse=True))])
)


def relation_named(operator: str) -> Relation:
    """Return the relation of an operator that `OPERATOR` matches."""
    if not (numbered := _NUMBERED.fullmatch(operator)):
        return RELATIONS[operator]
    down = _down_to_child(int(numbered[2]))
    return _once(_inverse(down) if numbered[1] == "<" else down)
