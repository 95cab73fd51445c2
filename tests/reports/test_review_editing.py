"""Correcting on the page of `semisrl view`, with keys and the mouse."""

from browsers import opened
from support import marked, records

DEAL = "? [Ann](Seller) [sold](@Sale) [the boat](Goods) [to Bo](Buyer)."
SHOWN = "[Ann](Seller) [sold](@Sale) [the boat](Goods) [to Bo](Buyer)."
UNTOUCHED = "2 undecided, 0 accepted, 0 rejected"


def test_every_correction_by_keys_and_clicks(tab, tmp_path):
    given = records(
        "? 😀 The old Zoë [sued](@?) him for fraud.",
        "? [She](Buyer) [acquired](@Buy) [a taste](Goods).",
        "? [Ann](Seller) [bought](@Buy) [it](Goods) [today](Price).",
        "A man came in who sang.",
        "? [Bo](Buyer) [bought](@Buy) it.",
    )
    given[0].keys["id"] = 2**63 + 1
    opened(tab, tmp_path, given)
    tab.type("fLawsuit", "Enter", "ArrowRight", "ArrowRight", *["Shift+ArrowRight"] * 2)
    tab.type("Plaintiff", "Enter")
    tab.name("for fraud", "Cause")
    tab.press("j", "n")
    tab.click(".own .name", "Seller")
    tab.type("buy", "Tab")
    tab.select("today", 2)
    tab.press("Delete", "ArrowRight", "Delete", "u")
    tab.name("came", "Arriving", 3)
    tab.name("A man", "Theme", 3)
    for word, key in ("sang", "1"), ("in", "@"), ("man", "1"):
        tab.select(word, 3)
        tab.click("#extras button", "Further piece of…")
        tab.press(key)
    tab.reload()
    found = tab.downloaded(tmp_path)
    assert [line for record in found for line in marked(record)] == [
        "😀 [The old Zoë](Plaintiff) [sued](@Lawsuit) him [for fraud](Cause).",
        "She [acquired](@-) a taste.",
        "[Ann](Buyer) [bought](@Buy) [it](Goods) today.",
        "[A man](Theme) [came](@Arriving) [in](@Arriving) who [sang](+Theme).",
        "? [Bo](Buyer) [bought](@Buy) it.",
    ]
    assert found[0].keys == {"id": 2**63 + 1}


def test_a_right_guess_takes_one_action_and_three_roles_six(tab, tmp_path):
    opened(tab, tmp_path, records(DEAL, "? Cy [sold](@?) a cart to Di."))
    tab.press("a")
    for words, key in ("Cy", "1"), ("a cart", "2"), ("to Di", "3"):
        tab.select(words, 1)
        tab.press(key)
    assert tab.actions == 1 + 6 and tab.text("#counts") == "0 undecided, 2 accepted, 0 rejected"
    assert tab.rows()[1] == "[Cy](Seller) [sold](@Sale) [a cart](Goods) [to Di](Buyer)."


def test_the_edges_of_roles_and_targets_are_dragged(tab, tmp_path):
    opened(tab, tmp_path, records("Old [Ann](Seller) [sold](@Sale) off [the boat today](Goods)."))
    for owner, side, word in ("0", "start", "Old"), ("1", "end", "boat"), ("target", "end", "off"):
        handle = tab.place(f".handle.{side}[data-of='{owner}']")
        tab.drag(handle, (tab.word(word)[0], handle[1]))
    assert tab.rows() == ["[Old Ann](Seller) [sold off](@Sale) [the boat](Goods) today."]


def test_a_roles_corrected_words_replace_the_wrong_role_unless_it_is_kept(tab, tmp_path):
    opened(tab, tmp_path, records("? Old [Ann](Goods) [sold](@Sale) [the](Thing) boat to Bo."))
    tab.name("the boat", "Thing")
    tab.name("Old Ann", "Seller")
    assert tab.rows() == ["[Old Ann](Seller) [sold](@Sale) [the boat](Thing) to Bo."]
    tab.name("Bo", "Seller")
    assert tab.rows() == ["Old Ann [sold](@Sale) [the boat](Thing) to [Bo](Seller)."]
    assert tab.text("#message") == "Replaced Seller “Old Ann”."
    tab.name("Ann", "+Seller")
    # The role is now known to have several fillers.
    tab.name("Old", "Seller")
    assert tab.rows()[0].count("(Seller)") == 3


