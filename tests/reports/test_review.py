"""What the page of `semisrl view` shows, in a real browser."""

import re
import time

import pytest
from spacy import displacy

from spacy_semisrl import Record, SemisrlError, displacy_options, expand, label, read, train, view

from browsers import opened
from support import EXAMPLE, SEEDS, records, run, summary

MARKUP = "</script><img src=x onerror=document.title='ran'><!--"
GOLD = [
    "[The farm](Asset) was [sold](@Sale) to [a neighbour](Buyer).",
    "[Acme](Buyer) [acquired](@Acquisition) [Bolt](Acquired).",
    "[Lee](Agent) [punched](@Cause_harm) him.",
]


def test_from_rejecting_a_projection_to_training_on_the_download(tab, tmp_path, base):
    texts = ["He acquired a bad cold.", "Two banks were acquired by the fund.", "Al acquired Bolt."]
    expand(records(SEEDS[3]), tmp_path / "new.jsonl", text=map(Record, texts), k=3, base=base)
    assert run("view", tmp_path / "new.jsonl", "-o", tmp_path / "page.html").exit_code == 0
    tab.open((tmp_path / "page.html").as_uri())
    order = [record.text for record in read(tmp_path / "new.jsonl")]
    for text, key in zip(texts, "ra", strict=False):
        tab.click(".about", row=order.index(text))
        tab.press(key)
    tab.reload()
    assert tab.text("#counts") == "1 undecided, 1 accepted, 1 rejected"

    reviewed = {record.text: record.frames[0].is_projected for record in tab.downloaded(tmp_path)}
    assert reviewed == {texts[1]: False, texts[2]: True}
    nlp = train(tmp_path / "reviewed.jsonl", base="en_core_web_sm", folds=0)
    assert summary(nlp("The bank acquired a farm.")) == [
        ("Acquisition", [("Buyer", "The bank"), ("Goods", "a farm")])
    ]


def test_an_alignment_has_headings_a_legend_and_its_two_parts_in_words(tab, tmp_path, base):
    text = [Record("A small company was acquired by the fund.")]
    (record,) = expand(records(SEEDS[3]), text=text, base=base)
    for pair in record.frames[0].details["alignment"]["pairs"]:
        assert pair["score"] == pytest.approx(1.76 * pair["syn"] + pair["sem"] - 0.41, abs=0.002)
    opened(tab, tmp_path, [record])
    assert tab.texts(".alignment th") == [
        *("Role", "In the seed", "In this sentence", "Grammar", "Words", "Score")
    ]
    assert tab.texts(".alignment tr:last-child td") == [
        *("Goods", "a small company direct object", "A small company nominal subject (passive)"),
        *("the same, once reordered", "the same (1.00)", "2.35"),
    ]
    assert tab.is_shown(".legend") and "grammar" in tab.text(".legend")


def test_a_projectors_frames_find_their_seeds_by_name(tab, tmp_path, nlp):
    seeds = EXAMPLE / "seeds.roles"
    nlp.add_pipe("role_projector").initialize(nlp=nlp, seeds=seeds)
    opened(tab, tmp_path, [nlp("A fund acquired the airport.")], seeds=seeds)
    assert "seed seeds.roles:" in tab.text("#rows") and len(tab.texts("tbody tr")) == 2


def test_errors_filters_and_unseen_predictions(tab, tmp_path, deals):
    gold = records(*GOLD)
    predicted = label(deals, gold)
    predicted[1].frames[0].details["score"] = 0.1
    opened(tab, tmp_path, predicted, gold=gold)
    assert "roles 66.7 F1" in tab.text("#scores")
    for name, value, expected in [
        ("show", "error", ["The farm", "Lee"]),
        ("show", "right", ["Acme"]),
        ("least", "0.5", ["The farm"]),
        ("frame", "Sale", ["The farm"]),
    ]:
        tab.set_filter(name, value)
        assert [row[1:].partition("]")[0] for row in tab.rows()] == expected
        tab.set_filter(name, "")
    assert [f.is_unchecked for r in tab.downloaded(tmp_path) for f in r.frames] == [True] * 2


