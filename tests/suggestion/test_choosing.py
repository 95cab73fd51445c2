"""The order of a person's sentences. tests/teaching/test_choosing.py has which are chosen."""

from hypothesis import given
from hypothesis import strategies as st

from spacy_semisrl.suggestion.choosing import reserved, with_random_part


def pattern(were_random, count=9):
    order = with_random_part(range(50), range(50, 99), were_random)
    return "".join("cr"[is_random] for _, is_random in order)[:count]


def test_every_third_is_random_and_a_shortfall_is_made_up_in_every_second():
    assert pattern([]) == "ccrccrccr"
    assert pattern([False] * 5) == "rcrcrcrcc"
    assert pattern([False] * 99 + [True]) == "crcrcrcrc"
    assert pattern([True] * 99) == "ccccccccc"


@given(st.integers(0, 900), st.lists(st.booleans()))
def test_each_sentence_comes_once_and_the_random_ones_in_their_order(count, were_random):
    random = reserved(range(count), 30)
    order = list(with_random_part(range(len(random), count), random, were_random))
    assert sorted(at for at, _ in order) == list(range(count))
    assert [at for at, is_random in order if is_random] == list(random)
    assert min(count, 30) // 3 <= len(random) <= count / 3
