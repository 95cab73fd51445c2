"""Transforms that remove nodes or functions, as for TüBa-D/Z in section 5 of Kübler (2005)."""

from ...util.errors import SemisrlError
from ..node import Node
from ..scheme import Scheme
from ..tree import EMPTY_TAG, NoWordsLeftError, Tree
from .registry import ChainError, register_transform


@register_transform("drop_functions")
def drop_functions(tree: Tree, scheme: Scheme) -> None:
    """Remove the grammatical function of every node."""
    for node in tree.root.nodes():
        node.function = ""


@register_transform("remove_empty")
def remove_empty(tree: Tree, scheme: Scheme) -> None:
    """Remove empty elements, the phrases that contain nothing else, and co-indexation."""
    nodes = tree.root.nodes()
    for node in nodes:
        if node.mark and node.mark.lstrip("-=")[:1].isdecimal():
            node.mark = ""
    if empty := {node for node in nodes if node.label == EMPTY_TAG and node.word is not None}:
        try:
            tree.delete(empty.__contains__)
        except NoWordsLeftError:
            raise SemisrlError("the tree has only empty elements") from None


@register_transform("remove_unary")
def remove_unary(tree: Tree, scheme: Scheme) -> None:
    """Replace each unary phrase by its child, which gets the highest function of the chain."""
    replacements: dict[Node, Node] = {}
    for phrase in tree.root.phrases():
        phrase.children = [replacements.get(child, child) for child in phrase.children]
        if len(phrase.children) == 1 and not (phrase is tree.root and tree.has_virtual_root):
            replacement = replacements[phrase] = phrase.children[0]
            # A head function refers to the removed phrase and is dropped, unless that is a field.
            loses_head_function = (
                replacement.function in scheme.head_functions and phrase.label not in scheme.fields
            )
            if loses_head_function or phrase.function not in scheme.no_functions:
                replacement.function = phrase.function
            replacement.secondary += phrase.secondary
    tree.root = replacements.get(tree.root, tree.root)
    tree.tidy()


@register_transform("flatten")
def flatten(tree: Tree, scheme: Scheme) -> None:
    """Remove inner phrases according to the scheme's [[flatten]] rules. Coordinations are kept."""
    if not scheme.flattenings:
        raise ChainError(f"the scheme {scheme.name} has no [[flatten]] rules")
    for phrase in tree.phrases():
        while (index := _child_to_flatten(phrase, scheme)) is not None:
            phrase.children[index : index + 1] = phrase.children[index].children
    tree.tidy()


def _child_to_flatten(phrase: Node, scheme: Scheme) -> int | None:
    """Return the index of the next child that a flattening rule removes, or None."""
    for rule in scheme.flattenings:
        if phrase.label not in rule.phrases:
            continue
        if any(child.label in rule.until and child.is_word for child in phrase.children):
            continue
        for index, child in enumerate(phrase.children):
            if child.label in rule.absorb and child.children:
                if scheme.is_coordination(phrase):
                    return None
                if not scheme.is_coordination(child):
                    return index
                if rule.until:
                    # The coordination is the head, so later children are modifiers and are kept.
                    break
    return None


@register_transform("remove_fields")
def remove_fields(tree: Tree, scheme: Scheme) -> None:
    """Replace each topological field by its children."""
    tree.dissolve(lambda phrase: phrase.label in scheme.fields)
