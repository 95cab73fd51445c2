"""The two stages that both SVM classifiers have: argument identification, then classification."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...util.errors import SemisrlError
from ..arrays import Floats
from .classifier import NO_ROLE, CandidateTable
from .features import FEATURES
from .linear import FeatureTemplates, Keys, PlattScaling, SVMWeights, fit_svm

_IDENTIFIER = "argument"


class TwoStageSVMs:
    """One SVM that identifies arguments, and a table of SVMs that classify them.

    `identification` and `classification` are the feature templates of the two stages.
    """

    is_default = False

    def __init__(
        self,
        identification: Iterable[str],
        classification: Iterable[str],
        *,
        C: float,
        projection_weight: float,
        calibration: PlattScaling,
    ) -> None:
        if C <= 0 or projection_weight <= 0:
            raise SemisrlError(
                f"C is {C} and projection_weight {projection_weight}, but both must be above 0"
            )
        self.identification = FeatureTemplates(identification, FEATURES)
        self.classification = FeatureTemplates(classification, FEATURES)
        self.C = C
        self.calibration = calibration
        self.projection_weight = projection_weight
        self.identifier = self.role_classifiers = SVMWeights.joined([])

    def fit_identifier(self, candidates: CandidateTable) -> None:
        """Train the SVM that tells arguments from other candidates."""
        keys = self.identification.keys(candidates.features)
        is_role = candidates.roles != NO_ROLE
        self.identifier = SVMWeights.joined(
            [fit_svm(_IDENTIFIER, keys, is_role, C=self.C, sample_weight=candidates.sample_weight)]
        )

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

    def from_state(self, state: dict[str, Any]) -> None:
        self.identification = FeatureTemplates(state["finding"], FEATURES)
        self.classification = FeatureTemplates(state["naming"], FEATURES)
        self.identifier = SVMWeights(**state["finder"])
        self.role_classifiers = SVMWeights(**state["namers"])
        # Versions 1 and 2 scored by this curve.
        self.calibration = PlattScaling(*state.get("calibration", (2.0, 0.0)))
