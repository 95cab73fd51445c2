import pytest

from spacy_semisrl import SemisrlError, evaluate

from support import records

GOLD = "[Lee](Agent) [hit](@Harm) [the boy](Victim), and ran."


def counts(gold, predicted, level="roles", complete=False, **options):
    truth, guess = records(gold)[0], records(*predicted)[0]
    guess.frames = [frame for record in records(*predicted) for frame in record.frames]
    truth.complete = complete
    scores = evaluate([truth], [guess], **options)[level]
    return scores["right"], scores["predicted"], scores["gold"]


@pytest.mark.parametrize(
    ("predicted", "exact", "head"),
    [
        (GOLD, (2, 2, 2), (2, 2, 2)),
        ("[Lee](Agent) [hit](@Harm) [the boy,](Victim) and ran.", (2, 2, 2), (2, 2, 2)),
        ("[Lee](Agent) [hit](@Harm) the [boy](Victim), and ran.", (1, 2, 2), (2, 2, 2)),
        ("[Lee](Victim) [hit](@Harm) the boy, and ran.", (0, 1, 2), (0, 1, 2)),
        (GOLD.replace("Harm", "Impact"), (0, 2, 2), (0, 2, 2)),
        ("Lee hit the boy, and ran.", (0, 0, 2), (0, 0, 2)),
        ("[[Lee](Agent)](Agent) [hit](@Harm) the boy, and ran.", (1, 2, 2), (1, 2, 2)),
    ],
)
def test_roles(predicted, exact, head):
    assert counts(GOLD, [predicted]) == exact
    assert counts(GOLD, [predicted], match="head") == head


def is_exact_match(text, gold, predicted):
    lines = (f"[Cost](@Cost) {text.replace(words, f'[{words}](A)')}" for words in (gold, predicted))
    return counts(next(lines), list(lines)) == (1, 1, 1)


# With full-width, small and Arabic forms, a double prime, and the recent sign of the Saudi riyal
@pytest.mark.parametrize("sign", "%‰‱#&@§¶$€£¥₹°+\uff05\ufe6a\uff03\uff20\u066a\u2033\u20c1")
def test_a_sign_that_stands_for_a_word_is_not_trimmed(sign):
    assert not is_exact_match(f"5{sign}.", f"5{sign}", "5")
    assert not is_exact_match(f"{sign}5.", f"{sign}5", "5")
    assert is_exact_match(f"({sign}5{sign}).", f"{sign}5{sign}", f"({sign}5{sign}).")


@pytest.mark.parametrize("number", ["-5", ".5", "-.5"])
def test_the_minus_or_point_of_a_number_is_not_trimmed(number):
    assert not is_exact_match(f"({number})", number, "5")
    assert is_exact_match(f"({number})", number, f"({number})")


@pytest.mark.parametrize("marked", ["``5''", "“5”", "(5),", "- 5 -", "--5", "...5…", "¿5?", "5。"])
def test_punctuation_is_trimmed(marked):
    assert is_exact_match(marked, "5", marked)


def test_rates_are_in_per_cent():
    scores = evaluate(records(GOLD), records("[Lee](Agent) [hit](@Harm) the boy, and ran."))
    assert [scores["roles"][name] for name in ("precision", "recall", "f1")] == [100, 50, 66.67]


def test_each_piece_counts_and_a_null_instantiation_does_not():
    gold = "[A man](Theme) [came](@Go) [who sang](+Theme).[](Goal)"
    assert counts(gold, ["[A man](Theme) [came](@Go) who sang."]) == (1, 1, 2)


@pytest.mark.parametrize(("complete", "expected"), [(False, (1, 1, 1)), (True, (1, 2, 1))])
def test_unmarked_targets_count_only_in_complete_gold(complete, expected):
    predicted = [GOLD, "Lee hit the boy, and [ran](@Move)."]
    assert counts(GOLD, predicted, "frames", complete) == expected


def test_a_frame_on_a_negative_target_is_wrong():
    assert counts("She [got](@-) it.", ["[She](Buyer) [got](@Buy) it."]) == (0, 1, 0)


def test_unknown_roles_are_not_scored():
    (gold,) = records(GOLD)
    gold.frames[0].roles = None
    scores = evaluate([gold], records(GOLD))
    assert (scores["frames"]["right"], scores["roles"]["predicted"]) == (1, 0)


@pytest.mark.parametrize(("head", "right"), [((12, 15), 2), ((8, 11), 1)])
def test_gold_on_head_words_is_matched_by_head(head, right):
    (predicted,) = records(GOLD)
    predicted.frames[0].roles[1].head = head
    scores = evaluate(records(GOLD.replace("[the boy]", "the [boy]")), [predicted])
    assert (scores["match"], scores["roles"]["right"]) == ("head", right)


@pytest.mark.parametrize(
    ("predicted", "cause"),
    [
        ([GOLD.replace("boy", "man")], "differ from offset 12"),
        ([GOLD, GOLD], "gold ones end after 1"),
    ],
)
def test_other_texts_are_refused(predicted, cause):
    with pytest.raises(SemisrlError, match=cause):
        evaluate(records(GOLD), records(*predicted))
