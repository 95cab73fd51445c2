"""The candidates of annotated targets, as rows for the SVMs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...syntax.examples import TrainingExample
from ...syntax.role_matching import Match
from ..arrays import Floats
from .features import features_of
from .linear import Keys

NO_ROLE = ""

# For each frame, its roles, and for each role the most fillers that one example gave it.
Inventory = Mapping[str, Mapping[str, int]]


class CandidateTable(NamedTuple):
    """The training data. Each array has a row for each candidate, whose role may be NO_ROLE."""

    features: Keys
    roles: NDArray[np.object_]
    sample_weight: Floats
    inventory: Inventory


def table_of(
    examples: Sequence[TrainingExample],
    matches: Sequence[Match],
    sample_weight: Callable[[TrainingExample], float],
) -> CandidateTable:
    """Return the candidates in each example's match, and the inventory of their roles."""
    sizes = [len(match.structure.arguments) for match in matches]
    roles: list[str] = []
    inventory: dict[str, Counter[str]] = {}
    for example, match, size in zip(examples, matches, sizes, strict=True):
        roles += (match.roles.get(at, NO_ROLE) for at in range(size))
        counts = inventory.setdefault(example.frame.name, Counter())
        counts |= Counter(match.roles.values())
    return CandidateTable(
        features_of([match.structure for match in matches], [e.frame.name for e in examples]),
        np.array(roles, object),
        np.array(list(map(sample_weight, examples)), np.float32).repeat(sizes),
        {frame: dict(sorted(counts.items())) for frame, counts in sorted(inventory.items())},
    )
