"""Inserting topological fields into NEGRA-style trees: NE_field of Kübler (2005)."""

from itertools import groupby

from ...errors import SemisrlError
from ..scheme import Scheme
from ..tree import Node, Tree
from .clauses import Field, fields_of_clauses
from .crossing import resolve_crossing
from .registry import register_transform


@register_transform("insert_fields")
def insert_fields(tree: Tree, scheme: Scheme) -> None:
    """A phrase that crosses the boundary of a field is removed."""
    _insert(tree, scheme, splits=False)


@register_transform("insert_fields_splitting")
def insert_fields_splitting(tree: Tree, scheme: Scheme) -> None:
    """Such a phrase is split into one for each field, as in the paper's footnote 4."""
    _insert(tree, scheme, splits=True)


def _insert(tree: Tree, scheme: Scheme, *, splits: bool) -> None:
    if scheme.topology is None:
        raise SemisrlError(f"the scheme {scheme.name} has no [topology] to find fields by")
    resolve_crossing(tree, scheme)
    if any(phrase.label in scheme.fields for phrase in tree.root.phrases()):
        return
    for clause, fields in fields_of_clauses(tree, scheme):
        _impose(clause, fields, splits)
    tree.tidy()


def _impose(clause: Node, fields: list[Field], splits: bool) -> None:
    homes = {node: Node(field.label) for field in fields for node in field.nodes[:1]}
    homes = {node: homes[field.nodes[0]] for field in fields for node in field.nodes}
    # What each node has become: its pieces in order, each with its field, if it has one.
    pieces: dict[Node, list[tuple[Node | None, Node]]] = {}
    inner, waiting = [], list(clause.children)
    while waiting:
        node = waiting.pop()
        if node in homes or node.is_word:
            pieces[node] = [(homes.get(node), node)]
        else:
            inner.append(node)
            waiting += node.children
    for phrase in reversed(inner):
        own = [piece for child in phrase.children for piece in pieces[child]]
        runs = [(home, [node for _, node in run]) for home, run in groupby(own, lambda p: p[0])]
        # Punctuation between fields is in none, and leaves the phrase that it only borders on.
        is_whole = sum(home is not None for home, _ in runs) <= 1
        pieces[phrase] = []
        is_used = False
        for home, nodes in runs:
            if (home is None and len(runs) > 1) or not (is_whole or splits):
                pieces[phrase] += [(home, node) for node in nodes]
            else:
                part = Node(phrase.label, function=phrase.function) if is_used else phrase
                part.children, is_used = nodes, True
                pieces[phrase].append((home, part))
    own = [piece for child in clause.children for piece in pieces[child]]
    clause.children = []
    for home, node in own:
        if home is None or not home.children:
            clause.children.append(home or node)
        if home is not None:
            home.children.append(node)
