"""`semisrl suggest --sentences`."""

import pytest

from spacy_semisrl import Record, SemisrlError, read, suggest
from spacy_semisrl.corpus.merging import merged
from spacy_semisrl.util.diagnostics import Diagnostics

from browsers import opened
from support import EXAMPLE, marked, on_tree, records, run

SEEDS = EXAMPLE / "seeds.roles"
DULL = [Record(f"The weather on day {number} was mild.") for number in range(30)]
EVENT = Record("The fund bought two banks from the city.", keys={"id": "news-7"})


def test_events_come_before_dull_sentences_and_nothing_comes_twice(base):
    known = Record(read(SEEDS)[0].text)
    text = [*DULL, known, EVENT, Record(EVENT.text.upper()), Record("...")]
    found = suggest(text=text, seeds=SEEDS, sentences=99, base=base)
    assert marked(found[0])[0].startswith("? [The fund](Buyer) [bought](@Acquisition) [two")
    assert found[0].keys == {"id": "news-7"} and found[0].details["source"]["offset"] == 0
    assert sorted(record.text for record in found[1:]) == sorted(record.text for record in DULL)


def test_there_is_variety_and_a_random_third_in_a_text_larger_than_the_pool(base, monkeypatch):
    monkeypatch.setattr("spacy_semisrl.commands.suggest.POOL_SIZE", 30)
    alike = [Record(f"Firm {number} bought a bank.") for number in range(20)]
    text = [*(Record(f"Agency {n} hired a chemist.") for n in range(8)), *alike, *DULL]
    found = suggest(text=text, seeds=SEEDS, sentences=9, base=base)
    assert {r.text.split()[2] for r in found if not r.is_random} == {"bought", "hired"}
    assert [record.is_random for record in found] == [False, False, True] * 3


def test_a_guess_lies_at_the_offsets_of_text_with_markup(base):
    text = [Record("The **fund** <i>bought</i> two banks.")]
    (record,) = suggest(text=text, seeds=SEEDS, sentences=1, base=base)
    assert record.text == text[0].text and record.words_at(record.frames[0].target) == "bought"


def test_a_sentence_without_a_guess_is_trained_on_only_once_it_is_checked(tab, base, tmp_path):
    suggest(tmp_path / "next.jsonl", text=DULL[:2], seeds=SEEDS, sentences=2, base=base)
    found = read(tmp_path / "next.jsonl")
    assert all("(@-)" in marked(record)[0] for record in found)
    assert merged(found, Diagnostics()) == []
    opened(tab, tmp_path, found)
    tab.press("a")
    assert [record.complete for record in merged(tab.downloaded(tmp_path), Diagnostics())] == [True]


def test_seeds_without_roles_and_trees_without_a_parser_are_enough():
    seeds = [on_tree("Alfs [aiziet](@Going)", "Alfs/Alfs/PROPN/1/nsubj aiziet/aiziet/VERB/1/root")]
    raw = [on_tree("Ilze aiziet", "Ilze/Ilze/PROPN/1/nsubj aiziet/aiziet/VERB/1/root")]
    (record,) = suggest(text=iter(raw), seeds=seeds, sentences=1, base="blank:lv")
    assert marked(record) == ["? Ilze [aiziet](@Going)"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sentences": 0}, "at least 1"),
        ({"lemma": "sue.v"}, "leave out --lemma"),
        ({"cap": 5}, "leave out --cap"),
        ({"seeds": None}, "semisrl annotate"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(SemisrlError, match=cause):
        suggest(**{"text": DULL, "seeds": SEEDS, "sentences": 5} | options)


def test_the_command_writes_roles_and_skips_flawed_lines(tmp_path):
    (tmp_path / "raw.jsonl").write_text(f'{{"text": "{EVENT.text}"}}\n{{"text": 1}}\n')
    options = ["--text", tmp_path / "raw.jsonl", "--seeds", SEEDS, "--base", "en_core_web_sm"]
    result = run(
        "suggest", *options, "--sentences", 2, "--skip-invalid", "-o", tmp_path / "n.roles"
    )
    assert "raw.jsonl:2" in result.stderr and "only 1 new sentence," in result.stderr
    assert (tmp_path / "n.roles").read_text().startswith("? ")


def test_an_output_with_a_sentence_that_was_decided_to_have_no_frame_is_kept(tmp_path):
    (tmp_path / "next.jsonl").write_text('{"text": "It rained.", "complete": true}')
    with pytest.raises(SemisrlError, match="is not replaced"):
        suggest(tmp_path / "next.jsonl", text=DULL, seeds=SEEDS, sentences=1)


def test_a_lemma_whose_uses_are_exhausted_is_not_called_misspelled(base, caplog):
    seeds = records("[Ann](P) [sued](@Lawsuit).", "? Bo [left](@?).")
    text = [Record(seed.text) for seed in seeds]
    assert suggest(text=text, seeds=seeds, lemma=["sue.v", "leave.v"], base=base) == []
    assert "no sentence left" in caplog.text and "base form" not in caplog.text
