"""The real server of `semisrl annotate`, driven through its page."""

import errno
import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import pytest
import spacy
from live_page import MARKUP, NEWS, next_words, saved, stored

from spacy_semisrl import SemisrlError, read, write
from spacy_semisrl.annotation import learner, store

from browsers import eventually
from support import EXAMPLE, records, summary


@contextmanager
def running(folder, *options):
    """Run the command as a process, and yield that with the page's address."""
    arguments = ["annotate", "seeds.jsonl", "--text", "news.txt", "--lines", "--no-browser"]
    line = [sys.executable, "-m", "spacy_semisrl", *arguments, "--base", "en_core_web_sm", *options]
    # A shell's background job ignores Ctrl+C, and the server would inherit that from the tests.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        line, cwd=folder, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as process:
        try:
            yield process, next(filter(None, (re.search(r"http\S+", s) for s in process.stderr)))[0]
        finally:
            process.kill()


def mark_roles(tab, names):
    buyer, _, goods, preposition, price, _ = next_words(tab)
    for words, name in zip((buyer, goods, f"{preposition} {price}"), names, strict=True):
        tab.select(words)
        tab.type(name, *["Enter"] * (not name.isdigit()))


@pytest.mark.slow
@pytest.mark.parametrize("tab", ["chromium", "firefox"], indirect=True)
def test_from_no_annotations_to_a_pipeline_with_two_tabs_a_reload_and_a_kill(tab, tmp_path):
    (tmp_path / "news.txt").write_text("\n".join(NEWS))
    with running(tmp_path, "--port", "0") as (process, url):
        tab.open(url)
        eventually(lambda: "Begin with a search" in tab.text("#empty"))
        tab.type("acquire", "Enter")
        eventually(lambda: tab.text("#rows h2") == "5 new sentences with “acquire”")
        tab.click("#back")
        next_words(tab)
        tab.type("fDeal", "Enter")
        mark_roles(tab, ["Buyer", "Goods", "Price"])
        tab.press("a")
        saved(tab)
        eventually(lambda: "Trained on 1 annotation." in tab.text("#model"))

        # This sentence came before there was a model, so it has no guess.
        tab.reload()
        tab.actions = 0
        mark_roles(tab, "123")
        tab.press("a")
        assert tab.actions == 7
        saved(tab)
        assert re.fullmatch(r"\S+\(Buyer\) \S+\(@Deal\) \S+\(Goods\) .+\(Price\).", tab.rows()[0])
        other = tab.another().open(url)
        tab.press("a")
        eventually(lambda: other.text("#counts") == "3 done")
        assert other.texts("#inventory .count") == ["Deal3", "Buyer3", "Goods3", "Price3"]
        assert other.text("#quality").startswith("It is too early to say")

        saved(tab)
        process.kill()
        process.wait()
        assert len(stored(tmp_path)) == 3
        tab.press("a")
        eventually(lambda: "server has stopped" in tab.text("#warning"))
        assert tab.texts(".unsaved") == ["not saved"]
        tab.close()

    with running(tmp_path, "--port", re.search(r":(\d+)", url)[1]) as (process, new_url):
        tab = other.another().open(new_url)
        # The closed tab's decision is sent, and the tab that stayed open goes on.
        eventually(lambda: other.text("#counts") == "4 done" and not other.text("#warning"))
        other.reload()
        tab.click("#query")
        tab.type("weather", "Enter")
        eventually(lambda: MARKUP in tab.text("#rows"))
        assert not tab.texts("img") and tab.js("() => document.title") == "Annotating seeds.jsonl"
        tab.click("[data-action=savePipeline]")
        eventually(lambda: "Saved the pipeline of 4 annotations" in tab.text("#pipeline"))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert summary(spacy.load(tmp_path / "seeds_pipeline")("Ann acquired Lidl for money.")) == [
        ("Deal", [("Buyer", "Ann"), ("Goods", "Lidl"), ("Price", "for money")])
    ]


