"""The work on a page of `semisrl view` survives reloads, other tabs and a full storage."""

import json

import pytest

from spacy_semisrl import read

from browsers import eventually, opened
from support import ROOT, marked, records

LINES = ["? [Ann](Seller) [sold](@Sale) the boat.", "? [Bo](Seller) [sold](@Sale) a cart."]
STORED = ROOT / "tests" / "stored" / "page"
FILL_STORAGE = """() => {
  for (let size = 1 << 22, number = 0; size; ) {
    try { localStorage.setItem(`f${number++}`, "x".repeat(size)); } catch { size >>= 1; }
  }
}"""


def two_tabs(tab, folder):
    opened(tab, folder, records(*LINES))
    return tab, tab.another().open((folder / "page.html").as_uri())


def test_undo_and_redo_outlast_a_reload_and_a_row_can_be_reset(tab, tmp_path):
    opened(tab, tmp_path, records(*LINES))
    before = tab.rows()
    tab.name("the boat", "Goods")
    after = tab.rows()
    tab.press("r")
    tab.reload()
    tab.press("u", "Control+z")
    assert tab.rows() == before != after
    tab.reload()
    tab.press("y")
    assert tab.rows() == after and tab.text("#counts") == "1 undecided, 1 accepted, 0 rejected"
    tab.press("z")
    assert tab.rows() == before and tab.text("#counts").startswith("2 undecided")
    tab.press("u")
    assert tab.rows() == after


def test_another_tabs_change_does_not_disturb_the_open_palette(tab, tmp_path):
    one, other = two_tabs(tab, tmp_path)
    one.select("the boat")
    one.type("Go")
    other.click(".own .name", "Seller")
    other.type("Owner", "Enter")
    eventually(lambda: "Owner" in one.rows()[0])
    one.type("ods", "Enter")
    one.reload()
    assert marked(one.downloaded(tmp_path)[0]) == ["[Ann](Owner) [sold](@Sale) [the boat](Goods)."]


def test_undo_leaves_the_other_tabs_work(tab, tmp_path):
    one, other = two_tabs(tab, tmp_path)
    one.press("a", "r")
    eventually(lambda: other.text("#counts").startswith("0 undecided"))
    other.press("u")
    assert other.text("#message") == "There is nothing to undo."
    other.name("the boat", "Goods")
    eventually(lambda: "Goods" in one.rows()[0])
    one.press("u", "u")
    assert "Another tab" in one.text("#message")
    assert [marked(record)[0] for record in one.downloaded(tmp_path)] == [
        "[Ann](Seller) [sold](@Sale) [the boat](Goods).",
        LINES[1],
    ]


def test_the_warning_of_a_full_storage_stays_until_all_is_kept(tab, tmp_path):
    opened(tab, tmp_path, records(*LINES))
    tab.js(FILL_STORAGE)
    tab.press("a", "j", "k", "ArrowRight", "Escape")
    assert "storage is full" in tab.text("#warning") and tab.texts(".unsaved") == ["not saved"]
    assert not tab.downloaded(tmp_path)[0].frames[0].is_unchecked
    tab.js("() => localStorage.clear()")
    tab.press("j", "r")
    assert not tab.is_shown("#warning")
    tab.reload()
    assert tab.text("#counts") == "0 undecided, 1 accepted, 1 rejected"


@pytest.mark.parametrize("name", ["released", "later"])
def test_work_of_version_1_opens_and_can_be_taken_back(tab, tmp_path, name):
    """The files hold what Chromium kept of two earlier pages, with a null span in the last row."""
    given = read(STORED / "annotations.jsonl")
    opened(tab, tmp_path, given, gold=read(STORED / "gold.jsonl"))
    kept = json.loads((STORED / f"version-1-{name}.json").read_text())
    tab.js("(kept) => Object.entries(kept).forEach((pair) => localStorage.setItem(...pair))", kept)
    tab.reload()
    found = tab.downloaded(tmp_path)
    assert [[(f.frame, len(f.roles)) for f in record.frames] for record in found[:3]] == [
        [("Acquisition", 2)],
        [("Sale", 1), ("Raining", 1)],
        [("Sale", 1)],
    ]
    assert not any(f.is_projected or f.is_unchecked for record in found for f in record.frames)
    tab.click(".about")
    tab.press("z")
    tab.reload()
    assert tab.downloaded(tmp_path)[0].frames == given[0].frames


def test_work_of_version_2_opens_and_can_be_renamed(tab, tmp_path):
    """The file holds what Chromium kept of a page on which three rows were changed."""
    opened(tab, tmp_path, read(STORED / "annotations.jsonl"), gold=read(STORED / "gold.jsonl"))
    kept = json.loads((STORED / "version-2.json").read_text())
    tab.js("(kept) => Object.entries(kept).forEach((pair) => localStorage.setItem(...pair))", kept)
    tab.reload()
    tab.click("#inventory b", "Sale")
    tab.type("Selling", "Enter")
    tab.reload()
    assert [marked(record) for record in tab.downloaded(tmp_path)] == [
        ["[The fund](Buyer) [acquired](@Acquisition) [two banks](Acquired)."],
        ["[Bo](Seller) [sold](@Selling) [a cart](Goods) and left."],
    ]
    assert tab.js("(keys) => keys.map((key) => localStorage[key])", [*kept]) == [*kept.values()]


@pytest.mark.slow
def test_any_actions_outlast_a_reload_download_whole_and_can_all_be_undone(tab, tmp_path):
    given = records(*LINES, "It rained all day.", "? Cy [left](@?) at noon.")
    opened(tab, tmp_path, given)
    first, untouched = tab.rows(), tab.downloaded(tmp_path)
    tab.act_at_random(0, 150)
    edited = tab.rows()
    tab.reload()
    assert tab.rows() == edited != first and tab.downloaded(tmp_path) != untouched
    tab.press(*"u" * tab.js("() => undoHistory.done.length"))
    assert tab.rows() == first and tab.downloaded(tmp_path) == untouched
