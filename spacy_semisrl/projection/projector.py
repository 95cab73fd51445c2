"""Projecting seeds' roles onto other instances of their predicates (section 3.3 of the paper)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..corpus.vectors import SIMILAR_WORDS, WordVectors
from ..data.frames import NO_FRAME, UNNAMED, Frame
from ..syntax.examples import TrainingExample, TrainingSet
from ..syntax.extraction import extract
from ..syntax.lexicon import Lexicon, PredicateInstance, PredicateType, predicates_at
from ..syntax.phrases import SpanStyle, role_at
from ..syntax.role_matching import Match, infer_style, match_roles
from ..syntax.structure import Structure, target_as_argument
from ..util.diagnostics import Diagnostics, logger
from .kernel import UNALIGNED
from .similarity import Aligner, Alignments, Profile, Similarity, profile_of
from .word_space import WordSpace

# Bounds the memory of one call of the kernel.
_PAIRS_AT_ONCE = 500_000
_DISTINCTIVE_TYPES = ("object", "oblique", "predicative", "complement", "compound", "attribute")


class SeedPattern(NamedTuple):
    """What projection stores of a seed.

    `roles` has the role name, or None, for each argument and then for the target itself. `is_whole`
    is whether every role of the seed was matched to an argument, and `hides_agent` whether the seed
    is a passive with no agent.
    """

    name: str
    frame: str
    predicates: Sequence[PredicateType]
    profile: Profile
    roles: Sequence[str | None]
    is_whole: bool
    hides_agent: bool = False


class FrameGroup(NamedTuple):
    """The key for all seeds of one frame and word class, used for a predicate with no seed."""

    frame: str
    word_class: str


class SeedComparison(NamedTuple):
    """The alignments of some instances (rows) with the seeds (columns) of a predicate or a group.

    `seeds` has the index of each column's pattern. `complete` is true where all the seed's roles
    can be projected onto the instance.
    """

    seeds: list[int]
    instances: Sequence[PredicateInstance]
    structures: list[Structure]
    alignments: Alignments
    complete: NDArray[np.bool_]


@dataclass
class Projector:
    """Labels predicate instances by aligning their arguments with those of the seeds.

    `seeds_of` has the indices into `patterns` for each predicate and each FrameGroup.
    """

    vocab: Vocab
    similarity: Similarity
    words: WordVectors
    patterns: list[SeedPattern]
    lexicon: Lexicon
    style: SpanStyle
    inherited: bool
    diathesis: bool
    seeds_of: dict[PredicateType | FrameGroup, list[int]] = field(init=False, default_factory=dict)
    _aligners: dict[PredicateType | FrameGroup, Aligner] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self._senses = {(p, seed.frame) for seed in self.patterns for p in seed.predicates}
        for number, pattern in enumerate(self.patterns):
            families = {FrameGroup(pattern.frame, p.word_class) for p in pattern.predicates}
            groups: list[PredicateType | FrameGroup] = [*pattern.predicates, *families]
            for group in groups:
                self.seeds_of.setdefault(group, []).append(number)

    @classmethod
    def fit(
        cls,
        vocab: Vocab,
        similarity: Similarity,
        words: WordVectors,
        seeds: TrainingSet,
        diagnostics: Diagnostics,
        *,
        spans: str | None,
        inherited: bool,
        diathesis: bool = True,
    ) -> "Projector":
        """Build a projector with a pattern for each of `seeds.with_known_roles()`, in order."""
        if not words(vocab, ["a"]).size:
            logger.warning(
                "The pipeline has no word vectors, so words are similar only to themselves; "
                "a word space needs plenty of raw text, and md and lg pipelines have vectors"
            )
        for seed in seeds.examples:
            if seed.frame.awaits_roles:
                diagnostics.add("Seeds not projected, as their roles are unknown", seed.origin)
        patterns, matches = [], []
        for seed in seeds.with_known_roles():
            structure = extract(seed.tree, seed.target, inherited=inherited)
            profile = profile_of(structure, diathesis=diathesis)
            structure.arguments.append(target_as_argument(structure))
            matches.append(match := match_roles(structure, seed.frame))
            patterns.append(_pattern(seed, profile, match))
            if match.missed:
                diagnostics.add(
                    "Seeds that cannot be projected whole, as no argument carries a role",
                    seed.origin,
                    ", ".join(match.describe(*piece) for piece in match.missed),
                )
        lexicon, style = Lexicon.of(seeds.with_known_roles()), infer_style(matches, spans)
        return cls(vocab, similarity, words, patterns, lexicon, style, inherited, diathesis)

    def compare(
        self, group: PredicateType | FrameGroup, instances: Sequence[PredicateInstance]
    ) -> Iterator[SeedComparison]:
        """Align instances with the seeds of a predicate or a group, and yield each batch."""
        for batch in self.batches(group, instances):
            structures = [
                extract(instance.tree, instance.target, inherited=self.inherited)
                for instance in batch
            ]
            profiles = [profile_of(structure, diathesis=self.diathesis) for structure in structures]
            aligned = self.align(group, profiles, [structure.passive for structure in structures])
            yield SeedComparison(self.seeds_of[group], batch, structures, *aligned)

    def batches(
        self, group: PredicateType | FrameGroup, instances: Sequence[Any]
    ) -> Iterator[list[Any]]:
        """Split instances into batches whose alignments with a group's seeds fit in memory."""
        return minibatch(instances, 1 + _PAIRS_AT_ONCE // len(self.seeds_of[group]))

    def align(
        self, group: PredicateType | FrameGroup, profiles: list[Profile], passives: list[bool]
    ) -> tuple[Alignments, NDArray[np.bool_]]:
        """Align profiles with a group's seeds. Return a SeedComparison's last two fields."""
        patterns = [self.patterns[seed] for seed in self.seeds_of[group]]
        if group not in self._aligners:
            seed_profiles = [pattern.profile for pattern in patterns]
            vectors = partial(self.words, self.vocab)
            self._aligners[group] = Aligner(seed_profiles, self.similarity, vectors)
        alignments = self._aligners[group].align(profiles)
        return alignments, self._complete(patterns, passives, profiles, alignments)

    def _complete(
        self,
        patterns: list[SeedPattern],
        passives: list[bool],
        profiles: list[Profile],
        alignments: Alignments,
    ) -> NDArray[np.bool_]:
        """Return, for each instance and seed, whether all the seed's roles can be projected."""

        def by_seed(by_argument: NDArray[np.bool_]) -> NDArray[np.bool_]:
            """Reduce the columns of each seed's arguments to one: whether any is true."""
            sums = np.zeros((len(by_argument), by_argument.shape[1] + 1), np.int32)
            np.cumsum(by_argument, axis=1, out=sums[:, 1:])
            return np.diff(sums[:, alignments.starts], axis=1) > 0

        bears_role = np.array([bool(role) for p in patterns for role in p.roles[:-1]], np.bool_)
        is_whole = np.array([pattern.is_whole for pattern in patterns])
        lost = bears_role & (alignments.partners == UNALIGNED)
        if not self.diathesis:
            return is_whole & ~by_seed(lost)
        has_agent = np.array([["subject" in profile.types] for profile in profiles])
        hides_agent = np.array(passives)[:, None] & ~has_agent
        is_agent = np.array([t == "subject" for p in patterns for t in p.profile.types], np.bool_)
        # An agentless passive, "Bo was hit", need not take the agent's role if it gets another.
        excused = hides_agent & by_seed(bears_role & ~lost) & ~by_seed(lost & ~is_agent)
        # An agentless passive seed has no role to project onto the agent of "Ann hit Bo".
        lacks_agent_role = has_agent & np.array([pattern.hides_agent for pattern in patterns])
        return is_whole & (~by_seed(lost) | excused) & ~lacks_agent_role

    def project(self, comparison: SeedComparison, row: int, column: int) -> Frame:
        """Return the frame that the seed at `column` projects onto the instance at `row`."""
        instance, structure = comparison.instances[row], comparison.structures[row]
        scores, partners, gains, starts = comparison.alignments
        pattern = self.patterns[comparison.seeds[column]]
        fillers = [
            (structure.arguments[partners[row, at]], name, float(gains[row, at]))
            for at, name in enumerate(pattern.roles[:-1], starts[column])
            if name and partners[row, at] != UNALIGNED
        ]
        if name := pattern.roles[-1]:
            fillers.append((target_as_argument(structure), name, float(scores[row, column])))
        fillers.sort(key=lambda filler: filler[0].node)
        return Frame(
            pattern.frame,
            instance.pieces,
            tuple(role_at(structure, *filler, self.style) for filler in fillers),
            score=float(scores[row, column]),
            lemma=str(instance.predicate),
            seed=pattern.name,
            roles_known=pattern.frame != NO_FRAME,
        )

    def nearest(
        self, instances: Sequence[PredicateInstance], frames: Sequence[str | None], *, partial: bool
    ) -> list[Frame | None]:
        """Return, for each instance, the frame projected from its most similar seed, or None.

        A name in `frames` restricts the seeds to that frame, and "?" to those that evoke any frame.
        A predicate with no seed of the named frame is compared with the seeds of the frame's other
        predicates. Unless `partial`, only seeds whose roles can all be projected are considered.
        """
        found: list[Frame | None] = [None] * len(instances)
        groups: dict[PredicateType | FrameGroup, list[int]] = {}
        for number, (instance, frame) in enumerate(zip(instances, frames, strict=True)):
            group: PredicateType | FrameGroup = instance.predicate
            if frame not in (None, UNNAMED) and (group, frame) not in self._senses:
                group = FrameGroup(str(frame), instance.predicate.word_class)
            if group in self.seeds_of:
                groups.setdefault(group, []).append(number)
        for group, numbers in groups.items():
            waiting = iter(numbers)
            seed_frames = np.array([self.patterns[s].frame for s in self.seeds_of[group]])
            negatives = np.flatnonzero(seed_frames == NO_FRAME).tolist()
            for comparison in self.compare(group, [instances[number] for number in numbers]):
                for row, scores in enumerate(comparison.alignments.scores):
                    number = next(waiting)
                    allowed = comparison.complete[row] | partial
                    for column in negatives:
                        allowed[column] = self._shares_a_word(comparison, row, column)
                    if frames[number] == UNNAMED:
                        allowed &= seed_frames != NO_FRAME
                    elif frames[number] is not None:
                        allowed &= seed_frames == frames[number]
                    if allowed.any():
                        column = int(np.where(allowed, scores, -1).argmax())
                        found[number] = self.project(comparison, row, column)
        return found

    def _shares_a_word(self, comparison: SeedComparison, row: int, column: int) -> bool:
        """Return whether an instance has a word similar to a negative seed's, in the same slot.

        A seed that evokes no frame is an exception, such as "acquired a taste", so similar syntax
        alone must not match it.
        """
        types = self.patterns[comparison.seeds[column]].profile.types
        distinctive = [at for at, kind in enumerate(types) if kind in _DISTINCTIVE_TYPES]
        _, _, gains, starts = comparison.alignments
        min_gain = self.similarity.A + SIMILAR_WORDS - self.similarity.B
        found = gains[row, starts[column] : starts[column + 1]]
        return not types or bool((found[distinctive or slice(None)] >= min_gain).any())

    def to_state(self) -> dict[str, Any]:
        """Return what was learned from the seeds, as data that can be serialized."""
        return {
            "patterns": [pattern._asdict() for pattern in self.patterns],
            "lexicon": self.lexicon.to_state(),
            "style": self.style.to_state(),
            "inherited": self.inherited,
            "diathesis": self.diathesis,
            "word_space": self.words.to_state() if isinstance(self.words, WordSpace) else None,
        }

    @classmethod
    def from_state(
        cls, vocab: Vocab, similarity: Similarity, words: WordVectors, state: dict[str, Any]
    ) -> "Projector":
        """Rebuild a projector from `to_state`'s result. A stored word space replaces `words`."""
        patterns = [
            SeedPattern(**stored)._replace(
                predicates=list(map(PredicateType.from_state, stored["predicates"])),
                profile=Profile(*stored["profile"]),
            )
            for stored in state["patterns"]
        ]
        lexicon, style = Lexicon.from_state(state["lexicon"]), SpanStyle(**state["style"])
        if space := state["word_space"]:
            words = WordSpace.from_state(space)
        flags = state["inherited"], state["diathesis"]
        return cls(vocab, similarity, words, patterns, lexicon, style, *flags)


def _pattern(seed: TrainingExample, profile: Profile, match: Match) -> SeedPattern:
    """Build a seed's pattern from its profile and the match of its roles to arguments."""
    predicates = predicates_at(seed.tree, seed.target, seed.frame.lemma)
    roles = [match.roles.get(number) for number in range(len(match.structure.arguments))]
    hides_agent = match.structure.passive and "subject" not in profile.types
    is_whole = not match.missed
    return SeedPattern(
        seed.name, seed.frame.name, predicates, profile, roles, is_whole, hides_agent
    )
