"""The interface of the SVM role classifiers, and the table that they learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from .linear import Keys

NO_ROLE = ""

# For each frame, its roles, and for each role the most fillers that one example gave it.
Inventory = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class CandidateTable:
    """The training data. Each array has a row for each candidate, whose role may be NO_ROLE."""

    features: Keys
    frames: NDArray[np.object_]
    roles: NDArray[np.object_]
    sample_weight: Floats
    inventory: Inventory


class RoleAssignment(NamedTuple):
    """A role for the candidate of this index."""

    candidate: int
    role: str
    score: float


class RoleClassifier(Protocol):
    """Assigns roles to candidates.

    Attributes:
        projection_weight: The sample weight of a projected example.
        is_default: Whether it is the classifier that a config gets by naming none.
    """

    projection_weight: float
    is_default: bool

    def fit(self, candidates: CandidateTable) -> None:
        """Learn from the candidates, forgetting any earlier ones."""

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

    def to_state(self) -> dict[str, Any]:
        """Return what it has learned, as plain data."""

    def from_state(self, state: dict[str, Any]) -> None:
        """Restore what `to_state` returned."""


def rows_by(names: NDArray[np.object_]) -> dict[str, NDArray[np.intp]]:
    """Return the rows at which each name stands."""
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(names.tolist()):
        rows.setdefault(name, []).append(row)
    return {name: np.array(found) for name, found in rows.items()}
