"""Preset `paper`: the labeler of section 4 of Fürstenau and Lapata (2009)."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, combinations, pairwise

import numpy as np

from ...util.progress import track
from .classifier import CandidateTable, RoleAssignment, rows_by
from .linear import Keys, PlattScaling, SVMWeights, fit_svm
from .two_stage import TwoStageSVMs

# After Johansson and Nugues (2008), and with no conjunctions.
_CLASSIFICATION = (
    *("", "lemma", "frame", "target_tag", "voice", "side", "word", "tag"),
    *("first", "first_tag", "last", "last_tag", "path", "dependents", "relation"),
)
_IDENTIFICATION = (
    *_CLASSIFICATION,
    "parent_lemma",
    "parent_tag",
    "parent_has_object",
    "target_label",
)
# `python scripts/fit_constants.py FRAMENET curves` fits such a curve, which varies with the draws.
_CALIBRATION = PlattScaling(2.07, -1.25)


class PaperClassifier(TwoStageSVMs):
    """Classifies each argument alone, by one-against-one voting among the frame's roles."""

    def __init__(self, *, C: float, projection_weight: float) -> None:
        super().__init__(
            _IDENTIFICATION,
            _CLASSIFICATION,
            C=C,
            projection_weight=projection_weight,
            calibration=_CALIBRATION,
        )

    def fit(self, candidates: CandidateTable) -> None:
        self.fit_identifier(candidates)
        keys = self.classification.keys(candidates.features)
        sample_weight = candidates.sample_weight
        rows_of = rows_by(candidates.roles)
        pairs = {
            pair
            for roles in candidates.inventory.values()
            for pair in combinations(sorted(roles), 2)
        }

        def fit_pair(pair: tuple[str, str]) -> SVMWeights:
            rows = np.concatenate([rows_of[role] for role in pair])
            gold = candidates.roles[rows] == pair[0]
            return fit_svm(
                _name(pair), keys[rows], gold, C=self.C, sample_weight=sample_weight[rows]
            )

        self.role_classifiers = SVMWeights.joined(
            map(fit_pair, track(sorted(pairs), "Training role pairs"))
        )

    def predict(
        self,
        features: Keys,
        sizes: Sequence[int],
        roles: Mapping[str, int],
        threshold: float | None = None,
    ) -> list[list[RoleAssignment]]:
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
        return [
            [
                RoleAssignment(
                    row - start, names[winner[row]], self.calibration.probability(found[row])
                )
                for row in range(start, stop)
                if row in winner
            ]
            for start, stop in pairwise(accumulate(sizes, initial=0))
        ]


def _name(pair: tuple[str, str]) -> str:
    return "\n".join(pair)
