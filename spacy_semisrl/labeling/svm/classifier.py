"""What a role classifier is given, and what it must answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .linear import Floats, Keys

NO_ROLE = ""

# For each frame, its roles, and for each role the most fillers that one seed gave it.
Inventory = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Candidates:
    """The training data. Each array has a row for each candidate; `roles` may be NO_ROLE."""

    facts: Keys
    frames: NDArray[np.object_]
    roles: NDArray[np.object_]
    projected: NDArray[np.bool_]
    inventory: Inventory
    weights: Floats

    def trust(self, in_projections: float) -> Floats:
        return (self.weights * np.where(self.projected, in_projections, 1)).astype(np.float32)


class Choice(NamedTuple):
    candidate: int
    role: str
    score: float


class RoleClassifier(Protocol):
    def fit(self, candidates: Candidates) -> None: ...

    def choose(
        self, facts: Keys, sizes: Sequence[int], roles: Mapping[str, int], threshold: float = ...
    ) -> list[list[Choice]]:
        """The roles of some targets of one frame, which have `sizes` rows of `facts` each.

        `threshold` is given only if the user set one.
        """

    def to_state(self) -> dict[str, Any]: ...

    def from_state(self, state: dict[str, Any]) -> None: ...


def rows_by(names: NDArray[np.object_]) -> dict[str, NDArray[np.intp]]:
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(names.tolist()):
        rows.setdefault(name, []).append(row)
    return {name: np.array(found) for name, found in rows.items()}
