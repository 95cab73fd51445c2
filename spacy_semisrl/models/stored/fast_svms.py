"""Prediction for `semisrl.FastClassifier.v1`, which release 0.1 trained."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, ClassVar, Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..arrays import Floats
from ..paper.classifier import RoleAssignment, RoleClassifier
from ..paper.linear import Keys
from ..paper.roles import SVMRoleModel


class FastClassifier(RoleClassifier):
    """One SVM for each role name, against all other candidates of the frames that have it.

    A candidate's score for a role is that SVM's margin, plus `finder_weight` times the argument
    identifier's, plus `bias`. The roles of a target are chosen together, for the highest sum.
    """

    finder_weight: float
    bias: float

    def predict(
        self,
        features: Keys,
        sizes: Sequence[int],
        roles: Mapping[str, int],
        threshold: float | None = None,
    ) -> list[list[RoleAssignment]]:
        gains = self.classification_margins(features, list(roles)) + self.bias
        gains += self.finder_weight * self.identification_margins(features)[:, None]
        least, probability = self.calibration.margin(threshold), self.calibration.probability
        return [
            [
                RoleAssignment(row, role, probability(gain))
                for row, role, gain in _assignments_above(least, gains[start:stop], roles)
            ]
            for start, stop in pairwise(accumulate(sizes, initial=0))
        ]

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"finder_weight": self.finder_weight, "bias": self.bias}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        classifier = super().from_state(state)
        classifier.finder_weight, classifier.bias = state["finder_weight"], state["bias"]
        return classifier


class FastRoleModel(SVMRoleModel):
    """The paper's candidates and spans, with a FastClassifier."""

    classifier_type: ClassVar = FastClassifier

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"kind": "fast_svm_roles"}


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
