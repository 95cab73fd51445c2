"""The level `rows`, and B³. The sentences and labels are model-written."""

from dataclasses import replace

import pytest

from spacy_semisrl import FrameAnnotation, Record, evaluate
from spacy_semisrl.evaluation.events import score_events

from support import records

WHEAT = "[Chile](Buyer) [bought](@Trade) [5 t](Amount) of [wheat](Good) and 6 t of corn."
CORN = "[Chile](Buyer) [bought](@Trade) 5 t of wheat and [6 t](Amount) of [corn](Good)."
CROSSED = (
    "[Chile](Buyer) [bought](@Trade) [5 t](Amount) of wheat and 6 t of [corn](Good).",
    "[Chile](Buyer) [bought](@Trade) 5 t of [wheat](Good) and [6 t](Amount) of corn.",
)


def sentence(*lines):
    found = records(*lines)
    return replace(found[0], frames=[record.frames[0] for record in found])


def counts(gold, predicted, level):
    scores = evaluate([gold], [predicted])[level]
    return scores["right"], scores["predicted"], scores["gold"]


@pytest.mark.parametrize(
    ("predicted", "rows", "roles"),
    [
        ((CORN, WHEAT), (2, 2, 2), (5, 5, 5)),
        ((CORN,), (1, 1, 2), (3, 3, 5)),
        (CROSSED, (0, 2, 2), (5, 5, 5)),
        ((WHEAT, WHEAT, CORN), (2, 3, 2), (5, 5, 5)),
        ((WHEAT, CORN.replace("[Chile](Buyer)", "Chile")), (1, 2, 2), (5, 5, 5)),
    ],
)
def test_the_events_of_one_target_are_rows_of_their_own(predicted, rows, roles):
    gold, guess = sentence(WHEAT, CORN), sentence(*predicted)
    assert (counts(gold, guess, "rows"), counts(gold, guess, "roles")) == (rows, roles)
    assert counts(gold, guess, "targets") == (1, 1, 1)


@pytest.mark.parametrize(
    ("marked", "right"),
    [
        ({}, 1),
        ({"status": "actual", "scope": "deal", "note": "x"}, 1),
        ({"status": "negated"}, 0),
        ({"scope": "total"}, 0),
    ],
)
def test_a_row_needs_the_status_and_attributes_that_the_gold_has(marked, right):
    gold, guess = sentence(WHEAT), sentence(WHEAT)
    gold.frames[0].keys = marked
    guess.frames[0].details = {"status": "actual", "attributes": {"scope": "deal"}}
    assert counts(gold, guess, "rows") == (right, 1, 1)


def test_events_are_the_measure_of_train():
    gold = sentence("It [was sold](@Sale) and went.", "It was sold and [went](@Go).")
    guess = sentence("It was [sold](@Sale) and went.", "It was sold and [went](@Sale).")
    assert counts(gold, guess, "frames") == (0, 2, 2)
    assert counts(gold, guess, "events") == (1, 2, 2)
    assert tuple(vars(score_events([(gold, guess)])[0]).values()) == (1, 2, 2)


def grouped(events):
    frames = [
        FrameAnnotation("E", [(at, at + 1)], [], keys={"event": event})
        for at, event in enumerate(events)
        if event != " "
    ]
    return Record("x" * len(events), frames, complete=True)


@pytest.mark.parametrize(
    ("gold", "predicted", "precision", "recall"),
    [
        # The two examples of Bagga and Baldwin (1998), who give 16/21 and 7/12
        ("aaaaabbccccc", "aaaaabbbbbbb", 76.19, 100),
        ("aaaaabbccccc", "aaaaabbaaaaa", 58.33, 100),
        ("aaab", [None] * 4, 100, 50),
        ("aa ", "a a", 25, 25),
    ],
)
def test_b_cubed(gold, predicted, precision, recall):
    scores = evaluate([grouped(gold)], [grouped(predicted)])["coreference"]
    assert (scores["precision"], scores["recall"]) == (precision, recall)


def test_there_is_no_b_cubed_where_the_gold_has_no_events():
    assert evaluate([sentence(WHEAT)], [sentence(WHEAT)])["coreference"] is None