def test_drafts_skips_and_undo_reach_the_file_and_outlast_a_reload(tab, serve, tmp_path):
    tab.open(serve(lemma="acquire=Deal"))
    first = next_words(tab)
    tab.name(first[0], "Buyer")
    saved(tab)
    assert stored(tmp_path)[0].startswith(f"? [{first[0]}](Buyer) [acquired](@Deal)")
    tab.reload()
    assert next_words(tab) == first and tab.text("#counts") == "0 done, 1 draft"
    tab.press("s", "r", "a")
    saved(tab)
    assert tab.text("#counts") == "1 done, 1 skipped"
    found = read(tmp_path / "seeds.jsonl")
    assert [(r.complete, len(r.frames)) for r in found] == [(False, 1), (True, 0)]
    tab.reload()
    tab.press("u", "u", "u", "z")
    eventually(lambda: not (tmp_path / "seeds.jsonl").read_text())
    assert next_words(tab) == first
    tab.press("u", "a")
    saved(tab)
    assert read(tmp_path / "seeds.jsonl")[0].complete


def test_a_correction_reaches_the_guesses_and_a_new_target_gets_roles(tab, serve):
    text = [*NEWS[:5], "Kim tendered Lidl."]
    tab.open(serve("[Al](Seller) [acquired](@Deal) [Lidl](Goods).", text=text, lemma="acquire"))
    eventually(lambda: tab.text("#model") == "Trained on 1 annotation.")
    tab.click(".own .name", "Seller", row=-1 + len(tab.rows()))
    tab.type("Buyer", "Enter")

    def guess_for(query):
        tab.click("#query")
        tab.press("Control+a")
        tab.type(query, "Enter")
        eventually(
            lambda: query in tab.text("#rows h2") and "Searching" not in tab.text("#message")
        )
        return tab.rows()[0]

    eventually(
        lambda: guess_for("Acme").startswith("[Acme](Buyer) [acquired](@Deal) [Bolt](Goods)")
    )
    assert guess_for("Kim") == "Kim tendered Lidl."
    tab.select("tendered")
    tab.press("1")
    eventually(lambda: tab.rows() == ["[Kim](Buyer) [tendered](@Deal) [Lidl](Goods)."])
    assert guess_for("Al") == "[Al](Buyer) [acquired](@Deal) [Lidl](Goods)."


def test_on_a_full_disk_nothing_is_shown_as_saved_until_it_is(tab, serve, tmp_path, monkeypatch):
    tab.open(serve("? [Al](Buyer) [acquired](@Deal) it.", "? [Bo](Buyer) [acquired](@Deal) it."))
    before = (tmp_path / "seeds.jsonl").read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(store.os, "fsync", full)
        tab.press("a")
        eventually(lambda: "No space left" in tab.text("#warning"))
        tab.press("a", "j")
        tab.reload()
        assert tab.texts(".unsaved") == ["not saved"] * 2 and "2 sentences" in tab.text("#warning")
        assert (tmp_path / "seeds.jsonl").read_bytes() == before
    saved(tab)
    assert not tab.text("#warning") and not any(line[0] == "?" for line in stored(tmp_path))


def test_of_two_versions_of_a_sentence_neither_is_lost_in_silence(tab, serve, tmp_path):
    tab.open(serve("[Al](Buyer) [acquired](@Deal) it.", text=["Hello there."]))
    next_words(tab)
    tab.select("it", 1)
    tab.type("Goods")
    # The page hears nothing until its own change is made.
    tab.js(
        """() => {
          const own = window.fetch;
          const paused = () => new Promise((go) => (window.resume = go));
          window.fetch = (...all) => paused().then(() => (window.fetch = own).apply(window, all));
        }"""
    )
    eventually(lambda: tab.js("() => 'resume' in window"))
    tab.press("Enter")
    record = json.loads((tmp_path / "seeds.jsonl").read_text())
    record["frames"][0]["frame"] = "Learning"
    (tmp_path / "seeds.jsonl").write_text(json.dumps(record))
    tab.js("() => window.resume()")
    eventually(lambda: "was not saved" in tab.text("#refusals"))
    assert tab.rows()[1] == stored(tmp_path)[0] == "[Al](Buyer) [acquired](@Learning) it."
    tab.click("#refusals button", "Save my version")
    eventually(lambda: stored(tmp_path) == ["[Al](Buyer) [acquired](@Deal) [it](Goods)."])


