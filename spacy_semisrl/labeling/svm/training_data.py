"""What each annotated target teaches a classifier, and how much it counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...syntax.examples import Match, TrainingExample
from .classifier import NO_ROLE, Candidates
from .features import facts_of
from .linear import Keys

# Against 1 for a seed. Both are tuned on the dev lemmas.
_BACKGROUND_WEIGHT = 0.3
_BORROWED_WEIGHT = 0.03


@dataclass(frozen=True, slots=True)
class Lesson:
    """A row of `facts` and an item of `roles` for each candidate."""

    seed: TrainingExample
    facts: Keys
    roles: list[str]
    weight: float

    @property
    def is_projected(self) -> bool:
        """From a seed onto raw text."""
        return self.seed.is_projected and not self.seed.is_background


def lessons_of(seeds: Sequence[TrainingExample], matches: Sequence[Match]) -> list[Lesson]:
    structures = [match.structure for match in matches]
    facts = facts_of(structures, [seed.frame.name for seed in seeds])
    ends = np.cumsum([len(structure.arguments) for structure in structures])
    return [
        Lesson(seed, rows, [match.roles.get(at, NO_ROLE) for at in range(len(rows))], _weight(seed))
        for seed, match, rows in zip(seeds, matches, np.split(facts, ends[:-1]), strict=True)
    ]


def _weight(seed: TrainingExample) -> float:
    if not seed.is_background:
        return 1
    return _BORROWED_WEIGHT if seed.is_projected else _BACKGROUND_WEIGHT


def table_of(lessons: Sequence[Lesson]) -> Candidates:
    inventory: dict[str, Counter[str]] = {}
    for lesson in lessons:
        fillers = list(filter(None, lesson.roles))
        # That another frame repeats a role says little of this one.
        is_borrowed = lesson.seed.is_background and lesson.seed.is_projected
        roles = inventory.setdefault(lesson.seed.frame.name, Counter())
        roles |= Counter(set(fillers) if is_borrowed else fillers)
    sizes = [len(lesson.roles) for lesson in lessons]
    return Candidates(
        np.vstack([lesson.facts for lesson in lessons]),
        np.array([lesson.seed.frame.name for lesson in lessons], object).repeat(sizes),
        np.array([role for lesson in lessons for role in lesson.roles], object),
        np.array([lesson.is_projected for lesson in lessons]).repeat(sizes),
        {frame: dict(sorted(roles.items())) for frame, roles in sorted(inventory.items())},
        np.array([lesson.weight for lesson in lessons], np.float32).repeat(sizes),
    )
