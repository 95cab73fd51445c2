"""Preset `paper`: the labeler of section 4 of Fürstenau and Lapata (2009)."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, combinations, pairwise

import numpy as np

from ...progress import track
from .classifier import Candidates, Choice, rows_by
from .linear import Calibration, Keys, Weights, fit_svm
from .two_stage import TwoStageSVMs

# After Johansson and Nugues (2008), and with no conjunctions.
_NAMING = (
    *("", "lemma", "frame", "target_tag", "voice", "side", "word", "tag"),
    *("first", "first_tag", "last", "last_tag", "path", "dependents", "relation"),
)
_FINDING = (*_NAMING, "parent_lemma", "parent_tag", "parent_has_object", "target_label")
# Fitted on the dev lemmas.
_CALIBRATION = Calibration(2.07, -1.25)


class PaperClassifier(TwoStageSVMs):
    """Each argument is named by itself, by a vote of one SVM for each pair of the frame's roles."""

    def __init__(self, *, C: float, projection_weight: float) -> None:
        super().__init__(_FINDING, _NAMING, C=C, trust=projection_weight, calibration=_CALIBRATION)

    def fit(self, candidates: Candidates) -> None:
        self.fit_finder(candidates)
        features = self.naming.keys(candidates.facts)
        trust = candidates.trust(self.trust)
        rows_of = rows_by(candidates.roles)
        pairs = {
            pair
            for roles in candidates.inventory.values()
            for pair in combinations(sorted(roles), 2)
        }

        def fit_pair(pair: tuple[str, str]) -> Weights:
            rows = np.concatenate([rows_of[role] for role in pair])
            answers = candidates.roles[rows] == pair[0]
            return fit_svm(_name(pair), features[rows], answers, C=self.C, trust=trust[rows])

        self.namers = Weights.joined(map(fit_pair, track(sorted(pairs), "Training role pairs")))

    def choose(
        self,
        facts: Keys,
        sizes: Sequence[int],
        roles: Mapping[str, int],
        threshold: float | None = None,
    ) -> list[list[Choice]]:
        names = sorted(roles)
        found = self.finding_margins(facts)
        rows = np.flatnonzero(found > self.calibration.margin(threshold))
        margins = self.naming_margins(facts[rows], list(map(_name, combinations(names, 2))))
        # Margins only break ties: their sum stays below half a vote.
        ballots = np.sign(margins) + np.tanh(margins) / (2 * len(names))
        table = np.zeros((len(rows), len(names), len(names)))
        firsts, seconds = np.triu_indices(len(names), 1)
        table[:, firsts, seconds], table[:, seconds, firsts] = ballots, -ballots
        winner = dict(zip(rows.tolist(), table.sum(axis=2).argmax(axis=1).tolist(), strict=True))
        return [
            [
                Choice(row - start, names[winner[row]], self.calibration.probability(found[row]))
                for row in range(start, stop)
                if row in winner
            ]
            for start, stop in pairwise(accumulate(sizes, initial=0))
        ]


def _name(pair: tuple[str, str]) -> str:
    return "\n".join(pair)
