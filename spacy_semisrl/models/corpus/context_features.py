"""More features of a candidate span, which a large corpus can learn: its words and its setting.

As in `features.py`, the meaning of one must never change.
"""

import numpy as np

from ...util.compilation import compiled
from ..arrays import Hashes, Ints
from ..loglinear.features import core_types, mixed_hash
from ..word_arrays import ADVERBIAL, AUXILIARY, COMPLEMENT, OBLIQUE, PUNCTUATION, WordArrays

CONTEXT_FEATURES = (
    *("target_form", "target_cluster", "governor", "subcat", "rank", "form", "last"),
    *("before_word", "after_word", "parent", "parent_tag", "inner", "first_label", "next_label"),
)

_COLUMNS = len(CONTEXT_FEATURES)


@compiled(nogil=True)
def context_features(words: WordArrays, targets: Ints, rows: Ints, starts: Ints) -> Hashes:
    """Return a row of CONTEXT_FEATURES for each of `rows`, which are a batch's `positions`."""
    features = np.empty((len(rows), _COLUMNS), np.uint32)
    heads, types, forms, labels = words.heads, words.types, words.forms, words.labels
    for number in range(len(targets)):
        target, low, high = targets[number, 0], targets[number, 3], targets[number, 4]
        children = words.children[words.child_starts[target] : words.child_starts[target + 1]]
        subcat = 0
        for child in children[:16]:
            if types[child] <= COMPLEMENT:
                marker = words.markers[child] if types[child] == OBLIQUE else labels[child]
                subcat = mixed_hash(subcat, np.int64(marker) + (child > target))
        for row in range(starts[number], starts[number + 1]):
            head, first, last = rows[row, 1], rows[row, 2], rows[row, 3]
            rank, top, after = 0, head, last + 1
            for child in children[:16]:
                is_between = last < child < target or target < child < first
                rank += is_between and types[child] < AUXILIARY and types[child] != ADVERBIAL
            while heads[top] != top and first <= heads[top] <= last:
                top = heads[top]
            after += after < high and types[after] == PUNCTUATION
            while after < high and heads[after] != after and words.lefts[heads[after]] > last:
                after = heads[after]
            values = (
                forms[target],
                words.clusters[target],
                words.lemmas[heads[target]],
                np.uint32(subcat),
                np.uint32(min(rank, 3)),
                forms[head],
                forms[last],
                forms[first - 1] if first > low else np.uint32(0),
                forms[last + 1] if last + 1 < high else np.uint32(0),
                words.lemmas[heads[top]],
                words.tags[heads[top]],
                np.uint32(core_types(words, head)),
                labels[first],
                labels[after] if after < high else np.uint32(0),
            )
            for column, value in enumerate(values):
                features[row, column] = value
    return features
