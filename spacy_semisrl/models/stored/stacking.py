"""Prediction for the SVMs that release 0.1 stacked on the method "corpus" for few seeds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...data.frames import Role
from ...syntax.phrases import without_punctuation
from ..arrays import NONE, Floats, Ints, Mask, hashes
from ..batch import CandidateBatch
from ..corpus.roles import LogLinearRoleModel
from ..loglinear.candidates import SUBTREE
from ..loglinear.fillers import candidate_indexes
from ..paper.roles import SVMRoleModel
from ..protocols import ModelContext, RoleModel
from ..text import Target, TextBatch
from .fast_svms import FastRoleModel

_MIN_PROBABILITY = 0.1


class StackedRoleModel(LogLinearRoleModel):
    """Has the roles that the SVMs predict as further candidates, which pruning keeps."""

    svms: "_StackedSVMs"

    def _spans(
        self, text: TextBatch, targets: Sequence[Target], positions: Ints
    ) -> tuple[Ints, Ints]:
        return self.svms.extended(text, targets, *super()._spans(text, targets, positions))

    def _survivors(self, text: TextBatch, batch: CandidateBatch) -> Mask:
        kept = super()._survivors(text, batch)
        kept[[row for _, row, _ in self.svms.predicted_rows(text, batch)]] = True
        return kept

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"kind": "stacked_roles", "svm": self.svms.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any], context: ModelContext) -> Self:
        kind = SVMRoleModel if state["svm"]["kind"] == "svm_roles" else FastRoleModel
        svms = _StackedSVMs(kind.from_state(state["svm"], context), state["spans"] == "head")
        members: dict[str, Any] = {**context.scorers, "svm": svms}
        model = super().from_state(state, replace(context, scorers=members))
        model.svms = svms
        return model


@dataclass(eq=False)
class _StackedSVMs:
    """Both a source of candidates and a member of an ensemble, over the same predictions."""

    svm: RoleModel
    heads_only: bool

    def extended(
        self, text: TextBatch, targets: Sequence[Target], table: Ints, starts: Ints
    ) -> tuple[Ints, Ints]:
        """Add a candidate for each predicted role that has none."""
        owners, added = [], []
        indexes = candidate_indexes(text, targets, table, starts, self.heads_only)
        for number, (roles, index) in enumerate(
            zip(self._roles(text, targets), indexes, strict=True)
        ):
            for role in roles:
                if index.row_of(role, or_piece=False) is None:
                    owners.append(number)
                    added.append(_candidate(text, targets[number], role))
        if not added:
            return table, starts
        extended = np.insert(table, starts[1:][owners], added, axis=0)
        return extended, starts + np.searchsorted(owners, np.arange(len(starts)))

    def predict(self, text: TextBatch, batch: CandidateBatch) -> Floats:
        """Return shifted log odds for the cells that the SVMs predict, and 0 for the others."""
        table = np.zeros((len(batch.features), batch.widths.max(initial=0)), np.float32)
        for decision, row, role in self.predicted_rows(text, batch):
            labels = batch.labels[slice(*batch.label_ranges[decision])].tolist()
            odds = (role.score or 0) / (1.001 - (role.score or 0))
            table[row, labels.index(hashes([role.name])[0])] = math.log(2 * odds / _MIN_PROBABILITY)
        return table[batch.cells()[1:]]

    def predicted_rows(
        self, text: TextBatch, batch: CandidateBatch
    ) -> Iterator[tuple[int, int, Role]]:
        """Yield the decision and the row of each predicted role that has a candidate."""
        assert batch.spans is not None
        targets = batch.targets
        indexes = candidate_indexes(text, targets, batch.spans, batch.row_starts, self.heads_only)
        for number, (roles, index) in enumerate(
            zip(self._roles(text, targets), indexes, strict=True)
        ):
            for role in roles:
                if (row := index.row_of(role)) is not None and role.score:
                    yield number, row, role

    def _roles(self, text: TextBatch, targets: Sequence[Target]) -> list[tuple[Role, ...]]:
        predicted = text.cached(
            (self, *targets), lambda: self.svm.predict(text, targets, _MIN_PROBABILITY)
        )
        return [roles or () for roles in predicted]

    def to_state(self) -> dict[str, Any]:
        return self.svm.to_state()


def _candidate(text: TextBatch, target: Target, role: Role) -> list[int]:
    """Return a row of the candidate table that has a role's words."""
    tree, start = target.tree, text.starts[target.tree]
    pieces = [without_punctuation(tree, range(span.start, span.end)) for span in role.spans[:2]]
    ends = [start + word for piece in pieces for word in (piece[0], piece[-1])]
    node, anchor = start + tree.top(pieces[0]), start + tree.top(target.words)
    return [*[*ends, NONE, NONE][:4], node, anchor, 0, SUBTREE, NONE]
