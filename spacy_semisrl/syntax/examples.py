"""Annotated targets on their trees: what every model learns from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from spacy.tokens import Doc

from ..data.definitions import FrameDefinition
from ..data.frames import NO_FRAME, Frame, Role
from ..data.records import sentence_key
from ..util.errors import SemisrlError
from .clauses import verb_chain
from .scheme import DependencyScheme
from .tree import DependencyTree

# This many annotations in complete records show what running text is like, whatever else there is.
ENOUGH_RUNNING_TEXT = 1_000
# How much a teacher's label counts, against 1 for a person's
TAUGHT_WEIGHT = 0.7
# The detail of a taught record that says how many of its first frames a person marked
BY_PERSON = "by_person"
# A key of `Doc.user_data`, which also reaches the references of `spacy train`
_PROVENANCE = "semisrl.provenance"
_NOTED = ("teacher", "random", "review", BY_PERSON)


@dataclass(slots=True)
class TrainingExample:
    """One annotated target.

    Attributes:
        tree: The parsed text.
        frame: The frame and its roles. Where the target has several events, it has the fillers of
            them all, as a role model is to find them before they are split.
        origin: The file and line, for messages.
        name: The id by which projections refer to it.
        is_background: Whether it comes from a background corpus.
        teacher: The name of the model that labelled it, or None if a person did.
        target: The indexes of the target's words, as `target_of` gives them.
        parallel: The frames of the target's events, if it has several.
    """

    tree: DependencyTree
    frame: Frame
    origin: str
    name: str
    is_background: bool = False
    teacher: str | None = None
    target: tuple[int, ...] = field(init=False)
    parallel: tuple[Frame, ...] = ()

    def __post_init__(self) -> None:
        self.target = target_of(self.tree, self.frame)

    @property
    def events(self) -> tuple[Frame, ...]:
        """The frames as they were annotated: one for each event of the target."""
        return self.parallel or (self.frame,)

    def add_event(self, frame: Frame) -> None:
        """Add a further event of the same frame and target."""
        self.parallel = (*self.events, frame)
        taken = {word for role in self.frame.roles for word in _words_of(role)}
        added = (role for role in frame.roles if role.spans and taken.isdisjoint(_words_of(role)))
        self.frame = replace(self.frame, roles=(*self.frame.roles, *added))

    @property
    def is_projected(self) -> bool:
        """Whether it is pseudo-labelled or, in the background, borrowed from another frame."""
        return self.frame.seed is not None

    @property
    def is_seed(self) -> bool:
        """Whether it is one of the user's own annotations, by a person or by their teacher."""
        return not (self.is_projected or self.is_background)


def _words_of(role: Role) -> set[int]:
    return {word for span in role.spans for word in range(span.start, span.end)}


def _unit_weight(example: TrainingExample) -> float:
    return 1.0


