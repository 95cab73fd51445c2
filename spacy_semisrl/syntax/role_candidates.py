"""The SVMs' candidates for roles: a predicate's arguments, and some phrases near it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .clauses import verb_chain
from .extraction import extract, is_argument
from .structure import ArgumentNode, Structure, collapse, is_preposition, target_as_argument
from .tree import DependencyTree

_MAX_NESTING = 3
_MAX_SIBLINGS = 12
_HOST_TYPES = ("object", "oblique", "predicative")
_SIBLING_TYPES = ("subject", "object", "oblique", "possessor", "compound", "complement")


def candidates_of(
    tree: DependencyTree, target: Sequence[int], *, inherited: bool = True
) -> Structure:
    """Return the target's structure, with the other candidates added to its arguments."""
    structure = extract(tree, target, inherited=inherited)
    head, arguments = structure.head, structure.arguments
    taken = {*target, *(a.node for a in arguments), *(a.head for a in arguments)}
    arguments += [nested for host in arguments for nested in _nested(structure, host)]
    arguments.append(target_as_argument(structure))
    top = verb_chain(tree, head)[-1]
    governor = tree.parent(top)
    if governor is not None and is_preposition(tree, governor):
        top, governor = governor, tree.parent(governor)
    if governor is None or not inherited:
        return structure
    if governor not in taken and tree.types[governor] != "punctuation":
        arguments.append(ArgumentNode(governor, governor, "governor", "other", via="governor"))
    for sibling in tree.children[governor][:_MAX_SIBLINGS]:
        if sibling != top and sibling not in taken and is_argument(tree, sibling):
            argument = collapse(tree, sibling)
            if argument.type in _SIBLING_TYPES and argument.head not in taken:
                argument.via = "sibling"
                arguments.append(argument)
    return structure


def _nested(structure: Structure, host: ArgumentNode) -> Iterator[ArgumentNode]:
    """Yield the prepositional phrases that end an argument: parsers often attach them too low."""
    tree = structure.tree
    if host.via != "direct" or host.type not in _HOST_TYPES or host.node < structure.head:
        return
    word = host.head
    for _ in range(_MAX_NESTING):
        below = (collapse(tree, child) for child in tree.children[word] if child > word)
        phrases = [
            replace(phrase, via="nested")
            for phrase in below
            if phrase.type == "oblique"
            and phrase.head not in structure.target
            and tree.types[phrase.head] != "punctuation"
        ]
        if not phrases:
            return
        yield from phrases
        word = phrases[-1].head
