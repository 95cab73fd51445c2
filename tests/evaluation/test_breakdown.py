from dataclasses import replace

from spacy_semisrl import evaluate

from release import write_release
from support import records, run

GOLD = records(
    "[The man](Buyer) [who](+Buyer) [bought](@Buying) [it](Goods) [today](Time).",
    "[Ann](Seller) [sold](@Selling) it.",
    "[Bo](Seller) [sold](@Selling) it.",
)
PREDICTED = records(
    "[The man](Buyer) who [bought](@Buying) [it](Goods) [today](Time).",
    "[Ann](Buyer) [sold](@Buying) it.",
    "Bo sold it.",
)
FRAMES = {"Buying": (["Buyer", "Goods"], []), "Selling": (["Seller"], [])}


def counts(scores):
    return scores["right"], scores["predicted"], scores["gold"]


def test_each_step_by_itself_with_core_weights_and_for_each_name(tmp_path):
    scores = evaluate(GOLD, PREDICTED, definitions=write_release(tmp_path, {}, FRAMES))
    assert counts(scores["roles"]) == (3, 4, 6)
    # The Buyer lacks a piece, and Time is no core role.
    assert counts(scores["core_weighted"]) == (1.5, 3.5, 4.5)
    separately = scores["separately"]
    assert [counts(tally) for tally in separately.values()] == [
        (1, 2, 2),
        (3, 3, 4),
        (1.5, 2.5, 2.5),
    ]
    assert counts(scores["per_frame"]["Selling"]["frames"]) == (0, 0, 2)
    assert counts(scores["per_frame"]["Buying"]["roles"]) == (3, 4, 4)
    assert counts(scores["per_role"]["Buyer"]) == (1, 2, 2)
    assert sum(tally["gold"] for tally in scores["per_role"].values()) == scores["roles"]["gold"]


def test_without_definitions_only_numbered_roles_are_known_to_be_core():
    assert evaluate(GOLD, PREDICTED)["core_weighted"] is None
    (gold,) = records("[We](ARG0) [left](@leave.01) [early](ARGM-TMP).")
    assert counts(evaluate([gold], [replace(gold)])["core_weighted"]) == (1.5, 1.5, 1.5)


def test_the_tables_say_what_was_given(tmp_path):
    (path := tmp_path / "a.roles").write_text("[Ann](Seller) [sold](@Selling) it.")
    for per, name in ("frame", "Selling"), ("role", "Seller"):
        printed = run("evaluate", path, path, "--per", per).stdout
        assert name in printed and "Given as gold: nothing" in printed