@dataclass(slots=True)
class TrainingSet:
    """All that a model is trained or evaluated on.

    Attributes:
        scheme: What the trees' dependency labels mean.
        examples: The seeds, and what was projected from them.
        complete: The trees in which every target is marked.
        background: The examples that were chosen from a background corpus.
        definitions: What a FrameNet release or PropBank's frame files say of each frame.
        sample_weight: Returns how much an example counts.
        word_space: A vector for each common lemma of the raw text.
        raw_sample: The first sentences of the raw text.
    """

    scheme: DependencyScheme
    examples: list[TrainingExample]
    complete: list[DependencyTree]
    background: list[TrainingExample] = field(default_factory=list)
    definitions: Mapping[str, FrameDefinition] = field(default_factory=dict)
    sample_weight: Callable[[TrainingExample], float] = _unit_weight
    word_space: Mapping[str, Any] = field(default_factory=dict)
    raw_sample: list[DependencyTree] = field(default_factory=list)

    def trees(self) -> list[DependencyTree]:
        """Return each tree once."""
        examples = (*self.examples, *self.background)
        return list(dict.fromkeys([*(example.tree for example in examples), *self.complete]))

    def seeds(self) -> list[TrainingExample]:
        """Return the user's own annotations, a teacher's included."""
        return [example for example in self.examples if example.is_seed]

    def add(self, other: "TrainingSet") -> None:
        """Add the examples and the complete trees of another training set."""
        self.examples += other.examples
        self.complete += other.complete

    def without_teacher(self, name: str) -> "TrainingSet":
        """Return a copy that lacks the labels of one teacher."""
        return replace(
            self,
            examples=[example for example in self.examples if example.teacher != name],
            complete=[tree for tree in self.complete if teacher_of(tree) != name],
        )

    def count_in_complete(self) -> int:
        """Return the number of seeds that lie in complete records."""
        complete = set(self.complete)
        return sum(seed.tree in complete for seed in self.seeds())

    def has_running_text(self) -> bool:
        """Return whether complete records, rather than exemplars, show what text is like."""
        return is_running_text(self.count_in_complete(), len(self.seeds()))

    def sentence_keys(self) -> set[str]:
        """Return the `sentence_key` of each record and sentence, leaving out the background."""
        docs = {e.tree.source for e in self.examples} | {tree.source for tree in self.complete}
        return {sentence_key(part.text) for doc in docs for part in (doc[:], *doc.sents)}

    def all_sentence_keys(self) -> set[str]:
        """Return the `sentence_key` of each record, those of the background included."""
        return {sentence_key(tree.source.text) for tree in self.trees()}

    def with_known_roles(self) -> list[TrainingExample]:
        """Return the examples whose roles are annotated, if only as none."""
        return [example for example in self.examples if not example.frame.awaits_roles]

    def with_roles(self) -> list[TrainingExample]:
        """Return the examples for a role model, background included. Some role must be marked."""
        examples = [e for e in self.with_known_roles() if e.frame.name != NO_FRAME]
        examples += self.background
        if not any(role.spans for example in examples for role in example.frame.roles):
            origin = self.examples[0].origin
            raise SemisrlError(f"{origin}: the seeds have frames, but no role at all")
        return examples


def note_provenance(doc: Doc, details: Mapping[str, Any]) -> None:
    """Note on a Doc what its record's details, or another Doc's note, say of who labelled it."""
    if noted := {key: details[key] for key in _NOTED if details.get(key)}:
        doc.user_data[_PROVENANCE] = noted
    else:
        doc.user_data.pop(_PROVENANCE, None)


def provenance_of(doc: Doc) -> Mapping[str, Any]:
    """Return the details that `note_provenance` kept."""
    return doc.user_data.get(_PROVENANCE, {})


def teacher_of(tree: DependencyTree) -> str | None:
    """Return the name of the teacher that labelled a tree, or None."""
    return provenance_of(tree.doc).get("teacher")


def is_drawn_at_random(tree: DependencyTree) -> bool:
    """Return whether a tree is of the sample that stands for the raw text as it is."""
    return "random" in provenance_of(tree.doc)


def is_running_text(in_complete_records: int, annotations: int) -> bool:
    """Return whether enough of the annotations lie in complete records to count as running text."""
    return in_complete_records >= min(ENOUGH_RUNNING_TEXT, annotations / 2)


def target_of(tree: DependencyTree, frame: Frame) -> tuple[int, ...]:
    """Return a target's words without punctuation and auxiliaries: "acquired" in "has acquired"."""
    if len(frame.targets) == 1 == len(frame.targets[0]):
        return (frame.targets[0].start,)
    marked = {word for piece in frame.targets for word in range(piece.start, piece.end)}
    minor = {auxiliary for word in marked for auxiliary in verb_chain(tree, word)[1:]}
    for word in marked:
        kind = tree.types[word]
        if kind == "punctuation" or (kind == "auxiliary" and tree.heads[word] in marked):
            minor.add(word)
    return tuple(sorted(marked - minor or marked))
