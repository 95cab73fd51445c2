from itertools import product

import numpy as np
import pytest
from hypothesis import given

from spacy_semisrl.treebank import Node, transform
from spacy_semisrl.treebank.benepar.chart import best_spans, marginals, span_index
from spacy_semisrl.treebank.benepar.labels import backoff_labels, nodes_of, spans_of, to_label_vocab
from spacy_semisrl.treebank.parses import bare

from trees import random_trees, shown


def all_trees(length, has_root):
    """Yield each set of non-crossing spans, as a tuple with a 0 or 1 for each span."""
    spans = [(start, end) for start in range(length) for end in range(start + 1, length + 1)]
    assert [span_index(*span, length) for span in spans] == list(range(len(spans)))
    for flags in product((0, 1), repeat=len(spans)):
        chosen = [span for span, flag in zip(spans, flags, strict=True) if flag]
        crosses = any(a < c < b < d for a, b in chosen for c, d in chosen)
        if not crosses and ((0, length) in chosen or not has_root):
            yield flags


@pytest.mark.parametrize("has_root", [False, True])
@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_partition_marginals_and_best_tree_agree_with_enumerating_all_trees(length, has_root):
    trees = np.array(list(all_trees(length, has_root)))
    for scores in np.random.default_rng(length).normal(0, 2, (20, trees.shape[1])):
        weights = np.exp(trees @ scores)
        twice = marginals(np.tile(scores, 2), np.array([length, length]), has_root)
        assert twice[1] == pytest.approx([np.log(weights.sum())] * 2)
        assert twice[0] == pytest.approx(np.tile(weights @ trees / weights.sum(), 2))
        best = best_spans(scores, length, has_root)[:, 2]
        assert sorted(best) == np.flatnonzero(trees[weights.argmax()]).tolist()


def test_large_scores_do_not_overflow():
    probabilities, log_partitions = marginals(np.full(100 * 101 // 2, 500.0), np.array([100]), True)
    assert probabilities.sum() == pytest.approx(199) and np.isfinite(log_partitions).all()


@given(random_trees())
def test_a_tree_comes_back_from_its_spans_with_its_chains_and_functions(tree):
    (tree,) = transform(tree, "virtual_root,resolve_crossing", scheme="negra")
    for node in tree.root.walk():
        node.mark = ""
    again = tree.copy()
    tops = nodes_of(list(map(bare, tree.words())), spans_of(tree))
    again.root = Node(tree.root.label, tops, tree.root.function)
    assert shown(again) == shown(tree)


def test_labels_get_different_names_and_rare_ones_back_off():
    chain = (("S", "TPC"), ("VP", ""), ("", "HD"))
    names = to_label_vocab([chain, (("A", "B"),), (("A-B", ""),)])
    assert names == {"": 0, "S-TPC::VP::-HD": 1, "A-B": 2, "A-B'": 3}
    assert list(backoff_labels(chain))[2:] == [
        (("S", "TPC"),),
        (("S", ""), ("VP", "")),
        (("S", ""),),
    ]