def test_with_seeds_the_model_chooses_and_one_key_accepts_all_frames(tab, serve, tmp_path):
    write(read(EXAMPLE / "seeds.roles"), tmp_path / "seeds.jsonl")
    before = (tmp_path / "seeds.jsonl").read_text()
    tab.open(serve(text=["Acme acquired Bolt, and Vantor hired two engineers."]))
    next_words(tab)
    assert tab.texts(".chosen .frame") == ["Acquisition", "Hiring"]
    tab.press("a")
    saved(tab)
    assert (tmp_path / "seeds.jsonl").read_text().startswith(before)
    last = read(tmp_path / "seeds.jsonl")[-1]
    assert last.complete and [frame.is_unchecked for frame in last.frames] == [False, False]
    eventually(lambda: tab.text("#empty") == "No sentence of the text is left.")


def test_annotating_goes_on_if_training_fails_and_odd_keys_are_kept(
    tab, serve, tmp_path, monkeypatch
):
    def failing(*_):
        raise SemisrlError("no luck")

    monkeypatch.setattr(learner, "seeds_labeler", failing)
    (seed,) = records("[Al](Buyer) [acquired](@Deal) it.")
    seed.keys = {"id": 2**63 + 1, "note": "\ud83d"}
    tab.open(serve(seed, lemma="acquire"))
    eventually(lambda: tab.text("#model") == "Training failed: no luck")
    next_words(tab)
    tab.name("it", "Goods", 1)
    eventually(lambda: "Goods" in stored(tmp_path)[0])
    assert read(tmp_path / "seeds.jsonl")[0].keys == seed.keys


def test_the_hits_of_a_search_gain_guesses_and_lead_back_to_the_next_sentence(tab, serve):
    tab.open(serve(text=NEWS[:3]))
    tab.type("acquire", "Enter")
    eventually(lambda: len(tab.rows()) == 3)
    tab.name("acquired", "Deal")
    tab.name(tab.texts(".word")[0], "Buyer")
    # A next sentence that comes just now, and is among the hits, must not take the next key.
    tab.js("() => (store.setFront(store.hits[2]), store.onChange(true))")
    tab.press("a")
    assert tab.text("#counts") == "1 done", tab.text("#message")
    eventually(lambda: "(Buyer) [acquired](@Deal)" in tab.rows()[2])
    # The chosen sentence does not change under the user's eyes.
    assert "(@frame?)" in tab.rows()[1]
    tab.press("1", "Escape", "s", "a")
    assert tab.text("#counts") == "2 done, 1 skipped" and "acquire" not in tab.text("#rows h2")


@pytest.mark.parametrize("tab", ["chromium"], indirect=True)
def test_a_frame_that_was_never_in_sight_is_not_accepted(tab, serve):
    tab.page.set_viewport_size({"width": 1280, "height": 400})
    words = ["sold", "bought", "hired", "fined", "sued", "paid"]
    lines = ("? Al " + " ".join(f"[{w}](@F)" if w == own else w for w in words) for own in words)
    found = records(*lines)
    found[0].frames = [record.frames[0] for record in found]
    tab.open(serve(found[0]))
    tab.press("a")
    assert "out of sight" in tab.text("#message") and tab.text("#counts") == "0 done, 1 draft"
    while tab.text("#counts") != "1 done":
        tab.press("a")
        assert tab.actions <= len(words)


@pytest.mark.slow
def test_after_any_actions_the_file_holds_what_the_page_shows(tab, serve, tmp_path):
    lines = ["[Al](Buyer) [acquired](@Deal) [it](Goods).", "? [Bo](Buyer) [left](@?) at noon."]
    tab.open(serve(*lines, lemma="acquire"))
    next_words(tab)
    tab.act_at_random(0, 150)
    eventually(lambda: not tab.js("() => store.hasUnsaved()"))
    shown = "() => [...store.stored].sort().map(([id, record]) => [id, essenceOf(record)])"
    before = tab.js(shown)
    assert not tab.text("#refusals") and len(before) == len(read(tmp_path / "seeds.jsonl"))
    tab.reload()
    assert tab.js(shown) == before
