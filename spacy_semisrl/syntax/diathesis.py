"""Undoing the passive and the dative alternation, which move roles without changing them."""

from .structure import ArgumentNode, Structure

DATIVE = "dative"


def undone(structure: Structure) -> list[tuple[str, str]]:
    """Return each argument's relation and type with the passive and the dative alternation undone.

    The normal form is that of "Ann gave the book to Bo".
    """
    return [_undone(structure, argument) for argument in structure.arguments]


def _undone(structure: Structure, argument: ArgumentNode) -> tuple[str, str]:
    """Return the normalized relation and type of one argument."""
    tree = structure.tree
    scheme = tree.scheme
    if structure.passive and argument.type == "subject":
        # "Bo was given a book" keeps its object, so Bo is the indirect object.
        if any(other.relation == scheme.object for other in structure.arguments):
            return DATIVE, "object"
        return scheme.object, "object"
    if structure.passive and tree.labels[argument.node] in scheme.agent:
        return scheme.subject, "subject"
    preposition = " ".join(tree.lemmas[word] for word in argument.prepositions)
    if argument.relation in scheme.indirect_object or preposition in scheme.dative_prepositions:
        # It keeps its type, or "gave Bo a book" would be like "gave a speech in Paris".
        return DATIVE, argument.type
    return argument.relation, argument.type
