"""`semisrl.FastClassifier.v1`: feature conjunctions, shared role names and joint decoding."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...util.defaults import FAST_CLASSIFIER
from ...util.progress import track
from ..arrays import Floats
from .classifier import CandidateTable, RoleAssignment, rows_by
from .linear import Keys, PlattScaling, SVMWeights, fit_svm
from .two_stage import TwoStageSVMs

_IDENTIFICATION = (
    *("", "relation", "label class", "label via class", "path", "path voice", "slot kind"),
    *("type side via", "relation word", "word", "label tag", "label first", "label marker"),
    *("label distance side", "label length", "frame slot", "frame type", "lemma slot"),
    *("frame via", "lemma via", "label via target_label", "via label parent_lemma", "slot core"),
    *("label last_tag", "preposition", "frame class via", "via dependents"),
)
_CLASSIFICATION = (
    *("", "slot", "label side", "slot kind", "slot core", "preposition", "word", "kind", "tag"),
    *("first", "via", "slot class", "frame", "frame slot", "frame word", "frame preposition"),
    *("lemma slot", "frame side voice", "type kind"),
)
# `python scripts/fit_constants.py FRAMENET curves` fits such a curve, which varies with the draws.
_CALIBRATION = PlattScaling(2.52, -0.56)


class FastClassifier(TwoStageSVMs):
    """One SVM for each role name, against all other candidates of the frames that have it.

    A candidate's score for a role is that SVM's margin, plus `finder_weight` times the argument
    identifier's, plus `bias`. The roles of a target are chosen together, for the highest sum.
    """

    def __init__(
        self, *, C: float, projection_weight: float, finder_weight: float, bias: float
    ) -> None:
        super().__init__(
            _IDENTIFICATION,
            _CLASSIFICATION,
            C=C,
            projection_weight=projection_weight,
            calibration=_CALIBRATION,
        )
        self.finder_weight = finder_weight
        self.bias = bias
        self.is_default = (C, projection_weight, finder_weight, bias) == FAST_CLASSIFIER

    def fit(self, candidates: CandidateTable) -> None:
        self.fit_identifier(candidates)
        keys = self.classification.keys(candidates.features)
        sample_weight = candidates.sample_weight
        rows_of_frame = rows_by(candidates.frames)
        frames_with: dict[str, list[str]] = {}
        for frame, roles in candidates.inventory.items():
            for role in roles:
                frames_with.setdefault(role, []).append(frame)

        def fit_role(role: str) -> SVMWeights:
            rows = np.concatenate([rows_of_frame[frame] for frame in frames_with[role]])
            gold = candidates.roles[rows] == role
            return fit_svm(role, keys[rows], gold, C=self.C, sample_weight=sample_weight[rows])

        self.role_classifiers = SVMWeights.joined(
            map(fit_role, track(frames_with, "Training roles"))
        )

    def predict(
        self,
        features: Keys,
        sizes: Sequence[int],
        roles: Mapping[str, int],
        threshold: float | None = None,
    ) -> list[list[RoleAssignment]]:
        gains = self.classification_margins(features, list(roles)) + self.bias
        gains += self.finder_weight * self.identification_margins(features)[:, None]
        bounds = pairwise(accumulate(sizes, initial=0))
        least, probability = self.calibration.margin(threshold), self.calibration.probability
        return [
            [
                RoleAssignment(row, role, probability(gain))
                for row, role, gain in _assignments_above(least, gains[start:stop], roles)
            ]
            for start, stop in bounds
        ]


def _assignments_above(
    least: float, gains: Floats, roles: Mapping[str, int]
) -> list[RoleAssignment]:
    """Return the assignments that score at least `least`.

    A negative minimum only adds to the best assignment. Otherwise many poor roles could outweigh
    one good one.
    """
    assignments = [assignment for assignment in decode(gains, roles) if assignment.score >= least]
    if least < 0:
        names, left = list(roles), gains.copy()
        for row, role, _ in assignments:
            left[row] = left[:, names.index(role)] = -np.inf
        while left.size and left.max() >= least:
            row, column = divmod(int(left.argmax()), len(names))
            assignments.append(RoleAssignment(row, names[column], float(left[row, column])))
            left[row] = left[:, column] = -np.inf
    return assignments


def decode(gains: Floats, roles: Mapping[str, int]) -> list[RoleAssignment]:
    """Return the assignment with the highest total. Only a role that repeats is used twice."""
    positive = np.flatnonzero(gains.max(axis=1) > 0)
    gains = np.maximum(gains[positive], 0)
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
        RoleAssignment(int(positive[row]), names[chosen[row]], float(gains[row, chosen[row]]))
        for row in np.flatnonzero(kept)
    ]
