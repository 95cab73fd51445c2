"""From a node of the tree back to a stretch of words."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import check_choice
from ..frames import Role
from .structure import ArgumentNode, Structure
from .tree import DependencyTree

SPAN_STYLES = ("phrase", "mention", "head")
RELATIVE_STYLES = ("antecedent", "both", "pronoun")

_CLOSER_OF = {"(": ")", "[": "]", "“": "”", "„": "“", "«": "»", '"': '"'}
_OPENER_OF = {closer: opener for opener, closer in _CLOSER_OF.items()}


@dataclass(frozen=True)
class SpanStyle:
    """How much a role covers, and which of "the firm that" it covers in a relative clause."""

    spans: str = "phrase"
    relatives: str = "antecedent"

    def to_state(self) -> dict[str, Any]:
        return asdict(self)


def check_spans(spans: str | None) -> None:
    if spans is not None:
        check_choice("spans", spans, SPAN_STYLES)


def role_at(
    structure: Structure, argument: ArgumentNode, name: str, score: float, style: SpanStyle
) -> Role:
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


def keep_apart(structure: Structure, fillers: Iterable[int]) -> None:
    """Where the phrase of one filler holds that of another, cut the outer one short."""
    tree = structure.tree
    arguments = [structure.arguments[number] for number in fillers]
    nodes = [argument.node for argument in arguments if argument.via == "nested"]
    for argument in arguments if nodes else ():
        words = tree.extent(argument.node)
        argument.without = tuple(n for n in nodes if n in words and n > argument.head)


def without_overlap(roles: Iterable[Role]) -> tuple[Role, ...]:
    """In the order of the text. Of two that share a word, the one of lower score goes."""
    kept: list[Role] = []
    taken: set[int] = set()
    for role in sorted(roles, key=lambda role: -(role.score or 0)):
        words = {word for span in role.spans for word in range(span.start, span.end)}
        if taken.isdisjoint(words):
            kept.append(role)
            taken |= words
    return tuple(sorted(kept, key=lambda role: role.spans[0].start))


def runs(words: tuple[int, ...]) -> list[range]:
    """Ascending word numbers as ranges of adjacent ones."""
    pieces: list[range] = []
    for word in words:
        if pieces and pieces[-1].stop == word:
            pieces[-1] = range(pieces[-1].start, word + 1)
        else:
            pieces.append(range(word, word + 1))
    return pieces


def without_punctuation(tree: DependencyTree, words: range) -> range:
    start, stop = words.start, words.stop
    while stop - start > 1 and tree.types[start] == "punctuation":
        start += 1
    while stop - start > 1 and tree.types[stop - 1] == "punctuation":
        stop -= 1
    return range(start, stop)


def _phrase(structure: Structure, argument: ArgumentNode, style: str) -> range:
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
    """A phrase less its preposition, its 's, and the clauses that a comma sets off."""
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
    """The words under the child of `node` that leads to `word`."""
    below = word
    for above in tree.ancestors(word):
        if above == node:
            return tree.extent(below)
        below = above
    return range(word, word + 1)


def _beside(words: range, kept: int, removed: range) -> range:
    """The part of `words` on the side of `removed` where `kept` lies."""
    if removed.start > kept:
        return range(words.start, min(words.stop, removed.start))
    if removed.stop <= kept:
        return range(max(words.start, removed.stop), words.stop)
    return range(kept, kept + 1)


def _trimmed(tree: DependencyTree, words: range, head: int) -> range:
    inner = without_punctuation(tree, words)
    return with_partners(tree, range(min(inner.start, head), max(inner.stop, head + 1)))


def with_partners(tree: DependencyTree, words: range) -> range:
    """With a bracket or quote at either end whose partner is inside."""
    start, stop, forms = words.start, words.stop, tree.forms
    if stop < len(tree) and _is_unpaired(forms, start, stop, _OPENER_OF.get(forms[stop]), stop):
        stop += 1
    if start and _is_unpaired(forms, start, stop, _CLOSER_OF.get(forms[start - 1]), start - 1):
        start -= 1
    return range(start, stop)


def _is_unpaired(forms: list[str], start: int, stop: int, partner: str | None, mark: int) -> bool:
    if partner is None:
        return False
    inside = forms[start:stop]
    if partner == forms[mark]:
        return inside.count(partner) % 2 == 1
    return inside.count(partner) > inside.count(forms[mark])
