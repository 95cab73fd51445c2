"""Extracting predicate-argument structures: section 3.1 of Fürstenau and Lapata (2009)."""

from collections.abc import Iterator, Sequence

from .clauses import earlier_conjunct, is_passive, later_conjuncts, particles, verb_chain
from .inheritance import inherit
from .structure import ArgumentNode, Structure, collapse
from .tree import DependencyTree

_ARGUMENTS_OF_NOUNS = ("subject", "oblique", "possessor", "compound", "complement")


def extract(tree: DependencyTree, target: Sequence[int], *, inherited: bool = True) -> Structure:
    """Return the predicate at the words `target` with its arguments, in the order of the text.

    With `inherited`, these include arguments that it does not govern, such as a controlled subject.
    """
    head = tree.top(target)
    chain = verb_chain(tree, head)
    hosts = {*chain, *target}
    arguments = [
        collapse(tree, child)
        for host in hosts
        for child in tree.children[host]
        if child not in hosts and is_argument(tree, child)
    ]
    for link in chain:
        for other in (earlier_conjunct(tree, link), *later_conjuncts(tree, link)):
            if other is not None and other not in hosts:
                later = other if tree.types[other] == "conjunct" else link
                arguments.append(ArgumentNode(other, other, tree.labels[later], "conjunct"))
    structure = Structure(tree, head, tuple(target), is_passive(tree, head), arguments)
    if inherited:
        inherit(structure)
    # A parser may make a line break or a dash the head of a phrase.
    words = (argument for argument in arguments if tree.types[argument.head] != "punctuation")
    structure.arguments = sorted(words, key=lambda argument: argument.node)
    return structure


def predicates_in(tree: DependencyTree, *, inherited: bool, nouns: bool) -> Iterator[Structure]:
    """Yield the structure of each main verb and, with `nouns`, of common nouns with arguments."""
    for word, pos in enumerate(tree.pos):
        if pos in ("VERB", "AUX"):
            chained = (c for c in tree.children[word] if word in verb_chain(tree, c)[1:])
            if tree.types[word] not in ("auxiliary", "punctuation") and next(chained, None) is None:
                yield extract(tree, sorted([word, *particles(tree, word)]), inherited=inherited)
        elif nouns and pos == "NOUN" and tree.types[word] != "punctuation":
            structure = extract(tree, (word,), inherited=inherited)
            if any(argument.type in _ARGUMENTS_OF_NOUNS for argument in structure.arguments):
                yield structure


def is_argument(tree: DependencyTree, word: int) -> bool:
    """Return whether a dependent is an argument, rather than a function word or a conjunct."""
    kind, pos = tree.types[word], tree.pos[word]
    if kind in ("function", "conjunct"):
        return False
    if kind == "auxiliary":
        return pos != "PART"  # The "to" of an infinitive.
    if kind == "attribute" and pos == "DET":
        return tree.has_feature(word, "Poss=Yes")
    return True
