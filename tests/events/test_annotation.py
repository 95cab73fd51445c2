"""Status and referents as a pipeline gives them. The sentences and labels are model-written."""

from dataclasses import replace
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_semisrl import SemisrlError, label, read, set_frames, write

from support import ROOT, SEEDS, records

TEXT = "Microsoft said it would not acquire a startup. Ann punched Bo."
EXPECTED = [("negated", "not", ["Microsoft", None]), ("actual", None, [None, None])]


def summary(doc):
    def text(span):
        return span and span.text

    return [(f.status, text(f.cue), [text(r.referent) for r in f.roles]) for f in doc._.frames]


def projector(nlp, seeds):
    nlp.add_pipe("role_projector").initialize(nlp=nlp, seeds=seeds)
    return nlp


def test_a_news_wire(deals):
    (record,) = label(deals, Path(__file__).parent / "wire.txt")
    assert [(record.words_at(frame.target), frame.status) for frame in record.frames] == [
        ("BUYS", "actual"),
        ("acquire", "possible"),
        ("buying", "negated"),
        ("sell", "negated"),
        ("sell off", "possible"),
    ]
    assert "Price" in [role.role for role in record.frames[1].roles]
    parties = [frame.roles[0].referent for frame in record.frames[1:]]
    assert {record.words_at([party]) for party in parties} == {"Norvale Corp"}


def test_they_survive_processes_docbin_joining_and_files(nlp, tmp_path):
    docs = list(projector(nlp, records(*SEEDS)).pipe([TEXT] * 2, n_process=2, batch_size=1))
    stored = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(spacy.Vocab())
    assert list(map(summary, [*docs, *stored])) == [EXPECTED] * 4
    assert summary(Doc.from_docs(docs)) == EXPECTED * 2
    for name in "a.jsonl", "a.spacy":
        write(docs, tmp_path / name)
        frame = read(tmp_path / name)[0].frames[0]
        assert (frame.status, frame.cue, frame.roles[0].referent) == ("negated", (24, 27), (0, 9))


def test_a_pipeline_that_was_stored_before_there_were_any_gives_them(base):
    text = "Halden Group said it would not sell its shipping unit."
    (frame,) = label(ROOT / "tests/stored/example/pipeline", [base(text)])[0].frames
    assert (frame.status, frame.roles[0].referent) == ("negated", (0, 12))


def test_a_status_that_is_given_is_kept_and_checked(nlp):
    doc = projector(nlp, records(*SEEDS))(TEXT)
    set_frames(doc, [replace(frame, status="possible") for frame in doc._.frames])
    assert [frame.status for frame in nlp(doc)._.frames] == ["possible"] * 2
    with pytest.raises(SemisrlError, match="the status is 'maybe'"):
        set_frames(doc, [replace(doc._.frames[0], status="maybe")])
    with pytest.raises(SemisrlError, match="record 1: the status is 'maybe'"):
        read([{"text": "Go", "frames": [{"target": [[0, 2]], "semisrl": {"status": "maybe"}}]}])


@pytest.mark.parametrize("place", ["keys", "details"])
def test_seeds_with_a_status_teach_a_new_cue_and_leave_the_rules_standing(nlp, place):
    taught = records(
        "[Lee](Agent) almost [punched](@Cause_harm) [John](Victim).",
        "[The bank](Buyer) almost [acquired](@Acquisition) [a rival](Goods).",
    )
    for record in taught:
        getattr(record.frames[0], place)["status"] = "negated"
    component = projector(nlp, [*records(*SEEDS), *taught]).get_pipe("role_projector")
    component.from_bytes(component.to_bytes())
    assert summary(nlp("Ann almost punched Bo.")) == [("negated", "almost", [None, None])]
    assert summary(nlp(TEXT)) == EXPECTED
    assert nlp("Ann may punch Bo.")._.frames[0].status == "possible"


def test_status_seeds_tell_a_verbs_prepositions_apart(nlp):
    seeds = records(
        "[Miners](Who) rallied against a [strike](@Strike, status=negated).",
        "[Pilots](Who) rallied against the [strike](@Strike, status=negated) on Monday.",
        "[Clerks](Who) rallied for a [strike](@Strike, status=possible).",
        "[Nurses](Who) rallied for a new [strike](@Strike, status=possible).",
    )
    projector(nlp, seeds)
    texts = "rallied against a", "rallied for a", "began a", "averted a", "may begin a"
    statuses = [nlp(f"Dockers {words} strike.")._.frames[0].status for words in texts]
    assert statuses == ["negated", "possible", "actual", "negated", "possible"]
