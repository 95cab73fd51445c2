from itertools import product

import numpy as np
import pytest

from spacy_semisrl import Record, SemisrlError, evaluate
from spacy_semisrl.evaluation.significance import p_value

from support import records

RIGHT = "[Lee](Agent) [hit](@Harm) [John](Victim)."
WRONG = "[Lee](Victim) [hit](@Harm) [John](Agent)."


def f1(rows):
    right, predicted, gold = rows.sum(axis=0)
    return 2 * right / (predicted + gold)


@pytest.mark.parametrize("seed", range(5))
def test_the_p_value_is_that_of_trying_every_shuffle(seed):
    generator = np.random.default_rng(seed)
    gold = generator.integers(1, 4, 10)
    first, second = (
        np.stack([right, right + generator.integers(0, 2, 10), gold], axis=1)
        for right in (generator.binomial(gold, 0.8), generator.binomial(gold, 0.5))
    )
    swaps = (np.array(swap)[:, None] for swap in product([False, True], repeat=10))
    gaps = [abs(f1(np.where(s, second, first)) - f1(np.where(s, first, second))) for s in swaps]
    exact = np.mean(np.array(gaps) >= gaps[0] - 1e-12)
    assert p_value(first, second) == pytest.approx(exact, abs=0.015)


def test_evaluate_tests_the_difference():
    gold, half = records(*[RIGHT] * 12), records(*[RIGHT, WRONG] * 6)
    other = evaluate(gold, gold, against=half)["against"]
    assert other["roles"]["f1"] == other["roles"]["difference"] == 50
    assert other["roles"]["p"] == pytest.approx(2 / 2**6, abs=0.006)
    assert (other["frames"]["difference"], other["frames"]["p"]) == (0, 1)
    assert evaluate(gold, half, against=gold)["against"]["roles"]["difference"] == -50


def test_the_targets_of_one_long_record_are_shuffled_apart():
    def joined(lines):
        whole = Record("")
        for record in records(*lines):
            (frame,), shift = record.frames, len(whole.text)
            for pieces in (frame.target, *(role.spans for role in frame.roles)):
                pieces[:] = [(start + shift, end + shift) for start, end in pieces]
            whole.text += record.text + " "
            whole.frames.append(frame)
        return whole

    gold = joined([RIGHT] * 20)
    assert evaluate(gold, gold, against=joined([WRONG] * 20))["against"]["roles"]["p"] < 0.001


def test_the_other_predictions_must_be_of_the_same_texts():
    with pytest.raises(SemisrlError, match="texts differ"):
        evaluate(records(RIGHT), records(RIGHT), against=records("Bo [hit](@Harm) Al."))
