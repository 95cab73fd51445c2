"""Mapping annotated roles onto the arguments of a parse, and inferring their span style."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..data.frames import Frame
from ..util.diagnostics import quote
from .phrases import (
    RELATIVE_STYLES,
    SPAN_STYLES,
    SpanStyle,
    exclude_nested_fillers,
    without_punctuation,
    words_of,
)
from .structure import ArgumentNode, Structure


@dataclass(slots=True)
class Match:
    """How the roles of one frame lie on the arguments of its target.

    Attributes:
        structure: The target and its arguments.
        roles: The role name of each argument that carries one, by the argument's index.
        pieces: The annotated words that each of those arguments stands for.
        missed: The name and the words of each piece of a role that no argument carries.
    """

    structure: Structure
    roles: dict[int, str]
    pieces: dict[int, list[range]]
    missed: list[tuple[str, range]]

    def describe(self, name: str, words: range) -> str:
        """Return a role and its words as a message shows them."""
        return f"{name} {quote(self.structure.tree.doc[words.start : words.stop].text)}"


def match_roles(structure: Structure, frame: Frame) -> Match:
    """Give each piece of each role to the argument that covers it best (Fürstenau 2008)."""
    tree = structure.tree
    pieces = [
        (role.name, without_punctuation(tree, range(span.start, span.end)))
        for role in frame.roles
        for span in role.spans
    ]
    pairs = []
    for number, argument in enumerate(structure.arguments):
        anchors = (argument.head, argument.node, *argument.prepositions[:1], argument.pronoun)
        anchored = [at for at, (_, words) in enumerate(pieces) if any(a in words for a in anchors)]
        if anchored:
            covered = words_of(structure, argument, SpanStyle(relatives="both"))
            for at in anchored:
                overlap = max(_dice(pieces[at][1], words) for words in covered)
                pairs.append((-overlap, number, at))
        elif argument.pronoun is not None:
            # "which" alone, of "in which"
            inside = tree.extent(argument.pronoun)
            pairs += [(0, number, at) for at, (_, w) in enumerate(pieces) if w[-1] == inside[-1]]
    match = Match(structure, {}, {}, [])
    placed = set()
    for _, number, at in sorted(pairs):
        name, words = pieces[at]
        if at not in placed and match.roles.setdefault(number, name) == name:
            match.pieces.setdefault(number, []).append(words)
            placed.add(at)
    exclude_nested_fillers(structure, match.roles)
    match.missed = [piece for at, piece in enumerate(pieces) if at not in placed]
    return match


def infer_style(matches: Sequence[Match], spans: str | None = None) -> SpanStyle:
    """Return the span style that reproduces the most annotated roles. Ties go to the first."""
    filled = [(match, number) for match in matches for number in match.roles]
    relative = [(m, n) for m, n in filled if m.structure.arguments[n].pronoun is not None]

    def span_hits(name: str) -> int:
        return sum(as_marked(m, n, SpanStyle(name, "both"), any_piece=True) for m, n in filled)

    spans = spans or max(SPAN_STYLES, key=span_hits)
    styles = (SpanStyle(spans, name) for name in RELATIVE_STYLES)
    return max(styles, key=lambda style: sum(as_marked(m, n, style) for m, n in relative))


def as_marked(match: Match, number: int, style: SpanStyle, any_piece: bool = False) -> bool:
    """Return whether an argument's span in this style is just what was annotated."""
    structure = match.structure
    argument: ArgumentNode = structure.arguments[number]
    made = {without_punctuation(structure.tree, w) for w in words_of(structure, argument, style)}
    marked = set(match.pieces[number])
    return bool(made & marked) if any_piece else made == marked


def _dice(a: range, b: range) -> float:
    return 2 * max(0, min(a.stop, b.stop) - max(a.start, b.start)) / (len(a) + len(b))
