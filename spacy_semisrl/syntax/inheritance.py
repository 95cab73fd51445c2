"""Inherited arguments: those that a predicate shares with other words, and does not govern."""

from dataclasses import replace

from .clauses import (
    MAX_CLIMB,
    dependent,
    earlier_conjunct,
    is_relative_pronoun,
    verb_chain,
)
from .structure import ArgumentNode, Structure, collapse, is_preposition
from .tree import DependencyTree

_CLIMBS_TO_RELATIVE = ("conjunct", "complement", "oblique", "object", "subject", "predicative")


def inherit(structure: Structure) -> None:
    """Add the inherited arguments, and put antecedents in the place of relative pronouns."""
    tree, head, arguments = structure.tree, structure.head, structure.arguments
    scheme = tree.scheme
    if not any(argument.type == "subject" for argument in arguments):
        is_noun = tree.word_class(head) == "n"
        if found := (_supported_subject if is_noun else _understood_subject)(tree, head):
            relation = scheme.passive_subject if structure.passive else scheme.subject
            _add(structure, found[0], relation, "subject", found[1])
    for number, argument in enumerate(arguments):
        arguments[number] = _resolved(tree, argument)
    if (
        tree.word_class(head) == "v"
        and not structure.passive
        and not any(argument.relation == scheme.object for argument in arguments)
        and (found := _understood_object(structure))
    ):
        _add(structure, found[0], scheme.object, "object", found[1])


def _add(structure: Structure, node: int, relation: str, kind: str, via: str) -> None:
    """Add an inherited argument, unless its head is in the target or is an argument already."""
    head = collapse(structure.tree, node).head
    taken = any(argument.head == head for argument in structure.arguments)
    if head not in structure.target and not taken:
        structure.arguments.append(ArgumentNode(head, head, relation, kind, via=via))


def _resolved(tree: DependencyTree, argument: ArgumentNode) -> ArgumentNode:
    """Return the argument, with a relative pronoun replaced by its antecedent."""
    if is_relative_pronoun(tree, argument.head):
        antecedent = _antecedent(tree, tree.heads[argument.node])
        if antecedent is not None:
            return replace(
                argument, node=antecedent, head=antecedent, via="relative", pronoun=argument.node
            )
    return argument


def _antecedent(tree: DependencyTree, word: int) -> int | None:
    """Return the noun that the relative clause around `word` modifies, or None."""
    for _ in range(MAX_CLIMB):
        kind, parent = tree.types[word], tree.parent(word)
        if parent is None:
            return None
        if kind == "relative_clause" or (kind == "attribute" and tree.word_class(word) == "v"):
            return collapse(tree, parent).head
        if kind not in _CLIMBS_TO_RELATIVE and tree.labels[word] not in tree.scheme.coordinator:
            return None
        word = parent
    return None


def _understood_subject(tree: DependencyTree, word: int) -> tuple[int, str] | None:
    """Return the subject that a word inherits from higher in the tree and its `via`, or None.

    `via` names the first construction on the way up, such as "control".
    """
    via = ""
    for _ in range(MAX_CLIMB):
        top = verb_chain(tree, word)[-1]
        kind, parent = tree.types[top], tree.parent(top)
        if parent is None:
            return None
        if (earlier := earlier_conjunct(tree, top)) is not None:
            via, word = via or "coordination", earlier
        elif tree.labels[top] in tree.scheme.control:
            via, word = via or "control", parent
            if (controller := _controlling_object(tree, parent)) is not None:
                return controller, via
        elif _is_infinitive_of_control_noun(tree, top, parent):
            if (owner := tree.child(parent, "possessor")) is not None:
                return owner, via or "control"
            verbs = (above for above in tree.ancestors(parent) if tree.word_class(above) == "v")
            via, word = via or "control", next(verbs, parent)
            if dependent(tree, word, "subject") == parent:
                return None
        elif kind == "relative_clause":
            return parent, via or "relative"
        elif is_preposition(tree, parent):
            via, word = via or "control", tree.heads[parent]
        elif kind in ("attribute", "compound") and tree.word_class(parent) == "n":
            return parent, via or "participle"
        elif kind in ("adverbial_clause", "adverbial", "complement", "predicative", "oblique"):
            via, word = via or "participle", parent
        else:
            return None
        if (subject := dependent(tree, word, "subject")) is not None:
            return subject, via
    return None


def _is_infinitive_of_control_noun(tree: DependencyTree, verb: int, noun: int) -> bool:
    """Return whether a verb is as "buy" in "an agreement to buy", whose subject is not the noun."""
    return (
        tree.lemmas[noun] in tree.scheme.control_nouns
        and tree.word_class(noun) == "n"
        and any(tree.types[c] == "auxiliary" and tree.pos[c] == "PART" for c in tree.children[verb])
    )


def _controlling_object(tree: DependencyTree, verb: int) -> int | None:
    """Return the object that controls a verb's complement, as in "persuaded Bo to go", or None."""
    if tree.lemmas[verb] in tree.scheme.subject_control_verbs:
        return None
    return tree.child(verb, "object")


def _supported_subject(tree: DependencyTree, noun: int) -> tuple[int, str] | None:
    """Return the subject of a noun's support verb or copula and its `via`, or None.

    In "Acme made an offer", that is "Acme" for the noun "offer".
    """
    scheme = tree.scheme
    top = earlier_conjunct(tree, noun)
    top = noun if top is None else top
    verb = tree.parent(top)
    if verb is None:
        return None
    if is_preposition(tree, verb) and scheme.support_verbs:
        verb = tree.heads[verb]
    elif tree.types[top] != "object" and tree.labels[top] not in scheme.copula_complement:
        return None
    supports = (
        tree.labels[top] in scheme.copula_complement
        or not scheme.support_verbs
        or tree.lemmas[verb] in scheme.support_verbs
    )
    if not supports or tree.word_class(verb) != "v":
        return None
    subject = dependent(tree, verb, "subject")
    if subject is None and (found := _understood_subject(tree, verb)):
        subject = found[0]
    return None if subject is None else (subject, "support")


def _understood_object(structure: Structure) -> tuple[int, str] | None:
    """Return the object of a relative clause with no pronoun and its `via`, or None.

    In "the firm Acme bought", that is "firm". Objects are not shared between conjuncts, which would
    be wrong in "came and saw the house".
    """
    tree, head = structure.tree, structure.head
    if tree.types[head] == "relative_clause":
        has_pronoun = any(argument.via == "relative" for argument in structure.arguments)
        if not has_pronoun and tree.child(head, "subject") is not None:
            return tree.heads[head], "relative"
    return None
