"""Grammar annotations: parent annotation and markovisation (Klein and Manning 2003)."""

from ..node import Node
from ..scheme import PARENT, PARTIAL, Scheme
from ..tree import Tree
from ..validation import MAX_DEPTH, check_tree
from .registry import ChainError, register_transform


@register_transform("annotate_parents", undo="remove_annotation")
def annotate_parents(tree: Tree, scheme: Scheme, ancestors: int = 1) -> None:
    """Append the categories of its nearest ancestors to each phrase: NP under S becomes NP^S."""
    ancestor_labels: dict[Node, list[str]] = {tree.root: []}
    for phrase in reversed(tree.root.phrases()):
        if phrase.label.startswith(PARTIAL):
            raise ChainError("annotate parents before markovize, not after it")
        category = phrase.label.partition(PARENT)[0]
        phrase.label = PARENT.join([category, *ancestor_labels[phrase]])
        for child in phrase.children:
            ancestor_labels[child] = [category, *ancestor_labels[phrase]][:ancestors]


@register_transform("markovize", undo="remove_annotation")
def markovize(tree: Tree, scheme: Scheme, siblings: int = 1) -> None:
    """Binarise each phrase, labelling each new node with its nearest left `siblings`."""
    for phrase in tree.root.phrases():
        children = phrase.children
        if len(children) <= 2:
            continue
        names = list(map(_symbol_name, children))
        rest = children[-1]
        for index in range(len(children) - 2, 0, -1):
            history = ",".join(names[max(0, index - siblings) : index])
            rest = Node(f"{PARTIAL}{_symbol_name(phrase)}|{history}", [children[index], rest])
        phrase.children = [children[0], rest]
    # Binarising a phrase with very many children can exceed the depth limit.
    if len(tree.root.walk()) > MAX_DEPTH:
        check_tree(tree)


def _symbol_name(node: Node) -> str:
    return f"{node.label}/{node.function}" if node.function else node.label


@register_transform("remove_annotation")
def remove_annotation(tree: Tree, scheme: Scheme) -> None:
    """Undo `annotate_parents` and `markovize`."""
    tree.dissolve(lambda phrase: phrase.label.startswith(PARTIAL))
    for phrase in tree.root.phrases():
        phrase.label = phrase.label.partition(PARENT)[0]
