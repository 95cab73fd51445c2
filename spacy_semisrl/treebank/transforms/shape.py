"""Removing nodes and functions: the variants of TüBa-D/Z in section 5 of Kübler (2005)."""

from ...errors import SemisrlError
from ..scheme import Scheme
from ..tree import EMPTY_TAG, Node, Tree
from .registry import register_transform


@register_transform("drop_functions")
def drop_functions(tree: Tree, scheme: Scheme) -> None:
    for node in tree.root.walk():
        node.function = ""


@register_transform("remove_empty")
def remove_empty(tree: Tree, scheme: Scheme) -> None:
    """Empty elements go, with the phrases that hold nothing else and the indices that link them."""
    nodes = tree.root.walk()
    for node in nodes:
        if node.mark and node.mark.lstrip("-=")[:1].isdecimal():
            node.mark = ""
    gone = {node for node in nodes if node.label == EMPTY_TAG and node.word is not None}
    if not gone:
        return
    for phrase in tree.root.phrases():
        phrase.children = [child for child in phrase.children if child not in gone]
        if not phrase.children:
            gone.add(phrase)
    if tree.root in gone:
        raise SemisrlError("the tree has only empty elements")
    for position, word in enumerate(tree.words()):
        word.position = position
    tree.tidy()


@register_transform("remove_unary")
def remove_unary(tree: Tree, scheme: Scheme) -> None:
    """A phrase of one child gives way to it. Of such a chain's functions, the highest stays."""
    heirs: dict[Node, Node] = {}
    for phrase in tree.root.phrases():
        phrase.children = [heirs.get(child, child) for child in phrase.children]
        if len(phrase.children) == 1 and not (phrase is tree.root and tree.has_virtual_root):
            heir = heirs[phrase] = phrase.children[0]
            # A head is the head of the phrase that goes, unless that phrase is only its field.
            is_lost = heir.function in scheme.head_functions and phrase.label not in scheme.fields
            if is_lost or phrase.function not in scheme.no_functions:
                heir.function = phrase.function
            heir.secondary += phrase.secondary
    tree.root = heirs.get(tree.root, tree.root)
    tree.tidy()


@register_transform("flatten")
def flatten(tree: Tree, scheme: Scheme) -> None:
    """Phrases lose their inner structure by the scheme's rules. Coordinations stay whole."""
    if not scheme.flattenings:
        raise SemisrlError(f"the scheme {scheme.name} has no [[flatten]] rules")
    for phrase in tree.phrases():
        while (at := _absorbable(phrase, scheme)) is not None:
            phrase.children[at : at + 1] = phrase.children[at].children
    tree.tidy()


def _absorbable(phrase: Node, scheme: Scheme) -> int | None:
    for rule in scheme.flattenings:
        if phrase.label not in rule.phrases:
            continue
        if any(child.label in rule.until and child.is_word for child in phrase.children):
            continue
        for at, child in enumerate(phrase.children):
            if child.label in rule.absorb and child.children:
                if scheme.is_coordination(phrase):
                    return None
                if not scheme.is_coordination(child):
                    return at
                if rule.until:
                    # The coordination is the kernel, and what follows it only modifies it.
                    break
    return None


@register_transform("remove_fields")
def remove_fields(tree: Tree, scheme: Scheme) -> None:
    tree.dissolve(lambda phrase: phrase.label in scheme.fields)