def test_against_gold_only_the_prediction_is_marked_as_wrong(tab, tmp_path):
    gold = records(*GOLD, "They [left](@Going) and sang.")
    gold[2].frames[0].lemma = "punch.v"
    predicted = records(
        "[The farm](Asset) was [sold](@Sale) [to a neighbour](Buyer).",
        "[Acme](Buyer) [acquired](@Learning) [Bolt](Acquired).",
        "Lee punched him.",
        "They [left](@Going) and sang.",
    )
    predicted[3].frames += records("They left and [sang](@Singing).")[0].frames
    opened(tab, tmp_path, predicted, gold=gold)
    assert tab.texts(".own .wrong") == ["✗ Buyer", "✗ Learning"] and not tab.texts(".gold .wrong")
    assert tab.texts(".gold .missed") == ["Buyer (missed)"]
    assert tab.texts(".about .right") == ["✓ right"]
    assert tab.text("li:last-child .unjudged").startswith("not judged")
    tab.set_filter("frame", "Acquisition")
    assert tab.rows() == ["[Acme](Buyer) [acquired](@✗ Learning) [Bolt](Acquired)."]
    tab.set_filter("frame", "")
    tab.set_filter("lemma", "punch")
    assert tab.texts(".lemma") == ["punch.v"] and tab.text(".about .missed").startswith("missed")
    tab.press("a")
    assert tab.downloaded(tmp_path)[2].frames[0].lemma == "punch.v"


def test_counts_and_pages_are_at_the_top_and_a_reload_keeps_the_place(tab, tmp_path):
    lines = [f"? Number {n} [{('left', 'came')[n % 2]}](@Going)." for n in range(120)]
    opened(tab, tmp_path, records(*lines))
    tab.set_filter("lemma", "left")
    tab.set_filter("frame", "Going")
    tab.click("#bar [aria-label='Next page']")
    tab.press("j")
    tab.reload()
    assert tab.texts(".pages span") == ["51 to 60 of 60"] * 2
    assert tab.text("[aria-current] .own").startswith("Number 102 ")
    tab.js("() => scrollTo(0, 1e6)")
    assert 0 <= tab.js("() => document.getElementById('counts').getBoundingClientRect().top") < 99


def test_a_long_document_is_shown_by_sentences_even_if_its_lines_are_wrapped(tab, tmp_path):
    wrapped = "The board of the company agreed on Monday to sell all of its mills to\nCalder Rail."
    opened(tab, tmp_path, [Record(f"{wrapped} " * 5)])
    assert tab.rows() == [wrapped] * 5


def test_overlapping_roles_show_their_extents(tab, tmp_path):
    opened(tab, tmp_path, records("[A man with [gout](Disease) there](Patient) [fell](@Fall)."))
    words = "[...document.querySelectorAll('.word')]"
    shadows = tab.js(f"() => {words}.map((word) => getComputedStyle(word).boxShadow)")
    lines = [re.findall(r"\) 0px ([38])px", shadow) for shadow in shadows]
    assert lines == [["8"], ["8"], ["8"], ["3", "8"], ["8"], [], []]


def test_text_is_copied_without_the_names(tab, tmp_path):
    opened(tab, tmp_path, records(GOLD[0]))

    def pasted():
        tab.press("Control+c", "Escape", "/", "Control+v")
        text = tab.js("() => document.activeElement.value")
        tab.press("Control+a", "Delete", "Escape")
        return text

    assert pasted() == "The farm was sold to a neighbour."
    tab.select("farm was sold")
    assert pasted() == "farm was sold"


