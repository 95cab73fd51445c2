import numpy as np
import pytest
import spacy
from spacy.vectors import Vectors

from spacy_semisrl.corpus.vectors import model_vectors


def test_products_are_spacys_similarities(base):
    # "agent" and "number" are symbols of spaCy, whose keys are not their hashes.
    words = ["agent", "number", "blood"]
    vectors = model_vectors(base.vocab, words)
    expected = [[base.vocab[a].similarity(base.vocab[b]) for b in words] for a in words]
    assert vectors @ vectors.T == pytest.approx(np.array(expected), abs=1e-5)


def test_an_unknown_word_is_like_nothing(base):
    assert not model_vectors(base.vocab, ["xqzzyfl"]).any()
    assert model_vectors(spacy.Vocab(), ["blood"]).shape == (1, 0)


def test_floret_vectors():
    vocab = spacy.Vocab()
    table = np.random.default_rng(0).normal(size=(50, 4)).astype("f")
    vocab.vectors = Vectors(data=table, mode="floret", minn=2, maxn=3, hash_count=1)
    assert np.linalg.norm(model_vectors(vocab, ["any", "word"]), axis=1) == pytest.approx([1, 1])
