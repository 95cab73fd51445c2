"""Which words are targets, and which frame each evokes, by models that all words share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from spacy.vocab import Vocab

from ...frames import NO_FRAME, UNNAMED
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.lexicon import PredicateInstance
from ..batch import CandidateBatch, each_by_itself
from ..ensemble import Judge, Mix, Opinion
from .clusters import Clusters
from .features import OF_TARGET, target_facts
from .lexicon import FrameLexicon
from .scorer import LogLinear, Schedule
from .targets import Target, clusters_for, laid_out, order_of, targets_of, weights_of
from .words import Hashes, Ints, TextBatch, hashes

_NEAR = [name for name in OF_TARGET if name.startswith("near")]
_AROUND = (
    *("tag", "label", "core", "parent", "parent_cluster", "before", "after", "subject_cluster"),
    *("object", "object_cluster", "modifier", "modifier_cluster", "marker", "marked_cluster"),
    *("determiner", "after_tag", "before_tag"),
)
# To the detector, the fact "frame" is the set of frames that the word may evoke.
_DETECTING = (
    *("", "lemma", "lemma class", "form", "frame", "frame class", "frame label", "frame tag"),
    *("class label", "tag label", "tag before_tag after_tag", "label parent", "class core"),
    *("own_cluster class", "tag label parent_tag", "lemma after second_after"),
    *(f"lemma {name}" for name in _AROUND),
)
_NAMING = (
    *("", "domain", "class", "lemma", "lemma class", "lemma class domain", "lemma domain", "form"),
    *("own_cluster", "subject", "marked", "second_marker", "governor", "voice", *_AROUND, *_NEAR),
    *(f"lemma {name}" for name in (*_AROUND, "subject", "marked", "voice")),
    *("marker marked_cluster", "label parent", "class core"),
)
_DETECTION = Schedule(epochs=8, rate=0.05, damping=1.0, dropout=0.3)
_IDENTIFICATION = Schedule(epochs=3, rate=0.06, damping=1.0, dropout=0.35)
_REPEATS = 3
_RIVALS = 4
THRESHOLD = 0.4
# Until dev data says better, those of FrameNet's dev documents
MIXES = Mix(0.9, 0.0, 0.18), Mix(0.75, 0.0, 0.0)


@dataclass
class FrameFinder:
    """Without a `detector`, as when nothing was marked as no target, every known word is one."""

    lexicon: FrameLexicon
    has_running_text: bool
    clusters: Clusters
    detector: Judge | None
    namer: Judge

    @property
    def frames(self) -> Mapping[Any, Sequence[str]]:
        return self.lexicon.frames

    @classmethod
    def fit(
        cls, vocab: Vocab, seeds: TrainingSet, defined: Mapping[str, Sequence[str]]
    ) -> "FrameFinder":
        named = _named(seeds)
        own = [seed for seed in named if not seed.is_background]
        finder = cls(
            FrameLexicon.gather(vocab, own, defined),
            seeds.has_running_text(),
            clusters_for(vocab, seeds),
            None,
            Judge("frames", LogLinear(OF_TARGET, (), _NAMING), MIXES[1]),
        )
        text = TextBatch(seeds.trees(), finder.clusters)
        choices = finder._target_lessons(text, seeds)
        if not choices.truth().all():
            finder.detector = Judge("targets", LogLinear(OF_TARGET, _DETECTING, ()), MIXES[0])
            order = np.arange(len(choices.facts))
            finder.detector.model.fit(choices, order, _DETECTION, "Learning targets")
        order = order_of(targets_of(seeds, named, finder.has_running_text), _REPEATS)
        choices = finder._frame_lessons(text, seeds, True)
        finder.namer.model.fit(choices, order, _IDENTIFICATION, "Learning frames")
        return finder

    def judges(self) -> list[Judge]:
        return [self.namer, *filter(None, [self.detector])]

    def lessons(
        self, text: TextBatch, seeds: TrainingSet, *, to_learn: bool
    ) -> list[CandidateBatch]:
        frames = self._frame_lessons(text, seeds, to_learn)
        if not self.detector:
            return [frames]
        # Marked words alone do not say how often a word of running text is a target.
        is_fair = to_learn or seeds.has_running_text() == self.has_running_text
        return [
            frames,
            self._target_lessons(text, seeds if is_fair else TrainingSet(seeds.scheme, [], [])),
        ]

    def _target_lessons(self, text: TextBatch, seeds: TrainingSet) -> CandidateBatch:
        """Only a complete record says that an unmarked word is no target."""
        marked = {(s.tree, s.target): s for s in seeds.examples if not s.is_projected}
        instances = [instance for tree in seeds.complete for instance in self.lexicon.find(tree)]
        complete = set(seeds.complete)
        for (tree, target), seed in marked.items():
            if tree not in complete and (seed.frame.name == NO_FRAME or not self.has_running_text):
                instances.append(self.lexicon.look_up(tree, target, None))
        found = (marked.get((instance.tree, instance.target)) for instance in instances)
        is_target = [seed is not None and seed.frame.name != NO_FRAME for seed in found]
        facts, places = self._facts(text, self._targets(instances))
        return each_by_itself(
            facts, places, np.array(is_target, bool), np.ones(len(instances), np.float32)
        )

    def _frame_lessons(self, text: TextBatch, seeds: TrainingSet, to_learn: bool) -> CandidateBatch:
        """To learn, random frames join the options, so that words of one frame teach too."""
        named = _named(seeds)
        targets = [
            its._replace(frame="")
            for its in targets_of(seeds, named, self.has_running_text and to_learn)
        ]
        options = [
            self.lexicon.options(self.lexicon.look_up(seed.tree, seed.target, seed.frame.lemma))
            for seed in named
        ]
        if to_learn:
            known = self.lexicon.names
            drawn = (
                np.random.default_rng(len(text.words.heads))
                .integers(len(known), size=(len(named), _RIVALS))
                .tolist()
            )
            options = [
                list(dict.fromkeys([seed.frame.name, *own, *(known[at] for at in others)]))
                for seed, own, others in zip(named, options, drawn, strict=True)
            ]
        pairs = zip(named, options, strict=True)
        answers = [own.index(s.frame.name) if s.frame.name in own else -1 for s, own in pairs]
        choices = self._among(*self._facts(text, targets), options)
        return replace(choices, answers=np.array(answers, np.int64), weights=weights_of(named))

    def identify(
        self,
        text: TextBatch,
        instances: Sequence[PredicateInstance],
        given: Sequence[bool],
        threshold: float | None = None,
        opinion: Opinion | None = None,
    ) -> list[tuple[str, float]]:
        """Each use's frame, and the probability that it is a target and evokes just that."""
        facts, places = self._facts(text, self._targets(instances))
        sure = np.ones(len(instances), np.float32)
        if self.detector and not all(given):
            found = self.detector.probabilities(text, each_by_itself(facts, places), opinion)
            sure = np.where(given, sure, found)
        kept = np.flatnonzero(sure >= (THRESHOLD if threshold is None else threshold)).tolist()
        options = [self.lexicon.options(instances[at]) for at in kept]
        facts[:, 0] = hashes([""])[0]
        choices = self._among(facts[kept], places[kept], options)
        shares = self.namer.probabilities(text, choices, opinion).tolist()
        answers = [(NO_FRAME, 1.0)] * len(instances)
        for at, own, (start, stop) in zip(
            kept, options, choices.label_ranges.tolist(), strict=True
        ):
            share, name = max(zip(shares[start:stop], own, strict=True), default=(1.0, UNNAMED))
            answers[at] = name, share * float(sure[at])
        return answers

    def _targets(self, instances: Sequence[PredicateInstance]) -> list[Target]:
        frames = self.lexicon.frames
        return [Target(u.tree, u.target, " ".join(frames.get(u.predicate, ()))) for u in instances]

    def _facts(self, text: TextBatch, targets: Sequence[Target]) -> tuple[Hashes, Ints]:
        places, given = laid_out(text, targets)
        return target_facts(text.words, places, given), places[:, [0, 0, 1, 2]]

    def _among(
        self, facts: Hashes, places: Ints, options: Sequence[Sequence[str]]
    ) -> CandidateBatch:
        ranges = np.array(list(pairwise(accumulate(map(len, options), initial=0))), np.int64)
        labels, rows = hashes(chain.from_iterable(options)), np.arange(len(facts) + 1)
        return CandidateBatch(facts, places, rows, labels, ranges.reshape(-1, 2), is_forced=True)

    def to_state(self) -> dict[str, Any]:
        return {
            "lexicon": self.lexicon.to_state(),
            "has_running_text": self.has_running_text,
            "clusters": self.clusters.centres,
            "detector": self.detector and self.detector.to_state(),
            "namer": self.namer.to_state(),
        }

    @classmethod
    def from_state(cls, vocab: Vocab, state: dict[str, Any]) -> "FrameFinder":
        return cls(
            FrameLexicon.restore(vocab, state["lexicon"]),
            state["has_running_text"],
            Clusters(vocab, state["clusters"]),
            state["detector"] and Judge.from_state(OF_TARGET, state["detector"]),
            Judge.from_state(OF_TARGET, state["namer"]),
        )


def _named(seeds: TrainingSet) -> list[TrainingExample]:
    # What the background lends under another name says nothing of its own word.
    background = (seed for seed in seeds.background if not seed.is_projected)
    return [seed for seed in (*seeds.examples, *background) if seed.frame.name != NO_FRAME]
