"""Annotated targets on their trees, and mapping their roles onto nodes by best match."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..diagnostics import quote
from ..errors import SemisrlError
from ..frames import NO_FRAME, Frame
from ..records import sentence_key
from .clauses import verb_chain
from .phrases import (
    RELATIVE_STYLES,
    SPAN_STYLES,
    SpanStyle,
    keep_apart,
    without_punctuation,
    words_of,
)
from .scheme import DependencyScheme
from .structure import ArgumentNode, Structure
from .tree import DependencyTree

MANY_COMPLETE = 1_000


@dataclass(slots=True)
class TrainingExample:
    """A frame to learn from. `origin` is for messages, and `name` for what is stored."""

    tree: DependencyTree
    frame: Frame
    origin: str
    name: str
    is_background: bool = False
    target: tuple[int, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.target = target_of(self.tree, self.frame)

    @property
    def is_projected(self) -> bool:
        """From a seed or, in the background, from another frame."""
        return self.frame.seed is not None


@dataclass(slots=True)
class TrainingSet:
    """`complete` holds the trees whose every target is marked, and `units` each frame's lemmas."""

    scheme: DependencyScheme
    examples: list[TrainingExample]
    complete: list[DependencyTree]
    background: list[TrainingExample] = field(default_factory=list)
    units: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def trees(self) -> list[DependencyTree]:
        seeds = (*self.examples, *self.background)
        return list(dict.fromkeys([*(seed.tree for seed in seeds), *self.complete]))

    def has_running_text(self) -> bool:
        complete = set(self.complete)
        own = [seed.tree in complete for seed in self.examples if not seed.is_projected]
        return is_running_text(sum(own), len(own))

    def sentence_keys(self) -> set[str]:
        docs = {seed.tree.doc for seed in self.examples} | {tree.doc for tree in self.complete}
        return {sentence_key(part.text) for doc in docs for part in (doc[:], *doc.sents)}

    def with_known_roles(self) -> list[TrainingExample]:
        """The seeds that say which roles their target has, if only that there are none."""
        return [seed for seed in self.examples if not seed.frame.awaits_roles]

    def with_roles(self) -> list[TrainingExample]:
        found = [seed for seed in self.with_known_roles() if seed.frame.name != NO_FRAME]
        found += self.background
        if not any(role.spans for seed in found for role in seed.frame.roles):
            raise SemisrlError(
                f"{self.examples[0].origin}: the seeds have frames, but no role at all"
            )
        return found


@dataclass(slots=True)
class Match:
    """Which argument carries which role, and the pieces of roles that none carries."""

    structure: Structure
    roles: dict[int, str]
    pieces: dict[int, list[range]]
    missed: list[tuple[str, range]]

    def describe(self, name: str, words: range) -> str:
        return f"{name} {quote(self.structure.tree.doc[words.start : words.stop].text)}"


def is_running_text(in_complete_records: int, annotations: int) -> bool:
    """Whether there is enough of it to say what text is like, rather than the other sentences."""
    return in_complete_records >= min(MANY_COMPLETE, annotations / 2)


def target_of(tree: DependencyTree, frame: Frame) -> tuple[int, ...]:
    """The words of a target, less its punctuation and its own auxiliaries: "has acquired"."""
    if len(frame.targets) == 1 == len(frame.targets[0]):
        return (frame.targets[0].start,)
    marked = {word for piece in frame.targets for word in range(piece.start, piece.end)}
    minor = {auxiliary for word in marked for auxiliary in verb_chain(tree, word)[1:]}
    for word in marked:
        kind = tree.types[word]
        if kind == "punctuation" or (kind == "auxiliary" and tree.heads[word] in marked):
            minor.add(word)
    return tuple(sorted(marked - minor or marked))


def match_roles(structure: Structure, frame: Frame) -> Match:
    """Give each piece of each role to the argument that covers it best (Fürstenau 2008)."""
    tree = structure.tree
    pieces = [
        (role.name, without_punctuation(tree, range(span.start, span.end)))
        for role in frame.roles
        for span in role.spans
    ]
    bids = []
    for number, argument in enumerate(structure.arguments):
        anchors = (argument.head, argument.node, *argument.prepositions[:1], argument.pronoun)
        held = [at for at, (_, words) in enumerate(pieces) if any(a in words for a in anchors)]
        if held:
            covered = words_of(structure, argument, SpanStyle(relatives="both"))
            for at in held:
                overlap = max(_dice(pieces[at][1], words) for words in covered)
                bids.append((-overlap, number, at))
        elif argument.pronoun is not None:
            # "which" alone, of "in which"
            inside = tree.extent(argument.pronoun)
            bids += [(0, number, at) for at, (_, w) in enumerate(pieces) if w[-1] == inside[-1]]
    match = Match(structure, {}, {}, [])
    placed = set()
    for _, number, at in sorted(bids):
        name, words = pieces[at]
        if at not in placed and match.roles.setdefault(number, name) == name:
            match.pieces.setdefault(number, []).append(words)
            placed.add(at)
    keep_apart(structure, match.roles)
    match.missed = [piece for at, piece in enumerate(pieces) if at not in placed]
    return match


def infer_style(matches: Sequence[Match], spans: str | None = None) -> SpanStyle:
    """The style that gives back the most roles as they were marked. Ties go to the first."""
    filled = [(match, number) for match in matches for number in match.roles]
    relative = [(m, n) for m, n in filled if m.structure.arguments[n].pronoun is not None]
    if spans is None:
        spans = _best(filled, (SpanStyle(style, "both") for style in SPAN_STYLES), True).spans
    return _best(relative, (SpanStyle(spans, style) for style in RELATIVE_STYLES), False)


def as_marked(match: Match, number: int, style: SpanStyle, any_piece: bool = False) -> bool:
    structure = match.structure
    argument: ArgumentNode = structure.arguments[number]
    made = {without_punctuation(structure.tree, w) for w in words_of(structure, argument, style)}
    marked = set(match.pieces[number])
    return bool(made & marked) if any_piece else made == marked


def _best(
    filled: list[tuple[Match, int]], styles: Iterable[SpanStyle], any_piece: bool
) -> SpanStyle:
    hits = Counter(
        {style: sum(as_marked(m, n, style, any_piece) for m, n in filled) for style in styles}
    )
    return max(hits, key=hits.__getitem__)


def _dice(a: range, b: range) -> float:
    return 2 * max(0, min(a.stop, b.stop) - max(a.start, b.start)) / (len(a) + len(b))
