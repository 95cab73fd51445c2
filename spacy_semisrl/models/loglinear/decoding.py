"""What the log-linear role models share: from the scores of candidates to roles."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...data.frames import Role
from ...syntax.examples import TrainingExample, TrainingSet
from ..arrays import Floats, Ints
from ..batch import CandidateBatch
from ..ensemble import Ensemble
from ..protocols import RoleModel
from ..text import Target, TextBatch
from .fillers import Filler, best_disjoint
from .inventory import RoleInventory


class LikelyCells(NamedTuple):
    """Pairs of a candidate and a role. Each field has an item for each pair."""

    decisions: Ints
    rows: Ints
    names: list[str]
    probabilities: Floats


class EnsembleRoleModel(RoleModel):
    """Keeps the best of a subclass's fillers that do not overlap.

    Attributes:
        roles: The role names of each frame.
        classifier: Scores each candidate for each role.
        threshold: The lowest score of a role, by default.
    """

    roles: RoleInventory
    classifier: Ensemble
    threshold: float

    @property
    def inventory(self) -> Mapping[str, Sequence[str]]:
        return self.roles.roles

    @property
    def ensembles(self) -> list[Ensemble]:
        return [self.classifier]

    def predict(
        self, text: TextBatch, targets: Sequence[Target], threshold: float | None = None
    ) -> list[tuple[Role, ...] | None]:
        known = [target for target in targets if self.roles.knows(target.frame)]
        fillers: list[list[Filler]] = [[] for _ in known]
        if known:
            for decision, filler in self._fillers(text, known, threshold or self.threshold):
                fillers[decision].append(filler)
        roles = (
            best_disjoint(target.tree, text.starts[target.tree], found, self.roles.repeated)
            for target, found in zip(known, fillers, strict=True)
        )
        return [next(roles) if self.roles.knows(target.frame) else None for target in targets]

    def _fillers(
        self, text: TextBatch, targets: Sequence[Target], threshold: float
    ) -> Iterable[tuple[int, Filler]]:
        """Return the fillers that reach the threshold, each with the index of its target."""
        raise NotImplementedError

    def _likely_cells(
        self, text: TextBatch, batch: CandidateBatch, threshold: float
    ) -> LikelyCells:
        """Return the cells of a batch whose probability reaches the threshold."""
        probabilities = self.classifier.probabilities(text, batch)
        cells = np.flatnonzero(probabilities >= threshold)
        decisions, rows, labels = (column[cells] for column in batch.cells())
        names = [self.roles.names[at] for at in labels + batch.label_ranges[decisions, 0]]
        return LikelyCells(decisions, rows, names, probabilities[cells])

    def _of_known_frames(self, annotations: TrainingSet) -> list[TrainingExample]:
        """Return the examples with annotated roles whose frames it has learned."""
        examples = [*annotations.with_known_roles(), *annotations.background]
        return [example for example in examples if self.roles.knows(example.frame.name)]
