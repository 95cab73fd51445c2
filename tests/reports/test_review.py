"""The page of `semisrl view`, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from spacy import displacy

from spacy_semisrl import Record, displacy_options, expand, label, read, train, view

from support import EXAMPLE, SEEDS, marked, needs_browser, records, run, summary

MARKUP = "</script><img src=x onerror=document.title='ran'><!--"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """Yield a browser page that fails the test on a script error, or on any other request."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda it: it.url.startswith(("file:", "blob:")) or faults.append(it.url)
        )
        yield page
        assert not faults


def opened(page, folder, annotations, **options):
    view(annotations, folder / "page.html", **options)
    page.goto((folder / "page.html").as_uri())
    return page.locator("#rows > li")


def word(page, text, row=0):
    return (
        page.locator("#rows > li")
        .nth(row)
        .locator(".own [data-word]")
        .get_by_text(text, exact=True)
    )


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def name(page, key, text):
    press(page, key)
    page.keyboard.type(text)
    press(page, "Enter")


def downloaded(page, folder):
    with page.expect_download() as download:
        press(page, "d")
    download.value.save_as(folder / "reviewed.jsonl")
    return read(folder / "reviewed.jsonl")


@needs_browser
def test_from_rejecting_a_projection_to_training_on_the_download(page, tmp_path, base):
    seeds = records(SEEDS[3])
    texts = ["He acquired a bad cold.", "The fund acquired two banks.", "Acme acquired Bolt."]
    expand(seeds, tmp_path / "new.jsonl", text=map(Record, texts), k=3, base=base)
    assert run("view", tmp_path / "new.jsonl", "-o", tmp_path / "page.html").exit_code == 0
    page.goto((tmp_path / "page.html").as_uri())
    cold = page.locator("#rows > li", has_text="cold")
    projected = next(record for record in read(tmp_path / "new.jsonl") if "cold" in record.text)
    score = projected.frames[0].roles[1].score
    assert cold.locator("tr").all_inner_texts()[1].split() == [
        *("a", "small", "company", "dobj", "Goods", f"{score:.2f}", "a", "bad", "cold", "dobj")
    ]
    cold.locator(".about").click()
    press(page, "r")
    page.locator("#rows > li", has_text="banks").locator(".about").click()
    press(page, "a")
    page.reload()
    assert page.inner_text("#counts") == "1 undecided, 1 accepted, 1 rejected."

    reviewed = {record.text: record.frames[0] for record in downloaded(page, tmp_path)}
    assert {text: frame.is_projected for text, frame in reviewed.items()} == {
        texts[1]: False,
        texts[2]: True,
    }
    nlp = train(tmp_path / "reviewed.jsonl", base="en_core_web_sm")
    assert summary(nlp("The bank acquired a farm.")) == [
        ("Acquisition", [("Buyer", "The bank"), ("Goods", "a farm")])
    ]


