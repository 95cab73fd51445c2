"""The candidates of annotated targets, as rows for the SVMs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...syntax.examples import TrainingExample
from ...syntax.role_matching import Match
from .classifier import NO_ROLE, CandidateTable
from .features import features_of
from .linear import Keys


@dataclass(frozen=True, slots=True)
class FeaturizedExample:
    """An example, with a row of `features` and an item of `roles` for each of its candidates."""

    example: TrainingExample
    features: Keys
    roles: list[str]
    sample_weight: float

    @property
    def frame(self) -> str:
        return self.example.frame.name

    @property
    def is_projection(self) -> bool:
        """Whether it was projected from a seed onto raw text."""
        return self.example.is_projected and not self.example.is_background


def featurized(
    examples: Sequence[TrainingExample],
    matches: Sequence[Match],
    sample_weight: Callable[[TrainingExample], float],
) -> list[FeaturizedExample]:
    """Return each example with the features and gold roles of the candidates in its match."""
    structures = [match.structure for match in matches]
    features = features_of(structures, [example.frame.name for example in examples])
    ends = np.cumsum([len(structure.arguments) for structure in structures])
    return [
        FeaturizedExample(
            example,
            rows,
            [match.roles.get(at, NO_ROLE) for at in range(len(rows))],
            sample_weight(example),
        )
        for example, match, rows in zip(
            examples, matches, np.split(features, ends[:-1]), strict=True
        )
    ]


def table_of(items: Sequence[FeaturizedExample]) -> CandidateTable:
    """Stack the candidates of all examples, and collect the inventory of roles."""
    inventory: dict[str, Counter[str]] = {}
    for item in items:
        fillers = list(filter(None, item.roles))
        # That another frame repeats a role says little about this one.
        is_borrowed = item.example.is_background and item.example.is_projected
        roles = inventory.setdefault(item.frame, Counter())
        roles |= Counter(set(fillers) if is_borrowed else fillers)
    sizes = [len(item.roles) for item in items]
    return CandidateTable(
        np.vstack([item.features for item in items]),
        np.array([item.frame for item in items], object).repeat(sizes),
        np.array([role for item in items for role in item.roles], object),
        np.array([item.sample_weight for item in items], np.float32).repeat(sizes),
        {frame: dict(sorted(roles.items())) for frame, roles in sorted(inventory.items())},
    )
