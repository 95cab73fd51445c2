"""The features of a candidate for the SVMs. Feature templates are conjunctions of these.

A stored model names its own templates, so features may be added. The meaning of one must never
change.
"""

from collections.abc import Sequence

import numpy as np

from ...syntax.clauses import MAX_CLIMB, particle_lemmas
from ...syntax.structure import ArgumentNode, Structure, slot_of
from ...syntax.tree import DependencyTree
from .linear import Keys, hashed

TARGET_FEATURES = (
    *("frame", "lemma", "class", "target_tag", "voice", "dependents", "core"),
    *("target_label", "parent_lemma", "parent_tag", "parent_has_object"),
)
CANDIDATE_FEATURES = (
    *("relation", "label", "type", "slot", "via", "side", "path", "preposition"),
    *("word", "tag", "kind", "first", "first_tag", "last", "last_tag", "length", "distance"),
    "marker",
)
FEATURES = TARGET_FEATURES + CANDIDATE_FEATURES

_CORE_TYPES = ("subject", "object", "complement", "predicative")
_LENGTHS = "0123344445"


def features_of(structures: Sequence[Structure], frames: Sequence[str]) -> Keys:
    """Return the hashed FEATURES of each argument of each structure."""
    targets = [_target_features(s, frame) for s, frame in zip(structures, frames, strict=True)]
    rows = [_candidate_features(s, argument) for s in structures for argument in s.arguments]
    counts = [len(structure.arguments) for structure in structures]
    return np.hstack(
        [
            hashed(targets, len(TARGET_FEATURES)).repeat(counts, axis=0),
            hashed(rows, len(CANDIDATE_FEATURES)),
        ]
    )


def _target_features(structure: Structure, frame: str) -> tuple[str, ...]:
    tree, head = structure.tree, structure.head
    parent = tree.parent(head)
    core = {
        argument.type
        for argument in structure.arguments
        if argument.type in _CORE_TYPES and argument.via != "sibling"
    }
    return (
        frame,
        " ".join([tree.lemmas[head], *particle_lemmas(tree, head)]),
        tree.word_class(head),
        tree.tags[head],
        "passive" if structure.passive else "active",
        " ".join(sorted({tree.labels[child] for child in tree.children[head]})),
        " ".join(sorted(core)),
        tree.labels[head],
        "" if parent is None else tree.lemmas[parent],
        "" if parent is None else tree.tags[parent],
        "" if parent is None or tree.child(parent, "object") is None else "yes",
    )


def _candidate_features(structure: Structure, argument: ArgumentNode) -> tuple[str, ...]:
    tree, node, head = structure.tree, argument.node, argument.head
    words = tree.extent(node)
    first, last = words[0], words[-1]
    distance = max(first - structure.head, structure.head - last, 0)
    outside = "^" if argument.via == "sibling" else ""
    markers = (c for c in tree.children[head][:2] if tree.types[c] in ("function", "auxiliary"))
    marker = next(markers, None)
    return (
        outside + argument.relation,
        outside + argument.relation.partition("_")[0],
        outside + argument.type,
        outside + slot_of(structure, argument),
        argument.via,
        "before" if node < structure.head else "after",
        _path(tree, structure.head, node),
        " ".join([tree.lemmas[word] for word in argument.prepositions]),
        tree.lemmas[head],
        tree.tags[head],
        tree.pos[head],
        tree.forms[first],
        tree.tags[first],
        tree.forms[last],
        tree.tags[last],
        _LENGTHS[min(len(words), 9)],
        _LENGTHS[min(distance, 9)],
        "" if marker is None else tree.lemmas[marker],
    )


def _path(tree: DependencyTree, source: int, goal: int) -> str:
    """Return the dependency labels on the way up from `source` and down to `goal`."""
    if tree.heads[goal] == source != goal:
        return "v" + tree.labels[goal]
    down = {goal: ""}
    word = goal
    while tree.heads[word] != word and len(down) < MAX_CLIMB:
        down[tree.heads[word]] = f"v{tree.labels[word]}{down[word]}"
        word = tree.heads[word]
    up = ""
    for _ in range(MAX_CLIMB):
        if source in down:
            return up + down[source]
        up += "^" + tree.labels[source]
        source = tree.heads[source]
    return "far"
