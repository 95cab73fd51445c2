"""What a person types or clicks on the page is what the annotations get, and nothing else."""

import pytest

from spacy_semisrl import Record, expand, train

from browsers import in_both_browsers, opened
from support import SEEDS, marked, records, summary

DEAL = "[Ann](Seller) [sold](@Sale) [the boat](Goods) [to Bo](Buyer)."


@in_both_browsers
def test_after_a_selection_by_keys_every_letter_begins_a_name(tab, tmp_path):
    opened(tab, tmp_path, records("? a b c d e f g h i [paid](@Pay)"))
    names = ["recipient", "employer", "time", "place", "agent", "number", "x", "zone", "donor"]
    for at, name in enumerate(names):
        tab.press(*["ArrowRight"] * (at + 1))
        tab.type(name, "Enter")
    assert [role.role for role in tab.downloaded(tmp_path)[0].frames[0].roles] == names


@in_both_browsers
def test_what_is_typed_wins_over_a_completion_which_tab_takes(tab, tmp_path):
    lines = DEAL, "Al [hit](@Harmm) [Cy](Victimm) [now](time).", "? Di [sells](@?) old carts today."
    opened(tab, tmp_path, records(*lines))
    for old, new in ("Victimm", "Victim"), ("Harmm", "Harm"), ("time", "Time"):
        tab.click(".own .name", old)
        tab.type(new, "Enter")
    assert tab.rows()[1] == "Al [hit](@Harm) [Cy](Victim) [now](Time)."
    tab.name("sells", "Sell", 2)
    assert tab.rows()[2] == "Di [sells](@Sell) old carts today."
    tab.type("fsale", "Enter")
    tab.name("carts", "Good", 2)
    tab.select("Di", 2)
    tab.type("sel", "Tab")
    tab.name("today", "@Sell", 2)
    assert tab.rows()[2:] == [
        "[Di](Seller) [sells](@Sale) old [carts](Good) today.",
        "Di sells old carts [today](@Sell).",
    ]


@in_both_browsers
def test_a_role_gives_an_unnamed_target_only_a_frame_that_has_it(tab, tmp_path):
    unnamed = ["? Cy [left](@?) Rome.", "? Di [went](@?) home."]
    opened(tab, tmp_path, records(DEAL, "[Al](Traveller) [came](@Travel).", *unnamed))
    tab.name("Ann", "Owner")
    tab.name("Cy", "Traveller", 2)
    assert tab.text("#message") == "The frame is now Travel."
    tab.name("home", "Goal", 3)
    tab.name("Di", "Mover", 3)
    assert tab.rows()[2:] == [
        "[Cy](Traveller) [left](@Travel) Rome.",
        "[Di](Mover) [went](@frame?) [home](Goal).",
    ]


@in_both_browsers
def test_a_double_click_decides_one_row(tab, tmp_path):
    opened(tab, tmp_path, records(*(f"? {DEAL}".replace("Ann", f"No{n}") for n in range(7))))
    for action in ("accept", "reject", "noFrame"):
        tab.double_click(f"[data-action={action}]")
    assert tab.text("#counts") == "4 undecided, 2 accepted, 1 rejected"
    tab.select("No3", 3)
    tab.double_click("#options .name", "Buyer")
    assert tab.text("#counts").startswith("3 undecided") and not tab.is_shown("#palette")


@in_both_browsers
def test_a_role_of_two_pieces_keeps_both_as_it_is_corrected(tab, tmp_path):
    opened(tab, tmp_path, records("[A man](Theme) [came](@Going) in [who sang](+Theme) so well"))
    tab.press("ArrowRight", "Shift+ArrowRight")
    tab.type("Mover", "Enter")
    assert tab.rows() == ["[A man](Mover) [came](@Going) in [who sang](+Mover) so well"]
    tab.name("who so", "Mover")
    handle = tab.place(".handle.end[data-of='0'][data-piece='1']")
    tab.drag(handle, (tab.word("well")[0], handle[1]))
    assert tab.rows() == ["[A man](Mover) [came](@Going) in [who sang so well](+Mover)"]
    tab.name("in who", "Place")
    assert tab.rows() == ["[A man](Mover) [came](@Going) [in who](Place) sang so well"]
    assert tab.text("#message") == "Replaced Mover “who sang so well”."


