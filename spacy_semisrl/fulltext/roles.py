"""Learning roles as spans, and choosing ones that do not overlap."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from spacy.vocab import Vocab

from ..frames import NO_FRAME, UNNAMED, Role
from ..syntax.phrases import with_partners, without_punctuation
from ..syntax.seeds import Seed, Seeds
from ..syntax.tree import Tree
from .candidates import FIRST, LAST, NODE, OTHER_FIRST, OTHER_LAST, find_candidates
from .choices import Choices, Floats, each_by_itself
from .clusters import Clusters
from .facts import OF_CANDIDATE, candidate_facts
from .judge import Judge, Mix, Opinion
from .loglinear import LogLinear, Schedule
from .numbered import is_numbered
from .targets import Target, clusters_for, laid_out, order_of, targets_of, weights_of
from .words import NONE, Ints, Text, hashes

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
THRESHOLD = 0.33
# Until dev data says better, that of FrameNet's dev documents
MIX = Mix(0.95, 0.0, -0.05)
# For the roles of a numbered frame that training lacks
_ANY_FRAME = ""


@dataclass
class SpanLabeler:
    """`inventory` has each frame's roles. `finder` prunes the candidates, `judge` names them."""

    inventory: Mapping[str, Sequence[str]]
    spans: str
    has_running_text: bool
    clusters: Clusters
    finder: LogLinear
    judge: Judge
    _ranges: dict[str, tuple[int, int]] = field(init=False)

    def __post_init__(self) -> None:
        self._names: list[str] = []
        self._ranges = {}
        for frame, roles in self.inventory.items():
            self._ranges[frame] = len(self._names), len(self._names) + len(roles)
            self._names += roles
        self._labels = hashes(self._names)

    @classmethod
    def fit(cls, vocab: Vocab, seeds: Seeds, spans: str | None) -> "SpanLabeler":
        taught = seeds.with_roles()
        inventory: dict[str, set[str]] = {}
        for seed in taught:
            roles = inventory.setdefault(seed.frame.name, set())
            roles.update(role.name for role in seed.frame.roles if role.spans)
        if is_numbered(inventory):
            inventory = {_ANY_FRAME: set().union(*inventory.values())}
        on_heads = all(len(span) == 1 for s in taught for r in s.frame.roles for span in r.spans)
        labeler = cls(
            {frame: sorted(roles) for frame, roles in sorted(inventory.items())},
            spans or ("head" if on_heads else "phrase"),
            seeds.has_running_text(),
            clusters_for(vocab, seeds),
            LogLinear(OF_CANDIDATE, _SHARED, ()),
            Judge("roles", LogLinear(OF_CANDIDATE, _SHARED, _LABELLED), MIX),
        )
        labeler._train(seeds, taught)
        return labeler

    def _train(self, seeds: Seeds, taught: list[Seed]) -> None:
        targets = targets_of(seeds, taught, self.has_running_text)
        text = Text((seed.tree for seed in taught), self.clusters)
        choices = self._answered(text, targets, taught)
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

    def lessons(self, text: Text, seeds: Seeds, *, to_learn: bool) -> list[Choices]:
        taught = [s for s in (*seeds.projectable(), *seeds.background) if self.knows(s.frame.name)]
        targets = targets_of(seeds, taught, self.has_running_text and to_learn)
        choices = self._answered(text, targets, taught)
        return [choices.with_rows(self._likely(choices))]

    def roles(
        self,
        text: Text | None,
        asked: Sequence[tuple[Tree, tuple[int, ...], str]],
        threshold: float | None = None,
        opinion: Opinion | None = None,
    ) -> list[tuple[Role, ...] | None]:
        """The roles of each target in the frame named, or None if training lacked that frame."""
        targets = [Target(*its) for its in asked if self.knows(its[2])]
        found = iter(self._roles(text, targets, threshold, opinion) if text and targets else ())
        return [next(found) if self.knows(frame) else None for _, _, frame in asked]

    def _roles(
        self,
        text: Text,
        targets: Sequence[Target],
        threshold: float | None,
        opinion: Opinion | None,
    ) -> list[tuple[Role, ...]]:
        choices, candidates = self._choices(text, targets)
        kept = self._likely(choices)
        choices, candidates = choices.with_rows(kept), candidates[kept]
        found = self.judge.probabilities(text, choices, opinion)
        decisions, rows, labels = choices.cells()
        cells = np.flatnonzero(found >= (THRESHOLD if threshold is None else threshold))
        cells = cells[np.argsort(-found[cells], kind="stable")]
        spans = candidates[rows[cells]][:, [FIRST, LAST, OTHER_FIRST, OTHER_LAST]].tolist()
        heads = choices.places[rows[cells], 1].tolist()
        names = (labels[cells] + choices.label_ranges[decisions[cells], 0]).tolist()
        chosen: list[dict[str, _Filler]] = [{} for _ in targets]
        for at, span, head, name, score in zip(
            decisions[cells].tolist(), spans, heads, names, found[cells].tolist(), strict=True
        ):
            start, own = text.starts[targets[at].tree], chosen[at]
            pieces = [range(a - start, b + 1 - start) for a, b in (span[:2], span[2:]) if a != NONE]
            taken = (piece for filler in own.values() for piece in filler[0])
            if self._names[name] not in own and not any(
                _overlap(p, q) for p in taken for q in pieces
            ):
                own[self._names[name]] = pieces, head - start, score
        return [tuple(_as_roles(t.tree, own)) for t, own in zip(targets, chosen, strict=True)]

    def reachable(self, seeds: Seeds) -> Iterator[bool]:
        """For each filler, whether a candidate that pruning keeps has just its words."""
        taught, text = seeds.projectable(), Text(seeds.trees(), self.clusters)
        choices, candidates = self._choices(text, targets_of(seeds, taught, False))
        kept = self._likely(choices)
        for seed, rows in zip(
            taught, _rows_by_span(text, taught, candidates, choices), strict=True
        ):
            keys = (self._keys(seed.tree, role)[0] for role in seed.frame.roles if role.spans)
            yield from (key in rows and bool(kept[rows[key]]) for key in keys)

    def _choices(self, text: Text, targets: Sequence[Target]) -> tuple[Choices, Ints]:
        places, given = laid_out(text, targets)
        candidates, starts = find_candidates(text.words, places, self.spans == "head")
        facts = candidate_facts(text.words, places, given, candidates, starts)
        ranges = [
            self._ranges.get(its.frame) or self._ranges.get(_ANY_FRAME, (0, 0)) for its in targets
        ]
        heads = text.words.contents[candidates[:, NODE]].clip(
            candidates[:, FIRST], candidates[:, LAST]
        )
        columns = (
            places[:, 0].repeat(np.diff(starts)),
            heads,
            candidates[:, FIRST],
            candidates[:, LAST],
        )
        ranged = np.array(ranges, np.int64).reshape(-1, 2)
        return Choices(facts, np.stack(columns, 1), starts, self._labels, ranged), candidates

    def _answered(self, text: Text, targets: Sequence[Target], seeds: Sequence[Seed]) -> Choices:
        choices, candidates = self._choices(text, targets)
        answers, kept = np.full(len(candidates), NONE), np.ones(len(candidates), np.bool_)
        for seed, rows in zip(seeds, _rows_by_span(text, seeds, candidates, choices), strict=True):
            names = self.inventory.get(seed.frame.name) or self.inventory.get(_ANY_FRAME, ())
            filled = set()
            for role in seed.frame.roles:
                row = next((rows[key] for key in self._keys(seed.tree, role) if key in rows), None)
                if row is None or role.name not in names or answers[row] != NONE:
                    continue
                if role.name in filled:
                    # The model has one filler for a role, so it is not told of a second.
                    kept[row] = False
                answers[row] = names.index(role.name)
                filled.add(role.name)
        return replace(choices, answers=answers, weights=weights_of(seeds)).with_rows(kept)

    def _keys(self, tree: Tree, role: Role) -> list[tuple[int, int, int]]:
        """What a candidate must be to match: all of the role or, failing that, one piece."""
        if self.spans == "head" and role.spans:
            head = (
                role.head.i
                if role.head
                else tree.top(range(role.spans[0].start, role.spans[0].end))
            )
            return [(head, head, NONE)]
        pieces = [without_punctuation(tree, range(span.start, span.end)) for span in role.spans]
        singles = [(piece[0], piece[-1], NONE) for piece in pieces]
        if len(pieces) < 2:
            return singles
        return [(*singles[0][:2], pieces[1][0] if len(pieces) == 2 else -2), *singles]

    def _likely(self, choices: Choices) -> Any:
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
        }

    @classmethod
    def from_state(cls, vocab: Vocab, state: dict[str, Any]) -> "SpanLabeler":
        return cls(
            state["inventory"],
            state["spans"],
            state["has_running_text"],
            Clusters(vocab, state["clusters"]),
            LogLinear(OF_CANDIDATE, **state["finder"]),
            Judge.from_state(OF_CANDIDATE, state["judge"]),
        )


# Its pieces, its head and its score
_Filler = tuple[list[range], int, float]


def _rows_by_span(
    text: Text, seeds: Sequence[Seed], candidates: Ints, choices: Choices
) -> Iterator[dict[tuple[int, int, int], int]]:
    starts = choices.row_starts.tolist()
    for number, seed in enumerate(seeds):
        own = candidates[starts[number] : starts[number + 1], :OTHER_LAST]
        spans = np.maximum(own - text.starts[seed.tree], NONE).tolist()
        yield dict(zip(map(tuple, spans), range(starts[number], starts[number + 1]), strict=True))


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def _as_roles(tree: Tree, fillers: dict[str, _Filler]) -> Iterator[Role]:
    doc = tree.doc
    for name, (pieces, head, score) in sorted(
        fillers.items(), key=lambda item: item[1][0][0].start
    ):
        whole = (with_partners(tree, piece) for piece in pieces)
        yield Role(name, tuple(doc[piece.start : piece.stop] for piece in whole), score, doc[head])
