"""The role classifier of section 4 of Fürstenau and Lapata (2009)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from ...util.progress import track
from ..arrays import Floats
from .features import FEATURES
from .linear import FeatureTemplates, Keys, PlattScaling, SVMWeights, fit_svm
from .training_data import NO_ROLE, CandidateTable

# After Johansson and Nugues (2008), and with no conjunctions.
_CLASSIFICATION = (
    *("", "lemma", "frame", "target_tag", "voice", "side", "word", "tag"),
    *("first", "first_tag", "last", "last_tag", "path", "dependents", "relation"),
)
_IDENTIFICATION = (
    *_CLASSIFICATION,
    *("parent_lemma", "parent_tag", "parent_has_object", "target_label"),
)
# `python scripts/fit_constants.py FRAMENET curves` fits such a curve, which varies with the draws.
_CALIBRATION = PlattScaling(2.07, -1.25)
_IDENTIFIER = "argument"


class RoleAssignment(NamedTuple):
    """A role for the candidate of this index."""

    candidate: int
    role: str
    score: float


@dataclass
class RoleClassifier:
    """One SVM identifies arguments, and one for each pair of a frame's roles votes on their names.

    Attributes:
        identification, classification: The feature templates of the two stages.
        identifier, role_classifiers: Their SVMs.
        calibration: Turns a margin into a probability.
    """

    identification: FeatureTemplates
    classification: FeatureTemplates
    identifier: SVMWeights
    role_classifiers: SVMWeights
    calibration: PlattScaling

    @classmethod
    def fit(cls, candidates: CandidateTable, C: float) -> Self:
        """Train both stages, with LIBLINEAR's regularisation parameter `C`."""
        identification = FeatureTemplates(_IDENTIFICATION, FEATURES)
        classification = FeatureTemplates(_CLASSIFICATION, FEATURES)
        features, roles, weights, inventory = candidates
        identifier = fit_svm(
            _IDENTIFIER, identification.keys(features), roles != NO_ROLE, C=C, sample_weight=weights
        )
        keys = classification.keys(features)
        rows_of = {role: np.flatnonzero(roles == role) for role in set(roles)}
        pairs = {pair for names in inventory.values() for pair in combinations(sorted(names), 2)}
        svms = []
        for pair in track(sorted(pairs), "Training role pairs"):
            rows = np.concatenate([rows_of[role] for role in pair])
            gold = roles[rows] == pair[0]
            svms.append(fit_svm(_name(pair), keys[rows], gold, C=C, sample_weight=weights[rows]))
        stages = SVMWeights.joined([identifier]), SVMWeights.joined(svms)
        return cls(identification, classification, *stages, _CALIBRATION)

    def predict(
        self,
        features: Keys,
        sizes: Sequence[int],
        roles: Mapping[str, int],
        threshold: float | None = None,
    ) -> list[list[RoleAssignment]]:
        """Return the roles of some targets of one frame.

        Args:
            features: A row for each candidate, one target's after another's.
            sizes: The number of candidates of each target.
            roles: The frame's entry in the inventory.
            threshold: The lowest probability of a role, or None for the decision boundary.
        """
        names = sorted(roles)
        found = self.identification_margins(features)
        rows = np.flatnonzero(found > self.calibration.margin(threshold))
        margins = self.classification_margins(
            features[rows], list(map(_name, combinations(names, 2)))
        )
        # Margins only break ties: their sum stays below half a vote.
        ballots = np.sign(margins) + np.tanh(margins) / (2 * len(names))
        table = np.zeros((len(rows), len(names), len(names)))
        firsts, seconds = np.triu_indices(len(names), 1)
        table[:, firsts, seconds], table[:, seconds, firsts] = ballots, -ballots
        winner = dict(zip(rows.tolist(), table.sum(axis=2).argmax(axis=1).tolist(), strict=True))
        probability = self.calibration.probability
        return [
            [
                RoleAssignment(row - start, names[winner[row]], probability(found[row]))
                for row in range(start, stop)
                if row in winner
            ]
            for start, stop in pairwise(accumulate(sizes, initial=0))
        ]

    def identification_margins(self, features: Keys) -> Floats:
        """Return each candidate's margin for being an argument."""
        return self.identifier.margins(self.identification.keys(features), [_IDENTIFIER])[:, 0]

    def classification_margins(self, features: Keys, svms: Sequence[str]) -> Floats:
        """Return the margins of the named SVMs, with a row for each candidate."""
        return self.role_classifiers.margins(self.classification.keys(features), svms)

    def to_state(self) -> dict[str, Any]:
        return {
            "finding": self.identification.names,
            "naming": self.classification.names,
            "finder": self.identifier.to_state(),
            "namers": self.role_classifiers.to_state(),
            "calibration": self.calibration,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(
            FeatureTemplates(state["finding"], FEATURES),
            FeatureTemplates(state["naming"], FEATURES),
            SVMWeights(**state["finder"]),
            SVMWeights(**state["namers"]),
            PlattScaling(*state["calibration"]),
        )


def _name(pair: tuple[str, str]) -> str:
    return "\n".join(pair)
