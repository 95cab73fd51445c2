"""Learning roles as spans, and choosing ones that do not overlap."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from spacy.vocab import Vocab

from ...frames import NO_FRAME, UNNAMED, Role
from ...syntax.examples import TrainingExample, TrainingSet
from ...syntax.tree import DependencyTree
from ..batch import CandidateBatch, Floats, each_by_itself
from ..ensemble import Judge, Mix, Opinion
from ..propbank import is_numbered
from ..svm.classifier import RoleClassifier
from ..svm.roles import Labeler
from .candidates import FIRST, LAST, NODE, find_candidates
from .clusters import Clusters
from .features import OF_CANDIDATE, candidate_facts
from .fillers import Filler, Rows, best_apart, rows_of
from .phrase_candidates import phrase_candidates
from .phrases import scheme_for
from .scorer import LogLinear, Schedule
from .stacking import Advice
from .targets import Target, clusters_for, laid_out, order_of, targets_of, weights_of
from .words import NONE, Ints, TextBatch, hashes

_SHARED = (
    *("kind", "kind path", "kind path class", "kind types side class", "kind path marker"),
    *("kind path voice blocked", "kind path anchor", "kind slot class", "kind slot frame"),
    *("kind types frame", "kind path lemma", "kind slot lemma", "kind types tag side"),
    *("kind label word", "kind first before", "kind last_tag after", "kind first_tag before side"),
    *("kind types length", "kind types distance side", "kind cut types", "kind cut after"),
    *("kind slot core class", "kind types target_label target_tag", "kind types domain class"),
    *("kind marker frame", "kind types anchor lemma", "kind types cluster", "kind cut frame"),
)
_LABELLED = (
    *("", "slot", "kind side class", "marker", "word", "cluster", "tag slot", "first", "slot core"),
    *("marker cluster", "kind path", "frame", "frame domain", "frame slot class", "frame word"),
    *("frame cluster", "frame marker", "frame kind side class", "frame lemma slot"),
    *("frame lemma kind side", "frame slot core", "frame kind types", "frame tag label"),
    *("frame slot cluster", "frame lemma", "frame slot domain", "frame anchor slot"),
)
_FINDING = Schedule(epochs=1, rate=0.1, damping=0.3, dropout=0.0)
_NAMING = Schedule(epochs=3, rate=0.08, damping=0.3, dropout=0.2)
_REPEATS = 2
_KEPT = 12
_UNLIKELY = -6.0
# A few roles of one word each may be so by chance.
_ENOUGH_FILLERS = 30
_SCHEME_SAMPLE = 200
THRESHOLD = 0.33
# Until dev data says better, that of FrameNet's dev documents
MIX = Mix(0.95, 0.0, -0.05)
# For the roles of a numbered frame that training lacks
_ANY_FRAME = ""


@dataclass
class SpanLabeler:
    """`inventory` has each frame's roles. `finder` prunes the candidates, `judge` names them.

    With few seeds the SVMs of the method "seeds" know best, and the judge hears them as `advisor`.
    If the candidates are constituents, `phrase_scheme` names the treebank scheme of their heads.
    """

    inventory: Mapping[str, Sequence[str]]
    spans: str
    has_running_text: bool
    clusters: Clusters
    finder: LogLinear
    judge: Judge
    advisor: Labeler | None = None
    phrase_scheme: str | None = None
    _ranges: dict[str, tuple[int, int]] = field(init=False)

    def __post_init__(self) -> None:
        self._names: list[str] = []
        self._ranges = {}
        for frame, roles in self.inventory.items():
            self._ranges[frame] = len(self._names), len(self._names) + len(roles)
            self._names += roles
        self._labels = hashes(self._names)

    @classmethod
    def fit(
        cls, vocab: Vocab, seeds: TrainingSet, spans: str | None, *, on_constituents: bool = False
    ) -> "SpanLabeler":
        taught = seeds.with_roles()
        inventory: dict[str, set[str]] = {}
        for seed in taught:
            roles = inventory.setdefault(seed.frame.name, set())
            roles.update(role.name for role in seed.frame.roles if role.spans)
        if is_numbered(inventory):
            inventory = {_ANY_FRAME: set().union(*inventory.values())}
        labeler = cls(
            {frame: sorted(roles) for frame, roles in sorted(inventory.items())},
            spans or ("head" if _is_on_heads(taught) else "phrase"),
            seeds.has_running_text(),
            clusters_for(vocab, seeds),
            LogLinear(OF_CANDIDATE, _SHARED, ()),
            Judge("roles", LogLinear(OF_CANDIDATE, _SHARED, _LABELLED), MIX),
            phrase_scheme=scheme_for(seeds.trees()[:_SCHEME_SAMPLE]) if on_constituents else None,
        )
        labeler._train(seeds, taught)
        return labeler

    def _train(self, seeds: TrainingSet, taught: list[TrainingExample]) -> None:
        targets = targets_of(seeds, taught, self.has_running_text)
        text = TextBatch((seed.tree for seed in taught), self.clusters)
        choices = self._answered(text, targets, taught)[0]
        assert choices.answers is not None and choices.weights is not None
        weights = choices.weights.repeat(np.diff(choices.row_starts))
        singly = each_by_itself(choices.facts, choices.places, choices.answers != NONE, weights)
        self.finder.fit(singly, np.arange(len(weights)), _FINDING, "Learning to find roles")
        choices = choices.with_rows(self._likely(choices) | (choices.answers != NONE))
        self.judge.model.fit(choices, order_of(targets, _REPEATS), _NAMING, "Learning roles")

    def knows(self, frame: str) -> bool:
        return frame in self.inventory or (
            _ANY_FRAME in self.inventory and frame not in (NO_FRAME, UNNAMED)
        )

    def judges(self) -> list[Judge]:
        return [self.judge]

    def lessons(
        self, text: TextBatch, seeds: TrainingSet, *, to_learn: bool
    ) -> list[CandidateBatch]:
        taught = [
            s for s in (*seeds.with_known_roles(), *seeds.background) if self.knows(s.frame.name)
        ]
        targets = targets_of(seeds, taught, self.has_running_text and to_learn)
        advice = None if to_learn else self._advice(targets)
        choices, candidates = self._answered(text, targets, taught, advice)
        return [self._pruned(text, targets, choices, candidates, advice)[0]]

    def roles(
        self,
        text: TextBatch | None,
        asked: Sequence[tuple[DependencyTree, tuple[int, ...], str]],
        threshold: float | None = None,
        opinion: Opinion | None = None,
    ) -> list[tuple[Role, ...] | None]:
        """The roles of each target in the frame named, or None if training lacked that frame."""
        targets = [Target(*its) for its in asked if self.knows(its[2])]
        found = iter(self._roles(text, targets, threshold, opinion) if text and targets else ())
        return [next(found) if self.knows(frame) else None for _, _, frame in asked]

    def _roles(
        self,
        text: TextBatch,
        targets: Sequence[Target],
        threshold: float | None,
        opinion: Opinion | None,
    ) -> list[tuple[Role, ...]]:
        choices, candidates = self._asked(text, targets)
        found = self.judge.probabilities(text, choices, opinion)
        decisions, rows, labels = choices.cells()
        cells = np.flatnonzero(found >= (THRESHOLD if threshold is None else threshold))
        cells = cells[np.argsort(-found[cells], kind="stable")]
        owners, rows = decisions[cells], rows[cells]
        fillers: list[list[Filler]] = [[] for _ in targets]
        for owner, name, *rest in zip(
            owners.tolist(),
            (labels[cells] + choices.label_ranges[owners, 0]).tolist(),
            candidates[rows, :NODE].tolist(),
            choices.places[rows, 1].tolist(),
            found[cells].tolist(),
            strict=True,
        ):
            fillers[owner].append(Filler(self._names[name], *rest))
        pairs = zip(targets, fillers, strict=True)
        return [best_apart(target.tree, text.starts[target.tree], own) for target, own in pairs]

    def reachable(self, seeds: TrainingSet) -> Iterator[bool]:
        """For each filler, whether a candidate that pruning keeps has just its words."""
        taught, text = seeds.with_known_roles(), TextBatch(seeds.trees(), self.clusters)
        targets = targets_of(seeds, taught, False)
        choices, candidates = self._pruned(text, targets, *self._choices(text, targets), None)
        for seed, rows in zip(
            taught, self._rows(text, targets, choices.row_starts, candidates), strict=True
        ):
            fillers = (role for role in seed.frame.roles if role.spans)
            yield from (rows.of(role, or_piece=False) is not None for role in fillers)

    def _rows(
        self, text: TextBatch, targets: Sequence[Target], starts: Ints, candidates: Ints
    ) -> Iterator[Rows]:
        return rows_of(text, targets, candidates, starts, self.spans == "head")

    def _roles_of(self, frame: str) -> Sequence[str]:
        return self.inventory.get(frame) or self.inventory.get(_ANY_FRAME, ())

    def _advice(self, targets: Sequence[Target]) -> Advice | None:
        return Advice(self.advisor, targets) if self.advisor else None

    def _asked(self, text: TextBatch, targets: Sequence[Target]) -> tuple[CandidateBatch, Ints]:
        advice = self._advice(targets)
        return self._pruned(text, targets, *self._choices(text, targets, advice), advice)

    def _pruned(
        self,
        text: TextBatch,
        targets: Sequence[Target],
        choices: CandidateBatch,
        candidates: Ints,
        advice: Advice | None,
    ) -> tuple[CandidateBatch, Ints]:
        kept = self._likely(choices)
        if advice is None:
            return choices.with_rows(kept), candidates[kept]
        rows = self._rows(text, targets, choices.row_starts, candidates)
        names = (self._roles_of(target.frame) for target in targets)
        table = advice.strengths(rows, names, (len(kept), choices.widths.max(initial=0)))
        kept |= table.any(axis=1)
        choices = choices.with_rows(kept)
        return replace(choices, advice=table[kept][choices.cells()[1:]]), candidates[kept]

    def _choices(
        self, text: TextBatch, targets: Sequence[Target], advice: Advice | None = None
    ) -> tuple[CandidateBatch, Ints]:
        places, given = laid_out(text, targets)
        if self.phrase_scheme:
            found, starts, facts = phrase_candidates(
                text, targets, places, given, self.phrase_scheme, self.spans == "head"
            )
        else:
            found, starts = find_candidates(text.words, places, self.spans == "head")
            if advice:
                rows = self._rows(text, targets, starts, found)
                found, starts = advice.added_to(text, found, starts, rows)
            facts = candidate_facts(text.words, places, given, found, starts)
        shared = self._ranges.get(_ANY_FRAME, (0, 0))
        ranges = np.array([self._ranges.get(its.frame, shared) for its in targets], np.int64)
        firsts, lasts = found[:, FIRST], found[:, LAST]
        heads = text.words.contents[found[:, NODE]].clip(firsts, lasts)
        words = np.stack([places[:, 0].repeat(np.diff(starts)), heads, firsts, lasts], axis=1)
        return CandidateBatch(facts, words, starts, self._labels, ranges.reshape(-1, 2)), found

    def _answered(
        self,
        text: TextBatch,
        targets: Sequence[Target],
        seeds: Sequence[TrainingExample],
        advice: Advice | None = None,
    ) -> tuple[CandidateBatch, Ints]:
        choices, candidates = self._choices(text, targets, advice)
        answers, kept = np.full(len(candidates), NONE), np.ones(len(candidates), np.bool_)
        for seed, rows in zip(
            seeds, self._rows(text, targets, choices.row_starts, candidates), strict=True
        ):
            names, filled = self._roles_of(seed.frame.name), set()
            for role in seed.frame.roles:
                row = rows.of(role)
                if row is not None and role.name in names and answers[row] == NONE:
                    # The model has one filler for a role, so it is not told of a second.
                    answers[row], kept[row] = names.index(role.name), role.name not in filled
                    filled.add(role.name)
        answered = replace(choices, answers=answers, weights=weights_of(seeds))
        return answered.with_rows(kept), candidates[kept]

    def _likely(self, choices: CandidateBatch) -> Any:
        """The rows that are among the best of their target."""
        scores: Floats = self.finder.scores(each_by_itself(choices.facts, choices.places))
        owners = np.arange(len(choices.row_starts) - 1).repeat(np.diff(choices.row_starts))
        ranks = np.empty(len(scores), np.int64)
        ranks[np.lexsort((-scores, owners))] = np.arange(len(scores)) - choices.row_starts[owners]
        return (ranks < _KEPT) & (scores > _UNLIKELY)

    def to_state(self) -> dict[str, Any]:
        return {
            "inventory": self.inventory,
            "spans": self.spans,
            "has_running_text": self.has_running_text,
            "clusters": self.clusters.centres,
            "finder": self.finder.to_state(),
            "judge": self.judge.to_state(),
            "advisor": self.advisor and self.advisor.to_state(),
            "phrase_scheme": self.phrase_scheme,
        }

    @classmethod
    def from_state(
        cls, vocab: Vocab, classifier: RoleClassifier, state: dict[str, Any]
    ) -> "SpanLabeler":
        return cls(
            state["inventory"],
            state["spans"],
            state["has_running_text"],
            Clusters(vocab, state["clusters"]),
            LogLinear(OF_CANDIDATE, **state["finder"]),
            Judge.from_state(OF_CANDIDATE, state["judge"]),
            state["advisor"] and Labeler.from_state(classifier, state["advisor"]),
            state.get("phrase_scheme"),
        )


def _is_on_heads(seeds: Sequence[TrainingExample]) -> bool:
    """Nearly all fillers are one token: another tokenizer cuts some words in two."""
    sizes = [len(span) for seed in seeds for role in seed.frame.roles for span in role.spans]
    return len(sizes) >= _ENOUGH_FILLERS and sizes.count(1) > 0.95 * len(sizes)