def test_a_frame_that_is_only_named_has_unknown_roles_until_it_is_said_to_have_none(tab, tmp_path):
    opened(tab, tmp_path, records("? It [rained](@?).", "? It [snowed](@?).", "It hailed."))
    tab.type("fWeather", "Enter", "a", "1", "Escape", "f")
    tab.click("#extras button", "It has no roles")
    tab.select("hailed", 2)
    tab.press("1")
    assert [record.frames[0].roles for record in tab.downloaded(tmp_path)] == [None, [], None]


def test_a_seed_that_is_corrected_keeps_its_status(tab, tmp_path):
    (seed,) = records("[Al](Buyer) almost [bought](@Buy) it")
    seed.frames[0].details["status"] = "negated"
    opened(tab, tmp_path, [seed])
    tab.name("it", "Goods")
    (frame,) = tab.downloaded(tmp_path)[0].frames
    assert (frame.status, len(frame.roles)) == ("negated", 2)


def test_a_drag_that_starts_on_a_space_selects_words(tab, tmp_path):
    opened(tab, tmp_path, records("? Ann [sold](@Sale) it to our union", DEAL))
    tab.drag(tab.place(".own [data-start='11']"), tab.word("union"))
    tab.type("purchaser", "Enter")
    assert tab.rows() == ["Ann [sold](@Sale) it [to our union](purchaser)", SHOWN]


def test_typing_runs_no_commands_after_enter_in_a_filter(tab, tmp_path):
    opened(tab, tmp_path, records(DEAL, DEAL.replace("Ann", "Cy")))
    tab.type("/sold", "Enter")
    tab.type("runaround")
    assert tab.text("#counts") == UNTOUCHED


def test_a_name_that_is_typed_with_no_words_selected_runs_no_commands(tab, tmp_path):
    opened(tab, tmp_path, records(DEAL, DEAL.replace("Ann", "Cy")))
    for name in ("Purchaser", "erunaround", "1runaround", "buyer"):
        tab.click(".about")
        tab.type(name, "Enter")
        assert tab.text("#counts") == UNTOUCHED and "first" in tab.text("#message")


def test_after_a_click_on_accept_space_and_enter_accept_nothing(tab, tmp_path):
    opened(tab, tmp_path, records(DEAL, DEAL.replace("Ann", "Cy")))
    tab.click("[data-action=accept]")
    tab.press(" ", " ", "Enter")
    assert tab.text("#counts") == "1 undecided, 1 accepted, 0 rejected"


def test_a_row_that_is_out_of_sight_is_shown_and_not_decided(tab, tmp_path):
    opened(tab, tmp_path, records(*(DEAL.replace("Ann", f"No{n}") for n in range(40))))
    for accept in (lambda: tab.press("a"), lambda: tab.click("[data-action=accept]")):
        tab.js("() => scrollTo(0, 1500)")
        accept()
        assert tab.text("#counts").startswith("40 undecided") and "sight" in tab.text("#message")
    tab.press("a")
    assert tab.text("#counts").startswith("39 undecided, 1 accepted")


def test_a_teachers_record_becomes_the_persons_once_they_decide_on_it(tab, tmp_path):
    given = records(*(SHOWN.replace("Ann", name) for name in ("Ann", "Cy", "Di")))
    for record in given:
        record.complete, record.details = True, {"teacher": "some model", "random": True}
    opened(tab, tmp_path, given)
    tab.press("a")
    tab.select("to Bo", 1)
    tab.press("Delete")
    accepted, changed, left = tab.downloaded(tmp_path)
    assert marked(accepted) == [SHOWN] and len(changed.frames[0].roles) == 2
    assert accepted.details == changed.details == {"random": True}
    assert left == given[2]
