import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment, linprog

from spacy_semisrl import SemisrlError
from spacy_semisrl.projection.similarity import Aligner, Profile, Similarity

PAPER = Similarity(1.76, 0.41, 0.67)
TYPES = {"subj": "s", "dobj": "o", "iobj": "o", "in": "p", "on": "p", "at": "p"}
VECTORS = np.random.default_rng(0).normal(size=(600, 3)).astype("f")
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)
VECTORS[0] = 0


def vectors(words):
    return VECTORS[list(map(int, words))]


def profile(passive, arguments):
    relations = [relation for _, relation in arguments]
    words = [str(word) for word, _ in arguments]
    return Profile(passive, words, relations, [TYPES[relation] for relation in relations])


def gains_by_the_paper(seed, instance, similarity):
    gains = np.zeros((len(seed.lemmas), len(instance.lemmas)))
    for i, j in np.ndindex(gains.shape):
        syn = similarity.a if seed.types[i] == instance.types[j] else 0
        syn = 1 if seed.relations[i] == instance.relations[j] else syn
        one, other = vectors([seed.lemmas[i], instance.lemmas[j]])
        sem = 1 if seed.lemmas[i] == instance.lemmas[j] else one @ other
        gains[i, j] = similarity.A * syn * (seed.passive == instance.passive) + sem - similarity.B
    return gains


def by_assignment(gains):
    gains = np.maximum(gains, 0)
    return gains[linear_sum_assignment(gains, maximize=True)].sum()


def by_linear_program(gains):
    m, n = gains.shape
    if not gains.size:
        return 0
    once_each = np.vstack([np.kron(np.eye(m), np.ones(n)), np.tile(np.eye(n), m)])
    return -linprog(-gains.ravel(), once_each, np.ones(m + n), bounds=(0, 1)).fun


def check(seeds, instances, similarity, solve):
    scores, partners, gains, starts = Aligner(seeds, similarity, vectors).align(instances)
    for row, column in np.ndindex(scores.shape):
        matrix = gains_by_the_paper(seeds[column], instances[row], similarity)
        columns = slice(starts[column], starts[column + 1])
        pairs = [(i, j) for i, j in enumerate(partners[row, columns]) if j >= 0]
        assert len({j for _, j in pairs}) == len(pairs)
        assert all(matrix[pair] > -1e-6 for pair in pairs)
        totals = [scores[row, column], gains[row, columns].sum(), sum(matrix[p] for p in pairs)]
        assert totals == pytest.approx([solve(matrix)] * 3, abs=1e-4)


arguments = st.tuples(st.integers(0, 6), st.sampled_from(sorted(TYPES)))
profiles = st.lists(
    st.builds(profile, st.booleans(), st.lists(arguments, max_size=8)), min_size=1, max_size=3
)
similarities = st.just(PAPER) | st.builds(
    Similarity, st.floats(-1, 3), st.floats(-1, 2), st.floats(0, 1)
)


@pytest.mark.parametrize("solve", [by_assignment, by_linear_program])
@given(profiles, profiles, similarities)
def test_the_alignment_is_optimal(solve, seeds, instances, similarity):
    check(seeds, instances, similarity, solve)


def test_it_is_exact_at_any_size():
    random = np.random.default_rng(1)

    def large(size):
        relations = random.choice(sorted(TYPES), size).tolist()
        return profile(False, list(zip(random.integers(600, size=size), relations, strict=True)))

    check([large(70), large(1)], [large(300), large(70), large(20)], PAPER, by_assignment)


@pytest.mark.parametrize(
    ("passive", "relation", "score"),
    [(False, "in", 2.35), (False, "on", 1.7692), (False, "subj", 0.59), (True, "in", 0.59)],
)
def test_the_papers_values(passive, relation, score):
    aligner = Aligner([profile(False, [(1, "in")])], PAPER, vectors)
    assert aligner.align([profile(passive, [(1, relation)])]).scores[0, 0] == pytest.approx(score)


def test_senseless_weights_are_refused():
    with pytest.raises(SemisrlError, match="finite"):
        Similarity(float("nan"), 0.41, 0.67)


def test_vectors_that_are_not_finite_are_refused():
    aligner = Aligner([profile(False, [(1, "in")])], PAPER, lambda words: vectors(words) * np.nan)
    with pytest.raises(SemisrlError, match="not finite"):
        aligner.align([profile(False, [(2, "in")])])
