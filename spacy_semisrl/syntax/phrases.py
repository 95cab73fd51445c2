"""Turning an argument's node in the tree into the span of a role."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from ..data.frames import Role
from ..util.errors import check_choice
from .structure import ArgumentNode, Structure
from .tree import DependencyTree

SPAN_STYLES = ("phrase", "mention", "head")
RELATIVE_STYLES = ("antecedent", "both", "pronoun")

_CLOSER_OF = {"(": ")", "[": "]", "<": ">", "“": "”", "„": "“", "«": "»", '"': '"'}
_OPENER_OF = {closer: opener for opener, closer in _CLOSER_OF.items()}


@dataclass(frozen=True)
class SpanStyle:
    """The conventions for a role's extent.

    `spans` is one of SPAN_STYLES. `relatives` is one of RELATIVE_STYLES, and chooses between "the
    firm", "that" and both in "the firm that Acme bought".
    """

    spans: str = "phrase"
    relatives: str = "antecedent"

    def to_state(self) -> dict[str, Any]:
        return asdict(self)


def check_spans(spans: str | None) -> None:
    """Raise an error unless `spans` is None or one of SPAN_STYLES."""
    if spans is not None:
        check_choice("spans", spans, SPAN_STYLES)


def role_at(
    structure: Structure, argument: ArgumentNode, name: str, score: float, style: SpanStyle
) -> Role:
    """Build the Role that an argument fills, with spans in the given style."""
    doc = structure.tree.doc
    pieces = words_of(structure, argument, style)
    head = next((piece for piece in pieces if argument.head in piece), None)
    return Role(
        name,
        tuple(doc[piece.start : piece.stop] for piece in pieces),
        score,
        doc[argument.head if head else pieces[0][-1]],
    )


def words_of(structure: Structure, argument: ArgumentNode, style: SpanStyle) -> list[range]:
    """Return the token ranges that an argument covers in the given style."""
    if argument.node == structure.head:
        if style.spans == "head":
            return [range(argument.node, argument.node + 1)]
        return runs(structure.target)
    pieces = []
    if argument.pronoun is None or style.relatives != "pronoun":
        pieces.append(_phrase(structure, argument, style.spans))
    if argument.pronoun is not None and style.relatives != "antecedent":
        pronoun = _trimmed(
            structure.tree, structure.tree.extent(argument.pronoun), argument.pronoun
        )
        pieces.append(pronoun if style.spans == "phrase" else pronoun[-1:])
    return pieces


def exclude_nested_fillers(structure: Structure, fillers: Iterable[int]) -> None:
    """Set each filler's `without`, so that its span ends before a filler that is nested in it.

    `fillers` has indices into `structure.arguments`.
    """
    tree = structure.tree
    arguments = [structure.arguments[number] for number in fillers]
    nodes = [argument.node for argument in arguments if argument.via == "nested"]
    for argument in arguments if nodes else ():
        words = tree.extent(argument.node)
        argument.without = tuple(n for n in nodes if n in words and n > argument.head)


def without_overlap(roles: Iterable[Role]) -> tuple[Role, ...]:
    """Return the roles in the order of the text, dropping the lower-scored of two that overlap."""
    kept: list[Role] = []
    taken: set[int] = set()
    for role in sorted(roles, key=lambda role: -(role.score or 0)):
        words = {word for span in role.spans for word in range(span.start, span.end)}
        if taken.isdisjoint(words):
            kept.append(role)
            taken |= words
    return tuple(sorted(kept, key=lambda role: role.spans[0].start))


def runs(words: tuple[int, ...]) -> list[range]:
    """Group ascending token indices into ranges of adjacent ones."""
    pieces: list[range] = []
    for word in words:
        if pieces and pieces[-1].stop == word:
            pieces[-1] = range(pieces[-1].start, word + 1)
        else:
            pieces.append(range(word, word + 1))
    return pieces


def without_punctuation(tree: DependencyTree, words: range) -> range:
    """Return a token range without punctuation at its ends, keeping at least one token."""
    start, stop = words.start, words.stop
    while stop - start > 1 and tree.types[start] == "punctuation":
        start += 1
    while stop - start > 1 and tree.types[stop - 1] == "punctuation":
        stop -= 1
    return range(start, stop)


def _phrase(structure: Structure, argument: ArgumentNode, style: str) -> range:
    """Return an argument's token range in a span style, without the target and other fillers."""
    tree, head = structure.tree, argument.head
    if style == "head":
        return range(head, head + 1)
    words = tree.extent(argument.node)
    if structure.head in words:
        words = _beside(words, head, _branch_to(tree, argument.node, structure.head))
    for word in structure.target:
        words = _beside(words, head, range(word, word + 1))
    for node in argument.without:
        words = _beside(words, head, tree.extent(node))
    if words[-1] != head and tree.pos[words[-1]] == "CCONJ":
        words = words[:-1]
    if style == "mention":
        words = _mention(tree, argument, words)
    return _trimmed(tree, words, head)


def _mention(tree: DependencyTree, argument: ArgumentNode, words: range) -> range:
    """Return a phrase without its preposition, its 's, and the modifiers that a comma sets off."""
    head = argument.head
    for word in argument.prepositions:
        words = _beside(words, head, range(word, word + 1))
    for child in tree.children[head]:
        is_aside = tree.types[child] in ("apposition", "relative_clause", "attribute")
        if is_aside and child > head:
            branch = without_punctuation(tree, tree.extent(child))
            if tree.forms[branch.start - 1] in (",", "(", "—", "–"):  # noqa: RUF001
                words = _beside(words, head, branch)
        elif tree.labels[child] in tree.scheme.possessive_marker | tree.scheme.adposition:
            words = _beside(words, head, range(child, child + 1))
    return words


def _branch_to(tree: DependencyTree, node: int, word: int) -> range:
    """Return the token range under the child of `node` that leads to `word`."""
    below = word
    for above in tree.ancestors(word):
        if above == node:
            return tree.extent(below)
        below = above
    return range(word, word + 1)


def _beside(words: range, kept: int, removed: range) -> range:
    """Return the part of `words` that is on the same side of `removed` as the token `kept`."""
    if removed.start > kept:
        return range(words.start, min(words.stop, removed.start))
    if removed.stop <= kept:
        return range(max(words.start, removed.stop), words.stop)
    return range(kept, kept + 1)


def _trimmed(tree: DependencyTree, words: range, head: int) -> range:
    """Return a range without punctuation at its ends, but with its head and paired brackets."""
    inner = without_punctuation(tree, words)
    return with_paired_brackets(tree, range(min(inner.start, head), max(inner.stop, head + 1)))


def with_paired_brackets(tree: DependencyTree, words: range) -> range:
    """Extend a range over an adjacent bracket or quotation mark whose partner is inside it."""
    start, stop, forms = words.start, words.stop, tree.forms
    if stop < len(tree) and _is_unpaired(forms, start, stop, _OPENER_OF.get(forms[stop]), stop):
        stop += 1
    if start and _is_unpaired(forms, start, stop, _CLOSER_OF.get(forms[start - 1]), start - 1):
        start -= 1
    return range(start, stop)


def _is_unpaired(forms: list[str], start: int, stop: int, partner: str | None, mark: int) -> bool:
    """Return whether the tokens from `start` to `stop` hold an unmatched `partner` of `mark`."""
    if partner is None:
        return False
    inside = forms[start:stop]
    if partner == forms[mark]:
        return inside.count(partner) % 2 == 1
    return inside.count(partner) > inside.count(forms[mark])
