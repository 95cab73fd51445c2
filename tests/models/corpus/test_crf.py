"""The CRF over BIO tags, against the enumeration of all taggings."""

from collections import Counter
from itertools import groupby, product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semisrl.models.corpus.crf import TagBatch

BEGIN, INSIDE = 0, 1


def batch_of(shapes):
    """A batch with a decision for each pair of a number of words and a number of labels."""
    starts = np.cumsum([0, *(2 * words for words, _ in shapes)])
    ranges = np.array([(0, labels) for _, labels in shapes])
    rows = np.zeros((starts[-1], 4), np.int64)
    return TagBatch("tags", rows.astype(np.uint32), rows, starts, np.zeros(3, np.uint32), ranges)


def taggings(logits):
    """Each allowed sequence of tags with its probability. None is the tag O."""
    tags = [None, *product((BEGIN, INSIDE), range(logits.shape[2]))]
    weights = {
        sequence: np.exp(sum(float(logits[at][tag]) for at, tag in enumerate(sequence) if tag))
        for sequence in product(tags, repeat=len(logits))
        if all(
            not tag or tag[0] == BEGIN or (before and before[1] == tag[1])
            for before, tag in zip((None, *sequence), sequence, strict=False)
        )
    }
    total = sum(weights.values())
    return [(sequence, weight / total) for sequence, weight in weights.items()]


def spans_in(sequence):
    numbers = np.cumsum([not tag or tag[0] == BEGIN for tag in sequence])
    for _, (first, *others) in groupby(range(len(sequence)), numbers.__getitem__):
        if sequence[first]:
            yield sequence[first][1], first, first + len(others)


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.integers(1, 4), st.integers(0, 3)), min_size=1, max_size=3),
    st.integers(0, 100),
)
def test_the_probabilities_of_tags_and_of_spans_are_exact(shapes, seed):
    batch, generator = batch_of(shapes), np.random.default_rng(seed)
    tables = [generator.normal(0, 3, (words, 2, labels)) for words, labels in shapes]
    marginals, spans = [np.zeros_like(table) for table in tables], Counter()
    for decision, table in enumerate(tables):
        for sequence, probability in taggings(table):
            for at, tag in enumerate(sequence):
                if tag:
                    marginals[decision][at][tag] += probability
            spans.update({(decision, *span): probability for span in spans_in(sequence)})
    logits = np.concatenate(tables, axis=None).astype(np.float32)
    assert np.allclose(batch.probabilities(logits), np.concatenate(marginals, axis=None), atol=1e-5)
    found, probabilities = batch.likely_spans(logits, 0.01)
    assert set(map(tuple, found.tolist())) == {span for span in spans if spans[span] >= 0.01}
    assert np.allclose(probabilities, [spans[tuple(span)] for span in found.tolist()], atol=1e-5)


def test_a_long_and_sure_span_does_not_overflow():
    logits = np.tile(np.array([[-500, -500], [500, -500]], np.float32), (121, 1, 1))
    logits[0] = [[500, -500], [-500, -500]]
    spans, probabilities = batch_of([(121, 2)]).likely_spans(logits.ravel(), 0.01)
    assert spans.tolist() == [[0, 0, 0, 120]] and probabilities[0] > 0.999
