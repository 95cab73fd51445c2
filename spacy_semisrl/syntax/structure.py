"""A predicate with its arguments, as in Table 1 of Fürstenau and Lapata (2009)."""

from dataclasses import dataclass
from sys import intern

from .tree import DependencyTree

_MAX_PREPOSITION_WORDS = 4


@dataclass(slots=True)
class ArgumentNode:
    """An argument of a predicate, as token indices in a dependency tree.

    `node` heads the whole phrase, and `head` is its content word: in "with Google", they are "with"
    and "Google". `type` is the scheme's type of `relation`, such as "subject".
    """

    node: int
    head: int
    relation: str
    type: str
    prepositions: tuple[int, ...] = ()
    # "direct", or how it is inherited: control, coordination, participle, relative, support.
    via: str = "direct"
    # The relative pronoun's own phrase, where this argument is its antecedent.
    pronoun: int | None = None
    # Nodes below this one that fill roles of their own, and are left out of its span.
    without: tuple[int, ...] = ()


@dataclass(slots=True)
class Structure:
    """A predicate-argument structure: the target's tokens, its head, voice and arguments."""

    tree: DependencyTree
    head: int
    target: tuple[int, ...]
    passive: bool
    arguments: list[ArgumentNode]


def collapse(tree: DependencyTree, node: int) -> ArgumentNode:
    """Return the argument at a node, with any preposition in its relation, as in prep_through."""
    head, prepositions = _content_word(tree, node)
    if not prepositions:
        return ArgumentNode(node, head, tree.labels[node], tree.types[node])
    relation = intern("_".join([tree.labels[node], *(tree.lemmas[w] for w in prepositions)]))
    kind = tree.types[node]
    if kind not in ("subject", "conjunct"):
        kind = "oblique"
    return ArgumentNode(node, head, relation, kind, prepositions)


def target_as_argument(structure: Structure) -> ArgumentNode:
    """Return the target as its own argument: "buyer" fills Buyer in "the buyer of the firm"."""
    return ArgumentNode(structure.head, structure.head, "target", "other", via="target")


def is_preposition(tree: DependencyTree, word: int) -> bool:
    """Return whether a word is a preposition that heads its object."""
    return bool(tree.scheme.preposition_object) and _content_word(tree, word)[0] != word


def _content_word(tree: DependencyTree, node: int) -> tuple[int, tuple[int, ...]]:
    """Return the content word of the phrase at a node, and the phrase's prepositions."""
    scheme, labels = tree.scheme, tree.labels
    if not tree.children[node]:
        return node, ()
    if scheme.adposition:
        if tree.types[node] == "possessor":
            return node, ()
        markers = [word for word in tree.children[node] if labels[word] in scheme.adposition]
        fixed = [w for m in markers for w in tree.children[m] if tree.types[w] == "function"]
        return node, tuple(sorted(markers + fixed))
    if scheme.preposition_pos and tree.pos[node] not in scheme.preposition_pos:
        return node, ()
    word, prepositions = node, [node]
    while len(prepositions) <= _MAX_PREPOSITION_WORDS:
        children = tree.children[word]
        objects = [child for child in children if labels[child] in scheme.preposition_object]
        if objects:
            nouns = [child for child in objects if tree.word_class(child) == "n"]
            head = nouns[0] if nouns else objects[-1]
            # "because of luck" hangs both "of" and "luck" on "because".
            prepositions += [w for w in objects if w < head and tree.pos[w] == "ADP"]
            return head, tuple(prepositions)
        # "out of nowhere" hangs one preposition on another.
        if tree.pos[word] != "ADP" or word + 1 not in children or tree.pos[word + 1] != "ADP":
            break
        word += 1
        prepositions.append(word)
    return node, ()


def slot_of(structure: Structure, argument: ArgumentNode) -> str:
    """Return the relation that an argument would have in the active voice."""
    scheme = structure.tree.scheme
    if structure.passive and argument.via != "sibling":
        if argument.type == "subject":
            return scheme.object
        if structure.tree.labels[argument.node] in scheme.agent:
            return scheme.subject
    if argument.prepositions:
        return "_" + argument.relation.partition("_")[2]
    return argument.relation
