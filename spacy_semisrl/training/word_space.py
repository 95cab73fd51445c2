"""Dense word vectors of the user's own domain, counted from parsed raw text.

They are the truncated SVD of positive pointwise mutual information, over syntactic contexts (Levy
and Goldberg 2014) and neighbouring words.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np
from scipy.sparse import coo_array

from ..corpus.clean_view import clean_tree
from ..corpus.vectors import unit_rows
from ..models.arrays import Floats
from ..syntax.tree import DependencyTree

_DIMENSIONS = 64
_MIN_COUNT = 2
# With fewer words that occur often enough, the vectors are mostly noise.
_MIN_WORDS = 750
_WINDOW = 3
# Raising the contexts' counts to this power keeps rare ones from getting the highest weights.
_SMOOTHING = 0.75


def count_word_space(trees: Iterable[DependencyTree]) -> dict[str, Floats]:
    """Return a unit vector for each common lemma of the trees, or nothing if they are too few."""
    from sklearn.utils.extmath import randomized_svd

    row_of: dict[str, int] = defaultdict(count().__next__)
    column_of: dict[object, int] = defaultdict(count().__next__)
    occurrences, rows, columns = array("i"), array("i"), array("i")
    for tree in map(clean_tree, trees):
        own = [row_of[lemma] for lemma in tree.lemmas]
        occurrences.extend(own)
        for word, context in _contexts(tree):
            rows.append(own[word])
            columns.append(column_of[context])
    is_common = np.bincount(occurrences) >= _MIN_COUNT
    if is_common.sum() < _MIN_WORDS:
        return {}
    ones = np.ones(len(rows), np.float32)
    counts = coo_array((ones, (rows, columns)), (len(row_of), len(column_of))).tocsr()[is_common]
    counts = counts[:, counts.sum(axis=0) >= _MIN_COUNT].tocoo()
    contexts = counts.sum(axis=0) ** _SMOOTHING
    expected = counts.sum(axis=1)[counts.row] * contexts[counts.col] / contexts.sum()
    counts.data = np.log(counts.data / expected).clip(0)
    left, values, _ = randomized_svd(counts.tocsr(), _DIMENSIONS, n_iter=3, random_state=0)
    vectors = unit_rows(left * np.sqrt(values))
    # Rounded as they will be stored, so that saving changes no score.
    vectors = unit_rows(vectors - vectors.mean(axis=0)).astype(np.float16)
    words = (word for word, row in row_of.items() if is_common[row])
    return dict(zip(words, vectors, strict=True))


def _contexts(tree: DependencyTree) -> Iterator[tuple[int, object]]:
    """Yield each word with each of its contexts."""
    lemmas, labels = tree.lemmas, tree.labels
    content = [word for word in range(len(tree)) if tree.word_class(word) != "x"]
    for word, head in enumerate(tree.heads):
        if head != word and tree.types[word] != "punctuation":
            label = labels[word]
            if label in tree.scheme.preposition_object:
                label, head = lemmas[head], tree.heads[head]
            yield word, ("head", label, lemmas[head])
            yield head, ("dependent", label, lemmas[word])
        for step in (-2, -1, 1, 2):
            if 0 <= word + step < len(tree):
                yield word, (step, lemmas[word + step])
    for at, word in enumerate(content):
        for other in content[max(at - _WINDOW, 0) : at]:
            yield word, lemmas[other]
            yield other, lemmas[word]
