"""Finding each seed's k nearest neighbours in a stream of parsed text."""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from logging import DEBUG
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.util import minibatch

from ..corpus.raw_text import DescribedInstance, described_instances
from ..data.frames import NO_FRAME, Frame
from ..data.records import sentence_key
from ..syntax.extraction import extract
from ..syntax.lexicon import PredicateInstance, PredicateType
from ..syntax.tree import DependencyTree
from ..util.diagnostics import Diagnostics, logger
from .projector import Projector, SeedComparison
from .similarity import Profile, profile_of

_CHUNK_SIZE = 4096


class ProfiledInstance(NamedTuple):
    """All that mining needs to know about a predicate instance.

    Attributes:
        predicate: Its predicate.
        profile: Its arguments, as similarity sees them.
        is_passive: Its voice.
        sentence, before: The keys of its sentence and of the words before it, which identify it.
        instance: Builds the instance itself, which few of them need.
    """

    predicate: PredicateType
    profile: Profile
    is_passive: bool
    sentence: str
    before: str
    instance: Callable[[], PredicateInstance]


@dataclass(frozen=True)
class Profiler:
    """Describes instances as plain data, which workers compute and the cache keeps."""

    inherited: bool
    diathesis: bool

    def __call__(self, instance: PredicateInstance) -> list[Any]:
        """Return the fields of ProfiledInstance from `profile` to `before`."""
        structure = extract(instance.tree, instance.target, inherited=self.inherited)
        sentence = instance.sentence
        before = instance.tree.doc[sentence.start : instance.target[0]]
        profile = profile_of(structure, diathesis=self.diathesis)
        return [profile, structure.passive, sentence_key(sentence.text), sentence_key(before.text)]


@dataclass(slots=True)
class _Neighbour:
    """An instance, with its score for each seed that it could serve and 0 for the others."""

    instance: Callable[[], PredicateInstance]
    identity: tuple[str, str]
    arrival: int
    seeds: list[int]
    scores: NDArray[np.float64]


@dataclass
class Miner:
    """Gives each instance to at most one seed, and each seed at most `k`, best pairs first.

    An instance that is displaced tries its next seed. The result is that of sorting all pairs by
    score and taking them greedily, but only the present neighbours are kept in memory.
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
        self._heaps: list[list[tuple[float, int, _Neighbour]]] = [[] for _ in patterns]
        self._floors = np.zeros(len(patterns))
        self._negative = np.array([pattern.frame == NO_FRAME for pattern in patterns])

    @property
    def profiler(self) -> Profiler:
        return Profiler(self.projector.inherited, self.projector.diathesis)

    def read(self, trees: Iterable[DependencyTree]) -> None:
        """Consider every instance of the seeds' predicates in these trees."""
        self.consider(described_instances(trees, self.projector.lexicon, self.profiler))

    def consider(self, described: Iterable[DescribedInstance]) -> None:
        """Keep those of these instances that are nearer to a seed than its present neighbours."""
        fresh = (
            ProfiledInstance(predicate, Profile(*profile), is_passive, sentence, before, instance)
            for predicate, (profile, is_passive, sentence, before), instance in described
            if sentence not in self.excluded
        )
        for chunk in minibatch(fresh, _CHUNK_SIZE):
            by_predicate: dict[PredicateType, list[ProfiledInstance]] = {}
            for instance in chunk:
                by_predicate.setdefault(instance.predicate, []).append(instance)
            for predicate, group in by_predicate.items():
                for batch in self.projector.batches(predicate, group):
                    self._score_and_place(predicate, batch)

    def projections(self) -> Iterator[tuple[PredicateInstance, Frame]]:
        """Yield each neighbour with the frame that its seed projects onto it."""
        for comparison, column in self.matches():
            yield comparison.instances[0], self.projector.project(comparison, 0, column)

    def matches(self) -> Iterator[tuple[SeedComparison, int]]:
        """Yield each neighbour's comparison and its seed's column, by seed, the nearest first."""
        for seed, heap in enumerate(self._heaps):
            for _, _, neighbour in sorted(heap, reverse=True):
                instance = neighbour.instance()
                (comparison,) = self.projector.compare(instance.predicate, [instance])
                yield comparison, neighbour.seeds.index(seed)

    def report_unmatched(self, origins: Sequence[str], diagnostics: Diagnostics) -> None:
        """Report why each seed that has no neighbour has none."""
        for seed, pattern in enumerate(self.projector.patterns):
            if self._heaps[seed] or not pattern.is_whole or self._negative[seed]:
                continue
            if not self._seen[seed]:
                reason = "the raw text has no new use of their predicate"
            elif not logger.isEnabledFor(DEBUG):
                continue  # The user has lost nothing, and has nothing to do.
            elif not self._fitting[seed]:
                reason = "no use of their predicate has a partner for every role"
            else:
                reason = "nearer seeds took the sentences that fit"
            detail = f"{str(pattern.predicates[0])!r} (uses: {self._seen[seed]:,})"
            diagnostics.add(f"Seeds with no neighbour, as {reason}", origins[seed], detail)

    def _score_and_place(self, predicate: PredicateType, instances: list[ProfiledInstance]) -> None:
        """Score one predicate's instances against its seeds, and keep the nearest."""
        profiles = [instance.profile for instance in instances]
        passives = [instance.is_passive for instance in instances]
        alignments, complete = self.projector.align(predicate, profiles, passives)
        seeds, scores = self.projector.seeds_of[predicate], alignments.scores
        negative = self._negative[seeds]
        # A use that is nearest to a target with no frame is taken to have none.
        evokes = ~negative[scores.argmax(axis=1)]
        scores = scores * (complete & ~negative & evokes[:, None])
        self._seen.update(dict.fromkeys(seeds, len(scores)))
        self._fitting.update(dict(zip(seeds, (scores > 0).sum(axis=0).tolist(), strict=True)))
        for row in np.flatnonzero((scores > self._floors[seeds]).any(axis=1)).tolist():
            found = instances[row]
            instance, identity = found.instance, (found.sentence, found.before)
            if identity not in self._placed:
                self._place(
                    _Neighbour(instance, identity, next(self._arrivals), seeds, scores[row].copy())
                )

    def _place(self, neighbour: _Neighbour) -> None:
        """Give a neighbour to its best open seed, and place again any that it displaces."""
        while (
            open_scores := neighbour.scores * (neighbour.scores > self._floors[neighbour.seeds])
        ).any():
            seed = neighbour.seeds[int(open_scores.argmax())]
            heap = self._heaps[seed]
            heapq.heappush(heap, (float(open_scores.max()), -neighbour.arrival, neighbour))
            self._placed.add(neighbour.identity)
            displaced = heapq.heappop(heap)[2] if len(heap) > self.k else None
            if len(heap) == self.k:
                self._floors[seed] = heap[0][0]
            if displaced is None:
                return
            self._placed.remove(displaced.identity)
            neighbour = displaced
