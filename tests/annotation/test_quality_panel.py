"""What the annotation page says of its model, and the random sentences that it measures on."""

import re
import shutil
from dataclasses import replace

import pytest
import spacy

from spacy_semisrl import Record, SemisrlError, annotate, read, write
from spacy_semisrl.annotation.curve import Curve
from spacy_semisrl.commands import annotate as command
from spacy_semisrl.corpus.annotations import training_set_under
from spacy_semisrl.syntax.scheme import choose_scheme

from browsers import eventually
from release import lines_of
from support import ROOT, records, tree_doc

LINES = lines_of("Buying", "bought", 40)
BUYING = records(*LINES)
DULL = [Record(f"The weather on day {number} was mild.") for number in range(30)]


def done(some, **details):
    return [replace(r, complete=True, details={"review": "done"} | details) for r in some]


@pytest.fixture
def serve(tmp_path, base, monkeypatch):
    monkeypatch.setattr(command, "load", lambda _: base)
    options = {"port": 0, "browser": False, "wait": False}
    return lambda text: annotate(tmp_path / "seeds.jsonl", text=text, **options)


def test_empty_guesses_earn_no_figure_and_random_sentences_are_marked(tab, serve, tmp_path):
    write(done(BUYING[:2]), path := tmp_path / "seeds.jsonl")
    with serve(DULL) as server:
        tab.open(server.url)
        for count in range(3, 10):
            eventually(lambda: tab.texts("#rows h2")[:1] == ["Next sentence"])
            tab.press("a")
            eventually(lambda count=count: len(read(path)) == count)
        random = sum(record.is_random for record in read(path))
        eventually(lambda: f"So far 0 of {random} do." in tab.text("#quality"))
    assert 2 <= random <= 3 and tab.text("#quality").startswith("It is too early to say")


@pytest.mark.parametrize(
    "tab", ["chromium", pytest.param("firefox", marks=pytest.mark.slow)], indirect=True
)
def test_the_curve_grows_and_outlasts_edits_and_a_restart(tab, serve, tmp_path):
    path, text = tmp_path / "seeds.jsonl", DULL[20:]
    write(stored := done([*BUYING[:8], *DULL[:4]], random=True), path)
    with serve(text) as server:
        tab.open(server.url)
        eventually(lambda: "On 12 random sentences with 8 events" in tab.text("#quality"))
        assert tab.texts("#quality tr th:first-child") == ["%", "events", "roles", "rows"]
        # Eight hits of eight still leave much doubt.
        assert re.fullmatch(r"100[5-7]\d–100", tab.texts("#quality td")[1])  # noqa: RUF001
        odd = records(*(line.replace("Buying", "Odd") for line in LINES[30:34]))
        write(stored := stored + done(odd, random=True) + done(BUYING[8:20]), path)
        eventually(lambda: "F1 of roles by sentences done" in tab.text("#quality"))
        assert tab.texts("#quality svg text")[-2:] == ["12", "28"]
        assert re.match(r"Odd [01] of 4 found", tab.texts("#quality li")[0])
        shown = tab.text("#quality")
        write([replace(stored[0], frames=[]), *stored[1:]], path)
        eventually(lambda: tab.text("#model") == "Trained on 23 annotations.")
    with serve(text) as server:
        tab.open(server.url)
        eventually(lambda: tab.text("#quality") == shown)


def test_a_stored_curve_opens_and_belongs_to_its_sentences(tmp_path):
    shutil.copy(ROOT / "tests" / "stored" / "page" / "curve-1.json", tmp_path / ".a.jsonl.curve")
    curve = Curve(tmp_path / "a.jsonl")
    vocab, tree = spacy.blank("xx").vocab, "Go/go/VERB/0/root"
    parsed = [(Record("Go", complete=True), tree_doc(tree, vocab)) for _ in range(28)]
    seeds = training_set_under(choose_scheme("ud", (), ""), parsed)
    curve.update(seeds, ["first", "second"], None)
    assert curve.shown["curve"] == [(12, 50, 20, 80), (28, 60, 40, 75)]
    curve.update(seeds, ["of another file"], None)
    assert "estimate" not in curve.shown


def test_a_curve_of_a_later_release_is_not_written_over(tmp_path):
    (tmp_path / ".seeds.jsonl.curve").write_text('{"version": 2, "points": []}')
    with pytest.raises(SemisrlError, match=r"\.seeds\.jsonl\.curve: .* later release"):
        Curve(tmp_path / "seeds.jsonl")
