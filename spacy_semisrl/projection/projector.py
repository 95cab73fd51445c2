"""Projecting the roles of seeds onto other uses of their predicates (section 3.3 of the paper)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..frames import NO_FRAME, UNNAMED, Frame
from ..notes import Notes, logger
from ..syntax.extraction import extract
from ..syntax.lexicon import Lexicon, Predicate, Use, predicates_at
from ..syntax.phrases import SpanStyle, role_at
from ..syntax.seeds import Match, Seed, Seeds, infer_style, match_roles
from ..syntax.structure import Structure, own_argument
from ..vectors import WordVectors
from .kernel import UNALIGNED
from .similarity import Aligner, Alignments, Profile, Similarity, profile_of

# Bounds the memory of one call of the kernel.
_PAIRS_AT_ONCE = 500_000
_TELLING_TYPES = ("object", "oblique", "predicative", "complement", "compound", "attribute")
# The cosine from which two words are taken to be alike.
_LIKE_WORDS = 0.6


class Pattern(NamedTuple):
    """All that is kept of a seed. `roles` has an item for each argument, then one for the target.

    `is_whole` says that every role of the seed found an argument.
    """

    name: str
    frame: str
    predicates: Sequence[Predicate]
    profile: Profile
    roles: Sequence[str | None]
    is_whole: bool


class Comparison(NamedTuple):
    """Some uses of a predicate against all its seeds, with a row for each use.

    `complete` says where every role of the seed has a partner.
    """

    seeds: list[int]
    uses: Sequence[Use]
    structures: list[Structure]
    alignments: Alignments
    complete: NDArray[np.bool_]


@dataclass
class Projector:
    vocab: Vocab
    similarity: Similarity
    words: WordVectors
    patterns: list[Pattern]
    lexicon: Lexicon
    style: SpanStyle
    inherited: bool
    seeds_of: dict[Predicate, list[int]] = field(init=False, default_factory=dict)
    _aligners: dict[Predicate, Aligner] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        for number, pattern in enumerate(self.patterns):
            for predicate in pattern.predicates:
                self.seeds_of.setdefault(predicate, []).append(number)

    @classmethod
    def fit(
        cls,
        vocab: Vocab,
        similarity: Similarity,
        words: WordVectors,
        seeds: Seeds,
        notes: Notes,
        *,
        spans: str | None,
        inherited: bool,
    ) -> "Projector":
        """There is a pattern for each of `seeds.projectable()`."""
        if not words(vocab, ["a"]).size:
            logger.warning(
                "The pipeline has no word vectors, so words are similar only to themselves; "
                "en_core_web_md and the other md and lg pipelines have them"
            )
        for seed in seeds.items:
            if seed.frame.awaits_roles:
                notes.add("Seeds not projected, as their roles are unknown", seed.origin)
        patterns, matches = [], []
        for seed in seeds.projectable():
            structure = extract(seed.tree, seed.target, inherited=inherited)
            profile = profile_of(structure)
            structure.arguments.append(own_argument(structure))
            matches.append(match := match_roles(structure, seed.frame))
            patterns.append(_pattern(seed, profile, match))
            if match.missed:
                notes.add(
                    "Seeds that cannot be projected whole, as no argument carries a role",
                    seed.origin,
                    ", ".join(match.describe(*piece) for piece in match.missed),
                )
        lexicon, style = Lexicon.of(seeds.projectable()), infer_style(matches, spans)
        return cls(vocab, similarity, words, patterns, lexicon, style, inherited)

    def compare(self, predicate: Predicate, uses: Sequence[Use]) -> Iterator[Comparison]:
        seeds = self.seeds_of[predicate]
        patterns = [self.patterns[seed] for seed in seeds]
        if predicate not in self._aligners:
            profiles = [pattern.profile for pattern in patterns]
            vectors = partial(self.words, self.vocab)
            self._aligners[predicate] = Aligner(profiles, self.similarity, vectors)
        bears_role = np.array([bool(role) for p in patterns for role in p.roles[:-1]], np.bool_)
        is_whole = np.array([pattern.is_whole for pattern in patterns])
        for batch in minibatch(uses, 1 + _PAIRS_AT_ONCE // len(seeds)):
            structures = [extract(u.tree, u.target, inherited=self.inherited) for u in batch]
            alignments = self._aligners[predicate].align(list(map(profile_of, structures)))
            lost = np.zeros((len(batch), len(bears_role) + 1), np.int32)
            np.cumsum(bears_role & (alignments.partners == UNALIGNED), axis=1, out=lost[:, 1:])
            complete = is_whole & (np.diff(lost[:, alignments.starts], axis=1) == 0)
            yield Comparison(seeds, batch, structures, alignments, complete)

    def project(self, comparison: Comparison, row: int, column: int) -> Frame:
        """The frame that one seed gives one use."""
        use, structure = comparison.uses[row], comparison.structures[row]
        scores, partners, gains, starts = comparison.alignments
        pattern = self.patterns[comparison.seeds[column]]
        fillers = [
            (structure.arguments[partners[row, at]], name, float(gains[row, at]))
            for at, name in enumerate(pattern.roles[:-1], starts[column])
            if name and partners[row, at] != UNALIGNED
        ]
        if name := pattern.roles[-1]:
            fillers.append((own_argument(structure), name, float(scores[row, column])))
        fillers.sort(key=lambda filler: filler[0].node)
        return Frame(
            pattern.frame,
            use.pieces,
            tuple(role_at(structure, *filler, self.style) for filler in fillers),
            score=float(scores[row, column]),
            lemma=str(use.predicate),
            seed=pattern.name,
            roles_known=pattern.frame != NO_FRAME,
        )

    def nearest(
        self, uses: Sequence[Use], frames: Sequence[str | None], *, partial: bool
    ) -> list[Frame | None]:
        """For each use the projection of its nearest seed.

        If `frames` names one, the seed is of that frame, and for "?" it is of any but NO_FRAME.
        """
        found: list[Frame | None] = [None] * len(uses)
        for predicate, numbers in by_predicate(uses).items():
            waiting = iter(numbers)
            seed_frames = np.array([self.patterns[s].frame for s in self.seeds_of[predicate]])
            negatives = np.flatnonzero(seed_frames == NO_FRAME).tolist()
            for comparison in self.compare(predicate, [uses[number] for number in numbers]):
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

    def _shares_a_word(self, comparison: Comparison, row: int, column: int) -> bool:
        """A seed with no frame is an exception, as "acquired a taste": syntax alone won't do."""
        types = self.patterns[comparison.seeds[column]].profile.types
        telling = [at for at, kind in enumerate(types) if kind in _TELLING_TYPES]
        _, _, gains, starts = comparison.alignments
        least = self.similarity.A + _LIKE_WORDS - self.similarity.B
        found = gains[row, starts[column] : starts[column + 1]]
        return not types or bool((found[telling or slice(None)] >= least).any())

    def to_state(self) -> dict[str, Any]:
        return {
            "patterns": [pattern._asdict() for pattern in self.patterns],
            "lexicon": self.lexicon.to_state(),
            "style": self.style.to_state(),
            "inherited": self.inherited,
        }

    @classmethod
    def from_state(
        cls, vocab: Vocab, similarity: Similarity, words: WordVectors, state: dict[str, Any]
    ) -> "Projector":
        patterns = [
            Pattern(**stored)._replace(
                predicates=list(map(Predicate.from_state, stored["predicates"])),
                profile=Profile(*stored["profile"]),
            )
            for stored in state["patterns"]
        ]
        lexicon, style = Lexicon.from_state(state["lexicon"]), SpanStyle(**state["style"])
        return cls(vocab, similarity, words, patterns, lexicon, style, state["inherited"])


def by_predicate(uses: Sequence[Use]) -> dict[Predicate, list[int]]:
    numbers: dict[Predicate, list[int]] = {}
    for number, use in enumerate(uses):
        numbers.setdefault(use.predicate, []).append(number)
    return numbers


def _pattern(seed: Seed, profile: Profile, match: Match) -> Pattern:
    predicates = predicates_at(seed.tree, seed.target, seed.frame.lemma)
    roles = [match.roles.get(number) for number in range(len(match.structure.arguments))]
    return Pattern(seed.name, seed.frame.name, predicates, profile, roles, not match.missed)
