"""A Doc's constituents with their head words, as the search for candidates walks them."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...data.constituents import Constituent, get_trees
from ...data.marks import keys_holding
from ...syntax.tree import DependencyTree
from ...treebank.scheme import AUTO, Scheme, choose_scheme
from ...treebank.tree import Node
from ...treebank.tree import Tree as TreebankTree
from ...util.errors import SemisrlError
from ..arrays import NONE
from ..word_arrays import MARKING


@dataclass(eq=False, slots=True)
class Phrase:
    """A constituent with its head words. Punctuation is no child, and lies at neither end.

    `content` is the head word past any preposition or auxiliary, and `marker` is that preposition.
    `label` is the category with the function, if there is one.
    """

    category: str
    label: str
    first: int
    last: int
    head: int
    content: int
    marker: int
    children: list["Phrase"]
    parent: "Phrase | None" = None


def scheme_for(trees: Iterable[DependencyTree]) -> str:
    """Return the name of the treebank scheme whose head rules suit these Docs' constituents."""
    nodes = (_nodes(top)[top] for tree in trees for top in _tops(tree))
    return choose_scheme(AUTO, map(TreebankTree, nodes)).name


def words_in_phrases(tree: DependencyTree, scheme: Scheme) -> dict[int, Phrase]:
    """Return the leaf Phrase of each word, from which all the others can be reached."""
    words = {}
    for top in _tops(tree):
        made: dict[Node, Phrase] = {}
        for constituent, node in _nodes(top).items():
            label = f"{node.label} {node.function}"
            if constituent.is_word and tree.types[at := constituent.span.start] != "punctuation":
                # A parser's tags are worse than the tagger's, and would differ between models.
                label = f"{tree.tags[at]} {node.function}"
                made[node] = words[at] = Phrase(tree.tags[at], label, at, at, at, at, NONE, [])
            elif below := [child for child in node.children if child in made]:
                node.children = below
                made[node] = _phrase(node, label, made, tree, scheme)
    return words


def _phrase(
    node: Node, label: str, made: dict[Node, Phrase], tree: DependencyTree, scheme: Scheme
) -> Phrase:
    children = [made[child] for child in node.children]
    head = content = made[scheme.head_of(node)]
    opening, marker = children[0], head.marker
    if len(children) > 1 and not opening.children and tree.pos[opening.first] in MARKING:
        # In a flat phrase, what follows the preposition is a noun phrase in all but name.
        content, marker = made[scheme.head_of(Node("NP", node.children[1:]))], opening.first
    elif not head.children and tree.pos[head.first] == "AUX":
        content = next((c for c in children if c.category == node.label), head)
    ends = children[0].first, children[-1].last
    phrase = Phrase(node.label, label, *ends, head.head, content.content, marker, children)
    for child in children:
        child.parent = phrase
    return phrase


def _tops(tree: DependencyTree) -> list[Constituent]:
    keys = keys_holding(tree.doc, "tree")
    if not keys and any(not token.is_space for token in tree.doc):
        raise SemisrlError(
            'the text has no constituents: syntax = "constituents" needs a constituent_parser '
            "before the role_labeler"
        )
    return get_trees(tree.doc, keys[0]) if keys else []


def _nodes(top: Constituent) -> dict[Constituent, Node]:
    """Return a treebank Node for each constituent, children before their parents."""
    nodes: dict[Constituent, Node] = {}
    for constituent in reversed(list(top.walk())):
        children = [nodes[child] for child in constituent.children]
        nodes[constituent] = Node(
            constituent.label, children, constituent.function, "_" if constituent.is_word else None
        )
    return nodes