@needs_browser
def test_every_correction_by_keys_and_clicks(page, tmp_path):
    given = records(
        "? 😀 The old Zoë [sued](@?) him for fraud.",
        "? [She](Buyer) [acquired](@Buy) [a taste](Goods).",
        "? [Ann](Seller) [bought](@Buy) [it](Goods) [today](Price).",
        "A man came in who sang.",
        "? [Bo](Buyer) [bought](@Buy) it.",
    )
    given[0].keys["id"] = 2**63 + 1
    opened(page, tmp_path, given)
    name(page, "f", "Lawsuit")
    press(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight")
    name(page, "e", "Plaintiff")
    word(page, "for").hover()
    page.mouse.down()
    word(page, "fraud").hover()
    page.mouse.up()
    name(page, "e", "Cause")
    press(page, "j", "n")
    page.locator(".own .name", has_text="Seller").click()
    name(page, "e", "Buyer")
    word(page, "today", 2).click()
    press(page, "x")
    word(page, "it", 2).click()
    press(page, "Delete", "u")
    word(page, "came", 3).click()
    name(page, "t", "Arriving")
    word(page, "A", 3).click()
    word(page, "man", 3).click(modifiers=["Shift"])
    name(page, "e", "Theme")
    for text, role in ("sang", "Theme"), ("in", "@"), ("man", "Theme"):
        word(page, text, 3).click()
        name(page, "p", role)
    page.reload()
    found = downloaded(page, tmp_path)
    assert [line for record in found for line in marked(record)] == [
        "😀 [The old Zoë](Plaintiff) [sued](@Lawsuit) him [for fraud](Cause).",
        "She [acquired](@-) a taste.",
        "[Ann](Buyer) [bought](@Buy) [it](Goods) today.",
        "[A man](Theme) [came](@Arriving) [in](@Arriving) who [sang](+Theme).",
        "? [Bo](Buyer) [bought](@Buy) it.",
    ]
    assert found[0].keys == {"id": 2**63 + 1}


@needs_browser
def test_filters_errors_and_unseen_predictions(page, tmp_path, deals):
    gold = records(
        "[The farm](Asset) was [sold](@Sale) to [a neighbour](Buyer).",
        "[Acme](Buyer) [acquired](@Acquisition) [Bolt](Acquired).",
        "[Lee](Agent) [punched](@Cause_harm) him.",
    )
    predicted = label(deals, gold)
    predicted[1].frames[0].details["score"] = 0.1
    rows = opened(page, tmp_path, predicted, gold=gold)
    assert "roles 66.7 F1" in page.inner_text("#scores")
    page.select_option("[name=show]", "error")
    assert rows.locator(".error").all_inner_texts() == ["wrong roles", "missed"]
    assert rows.locator(".wrong").all_inner_texts() == ["✗ Buyer", "✗ Buyer"]
    page.select_option("[name=show]", "")
    for field, value, expected in ("lemma", "acq", "Bolt"), ("least", "0.5", "farm"):
        page.fill(f"[name={field}]", value)
        assert rows.count() == 1 and expected in rows.inner_text()
        page.fill(f"[name={field}]", "")
    page.select_option("[name=frame]", "Sale")
    assert rows.count() == 1
    press(page, "Escape")
    assert [f.is_unchecked for record in downloaded(page, tmp_path) for f in record.frames] == [
        True
    ] * 2


@needs_browser
def test_markup_stays_text_in_the_page_and_in_a_notebook(page, tmp_path):
    roles = [{"role": MARKUP, "spans": [[3, 12]]}]
    frame = {"frame": MARKUP, "target": [[0, 2]], "roles": roles, "semisrl": {"seed": MARKUP}}
    given = [{"text": f"Go {MARKUP}", "frames": [frame], MARKUP: MARKUP}]
    rows = opened(page, tmp_path, given)
    assert rows.inner_text().count(MARKUP) == 3 and page.title() == "Frames and roles"
    assert downloaded(page, tmp_path) == read(given) and not page.locator("img").count()
    page.set_content(view(given)._repr_html_())
    assert MARKUP in page.frame_locator("iframe").locator("#rows").inner_text()
    assert not page.locator("img").count()


@needs_browser
def test_a_long_document_is_shown_by_sentences_and_many_rows_by_pages(page, tmp_path):
    (document,) = records("It rained today. " * 60 + "[Ann](Theme) came home. She [left](@Go).")
    rows = opened(page, tmp_path, [document])
    assert rows.count() == 50 and page.inner_text("#range") == "1 to 50 of 61"
    page.click("#later")
    assert rows.last.locator(".own").inner_text() == "AnnTheme came home. She leftGo."


@needs_browser
def test_a_projectors_frames_find_their_seeds_by_name(page, tmp_path, nlp):
    seeds = EXAMPLE / "seeds.roles"
    nlp.add_pipe("role_projector").initialize(nlp=nlp, seeds=seeds)
    rows = opened(page, tmp_path, [nlp("A fund acquired the airport.")], seeds=seeds)
    assert "seed seeds.roles:" in rows.inner_text() and rows.locator("tr").count() == 2


def test_displacy_draws_the_spans(deals):
    doc = deals("The farm was sold to a neighbour.")
    plain = displacy.render(doc, style="span", options={"spans_key": "frames"})
    tidy = displacy.render(doc, style="span", options=displacy_options(doc))
    assert all(name in page for name in ("Sale", "Asset", "Buyer") for page in (plain, tidy))
    assert "score=" not in tidy


@needs_browser
def test_a_seed_that_is_corrected_keeps_its_status(page, tmp_path):
    (seed,) = records("[Al](Buyer) almost [bought](@Buy) it")
    seed.frames[0].details["status"] = "negated"
    opened(page, tmp_path, [seed])
    word(page, "it").click()
    name(page, "e", "Goods")
    (frame,) = downloaded(page, tmp_path)[0].frames
    assert (frame.status, len(frame.roles)) == ("negated", 2)
