"""Context for the grammar: parent annotation and markovisation (Klein and Manning 2003)."""

from ...errors import SemisrlError
from ..scheme import PARENT, PARTIAL, Scheme
from ..tree import MAX_DEPTH, Node, Tree, check_tree
from .registry import register_transform


@register_transform("annotate_parents", undo="remove_annotation")
def annotate_parents(tree: Tree, scheme: Scheme, ancestors: int = 1) -> None:
    """An NP below an S becomes NP^S."""
    above: dict[Node, list[str]] = {tree.root: []}
    for phrase in reversed(tree.root.phrases()):
        if phrase.label.startswith(PARTIAL):
            raise SemisrlError("annotate parents before markovize, not after it")
        category = phrase.label.partition(PARENT)[0]
        phrase.label = PARENT.join([category, *above[phrase]])
        for child in phrase.children:
            above[child] = [category, *above[phrase]][:ancestors]


@register_transform("markovize", undo="remove_annotation")
def markovize(tree: Tree, scheme: Scheme, siblings: int = 1) -> None:
    """A phrase becomes a chain of binary ones, each of which remembers only the last siblings."""
    for phrase in tree.root.phrases():
        children = phrase.children
        if len(children) <= 2:
            continue
        names = list(map(_name, children))
        rest = children[-1]
        for at in range(len(children) - 2, 0, -1):
            remembered = ",".join(names[max(0, at - siblings) : at])
            rest = Node(f"{PARTIAL}{_name(phrase)}|{remembered}", [children[at], rest])
        phrase.children = [children[0], rest]
    # A phrase of very many children makes a chain past the limit of depth.
    if len(tree.root.walk()) > MAX_DEPTH:
        check_tree(tree)


def _name(node: Node) -> str:
    return f"{node.label}/{node.function}" if node.function else node.label


@register_transform("remove_annotation")
def remove_annotation(tree: Tree, scheme: Scheme) -> None:
    tree.dissolve(lambda phrase: phrase.label.startswith(PARTIAL))
    for phrase in tree.root.phrases():
        phrase.label = phrase.label.partition(PARENT)[0]
