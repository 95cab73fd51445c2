"""On the live page, no work is lost, names can be changed, and what it says is true."""

import json
from threading import Event

import pytest
from live_page import NEWS, next_words, saved, stored

from spacy_semisrl import read, write
from spacy_semisrl.annotation import learner
from spacy_semisrl.commands import annotate as command

from browsers import eventually, in_both_browsers
from support import disputed_records, marked, records

DEAL = "[Al](Buyer) [acquired](@Deal) it today."


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr(learner.Learner, "_checked", lambda _: [])


def stopped(serve, *tabs):
    serve.stop()
    for tab in tabs:
        eventually(lambda tab=tab: "server has stopped" in tab.text("#warning"))


@in_both_browsers
def test_waiting_guesses_follow_a_rename_and_a_reset_deletes_nothing(
    tab, serve, tmp_path, no_training
):
    tab.open(serve("[Al](Byer) [acquired](@Dael) it.", lemma="acquire=Dael"))
    first = next_words(tab)
    tab.name(first[0], "Byer")
    tab.double_click("[data-action=accept]")
    assert tab.text("#counts") == "2 done"
    tab.rename("Dael", "Deal")
    tab.rename("Byer", "Buyer")
    tab.press("a")
    tab.reload()
    tab.press("a")
    eventually(lambda: len(stored(tmp_path)) == 4)
    assert all("(@Deal)" in line and "Byer" not in line for line in stored(tmp_path) + tab.rows())

    tab.click(".about .status", row=3)
    tab.press("z")
    assert "Undo brings them back" in tab.text("#message") and next_words(tab) == first
    eventually(lambda: stored(tmp_path)[1].startswith(f"? {first[0]} [acquired](@Deal)"))
    tab.press(*"uuuuu")
    eventually(lambda: stored(tmp_path)[0] == "[Al](Byer) [acquired](@Dael) it.")
    assert len(stored(tmp_path)) == 2 and "Deal" not in "".join(stored(tmp_path) + tab.rows())


@in_both_browsers
def test_with_the_server_down_both_tabs_changes_and_a_refused_version_are_kept(
    tab, serve, tmp_path, no_training
):
    url = serve(DEAL, "Bo [left](@Going).")
    other = tab.open(url).another().open(url)
    stopped(serve, tab, other)
    tab.name("it", "Goods", 1)
    eventually(lambda: "Goods" in other.rows()[1])
    other.name("today", "Time", 1)
    other.name("Bo", "Mover")
    last = tab.another()
    for closing in (tab, other):
        closing.close()
    write(records(DEAL, "Bo [left](@Leaving)."), tmp_path / "seeds.jsonl")
    last.open(serve())
    last.reload()
    assert last.text("#refusals").count("was not saved") == 1
    assert stored(tmp_path) == [
        "[Al](Buyer) [acquired](@Deal) [it](Goods) [today](Time).",
        "Bo [left](@Leaving).",
    ]
    last.click("#refusals button", "Save my version")
    eventually(lambda: stored(tmp_path)[1] == "[Bo](Mover) [left](@Going).")
    last.reload()
    assert not last.text("#refusals")


def test_a_change_that_the_released_page_left_unsaved_is_sent(tab, serve, tmp_path, no_training):
    tab.open(serve(DEAL))
    tab.js(
        """() => {
          const [record] = store.stored.values();
          const frames = [{ ...edited(record.frames[0]), frame: "Purchase", status: "accepted" }];
          const expected = [[null, [["Deal", [[3, 11]], [["Buyer", [[0, 2]]]], false]]]];
          const change = { record: { ...record, frames, guess: null }, expected };
          localStorage[`${store.key}.${record.id}`] = JSON.stringify(change);
        }"""
    )
    tab.reload()
    assert stored(tmp_path) == [DEAL.replace("Deal", "Purchase")]


