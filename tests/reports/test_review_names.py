"""Renaming, definitions and several frames on one target, on the page of `semisrl view`."""

import math

import pytest

from spacy_semisrl import SemisrlError, read, view

from browsers import eventually, in_both_browsers, opened
from support import disputed_records, marked, records

DEFINITIONS = """
instructions = "Leave <b>prepositions</b> out."
[Trade]
description = "A buyer buys a commodity."
roles = { Buyer = "who buys", Commodity = "what is bought" }
attributes = { scope = ["single deal", "running total"] }
[Strike]
description = "Workers stop work."
"""


@in_both_browsers
def test_a_rename_changes_every_row_and_nothing_else_and_is_undone_at_once(tab, tmp_path):
    given = records(
        "[Al](Byer) [bought](@Buy) [it](Goods).",
        "? [Bo](Byer) [got](@Get) a cart.",
        "[Cy](Byer) [bought](@Buy) [[hay](Wares)](Goods).",
        "[Di](Byer) [took](@Get) it.",
    )
    given[2].details["teacher"], given[2].complete = "some model", True
    given[2].frames[0].keys = {"id": 2**63 + 1, "n": math.inf, "note": '"role":"Byer",]}'}
    given[3].frames[0].details["seed"] = "seeds.roles:1"
    opened(tab, tmp_path, given)
    tab.name("a cart", "Goods", 1)
    before = tab.downloaded(tmp_path)
    other = tab.another().open((tmp_path / "page.html").as_uri())
    tab.set_filter("frame", "Get")
    for old, new, message in [
        ("Byer", "Buyer", "Renamed Byer to Buyer in 4 rows."),
        ("Get", "Buy", "Merged Get into Buy in 2 rows."),
        ("Wares", "Goods", "Merged Wares into Goods in 1 row."),
    ]:
        tab.click("#inventory button", old)
        tab.type(new, "Enter")
        assert tab.text("#message").startswith(message)
    tab.reload()
    found = tab.downloaded(tmp_path)
    assert [(f.frame, [r.role for r in f.roles]) for record in found for f in record.frames] == [
        *[("Buy", ["Buyer", "Goods"])] * 3,
        ("Buy", ["Buyer"]),
    ]
    assert found[2].teacher and found[2].frames[0].keys == given[2].frames[0].keys
    assert found[3].frames[0].is_projected
    eventually(lambda: other.rows() == tab.rows())
    tab.select("Al")
    assert tab.options() == ["1 Buyer", "2 Goods", "Buy"]
    tab.press("Escape", "u", "u", "u")
    assert tab.downloaded(tmp_path) == before


def test_a_role_can_be_renamed_in_one_frame_and_a_reset_keeps_the_new_name(tab, tmp_path):
    opened(tab, tmp_path, records("[Al](A0) [bought](@Buy) it.", "[Bo](A0) [left](@Go)."))
    tab.name("it", "A1")
    tab.click(".own .name", "A0")
    tab.click("#extras button", "Rename A0 everywhere")
    tab.type("Buyer", "ArrowDown", "Enter", "z")
    assert tab.rows() == ["[Al](Buyer) [bought](@Buy) it.", "[Bo](A0) [left](@Go)."]


@in_both_browsers
def test_definitions_give_the_names_and_two_events_share_a_target(tab, tmp_path):
    (tmp_path / "trade.toml").write_text(DEFINITIONS)
    given = records("Chile bought wheat and corn.", "[Peru](Byer) [bought](@Trade) rice.")
    opened(tab, tmp_path, given, definitions=tmp_path / "trade.toml")
    assert tab.text("#instructions") == "Leave <b>prepositions</b> out."
    assert tab.texts("#inventory .count:has(small) button") == ["Byer"]
    tab.select("bought")
    assert tab.options() == ["1 Trade", "2 Strike"]
    assert tab.texts("#options .meaning") == ["A buyer buys a commodity.", "Workers stop work."]
    tab.press("1")
    tab.select("wheat")
    assert tab.options()[:3] == ["1 Buyer", "2 Commodity", "Trade"]
    tab.type("Wares", "Enter")
    assert tab.text("#options") == "The definitions have no such name."
    tab.press("Control+a", "Delete", "2", "v", "2", "v")
    tab.type("run", "Enter")
    tab.select("bought")
    tab.press("@", "1")
    tab.name("corn", "com", 1)
    tab.click(".about button", "scope: not set", 1)
    tab.press("1")
    tab.reload()
    found = tab.downloaded(tmp_path)[0]
    assert marked(found) == [
        "Chile [bought](@Trade, status=negated) [wheat](Commodity) and corn.",
        "Chile [bought](@Trade) wheat and [corn](Commodity).",
    ]
    assert [frame.keys for frame in found.frames] == [
        {"status": "negated", "scope": "running total"},
        {"scope": "single deal"},
    ]
    tab.type("fStrike", "Enter")
    assert tab.downloaded(tmp_path)[0].frames[1].keys == {}


def test_a_status_attributes_and_a_persons_cue_outlast_a_decision(tab, tmp_path):
    given = records("[Al](Buyer) never [bought](@Buy) it", "Bo never [bought](@Buy) it")
    details = {"status": "negated", "cue": [3, 8], "event": 1}
    given[0].frames[0].details = details | {"score": 0.9, "attributes": {"scope": "deal"}}
    given[1].frames[0].details = details
    opened(tab, tmp_path, given)
    assert tab.texts(".about .set") == ["status: negated"] * 2
    tab.press("a")
    tab.name("it", "Goods", 1)
    guessed, own = (record.frames[0] for record in tab.downloaded(tmp_path))
    assert (guessed.keys, guessed.details) == ({"scope": "deal", "status": "negated"}, {})
    assert (own.status, own.cue, own.event) == ("negated", (3, 8), 1)
    tab.press("v", "1")
    own = tab.downloaded(tmp_path)[1].frames[0]
    assert (own.status, own.cue) == ("actual", None)


def test_with_a_base_what_a_student_disagrees_with_comes_first(tab, tmp_path, base):
    opened(tab, tmp_path, given := disputed_records(), base=base)
    assert tab.rows()[0] == "[Ivy](Goods) [bought](@Buy) [a hat](Buyer)."
    tab.click(".side button", "Take this")
    found = tab.downloaded(tmp_path)
    assert marked(found[-1]) == ["[Ivy](Buyer) [bought](@Buy) [a hat](Goods)."]
    assert not found[-1].teacher and found[:-1] == read(given[:-1])
    with pytest.raises(SemisrlError, match="no record is a teacher's"):
        view(records("Go."), base=base)
