"""Merging mentions of one event. The sentences and labels are model-written."""

import pytest

from spacy_semisrl import table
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
        "[Acme](Buyer) [bought](@Buy) [in May](Time).",
        "[Acme](Buyer) [rented](@Rent) [the unit](Goods).",
        "The [purchase](@Buy) was dear.",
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