def test_a_newcomer_is_told_where_to_begin_until_that_is_hidden(tab, tmp_path):
    opened(tab, tmp_path, records(GOLD[0]))
    assert tab.is_shown("#help") and len(tab.texts("#help ol li")) == 3
    tab.click("#help > button")
    tab.reload()
    assert not tab.is_shown("#help")
    tab.press("?")
    assert tab.is_shown("#help")


@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
def test_markup_stays_text_in_the_page_and_in_a_notebook(tab, tmp_path):
    roles = [{"role": MARKUP, "spans": [[3, 12]]}]
    frame = {"frame": MARKUP, "target": [[0, 2]], "roles": roles, "semisrl": {"seed": MARKUP}}
    given = [{"text": f"Go {MARKUP}", "frames": [frame], MARKUP: MARKUP}]
    opened(tab, tmp_path, given)
    tab.select("Go")
    assert tab.text("#rows").count(MARKUP) == 3 and MARKUP in tab.text("#options")
    tab.press("Escape")
    assert tab.downloaded(tmp_path) == read(given)
    assert tab.page.title() == "Frames and roles" and not tab.texts("img")
    tab.page.set_content(view(given)._repr_html_())
    assert MARKUP in tab.page.frame_locator("iframe").locator("#rows").inner_text()
    assert not tab.texts("img")


@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
def test_on_a_phone_nothing_sticks_out_and_two_taps_select(tab, tmp_path):
    browser = tab.page.context.browser
    with browser.new_context(viewport={"width": 360, "height": 700}, has_touch=True) as context:
        phone = type(tab)(context, faults := [])
        opened(phone, tmp_path, records(f"The old farm was [sold](@Sale) to [{'x' * 99}](Buyer)."))
        for word in ("The", "farm"):
            phone.page.touchscreen.tap(*phone.word(word))
        assert phone.js("() => document.documentElement.scrollWidth") == 360
        phone.page.touchscreen.tap(*phone.place("#options .name", "Buyer"))
        assert phone.rows()[0].startswith("[The old farm](Buyer) was") and not faults


@pytest.mark.parametrize("space", [" ", "\t", " \n", "\xa0"])
def test_a_run_of_spaces_takes_linear_time(space):
    # A million of them would take hours otherwise.
    start = time.process_time()
    page = view([Record(f"It rained.{space * 200_000}x{space * 200_000}")])
    assert len(re.findall('"passages"', page.html)) == 1 and time.process_time() - start < 30


def test_no_input_is_replaced_and_flawed_records_can_be_skipped(tmp_path):
    (tmp_path / "gold.jsonl").write_text(content := '{"text": "Go."}\n{"text": 1}\n')
    (tmp_path / "page.html").symlink_to(tmp_path / "gold.jsonl")
    with pytest.raises(SemisrlError, match="among the inputs"):
        view([Record("Go.")], tmp_path / "page.html", gold=tmp_path / "gold.jsonl")
    assert (tmp_path / "gold.jsonl").read_text() == content
    assert run("view", tmp_path / "gold.jsonl", "-o", "-").exit_code == 1
    result = run("view", tmp_path / "gold.jsonl", "-o", "-", "--skip-invalid")
    assert '"text":"Go."' in result.stdout and "gold.jsonl:2" in result.stderr


def test_displacy_draws_the_spans(deals):
    doc = deals("The farm was sold to a neighbour.")
    plain = displacy.render(doc, style="span", options={"spans_key": "frames"})
    tidy = displacy.render(doc, style="span", options=displacy_options(doc))
    assert all(name in page for name in ("Sale", "Asset", "Buyer") for page in (plain, tidy))
    assert "score=" not in tidy


@pytest.mark.parametrize("name", ["empty.txt", "empty.jsonl"])
def test_no_page_is_written_of_nothing(tmp_path, name):
    (tmp_path / name).write_text("\n")
    (page := tmp_path / "page.html").write_text("old")
    with pytest.raises(SemisrlError, match=r"no text to show|no record"):
        view(tmp_path / name, page)
    assert page.read_text() == "old"
