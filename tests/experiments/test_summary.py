import pytest

from spacy_semisrl.experiments.methods import Setting
from spacy_semisrl.experiments.summary import means, with_savings
from spacy_semisrl.experiments.tuning import tune


def row(method, size, f1):
    return {"method": method, "annotated_frames": size, "f1": f1}


@pytest.mark.parametrize(
    ("f1", "worth", "bound"),
    [
        (50, 100, None),
        (55, 200, None),
        (59.5, 373, None),
        (65, 800, "at least"),
        (9, 100, "at most"),
    ],
)
def test_savings_are_read_off_the_curve_of_the_same_preset(f1, worth, bound):
    curve = [row("fast", 100, 50), row("fast", 400, 60), row("fast", 800, 59), row("paper", 9, 56)]
    *_, found = with_savings([*curve, row("fast-text", 100, f1)])
    assert (found["worth"], found["saved"], found["bound"]) == (worth, worth - 100, bound)


def test_draws_that_agree_are_significant_together():
    def run(right):
        scores = dict.fromkeys(["precision", "recall", "f1"], 10 * right)
        sizes = dict.fromkeys(["annotated_frames", "annotated_roles", "training_frames"], 5)
        return sizes | {"roles": scores, "by_target": [[int(n < right), 1, 1] for n in range(10)]}

    runs = {Setting("fast", 1): [run(2), run(4)], Setting("fast-text", 1, 2): [run(6), run(8)]}
    alone, grown = means(runs)
    assert (alone["f1"], alone["sd"], alone["gain"]) == (30, 14.14, None)
    assert (grown["gain"], grown["gain_sd"], grown["significant"]) == (40, 0, True)
    # All of 4, or of 8, tosses must fall the same way.
    assert grown["p_by_draw"] == pytest.approx([2 / 2**4] * 2, abs=0.01)
    assert grown["p"] == pytest.approx(2 / 2**8, abs=0.003)


def test_tuning_finds_a_peak_within_its_budget():
    found = tune(lambda s: -((s.A - 2.5) ** 2) - (s.B - 1.2) ** 2 - (s.a - 0.2) ** 2, 60)
    assert [found["best"][name] for name in "ABa"] == pytest.approx([2.5, 1.2, 0.2], abs=0.05)
    assert len(tune(lambda s: s.A, 5)["tried"]) <= 5
