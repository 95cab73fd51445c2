"""The features of a word for the span tagger: where the parse puts it, as seen from the target.

As in `features.py`, the meaning of one must never change.
"""

import numpy as np

from ...util.compilation import compiled
from ..arrays import NONE, Hashes, Ints
from ..loglinear.features import BUCKETS, GIVEN, core_types, mixed_hash
from ..word_arrays import WordArrays

# A word's branch is the largest subtree that has it and lacks the target, and its inner branch is
# the largest one below that. Its anchor is the lowest word above both it and the target.
TAG_FEATURES = (
    *GIVEN,
    *("target_tag", "target_label", "core", "distance", "label", "tag", "opens", "closes"),
    *("types", "slot", "marker", "edges", "inner", "blocked"),
)

_GIVEN, _COLUMNS = len(GIVEN), len(TAG_FEATURES)
_MAX_DEPTH = 60
_MAX_LEVEL = 3


@compiled(nogil=True)
def tag_features(words: WordArrays, targets: Ints, given: Hashes, windows: Ints) -> Hashes:
    """Return a row of TAG_FEATURES for each word of each target's window.

    `targets` and `given` are from `target_arrays`. A window is its start and its end.
    """
    features = np.empty(((windows[:, 1] - windows[:, 0]).sum(), _COLUMNS), np.uint32)
    heads, types, labels, row = words.heads, words.types, words.labels, 0
    for number in range(len(targets)):
        target, (start, stop) = targets[number, 0], windows[number]
        # For the target and the words above it: the level, the path up, and a subject on the way
        above = {target: (0, 0, 0)}
        word, path, blocked = target, 0, 0
        while heads[word] != word and len(above) < _MAX_DEPTH:
            level = len(above)
            blocked |= core_types(words, word) & 1
            path = mixed_hash(path, types[word]) if level <= _MAX_LEVEL else 0
            word = heads[word]
            above[word] = min(level, _MAX_LEVEL), path, blocked
        for word in range(start, stop):
            anchor, branch, inner, depth = word, NONE, NONE, 0
            while anchor not in above and heads[anchor] != anchor and depth < _MAX_DEPTH:
                anchor, branch, inner, depth = heads[anchor], anchor, branch, depth + 1
            level, path, blocked = above.get(anchor, (_MAX_LEVEL + 1, 0, 0))
            side = np.sign(word - target) + 1
            is_in_target = targets[number, 1] <= word <= targets[number, 2]
            slot = mixed_hash(4 * level + side, labels[branch] if branch != NONE else 0)
            values = (
                np.int64(words.tags[target]),
                np.int64(labels[target]),
                core_types(words, target),
                6 * BUCKETS[min(abs(word - target), len(BUCKETS) - 1)] + 2 * side + is_in_target,
                np.int64(labels[word]),
                np.int64(words.tags[word]),
                _outermost_label(words, words.lefts, word),
                _outermost_label(words, words.rights, word),
                mixed_hash(path, 3 * (types[branch] if branch != NONE else NONE) + 3 + side),
                slot,
                np.int64(words.markers[branch]) if branch != NONE else 0,
                4 * min(depth, 4) + _edges(words, branch, word),
                mixed_hash(_edges(words, inner, word), labels[inner]) if inner != NONE else 0,
                2 * level + blocked,
            )
            for column in range(_GIVEN):
                features[row, column] = given[number, column]
            for column, value in enumerate(values):
                features[row, _GIVEN + column] = value
            row += 1
    return features


@compiled(nogil=True)
def _edges(words: WordArrays, node: int, word: int) -> int:
    """Return a bit each for whether a word is the first and the last of a node's subtree."""
    return 0 if node == NONE else 2 * (words.lefts[node] == word) + (words.rights[node] == word)


@compiled(nogil=True)
def _outermost_label(words: WordArrays, edges: Ints, word: int) -> int:
    """Return the label of the largest subtree that has a word at its edge, or 0 if none has."""
    label, node = np.int64(0), word
    for _ in range(_MAX_DEPTH):
        if edges[node] != word:
            break
        label = np.int64(words.labels[node])
        if words.heads[node] == node:
            break
        node = words.heads[node]
    return int(label)
