from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from spacy_semisrl.models.batch import CandidateBatch, binary_batch
from spacy_semisrl.models.loglinear.scorer import (
    AdaGradSettings,
    LogLinearScorer,
    loglinear_ensemble,
)


def one_decision(rows, labels, is_forced=False):
    features, positions = np.zeros((rows, 1), np.uint32), np.zeros((rows, 4), np.int64)
    names = np.arange(labels, dtype=np.uint32)
    return CandidateBatch(
        "roles", features, positions, np.array([0, rows]), names, np.array([[0, labels]]), is_forced
    )


def by_enumeration(scores):
    found, total = np.zeros(scores.shape), 0
    for pairing in product(range(-1, scores.shape[1]), repeat=len(scores)):
        pairs = [(row, label) for row, label in enumerate(pairing) if label >= 0]
        if len({label for _, label in pairs}) == len(pairs):
            total += (weight := np.exp(sum(scores[pair] for pair in pairs)))
            for pair in pairs:
                found[pair] += weight
    return found / total


@given(arrays(float, st.tuples(st.integers(1, 4), st.integers(1, 3)), elements=st.floats(-6, 2)))
def test_probabilities_are_near_those_of_all_pairings_and_exact_for_one_row_or_label(scores):
    found = one_decision(*scores.shape).probabilities(scores.ravel()).reshape(scores.shape)
    assert found == pytest.approx(by_enumeration(scores), abs=1e-5 if 1 in scores.shape else 0.1)


def test_a_forced_choice_sums_to_one_and_huge_scores_stay_finite():
    assert one_decision(1, 2, True).probabilities(np.array([-900, -900])).tolist() == [0.5, 0.5]
    assert one_decision(2, 2).probabilities(np.array([900, 0, 0, 900])).round().tolist() == [
        1,
        0,
        0,
        1,
    ]


def test_training_and_calibration_find_the_true_rates():
    generator = np.random.default_rng(0)
    features = generator.integers(2, size=(6000, 1)).astype(np.uint32)
    is_right = generator.random(6000) < np.where(features[:, 0], 0.8, 0.3)
    batch = binary_batch(
        "targets", features, np.zeros((6000, 4), np.int64), is_right, np.ones(6000, np.float32)
    )
    model = LogLinearScorer(["feature"], ["feature"], [])
    model.train(batch, np.arange(6000), AdaGradSettings(2, 0.1, 1.0, 0.0), "")
    expected = np.where(features[:, 0], 0.8, 0.3)
    assert batch.probabilities(model.predict(None, batch)) == pytest.approx(expected, abs=0.03)
    overconfident = loglinear_ensemble("targets", model)
    overconfident.weights, overconfident.bias = {"loglinear": 3}, 1
    overconfident.calibrate(None, batch)
    assert overconfident.probabilities(None, batch) == pytest.approx(expected, abs=0.03)
