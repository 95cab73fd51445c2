"""What both presets share: an SVM that finds arguments, then SVMs that name them."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...errors import SemisrlError
from .classifier import NO_ROLE, Candidates
from .features import FACTS
from .linear import Calibration, Floats, Keys, Templates, Weights, fit_svm

_FINDER = "argument"


class TwoStageSVMs:
    def __init__(
        self,
        finding: Iterable[str],
        naming: Iterable[str],
        *,
        C: float,
        trust: float,
        calibration: Calibration,
    ) -> None:
        if C <= 0 or trust <= 0:
            raise SemisrlError(f"C is {C} and projection_weight {trust}, but both must be above 0")
        self.finding = Templates(finding, FACTS)
        self.naming = Templates(naming, FACTS)
        self.C = C
        self.calibration = calibration
        self.trust = trust
        self.finder = self.namers = Weights.joined([])

    def fit_finder(self, candidates: Candidates) -> None:
        features = self.finding.keys(candidates.facts)
        is_role = candidates.roles != NO_ROLE
        trust = candidates.trust(self.trust)
        self.finder = Weights.joined([fit_svm(_FINDER, features, is_role, C=self.C, trust=trust)])

    def finding_margins(self, facts: Keys) -> Floats:
        return self.finder.margins(self.finding.keys(facts), [_FINDER])[:, 0]

    def naming_margins(self, facts: Keys, svms: Sequence[str]) -> Floats:
        return self.namers.margins(self.naming.keys(facts), svms)

    def to_state(self) -> dict[str, Any]:
        return {
            "finding": self.finding.names,
            "naming": self.naming.names,
            "finder": self.finder.to_state(),
            "namers": self.namers.to_state(),
            "calibration": self.calibration,
        }

    def from_state(self, state: dict[str, Any]) -> None:
        self.finding = Templates(state["finding"], FACTS)
        self.naming = Templates(state["naming"], FACTS)
        self.finder = Weights(**state["finder"])
        self.namers = Weights(**state["namers"])
        # Versions 1 and 2 scored by this curve.
        self.calibration = Calibration(*state.get("calibration", (2.0, 0.0)))
