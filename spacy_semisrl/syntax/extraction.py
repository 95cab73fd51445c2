"""Extracting predicate-argument structures: section 3.1 of Fürstenau and Lapata (2009)."""

from collections.abc import Sequence

from .clauses import earlier_conjunct, is_passive, later_conjuncts, verb_chain
from .inheritance import inherit
from .structure import Argument, Structure, collapse
from .tree import Tree


def extract(tree: Tree, target: Sequence[int], *, inherited: bool = True) -> Structure:
    """The structure of the predicate at the words `target`, its arguments in the text's order."""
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
                arguments.append(Argument(other, other, tree.labels[later], "conjunct"))
    structure = Structure(tree, head, tuple(target), is_passive(tree, head), arguments)
    if inherited:
        inherit(structure)
    arguments.sort(key=lambda argument: argument.node)
    return structure


def is_argument(tree: Tree, word: int) -> bool:
    kind, pos = tree.types[word], tree.pos[word]
    if kind in ("function", "conjunct"):
        return False
    if kind == "auxiliary":
        return pos != "PART"  # The "to" of an infinitive.
    if kind == "attribute" and pos == "DET":
        return tree.has_feature(word, "Poss=Yes")
    return True
