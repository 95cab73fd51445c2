"""Linking: the roles of a predicate's subject and object, as its own seeds show them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...syntax.examples import TrainingExample
from ...syntax.lexicon import predicate_at
from ...syntax.role_matching import Match
from ...syntax.structure import slot_of
from ..arrays import Floats, hashes
from ..batch import CandidateBatch
from ..ensemble import Predictor
from ..text import Target, TextBatch
from .embeddings import Embeddings
from .features import PAIR_FEATURES

# A predicate with no seed links as the nearest one of its frame does, if that is this similar.
_MIN_COSINE = 0.35
# The strength of a subject's link if it goes against this share of the frame's other subjects
_CONVERSE, _MAJORITY = 4.0, 0.85
_SLOT = PAIR_FEATURES.index("slot")

# For each frame and predicate: slots, each with a role and the strength of that link.
LinkingTable = Mapping[str, Mapping[str, Sequence[Sequence[Any]]]]


@dataclass
class Linking(Predictor):
    """Favours the role that a predicate's seeds gave to a slot, against the frame's other roles.

    A frame's weights follow the majority of its predicates. Without this, one seed of "sell" would
    lose its subject to three of "buy".
    """

    table: LinkingTable
    embeddings: Embeddings

    @classmethod
    def fit(
        cls, embeddings: Embeddings, matches: Sequence[Match], examples: Sequence[TrainingExample]
    ) -> "Linking":
        """Count the roles of each example's subject and object, which its match has."""
        counts: dict[tuple[str, str], dict[str, Counter[str]]] = {}
        for example, match in zip(examples, matches, strict=True):
            key = example.frame.name, _name_of(Target(example.tree, example.target))
            for number, role in match.roles.items():
                slot = slot_of(match.structure, match.structure.arguments[number])
                if slot in (example.tree.scheme.subject, example.tree.scheme.object):
                    counts.setdefault(key, {}).setdefault(slot, Counter())[role] += 1
        subject = examples[0].tree.scheme.subject
        subjects: dict[str, Counter[str]] = {}
        for (frame, _), slots in counts.items():
            subjects.setdefault(frame, Counter()).update(slots.get(subject, {}))
        table: dict[str, dict[str, Any]] = {}
        for (frame, predicate), slots in counts.items():
            is_converse = _is_converse(slots.get(subject, Counter()), subjects[frame])
            table.setdefault(frame, {})[predicate] = [
                (
                    slot,
                    role,
                    count / roles.total() * (_CONVERSE if is_converse and slot == subject else 1),
                )
                for slot, roles in slots.items()
                for role, count in roles.items()
            ]
        return cls(table, embeddings)

    def predict(self, text: TextBatch, batch: CandidateBatch) -> Floats:
        """Return a logit for each cell, which is 0 unless its predicate's seeds filled its slot."""
        logits, starts = np.zeros(batch.cell_starts[-1], np.float32), batch.cell_starts.tolist()
        for number, target in enumerate(batch.targets):
            name = _name_of(target)
            slots, roles, strengths, trust = text.cached(
                (id(self), target.frame, name),
                lambda t=target, n=name: self._links(t.frame, n),  # type: ignore[misc]
            )
            if len(slots):
                rows = batch.features[slice(*batch.row_starts[number : number + 2]), _SLOT]
                labels = batch.labels[slice(*batch.label_ranges[number])]
                of_row = (rows[:, None] == slots) * strengths
                own = of_row @ (roles[:, None] == labels)
                cells = own - (of_row.sum(axis=1, keepdims=True) - own)
                logits[starts[number] : starts[number + 1]] = trust * cells.ravel()
        return logits

    def _links(self, frame: str, name: str) -> tuple[Any, Any, Any, float]:
        """Return the links of a predicate or else of the nearest, and how similar that is."""
        known, trust = self.table.get(frame, {}), 1.0
        if known and name not in known:
            vectors, _ = self.embeddings.of_lemmas([n.split()[0] for n in (name, *known)])
            cosines = vectors[1:] @ vectors[0]
            if (trust := float(cosines.max())) >= _MIN_COSINE:
                name = list(known)[cosines.argmax()]
        slots, roles, strengths = zip(*known[name], strict=True) if name in known else ((), (), ())
        return hashes(slots), hashes(roles), np.array(strengths), trust

    def to_state(self) -> LinkingTable:
        return self.table


def _is_converse(own: Counter[str], in_frame: Counter[str]) -> bool:
    """Return whether most other subjects of a frame have a role that a predicate's never has."""
    others = in_frame - own
    return any(count > _MAJORITY * others.total() and not own[r] for r, count in others.items())


def _name_of(target: Target) -> str:
    """Return the lemma of a target's head, with its particles."""
    predicate = predicate_at(target.tree, target.words)
    return " ".join([predicate.lemma.strip() or "-", *predicate.particles])
