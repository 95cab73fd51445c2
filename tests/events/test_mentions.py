"""Merging mentions of one event. The sentences and labels are model-written."""

import pytest

from spacy_semisrl import table
from spacy_semisrl.events.mentions.linking import EventLinker
from spacy_semisrl.formats.documents import one_document
from spacy_semisrl.util.diagnostics import Diagnostics

from support import records

FIRST = "[Acme Corp](Buyer) [bought](@Buy) [a frozen foods unit](Goods) [for $5](Price)."


def article(*lines):
    return one_document(records(*lines), Diagnostics())


def test_mentions_share_a_row_that_has_all_their_roles():
    record = article(
        "[ACME &lt;ACM>](Buyer) [BUYS](@Buy) [FOODS UNIT](Goods)",
        FIRST,
        "Shares rose.",
        "[It](Buyer) [acquired](@Buy) [the unit](Goods) [in May](Time).",
    )
    record.frames[2].roles[0].referent = record.frames[1].roles[0].spans[0]
    assert len(table([record])) == 3
    (row,) = table([record], merge=True)
    assert [row[name] for name in ("Buyer", "Goods", "Price", "Time", "mentions")] == [
        *("Acme Corp", "a frozen foods unit", "for $5", "in May", 3)
    ]
    assert row["sentence"].endswith("for $5. It acquired the unit in May.")


@pytest.mark.parametrize(
    "other",
    [
        "[Acme](Buyer) [bought](@Buy) [a mill](Goods).",
        "[Acme](Buyer) [bought](@Buy) [a unit](Goods) [for $6](Price).",
        "[Acme](Buyer) [bought](@Buy) [another frozen foods unit](Goods).",
        "[Bolt](Buyer) [bought](@Buy) [a frozen foods unit](Goods) [for $5](Price).",
        "[Acme](Seller) [sold](@Buy) [in May](Time).",
        "It made another [purchase](@Buy).",
        "Someone [bought](@Buy) [in May](Time).",
        "[Acme](Buyer) [rented](@Rent) [the unit](Goods).",
    ],
)
def test_what_may_be_another_event_stays(other):
    assert len(table([article(FIRST, other)], merge=True)) == 2


def test_statuses_and_records_are_never_mixed_and_an_unclear_mention_stays():
    record = article(FIRST, FIRST)
    record.frames[0].details["status"] = "negated"
    assert len(table([record], merge=True)) == len(table(records(FIRST, FIRST), merge=True)) == 2
    unclear = article(FIRST, FIRST.replace("$5", "$6"), "[Acme's](Buyer) [purchase](@Buy)")
    assert len(table([unclear], merge=True)) == 3


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FIRST, "The [purchase](@Buy) was dear."),
        (FIRST, "[The company](Buyer) [bought](@Buy) [it](Goods) [in May](Time)."),
        ("[Dockers](Who) [struck](@Strike).", "The [strike](@Strike) began [on May 4](When)."),
        ("[Commodity Credit Corporation](Buyer) [bought](@Buy).", "[CCC](Buyer) [paid](@Buy)."),
        ("[China](Buyer) [bought](@Buy) [corn](Goods).", "A [Chinese](Buyer) [purchase](@Buy)."),
    ],
)
def test_later_mentions_join_their_event(first, second):
    assert [row["mentions"] for row in table([article(first, second)], merge=True)] == [2]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[Dockers](Who) [struck](@E).", "The [strike](@E) by [the miners](Who) ended."),
        ("[Iran](Who) [bought](@E) [corn](What).", "[Iraq](Who) [bought](@E) [corn](What)."),
        (
            "[Norbank](Who) [cut](@E) [its prime rate](What) to [8 pct](New).",
            "[Norbank](Who) [cut](@E) [its base rate](What) to [8 pct](New).",
        ),
        ("[Peru](Who) [bought](@E) [corn](What).", "[Peru](Who) [bought](@E) [rice](What)."),
    ],
)
def test_one_role_that_differs_keeps_two_events_apart(first, second):
    assert len(table([article(first, second)], merge=True)) == 2


def test_the_first_sentence_may_tell_its_headline_in_other_words():
    headline = "[PORT WORKERS](Who) CALL [STRIKE](@E)"
    story = "[Crane drivers](Who) called a [strike](@E) for [May 4](When)."
    assert len(table([article(headline, story)], merge=True)) == 1
    assert len(table([article(headline, "Ships waited.", story)], merge=True)) == 2


def test_a_verb_after_its_auxiliary_does_not_refer_back():
    lines = "Its members have [struck](@E, status=actual).", "The [strike](@E, status=possible)."
    assert [row["status"] for row in table([article(*lines)], merge=True)] == ["actual"]


@pytest.mark.parametrize(("exact", "rows"), [(1_215_000, 1), (1_300_000, 2)])
def test_values_may_be_rounded(exact, rows):
    record = article("It [bought](@E) [1.2 mln t](Q).", f"It [bought](@E) [{exact:,} t](Q).")
    for frame, value in zip(record.frames, (1_200_000, exact), strict=True):
        frame.roles[0].value = value
    assert len(table([record], merge=True)) == rows


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        (["ACME [BUYS](actual) MILL", "It will [buy](possible)."], "possible"),
        (["It will [buy](possible).", "The [sale](actual) is big."], "possible"),
        (["It may [buy](possible).", "The [sale](actual) closed."], "actual"),
        (["It may [buy](possible).", "The [sale](negated) is off."], "negated"),
        (["It [bought](actual).", "The [sale](possible) may pay."], "actual"),
    ],
)
def test_the_status_of_an_event(lines, status):
    record = article(*(line.replace("](", "](@E, status=") for line in lines))
    for frame in record.frames:
        frame.details["attributes"] = {"seen as": frame.status}
    (row,) = table([record], merge=True)
    assert row["status"] == row["seen as"] == status


def test_the_key_event_decides():
    lines = FIRST, FIRST, "[Bolt](Buyer) [bought](@Buy) [in May](Time)."
    record = article(*lines)
    for frame, event in zip(record.frames, "aba", strict=True):
        frame.keys["event"] = event
    found = table([record], merge=True)
    assert [(row["event"], row["Time"]) for row in found] == [("a", "in May"), ("b", None)]


def test_training_moves_the_priors_and_survives_storing():
    def story(first, second, events=(None, None)):
        record = article(f"[{first}](Tool) [hit](@E) it.", f"[{second}](Tool) [hit](@E) too.")
        for frame, event in zip(record.frames, events, strict=True):
            frame.keys["event"] = event
        return record

    linker = EventLinker.fit([story("worms", "spam", (7, 7))] * 10)
    linker = EventLinker.from_state(linker.to_state())
    assert EventLinker().numbers(story("bots", "mails")) == [1, 2]
    assert linker.numbers(story("bots", "mails")) == [1, 1]
