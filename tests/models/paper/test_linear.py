import numpy as np
import pytest
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from spacy_semisrl.models.paper.linear import FeatureTemplates, SVMWeights, fit_svm, hashed


def test_a_table_of_svms_scores_as_liblinear_does():
    rows = np.random.default_rng(0).choice(list("abcd"), (300, 2))
    features = FeatureTemplates(["", "x", "y", "x y"], ["x", "y"]).keys(hashed(rows.tolist(), 2))
    tasks = {"same": rows[:, 0] == rows[:, 1], "a": rows[:, 0] == "a"}
    sample_weight = np.ones(len(rows), "f")
    table = SVMWeights.joined(
        fit_svm(n, features, a, C=0.1, sample_weight=sample_weight) for n, a in tasks.items()
    )
    one_hot = OneHotEncoder().fit_transform([("", x, y, x + y) for x, y in rows])
    for name, gold in tasks.items():
        expected = LinearSVC(C=0.1, fit_intercept=False).fit(one_hot, gold)
        margins = table.margins(features, [name])[:, 0]
        assert margins == pytest.approx(expected.decision_function(one_hot), abs=0.02)
    assert not table.margins(features, ["never trained"]).any()
