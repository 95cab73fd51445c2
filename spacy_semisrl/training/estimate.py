"""How good a model is on the user's text: the one estimate of `annotate`, `train` and `teach`.

It is measured on the sentences that stand for the text as it is, each by a model that was trained
without it. Scoring the guesses that were once shown would describe earlier and weaker models.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from ..data.frames import NO_FRAME
from ..evaluation.bootstrap import Bootstrap, Parts, credible_range
from ..evaluation.events import score_rows, totals
from ..evaluation.tally import Tally
from ..models.labeler import Labeler
from ..syntax.examples import TrainingSet, is_drawn_at_random, provenance_of, teacher_of
from ..syntax.tree import DependencyTree
from ..util.defaults import FOLDS
from ..util.diagnostics import counted
from .cross_validation import RecordPair, folds_of, predictions_from_text, tallies_of
from .pseudo_labels import TEACHER

# No figure is given until this many of the tested records have an event.
MIN_WITH_EVENT = 5
# Records that are not marked as random pass for running text if this share has no event, as seeds
# are picked for their events, or if there are too many to have been picked.
_MIN_SHARE_WITHOUT_EVENT, _TOO_MANY_TO_PICK = 0.1, 300
# A frame or a role lags if its F1 is below that of all with this probability.
_LAG_PROBABILITY = 0.8
_MAX_LAGGING, _MIN_ERRORS = 3, 3
_RESAMPLES = 2_000

Fit = Callable[[TrainingSet], Labeler]
# A row for each record, with its right, predicted and gold items
_Counts = NDArray[np.int64]


class Rate(NamedTuple):
    """A figure in per cent, with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.0f} ({self.low:.0f} to {self.high:.0f})"


class Rates(BaseModel):
    """The figures of one level. A figure is None if there is nothing to divide by."""

    precision: Rate | None
    recall: Rate | None
    f1: Rate | None


class Lag(BaseModel):
    """A frame, or one of its roles, that the model gets right less often than the others."""

    frame: str
    role: str | None
    right: int
    predicted: int
    gold: int

    def __str__(self) -> str:
        name = ".".join(filter(None, [self.frame, self.role]))
        return f"{name} ({self.right} of {self.gold} found, {self.predicted - self.right} wrong)"


class Estimate(BaseModel):
    """What a way of training achieves on held-out records.

    Attributes:
        records: How many records were tested.
        events: How many events these have.
        is_random: Whether they are known to be drawn at random.
        is_taught: Whether a teacher labelled some of them.
        levels: The rates of "events" and, if roles are marked, of "roles" and of whole "rows".
        lagging: The frames and roles that lag, those with the most errors first.
    """

    records: int
    events: int
    is_random: bool
    is_taught: bool
    levels: dict[str, Rates]
    lagging: list[Lag]

    @property
    def main_level(self) -> str:
        """The level whose F1 sums up the model."""
        return "roles" if "roles" in self.levels else "events"

    def in_words(self) -> str:
        """Return a table of the figures, with what they were measured on and what lags."""
        sample = counted(self.records, "random sentence" if self.is_random else "complete record")
        lines = [
            f"On {sample} with {counted(self.events, 'event')}, each held out of training, "
            "with 95% intervals:",
            f"{'':8}{'precision':18}{'recall':18}F1",
        ]
        for level, rates in self.levels.items():
            cells = (f"{rate or '-'!s:18}" for rate in (rates.precision, rates.recall, rates.f1))
            lines.append(f"{level:8}{''.join(cells)}".rstrip())
        for kind, is_role in ("Frames", False), ("Roles", True):
            if lags := [str(lag) for lag in self.lagging if bool(lag.role) == is_role]:
                lines.append(f"{kind} that lag: {', '.join(lags)}")
        if self.is_taught:
            lines.append("This is agreement with the teacher, whose own mistakes are not counted.")
        if not self.is_random:
            lines.append("These records are not marked as random, so it holds only for their like.")
        return "\n  ".join(lines)


