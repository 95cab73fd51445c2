"""The pages of `treebank view` and `treebank compare`, in a real browser."""

import shutil

import pytest
from lxml import html
from playwright.sync_api import sync_playwright

from spacy_semisrl import SemisrlError
from spacy_semisrl.treebank import compare, view

from support import needs_browser
from trees import TREES, trees_of

MARKUP = "</svg><script>document.title='ran'</script>"
RIGHT = "(S (NP-SBJ (PRP I)) (VP (VBD saw) (NP (NN it)) (PP (IN from) (NP (NN afar)))))\n"
TOO_LOW = "(S (NP-TMP (PRP I)) (VP (VBD saw) (NP (NP (NN it)) (PP (IN from) (NP (NN afar))))))\n"
RELABELLED = RIGHT.replace("(PP", "(ADVP")
PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def phone(browser):
    """Yield a narrow page that fails the test on a script error, or on any other request."""
    with browser.new_context(viewport=PHONE) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda it: it.url.startswith(("file:", "data:")) or faults.append(it.url)
        )
        yield page
        assert not faults


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    return folder, compare(TREES / "compare.cfg", folder, fallback=True)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def viewed(tmp_path, *arguments, **options):
    view(*arguments, tmp_path / "page.html", **options)
    return html.parse(tmp_path / "page.html").getroot()


def numbers(page):
    return [int(article.get("id").partition("-")[2]) for article in page.iter("article")]


def marked(element, mark):
    return [group.text_content() for group in element.find_class(mark)]


@needs_browser
def test_crossing_trees_are_drawn_with_their_matches_and_markup_stays_text(phone, tmp_path):
    trees = trees_of(f"(S (VP (NN 0={MARKUP}) (VVPP 2=c)) (VAFIN 1=b))\n(S (NN 0=a))")
    view(trees, tmp_path / "page.html", pattern="VP")
    phone.goto((tmp_path / "page.html").as_uri())
    assert phone.title() == "Trees" and fits(phone)
    assert phone.locator("svg").count() == 1 and MARKUP in phone.locator("svg").text_content()
    assert phone.locator("svg .match").text_content() == "VP"


@needs_browser
def test_gold_and_parse_stand_word_above_word_or_side_by_side(phone, tmp_path):
    view(trees_of(RIGHT), tmp_path / "page.html", parsed=trees_of(TOO_LOW))
    phone.goto((tmp_path / "page.html").as_uri())

    def last_words():
        return [word.bounding_box() for word in phone.locator("svg >> text=afar").all()]

    gold, parsed = last_words()
    assert gold["x"] == parsed["x"] and gold["y"] < parsed["y"] and fits(phone)
    phone.set_viewport_size({"width": 1400, "height": 900})
    gold, parsed = last_words()
    assert gold["x"] + 200 < parsed["x"]


@needs_browser
def test_the_report_keeps_its_names_in_view_and_leads_to_the_sentences(phone, compared):
    folder, results = compared
    phone.goto((folder / "report.html").as_uri())
    assert fits(phone) and "that all variants have" in phone.locator("li").first.inner_text()
    table = phone.get_by_label("NEGRA-style, PCFG: categories alone")
    best = table.locator(".best").first.bounding_box()
    assert best["x"] + best["width"] < PHONE["width"]
    name = table.locator("tbody th").first
    before = name.bounding_box()["x"]
    assert table.evaluate("t => { t.parentNode.scrollLeft = 300; return t.parentNode.scrollLeft }")
    assert name.bounding_box()["x"] == pytest.approx(before, abs=1)

    phone.get_by_text("Sentences won").nth(1).click()
    fields = results["treebanks"][0]["variants"][2]["labelled"]
    summary = f"fields wins {fields['sentences_won']} and loses {fields['sentences_lost']}."
    assert summary in phone.locator("main").inner_text() and fits(phone)
    assert phone.locator("article").first.locator("svg").count() == 4
    phone.get_by_text("Back to the report").click()
    assert phone.url == f"{(folder / 'report.html').as_uri()}#treebank-1"


def test_the_worst_parses_come_first_with_their_wrong_brackets_marked(tmp_path):
    gold, parsed = trees_of(RIGHT * 3), trees_of(RIGHT + TOO_LOW + RELABELLED)
    page = viewed(tmp_path, gold, parsed=parsed)
    assert numbers(page) == [3, 2, 1]
    relabelled, too_low, right = page.iter("article")
    assert (marked(relabelled, "missing"), marked(relabelled, "extra")) == (["PP"], ["ADVP"])
    assert (marked(too_low, "extra"), marked(too_low, "function")) == (["NP"], ["TMPNP"])
    assert "1 wrong bracket: PP attachment" in too_low.text_content() and not right.findall(".//g")
    assert numbers(viewed(tmp_path, gold, parsed=parsed, error="PP attachment")) == [2]
    assert numbers(viewed(tmp_path, gold, parsed=parsed, limit=1)) == [3]


def test_two_parses_show_what_each_wins(tmp_path):
    one, other = trees_of(RIGHT + TOO_LOW + RIGHT * 2), trees_of(RIGHT * 2 + TOO_LOW + RELABELLED)
    page = viewed(tmp_path, trees_of(RIGHT * 4), parsed=one, against=other)
    assert numbers(page) == [4, 3, 2] and "wins 2 and loses 1" in page.text_content()


def test_wins_over_no_parse_do_not_crowd_out_those_over_a_parse(tmp_path):
    gold, other = trees_of(RIGHT * 12), tmp_path / "other.mrg"
    other.write_text("(())\n" * 7 + TOO_LOW * 5)
    page = viewed(tmp_path, gold, parsed=gold, against=other, limit=8)
    assert numbers(page) == [8, 9, 10, 1]
    assert "wins 12 and loses 0. Where both have a parse, it wins 5 and" in page.text_content()
    assert [heading.text for heading in page.iter("h2")] == [
        "the parse wins, parse against parse (5, 3 drawn)",
        f"the parse wins, as {other} has no parse (7, 1 drawn)",
        "the parse loses, parse against parse (0)",
    ]


def test_a_variant_is_drawn_from_the_folder_of_a_comparison(compared, tmp_path):
    folder, results = compared
    figures = results["treebanks"][1]["variants"][1]["with_functions"]
    page = viewed(tmp_path, folder, variant="NU", run="pcfg-functions")
    assert len(numbers(page)) == figures["sentences_won"] + figures["sentences_lost"] > 0
    for options, message in [
        ({}, "give --variant with one of: traces, fields"),
        ({"variant": "NU", "treebank": "NEGRA-style"}, "'NU', but must be one of: traces"),
        ({"variant": "NU", "run": "benepar-tags"}, "must be one of: pcfg, pcfg-functions"),
    ]:
        with pytest.raises(SemisrlError, match=message):
            view(folder, tmp_path / "page.html", **options)
