"""Telling the senses of a word apart by their sentences, where the seeds rule one sense out.

A classifier learns from a single `@-` only that very wording. Its topic says more: after "the navy
launched a missile strike", a strike by an air force on rebel camps is no walkout either.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...corpus.vectors import unit_rows
from ...data.frames import NO_FRAME
from ...syntax.examples import TrainingExample
from ...syntax.lexicon import PredicateInstance, predicate_at
from ..arrays import Floats
from ..text import TextBatch
from .embeddings import Embeddings

# A use is ruled out if its sentence is at least this like that of a negative seed, and by this much
# more than like any other seed's of the word. Topics are weak evidence, so both are high.
# They were set on some twenty model-written sentences, and rule out half of their wrong uses.
_MIN_SIMILARITY, _MARGIN = 0.8, 0.2
_MAX_SEEDS = 20


@dataclass(frozen=True)
class Senses:
    """For each predicate, the sentence vectors of its seeds with no frame and of those with one."""

    sentences: Mapping[str, Sequence[Floats]]

    @classmethod
    def fit(
        cls, embeddings: Embeddings, text: TextBatch, seeds: Sequence[TrainingExample]
    ) -> "Senses":
        words: dict[str, tuple[list[int], list[int]]] = {}
        for seed in seeds:
            groups = words.setdefault(str(predicate_at(seed.tree, seed.target)), ([], []))
            groups[seed.frame.name != NO_FRAME].append(text.starts[seed.tree] + seed.target[0])
        return cls(
            {
                predicate: [_vectors(embeddings, text, group[:_MAX_SEEDS]) for group in groups]
                for predicate, groups in words.items()
                if all(groups)
            }
        )

    def ruled_out(
        self, embeddings: Embeddings, text: TextBatch, instances: Sequence[PredicateInstance]
    ) -> list[int]:
        """Return the indexes of the instances that have the sense of a seed with no frame."""
        known = [at for at, i in enumerate(instances) if str(i.predicate) in self.sentences]
        if not known:
            return []
        words = [text.starts[instances[at].tree] + instances[at].target[0] for at in known]
        # The thresholds hold for the general vectors. A word space, whose part of a vector comes
        # last, lowers all similarities, and counts only if there is nothing else.
        width = embeddings.of_lemmas(["a"])[0].shape[1] or None
        found = []
        for at, vector in zip(known, _vectors(embeddings, text, words), strict=True):
            groups = self.sentences[str(instances[at].predicate)]
            own = unit_rows(vector[None, :width])[0]
            without, with_frame = ((unit_rows(group[:, :width]) @ own).max() for group in groups)
            if without >= max(_MIN_SIMILARITY, with_frame + _MARGIN):
                found.append(at)
        return found

    def to_state(self) -> dict[str, Any]:
        return {
            predicate: [group.astype(np.float16) for group in groups]
            for predicate, groups in self.sentences.items()
        }


def _vectors(embeddings: Embeddings, text: TextBatch, words: Sequence[int]) -> Floats:
    """Return the vector of each word's sentence, as precise as it is stored."""
    table, rows = embeddings.of_sentences(text, np.array(words))
    return table[rows].astype(np.float16).astype(np.float32)