@in_both_browsers
def test_what_is_said_of_the_pipeline_is_true_at_each_moment(
    tab, serve, tmp_path, monkeypatch, no_training
):
    def train(_, output, **options):
        assert may_end.wait(300) and options["definitions"] == definitions
        output.mkdir(exist_ok=True)
        for name in ("meta.json", "config.cfg"):
            (output / name).touch()

    may_end, definitions = Event(), tmp_path / "deals.toml"
    definitions.write_text('[Deal]\ndescription = "A firm is bought."\nroles = ["Buyer"]')
    monkeypatch.setattr(command, "train", train)
    tab.open(serve(DEAL, definitions=definitions))

    def says(words):
        eventually(lambda: tab.text("#pipeline").startswith(words))
        return not tab.text("#message")

    tab.click("[data-action=savePipeline]")
    assert says("Training a pipeline on 1 annotation.")
    may_end.set()
    assert says("Saved the pipeline of 1 annotation")
    tab.press("v", "2")
    assert says("The pipeline in") and "lacks your latest" in tab.text("#pipeline")
    assert read(tmp_path / "seeds.jsonl")[0].frames[0].status == "negated"
    tab.press("u")
    assert says("Saved the pipeline")
    stopped(serve, tab)
    assert not tab.text("#pipeline")


@in_both_browsers
def test_a_search_names_what_it_lacks_and_finds_other_forms_and_split_verbs(tab, serve):
    tab.open(serve(text=["We buy hay.", "Al took the firm over.", "It is over."]))
    tab.type("bought, merge, take over", "Enter")
    eventually(lambda: tab.text("#empty") == "No sentence has “merge”.")
    assert tab.rows() == ["We [buy](@frame?) hay.", "Al [took](@frame?) the firm [over]."]


def test_under_a_filter_a_sentence_shows_all_the_frames_that_it_would_accept(tab, serve):
    both, other = records("? Al [sold](@Sale) and left.", "? Al sold and [left](@Going).")
    both.frames += other.frames
    tab.open(serve(both, "? Bo [went](@Going)."))
    tab.set_filter("frame", "Sale")
    assert tab.texts(".own .frame") == ["Sale", "Going"]
    assert tab.text("#hits") == "1 of 2 sentences"


def test_the_words_of_the_definitions_are_where_a_new_file_starts(tab, serve, tmp_path):
    (tmp_path / "deals.toml").write_text('[Deal]\ndescription = "A deal."\nwords = ["acquire"]')
    tab.open(serve(text=NEWS[:1], definitions=tmp_path / "deals.toml"))
    next_words(tab)
    assert tab.rows() == ["Norvale [acquired](@Deal) Brightwell for millions."]


@in_both_browsers
def test_a_teachers_labels_come_as_the_student_disputes_them_and_become_the_persons(
    tab, serve, tmp_path, no_training
):
    tab.open(serve(*disputed_records()))
    before = (tmp_path / "seeds.jsonl").read_text().splitlines()
    assert next_words(tab)[0] == "Ivy" and tab.text("#counts") == "0 done, 14 of the teacher's"
    assert tab.texts("li:first-child .student .name") == ["Buyer", "Buy", "Goods"]
    tab.click(".side button", "Take this")
    tab.press("a")
    tab.click(".about .status", row=tab.rows().index("It rained."))
    tab.press("a")
    saved(tab)
    *others, empty, corrected = read(tmp_path / "seeds.jsonl")
    assert marked(corrected) == ["[Ivy](Buyer) [bought](@Buy) [a hat](Goods)."]
    assert [(r.teacher, r.complete) for r in (empty, corrected)] == [(None, True)] * 2
    tab.rename("Buy", "Purchase")
    eventually(lambda: "(@Purchase)" in stored(tmp_path)[0])
    after = (tmp_path / "seeds.jsonl").read_text().splitlines()
    assert [json.loads(line.replace('"Buy"', '"Purchase"')) for line in before[: len(others)]] == [
        json.loads(line) for line in after[: len(others)]
    ]