class Sample:
    """The complete records of a training set that stand for the text, to be held out in turn.

    A teacher pipeline's labels are left out, as it has probably learned from those records.

    Attributes:
        trees: The records' trees: those that were drawn at random or, if none is marked so, all
            the complete ones if they look like running text.
        with_event: How many of them have an event.
    """

    def __init__(self, training_set: TrainingSet, folds: int = FOLDS) -> None:
        self._training_set = training_set = training_set.without_teacher(TEACHER)
        with_event = {seed.tree for seed in training_set.seeds() if seed.frame.name != NO_FRAME}
        self.trees = list(filter(is_drawn_at_random, training_set.complete))
        self.trees = self.trees or _running_text(training_set.complete, with_event)
        self.with_event = len(with_event.intersection(self.trees))
        # So each model lacks no more than one of `folds` equal parts of all the records.
        records = len({*training_set.complete, *with_event})
        self._folds = max(math.ceil(folds * len(self.trees) / max(records, 1)), 2)

    def predictions(self, fit: Fit) -> list[RecordPair]:
        """Return each record with its prediction, or nothing if they are too few to tell by."""
        if self.with_event < MIN_WITH_EVENT:
            return []
        return [
            pair
            for rest, held_out in folds_of(self._training_set, self.trees, self._folds)
            for pair in predictions_from_text(fit(rest), held_out, set(self.trees))
        ]

    def estimate(self, pairs: Sequence[RecordPair]) -> Estimate | None:
        """Return the estimate from what `predictions` returned, or None if that was nothing."""
        if not pairs:
            return None
        by_name = [tallies_of([pair]) for pair in pairs]
        events, roles = (_counts(level) for level in zip(*map(totals, by_name), strict=True))
        levels = {"events": events}
        if roles[:, 2].any():
            levels |= {"roles": roles, "rows": _counts([score_rows([pair]) for pair in pairs])}
        lagging: list[Lag] = []
        for is_role, overall in (False, events), (True, roles):
            names = {name for tallies in by_name for name in tallies if bool(name[1]) == is_role}
            # The roles of a frame that lags are missed with it.
            names = {name for name in names if all(lag.frame != name[0] for lag in lagging)}
            own = {name: _counts([t[name] for t in by_name if name in t]) for name in sorted(names)}
            lagging += _lagging(own, Tally(*overall.sum(axis=0)).f1)
        return Estimate(
            records=len(pairs),
            events=int(events[:, 2].sum()),
            is_random=is_drawn_at_random(self.trees[0]),
            is_taught=any(map(teacher_of, self.trees)),
            levels={level: _rates(counts) for level, counts in levels.items()},
            lagging=lagging,
        )

    def gain_of_doubling(self, fit: Fit, pairs: Sequence[RecordPair]) -> Rate:
        """Return by how much the F1 of `pairs` exceeds that of models of half as many records.

        It is the F1 of the estimate's main level.
        """

        def fit_on_half(rest: TrainingSet) -> Labeler:
            trees = list(dict.fromkeys([*rest.complete, *(seed.tree for seed in rest.seeds())]))
            return fit(next((half for half, _ in folds_of(rest, trees, 2)), rest))

        of_all, of_half = (
            [totals(tallies_of([pair])) for pair in some]
            for some in (pairs, self.predictions(fit_on_half))
        )
        level = int(any(roles.gold for _, roles in of_all))
        parts = (_f1_parts(_counts([own[level] for own in some])) for some in (of_all, of_half))
        gain = Bootstrap(len(pairs), _RESAMPLES, seed=0).difference(*parts)
        return Rate(*np.hstack([gain["value"], gain["interval"]]).tolist())


def _running_text(
    complete: Sequence[DependencyTree], with_event: set[DependencyTree]
) -> list[DependencyTree]:
    """Return the trees that the page did not choose, or nothing if they look picked."""
    trees = [tree for tree in complete if "review" not in provenance_of(tree.doc)]
    without_event = sum(tree not in with_event for tree in trees)
    is_mixed = without_event >= _MIN_SHARE_WITHOUT_EVENT * len(trees)
    return trees if is_mixed or len(trees) >= _TOO_MANY_TO_PICK else []


def _counts(tallies: Sequence[Tally]) -> _Counts:
    return np.array([(t.right, t.predicted, t.gold) for t in tallies], np.int64)


def _f1_parts(counts: _Counts) -> Parts:
    return np.column_stack([2 * counts[:, 0], counts[:, 1] + counts[:, 2]])


def _rates(counts: _Counts) -> Rates:
    def rate(parts: Parts) -> Rate | None:
        numerator, denominator = parts.sum(axis=0).tolist()
        if not denominator:
            return None
        value, (low, high) = 100 * numerator / denominator, credible_range(parts, 0.025, 0.975)
        return Rate(round(value, 1), round(min(low, value), 1), round(max(high, value), 1))

    precision, recall = counts[:, :2], counts[:, ::2]
    return Rates(precision=rate(precision), recall=rate(recall), f1=rate(_f1_parts(counts)))


def _lagging(counts_of: dict[tuple[str, str | None], _Counts], overall_f1: float) -> list[Lag]:
    """Return the names that are probably below the overall F1, those with most errors first."""
    found = []
    for (frame, role), counts in counts_of.items():
        right, predicted, gold = counts.sum(axis=0).tolist()
        errors = predicted + gold - 2 * right
        if errors >= _MIN_ERRORS:
            _, high = credible_range(_f1_parts(counts), 0, _LAG_PROBABILITY)
            if high < overall_f1:
                lag = Lag(frame=frame, role=role, right=right, predicted=predicted, gold=gold)
                found.append((errors, lag))
    return [lag for _, lag in sorted(found, key=lambda pair: -pair[0])[:_MAX_LAGGING]]