@in_both_browsers
def test_a_frame_and_no_frame_never_lie_on_one_word(tab, tmp_path):
    predicted = records("Lee [hit](@-) Al.", "Cy [left](@-).")
    predicted[0].complete = True
    opened(tab, tmp_path, predicted, gold=records("[Lee](Agent) [hit](@Harm) Al.", "Cy left."))
    tab.press("j", "a")
    assert tab.text("#message") == "Took out “no frame” on “hit”."
    first, _ = tab.downloaded(tmp_path)
    assert marked(first) == ["[Lee](Agent) [hit](@Harm) Al."] and first.complete
    tab.press("k", "k", "z")
    assert tab.downloaded(tmp_path)[0] == first


@in_both_browsers
def test_a_name_keeps_its_number_and_may_begin_with_a_digit(tab, tmp_path):
    opened(tab, tmp_path, records(DEAL, "It [rained](@Rain).", "Cy [sold](@Sale) a b c d e f"))
    for word, name in ("a", "2nd_party"), ("b", "3D"), ("c", "90day"), ("d", " 1a"):
        tab.name(word, name, 2)
    assert tab.rows()[2] == "Cy [sold](@Sale) [a](2nd_party) [b](3D) [c](90day) [d](1a) e f"
    tab.click(".own .name", "3D")
    tab.press("Delete")
    tab.reload()
    tab.select("Cy", 2)
    roles = ["1 Seller", "2 Goods", "3 Buyer", "4 2nd_party", "6 90day", "7 1a"]
    assert tab.options() == [*roles, "Sale", "Rain"]
    tab.press("@")
    assert tab.options() == ["1 Sale", "2 Rain"]
    tab.press("Escape", "ArrowRight", "1", "u", "u")
    assert "(3D)" in tab.rows()[2] and "Seller" not in tab.rows()[2]


@in_both_browsers
def test_filters_count_their_rows_and_know_roles_forms_and_word_classes(tab, tmp_path):
    given = records(
        "We [went](@Going).",
        "The [government](@Leadership) fell.",
        "A [strike](@Strike).",
        "[We](Staff) [strike](@Strike).",
        "? [They](Staff) [struck](@Strike).",
        "? It [took over](@Leadership).",
    )
    given[2].frames[0].lemma, given[3].frames[0].lemma = "strike.n", "strike.v"
    opened(tab, tmp_path, given)
    rows = tab.rows()
    for name, value, expected in [
        ("lemma", "go", [0]),
        ("lemma", " Go.v", [0]),
        ("lemma", "strike", [2, 3, 4]),
        ("lemma", "strike.v", [3, 4]),
        ("lemma", "strike.n", [2]),
        ("lemma", "take_over.v", [5]),
        ("role", "Staff", [3, 4]),
    ]:
        tab.set_filter(name, value)
        assert tab.rows() == [rows[at] for at in expected]
        assert tab.text("#hits") == f"{len(expected)} of 6 rows"
        tab.set_filter(name, "")
    assert not tab.text("#hits")


@in_both_browsers
def test_on_a_phone_all_of_an_alignment_is_in_sight(tab, tmp_path, base):
    text = [Record("A small telecommunications company was acquired by the fund.")]
    tab.resize(360)
    opened(tab, tmp_path, expand(records(SEEDS[3]), text=text, base=base))
    too_wide = """() => [...document.querySelectorAll(".scrolls, .alignment td")].filter((part) =>
      part.getBoundingClientRect().right > innerWidth || part.scrollWidth > part.clientWidth)"""
    assert len(tab.texts(".alignment td")) == 12 and tab.js(f"() => ({too_wide})().length") == 0


@pytest.mark.slow
@in_both_browsers
def test_a_frame_that_only_undecided_projections_have_is_learned(tab, tmp_path, base):
    texts = ["The fund acquired two banks.", "Al acquired Bolt.", "Cy punched Di in the arm."]
    projected = expand(records(SEEDS[0], SEEDS[3]), text=map(Record, texts), base=base)
    opened(tab, tmp_path, projected)
    tab.set_filter("frame", "Cause_harm")
    tab.press("a")
    assert sum(f.is_projected for r in tab.downloaded(tmp_path) for f in r.frames) == 2
    nlp = train(tmp_path / "reviewed.jsonl", base="en_core_web_sm", folds=0)
    assert summary(nlp("The bank acquired a farm.")) == [
        ("Acquisition", [("Buyer", "The bank"), ("Goods", "a farm")])
    ]
