"""Preset `fast`: feature conjunctions, role names shared across frames, and joint decoding."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...progress import track
from .classifier import Candidates, Choice, rows_by
from .linear import Calibration, Floats, Keys, Weights, fit_svm
from .two_stage import TwoStageSVMs

_FINDING = (
    *("", "relation", "label class", "label via class", "path", "path voice", "slot kind"),
    *("type side via", "relation word", "word", "label tag", "label first", "label marker"),
    *("label distance side", "label length", "frame slot", "frame type", "lemma slot"),
    *("frame via", "lemma via", "label via target_label", "via label parent_lemma", "slot core"),
    *("label last_tag", "preposition", "frame class via", "via dependents"),
)
_NAMING = (
    *("", "slot", "label side", "slot kind", "slot core", "preposition", "word", "kind", "tag"),
    *("first", "via", "slot class", "frame", "frame slot", "frame word", "frame preposition"),
    *("lemma slot", "frame side voice", "type kind"),
)
# Fitted on the dev lemmas.
_CALIBRATION = Calibration(2.52, -0.56)


class FastClassifier(TwoStageSVMs):
    """Each role name has an SVM against all other candidates of the frames that have it.

    A candidate gains `finder_weight` times the margin for being an argument at all, plus the
    margin for the role, plus `bias`. The roles are then chosen together, for the most gain.
    """

    def __init__(
        self, *, C: float, projection_weight: float, finder_weight: float, bias: float
    ) -> None:
        super().__init__(_FINDING, _NAMING, C=C, trust=projection_weight, calibration=_CALIBRATION)
        self.finder_weight = finder_weight
        self.bias = bias

    def fit(self, candidates: Candidates) -> None:
        self.fit_finder(candidates)
        features = self.naming.keys(candidates.facts)
        trust = candidates.trust(self.trust)
        rows_of_frame = rows_by(candidates.frames)
        frames_with: dict[str, list[str]] = {}
        for frame, roles in candidates.inventory.items():
            for role in roles:
                frames_with.setdefault(role, []).append(frame)

        def fit_role(role: str) -> Weights:
            rows = np.concatenate([rows_of_frame[frame] for frame in frames_with[role]])
            answers = candidates.roles[rows] == role
            return fit_svm(role, features[rows], answers, C=self.C, trust=trust[rows])

        self.namers = Weights.joined(map(fit_role, track(frames_with, "Training roles")))

    def choose(
        self,
        facts: Keys,
        sizes: Sequence[int],
        roles: Mapping[str, int],
        threshold: float | None = None,
    ) -> list[list[Choice]]:
        gains = self.naming_margins(facts, list(roles)) + self.bias
        gains += self.finder_weight * self.finding_margins(facts)[:, None]
        bounds = pairwise(accumulate(sizes, initial=0))
        least, probability = self.calibration.margin(threshold), self.calibration.probability
        return [
            [
                Choice(row, role, probability(gain))
                for row, role, gain in _down_to(least, gains[start:stop], roles)
            ]
            for start, stop in bounds
        ]


def _down_to(least: float, gains: Floats, roles: Mapping[str, int]) -> list[Choice]:
    """A lower threshold only adds choices, or many poor ones would outweigh one that is good."""
    choices = [choice for choice in decode(gains, roles) if choice.score >= least]
    if least < 0:
        names, left = list(roles), gains.copy()
        for row, role, _ in choices:
            left[row] = left[:, names.index(role)] = -np.inf
        while left.size and left.max() >= least:
            row, column = divmod(int(left.argmax()), len(names))
            choices.append(Choice(row, names[column], float(left[row, column])))
            left[row] = left[:, column] = -np.inf
    return choices


def decode(gains: Floats, roles: Mapping[str, int]) -> list[Choice]:
    """The choices of most gain in all, with their gains. Only a repeating role is used twice."""
    hopeful = np.flatnonzero(gains.max(axis=1) > 0)
    gains = np.maximum(gains[hopeful], 0)
    repeats = np.array([most > 1 for most in roles.values()])
    # Any candidate can fall back on a role that repeats, so the others must beat that.
    fallback = gains * repeats
    floor = fallback.max(axis=1, initial=0)
    chosen = fallback.argmax(axis=1)
    surplus = np.maximum(gains - floor[:, None], 0)
    rows, columns = linear_sum_assignment(surplus, maximize=True)
    won = surplus[rows, columns] > 0
    chosen[rows[won]] = columns[won]
    kept = floor > 0
    kept[rows[won]] = True
    names = list(roles)
    return [
        Choice(int(hopeful[row]), names[chosen[row]], float(gains[row, chosen[row]]))
        for row in np.flatnonzero(kept)
    ]
