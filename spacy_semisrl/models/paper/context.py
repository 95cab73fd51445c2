"""The features that tell the frames of one predicate apart.

Stored models depend on what each means, so a change here needs a new format version.
"""

from collections.abc import Sequence

import numpy as np
from spacy.vocab import Vocab

from ...corpus.vectors import model_vectors
from ...syntax.extraction import extract
from ...syntax.lexicon import PredicateInstance
from ...syntax.structure import Structure
from ..arrays import Floats
from .features import slot_of
from .linear import Keys, hash_string

_MAX_ARGUMENTS = 8
_WINDOW = 10
# Word vectors generalise from "acquired a taste" to "acquired a liking". These weigh each group.
_VECTOR_WEIGHTS = {"subject": 1.0, "complements": 2.0, "context": 2.0}
_COMPLEMENTS = ("object", "oblique", "predicative", "compound", "attribute", "complement")


def context_features(
    vocab: Vocab, instances: Sequence[PredicateInstance], *, inherited: bool
) -> tuple[Keys, Floats]:
    """Return the keys and values of each instance's features. Rows are padded with values of 0."""
    structures = [
        extract(instance.tree, instance.target, inherited=inherited) for instance in instances
    ]
    named = list(map(_named_features, structures))
    width = max(map(len, named))
    keys = np.tile(np.arange(width, dtype=np.uint64), (len(instances), 1))
    values = np.zeros(keys.shape, np.float32)
    for row, names in enumerate(named):
        keys[row, : len(names)] = list(map(hash_string, names))
        values[row, : len(names)] = list(names.values())
    vectors = np.array([_vectors(vocab, structure) for structure in structures])
    dimensions = np.arange(vectors.shape[1], dtype=np.uint64) + np.uint64(hash_string("vector"))
    return np.hstack([keys, np.tile(dimensions, (len(instances), 1))]), np.hstack([values, vectors])


def _named_features(structure: Structure) -> dict[str, float]:
    """Return the sparse features of a target's arguments, by name."""
    tree, head = structure.tree, structure.head
    values = dict.fromkeys(["", f"tag {tree.tags[head]}", f"label {tree.labels[head]}"], 1.0)
    for argument in structure.arguments[:_MAX_ARGUMENTS]:
        slot = slot_of(structure, argument)
        values[f"slot {slot}"] = values[f"kind {slot} {tree.pos[argument.head]}"] = 1
        # It is the object that makes an idiom, whoever the subject is.
        values[f"word {slot} {tree.lemmas[argument.head]}"] = 2 if slot == tree.scheme.object else 1
    return values


def _vectors(vocab: Vocab, structure: Structure) -> Floats:
    """Return the summed word vectors of the subject, the complements and the context."""
    tree, head = structure.tree, structure.head
    words: dict[str, list[int]] = {place: [] for place in _VECTOR_WEIGHTS}
    for argument in structure.arguments[:_MAX_ARGUMENTS]:
        if slot_of(structure, argument) == tree.scheme.subject:
            words["subject"].append(argument.head)
        elif argument.type in _COMPLEMENTS or argument.type == "subject":
            words["complements"].append(argument.head)
    window = range(max(0, head - _WINDOW), min(len(tree), head + _WINDOW + 1))
    words["context"] = [w for w in window if w != head and tree.word_class(w) in ("n", "v", "a")]
    parts = []
    for place, weight in _VECTOR_WEIGHTS.items():
        total = model_vectors(vocab, [tree.lemmas[w] for w in words[place]]).sum(axis=0)
        parts.append(total * np.float32(weight / max(float(np.linalg.norm(total)), 1e-6)))
    return np.concatenate(parts)
