"""Finding each seed's k nearest neighbours in a stream of parsed text."""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.util import minibatch

from ..diagnostics import Diagnostics
from ..frames import NO_FRAME, Frame
from ..records import sentence_key
from ..syntax.extraction import extract
from ..syntax.lexicon import PredicateInstance, PredicateType
from ..syntax.tree import DependencyTree
from .projector import Projector, SeedComparison
from .similarity import Profile, profile_of

_USES_AT_ONCE = 4096


class ProfiledInstance(NamedTuple):
    """All that mining needs of a use. Its sentence and the words before it there are keys."""

    predicate: PredicateType
    profile: Profile
    is_passive: bool
    sentence: str
    before: str
    instance: Callable[[], PredicateInstance]


def profiled(instance: PredicateInstance, inherited: bool, diathesis: bool) -> ProfiledInstance:
    structure, sentence = (
        extract(instance.tree, instance.target, inherited=inherited),
        instance.sentence,
    )
    texts = sentence.text, instance.tree.doc[sentence.start : instance.target[0]].text
    profile, (whole, before) = profile_of(structure, diathesis=diathesis), map(sentence_key, texts)
    return ProfiledInstance(
        instance.predicate, profile, structure.passive, whole, before, lambda: instance
    )


def profiled_instances(
    trees: Iterable[DependencyTree], projector: Projector
) -> Iterator[ProfiledInstance]:
    instances = (instance for tree in trees for instance in projector.lexicon.find(tree))
    return (profiled(instance, projector.inherited, projector.diathesis) for instance in instances)


@dataclass(slots=True)
class _Suitor:
    """A use, with its score for each seed that it could serve and 0 for the others."""

    instance: Callable[[], PredicateInstance]
    identity: tuple[str, str]
    arrival: int
    seeds: list[int]
    scores: NDArray[np.float64]


@dataclass
class Miner:
    """Gives each use to at most one seed, and each seed at most `k` uses, best pairs first.

    A use that loses its place tries its next seed. The result is that of sorting all pairs by
    score and taking them greedily, but only the uses that now hold a place are kept in memory.
    """

    projector: Projector
    k: int
    # The keys of the sentences that are not to be used: the seeds' own.
    excluded: Collection[str]
    _seen: Counter[int] = field(default_factory=Counter)
    _fitting: Counter[int] = field(default_factory=Counter)
    _placed: set[tuple[str, str]] = field(default_factory=set)
    _arrivals: Iterator[int] = field(default_factory=count)

    def __post_init__(self) -> None:
        patterns = self.projector.patterns
        self._places: list[list[tuple[float, int, _Suitor]]] = [[] for _ in patterns]
        self._floors = np.zeros(len(patterns))
        self._negative = np.array([pattern.frame == NO_FRAME for pattern in patterns])

    def read(self, trees: Iterable[DependencyTree]) -> None:
        self.consider(profiled_instances(trees, self.projector))

    def consider(self, sightings: Iterable[ProfiledInstance]) -> None:
        fresh = (its for its in sightings if its.sentence not in self.excluded)
        for some in minibatch(fresh, _USES_AT_ONCE):
            by_predicate: dict[PredicateType, list[ProfiledInstance]] = {}
            for instance in some:
                by_predicate.setdefault(instance.predicate, []).append(instance)
            for predicate, own in by_predicate.items():
                for batch in self.projector.batches(predicate, own):
                    self._consider(predicate, batch)

    def projections(self) -> Iterator[tuple[PredicateInstance, Frame]]:
        for comparison, column in self.matches():
            yield comparison.instances[0], self.projector.project(comparison, 0, column)

    def matches(self) -> Iterator[tuple[SeedComparison, int]]:
        """Each use's comparison, and the column of its seed. By seed, the nearest first."""
        for seed, places in enumerate(self._places):
            for _, _, suitor in sorted(places, reverse=True):
                instance = suitor.instance()
                (comparison,) = self.projector.compare(instance.predicate, [instance])
                yield comparison, suitor.seeds.index(seed)

    def explain(self, origins: Sequence[str], diagnostics: Diagnostics) -> None:
        """Say why each seed that has no neighbour has none."""
        for seed, pattern in enumerate(self.projector.patterns):
            if self._places[seed] or not pattern.is_whole or self._negative[seed]:
                continue
            if not self._seen[seed]:
                reason = "the raw text has no new use of their predicate"
            elif not self._fitting[seed]:
                reason = "no use of their predicate has a partner for every role"
            else:
                reason = "nearer seeds took the sentences that fit"
            detail = f"{str(pattern.predicates[0])!r} (uses: {self._seen[seed]:,})"
            diagnostics.add(f"Seeds with no neighbour, as {reason}", origins[seed], detail)

    def _consider(self, predicate: PredicateType, sightings: list[ProfiledInstance]) -> None:
        profiles, passives = (
            [its.profile for its in sightings],
            [its.is_passive for its in sightings],
        )
        alignments, complete = self.projector.align(predicate, profiles, passives)
        seeds, scores = self.projector.seeds_of[predicate], alignments.scores
        negative = self._negative[seeds]
        # A use that is nearest to a target with no frame is taken to have none.
        evokes = ~negative[scores.argmax(axis=1)]
        scores = scores * (complete & ~negative & evokes[:, None])
        self._seen.update(dict.fromkeys(seeds, len(scores)))
        self._fitting.update(dict(zip(seeds, (scores > 0).sum(axis=0).tolist(), strict=True)))
        for row in np.flatnonzero((scores > self._floors[seeds]).any(axis=1)).tolist():
            instance, identity = (
                sightings[row].instance,
                (sightings[row].sentence, sightings[row].before),
            )
            if identity not in self._placed:
                self._place(
                    _Suitor(instance, identity, next(self._arrivals), seeds, scores[row].copy())
                )

    def _place(self, suitor: _Suitor) -> None:
        while (hopes := suitor.scores * (suitor.scores > self._floors[suitor.seeds])).any():
            seed = suitor.seeds[int(hopes.argmax())]
            places = self._places[seed]
            heapq.heappush(places, (float(hopes.max()), -suitor.arrival, suitor))
            self._placed.add(suitor.identity)
            displaced = heapq.heappop(places)[2] if len(places) > self.k else None
            if len(places) == self.k:
                self._floors[seed] = places[0][0]
            if displaced is None:
                return
            self._placed.remove(displaced.identity)
            suitor = displaced
