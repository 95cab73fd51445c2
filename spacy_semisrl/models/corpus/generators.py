"""The sources of candidate spans for roles: dependencies or constituents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ..arrays import Hashes, Ints, Mask
from ..batch import CandidateBatch
from ..loglinear.candidates import find_candidates
from ..loglinear.features import candidate_features
from ..text import Target, TextBatch
from ..word_arrays import WordArrays
from .phrase_candidates import phrase_candidates
from .wide_candidates import widened


class CandidateGenerator(Protocol):
    """Makes the candidate spans of targets, with their features."""

    def __call__(
        self,
        text: TextBatch,
        words: WordArrays,
        targets: Sequence[Target],
        positions: Ints,
        given: Hashes,
        heads_only: bool,
    ) -> tuple[Ints, Ints, Hashes]:
        """Return a table of candidates, the row at which each target's start, and their features.

        `positions` and `given` are from `target_arrays`. `candidates.py` names the table's columns.
        """

    def protected(self, text: TextBatch, batch: CandidateBatch) -> Mask:
        """Return which rows must survive pruning."""
        return np.zeros(len(batch.features), np.bool_)

    def to_state(self) -> dict[str, Any]:
        """Return the keys that it adds to the role model's state."""
        return {}


class DependencyCandidates(CandidateGenerator):
    """Subtrees of the dependency parse and parts of them, and with `is_wide` further spans."""

    def __init__(self, is_wide: bool = False) -> None:
        self.is_wide = is_wide

    def __call__(
        self,
        text: TextBatch,
        words: WordArrays,
        targets: Sequence[Target],
        positions: Ints,
        given: Hashes,
        heads_only: bool,
    ) -> tuple[Ints, Ints, Hashes]:
        table, starts = find_candidates(words, positions, heads_only)
        if self.is_wide and not heads_only:
            table, starts = widened(words, positions, table, starts)
        table, starts = self._extended(text, targets, table, starts)
        return table, starts, candidate_features(words, positions, given, table, starts)

    def _extended(
        self, text: TextBatch, targets: Sequence[Target], table: Ints, starts: Ints
    ) -> tuple[Ints, Ints]:
        """Return the candidates with any that a subclass adds."""
        return table, starts

    def to_state(self) -> dict[str, Any]:
        return {"is_wide": self.is_wide}


@dataclass
class ConstituentCandidates(CandidateGenerator):
    """Phrases from a `constituent_parser`, with heads by the rules of the treebank `scheme`."""

    scheme: str

    def __call__(
        self,
        text: TextBatch,
        words: WordArrays,
        targets: Sequence[Target],
        positions: Ints,
        given: Hashes,
        heads_only: bool,
    ) -> tuple[Ints, Ints, Hashes]:
        return phrase_candidates(text, words, targets, positions, given, self.scheme, heads_only)

    def to_state(self) -> dict[str, Any]:
        return {"phrase_scheme": self.scheme}
