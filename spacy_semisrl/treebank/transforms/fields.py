"""Inserting topological fields into NEGRA-style trees: NE_field of Kübler (2005)."""

from itertools import groupby

from ..node import Node
from ..scheme import Scheme, Topology
from ..tree import Tree
from .clauses import TopologicalField, fields_of_clauses
from .crossing import resolve_crossing
from .registry import ChainError, register_transform


@register_transform("insert_fields")
def insert_fields(tree: Tree, scheme: Scheme) -> None:
    """Insert topological fields, and remove each phrase that crosses a field boundary."""
    _insert(tree, scheme, splits=False)


@register_transform("insert_fields_splitting")
def insert_fields_splitting(tree: Tree, scheme: Scheme) -> None:
    """Insert topological fields, and split each phrase that crosses a boundary (footnote 4)."""
    _insert(tree, scheme, splits=True)


def _insert(tree: Tree, scheme: Scheme, *, splits: bool) -> None:
    """Resolve crossing branches and insert fields, unless the tree has fields already."""
    if scheme.topology is None:
        raise ChainError(
            f"the scheme {scheme.name} has no [topology], which is needed to find fields"
        )
    resolve_crossing(tree, scheme)
    if any(phrase.label in scheme.fields for phrase in tree.root.phrases()):
        return
    for clause, fields in fields_of_clauses(tree, scheme):
        _insert_in_clause(clause, fields, splits)
    if not splits:
        _remove_remnants(tree, scheme.topology)
    tree.tidy()


def _remove_remnants(tree: Tree, labels: Topology) -> None:
    """Remove the verb phrases in VC whose other children were raised into other fields.

    A lone verb has no phrase in NEGRA's scheme. So a verb phrase with one child is what
    `resolve_crossing` left of a phrase that crossed fields, and so is each verb phrase above it.
    """
    remnants: set[Node] = set()
    for field in tree.root.phrases():
        for phrase in field.phrases()[:-1] if field.label == "VC" else ():
            if phrase.label in labels.verb_phrases and (
                len(phrase.children) == 1 or not remnants.isdisjoint(phrase.children)
            ):
                remnants.add(phrase)
    if remnants:
        tree.dissolve(remnants.__contains__)


def _insert_in_clause(clause: Node, fields: list[TopologicalField], splits: bool) -> None:
    """Put field nodes under a clause, and split or remove the phrases that span several fields."""
    field_node_of: dict[Node, Node] = {}
    for field in fields:
        field_node_of |= dict.fromkeys(field.nodes, Node(field.label))
    # For each node, the nodes that replace it, in order, each with its field node or None.
    pieces: dict[Node, list[tuple[Node | None, Node]]] = {}
    inner_phrases, stack = [], list(clause.children)
    while stack:
        node = stack.pop()
        if node in field_node_of or node.is_word:
            pieces[node] = [(field_node_of.get(node), node)]
        else:
            inner_phrases.append(node)
            stack += node.children
    for phrase in reversed(inner_phrases):
        child_pieces = [piece for child in phrase.children for piece in pieces[child]]
        runs = [
            (field_node, [node for _, node in run])
            for field_node, run in groupby(child_pieces, lambda p: p[0])
        ]
        # Punctuation between fields belongs to no field, and is moved out of the phrase.
        is_in_one_field = sum(field_node is not None for field_node, _ in runs) <= 1
        pieces[phrase] = []
        is_used = False
        for field_node, nodes in runs:
            if (field_node is None and len(runs) > 1) or not (is_in_one_field or splits):
                pieces[phrase] += [(field_node, node) for node in nodes]
            else:
                part = Node(phrase.label, function=phrase.function) if is_used else phrase
                part.children, is_used = nodes, True
                pieces[phrase].append((field_node, part))
    child_pieces = [piece for child in clause.children for piece in pieces[child]]
    clause.children = []
    for field_node, node in child_pieces:
        if field_node is None or not field_node.children:
            clause.children.append(field_node or node)
        if field_node is not None:
            field_node.children.append(node)
