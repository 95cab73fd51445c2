from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from spacy_semisrl.models.stored.fast_svms import decode


@given(st.lists(st.sampled_from([1, 1, 2]), min_size=1, max_size=3), st.integers(1, 4), st.data())
def test_decoding_finds_the_best_choice_that_is_allowed(most, size, data):
    gains = data.draw(arrays("f", (size, len(most)), elements=st.integers(-4, 4)))

    def allowed(columns):
        return all(limit > 1 or columns.count(role) <= 1 for role, limit in enumerate(most))

    padded = np.hstack([gains, np.zeros((size, 1))])
    options = filter(allowed, product(range(len(most) + 1), repeat=size))
    best = max(padded[range(size), columns].sum() for columns in options)
    assignments = decode(gains, {str(role): limit for role, limit in enumerate(most)})
    assert allowed([int(assignment.role) for assignment in assignments])
    assert sum(gains[c.candidate, int(c.role)] for c in assignments) == pytest.approx(best)
