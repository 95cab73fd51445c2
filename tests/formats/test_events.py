"""Several events on one target, and attributes, in files. The labels are model-written."""

import pytest

from spacy_semisrl import SemisrlError, read, table, write
from spacy_semisrl.formats.options import ReadOptions
from spacy_semisrl.formats.registry import stream

from support import marked, on_tree, records

LINES = [
    "[Chile](Buyer) [bought](@Trade) [wheat](Good) [here](Place) and corn there",
    "[Chile](Buyer) [bought](@Trade) wheat here and [corn](Good) [there](Place)",
]
TREE = """Chile/Chile/PROPN/1/nsubj bought/buy/VERB/1/root wheat/wheat/NOUN/1/obj
here/here/ADV/1/advmod and/and/CCONJ/5/cc corn/corn/NOUN/1/conj there/there/ADV/5/orphan"""
FILES = {
    "jsonl": "a.jsonl", "roles": "a.roles", "conllu": "a.conllu", "conll2009": "a.conll09",
    "latvian": "a.conll2009", "brat": "a.ann", "webanno": "a.tsv", "prodigy": "a.jsonl",
    "doccano": "a.jsonl", "labelstudio": "a.json", "salsa": "a.xml", "conll2012": "a.conll2012",
    "conll2005": "a.props", "table": "a.csv", "spacy": "a.spacy",
}  # fmt: skip


@pytest.mark.parametrize("format", FILES)
def test_every_format_holds_two_events_on_one_target(tmp_path, format, caplog):
    record = on_tree(LINES[0], TREE)
    record.frames += records(LINES[1])[0].frames
    write([record], path := tmp_path / FILES[format], format=format)
    found = [line for found in read(path) for line in marked(found)]
    if format in ("conll2009", "conll2012", "conll2005", "prodigy"):
        # These have one frame on a word.
        assert found == [LINES[0].replace("corn there", "[corn](Good) [there](Place)")]
        assert "a target's events become one frame" in caplog.text
    else:
        assert found == LINES


@pytest.mark.parametrize(
    "markup",
    [
        "@Strike, status=possible, event=2, stage=called off",
        "@Strike Status=Possible event=2 stage=called off",
        '@Strike; status = possible; event = 2; stage = "called off"',
    ],
)
def test_roles_marks_a_status_an_event_and_attributes(markup):
    (record,) = records(f"A [strike]({markup}) looms.")
    (frame,) = record.frames
    assert (frame.frame, frame.status, frame.event) == ("Strike", "possible", 2)
    assert frame.attributes == {"stage": "called off"}
    assert marked(record) == [
        "A [strike](@Strike, status=possible, event=2, stage=called off) looms."
    ]


@pytest.mark.parametrize(("markup", "cause"), [("stage=", "no value"), ("status=maybe", "'maybe'")])
def test_a_bad_setting_names_its_line(markup, cause):
    with pytest.raises(SemisrlError, match=rf"seeds.roles:1: .*{cause}"):
        records(f"A [strike](@Strike, {markup}) looms.")


def test_a_table_has_columns_for_attributes_and_events_which_read_back(tmp_path):
    (record,) = records("[Dockers](Workers) [struck](@Strike, event=3, stage=begun).")
    (row,) = table([record], path := tmp_path / "a.csv")
    assert (row["stage"], row["event"]) == ("begun", 3) and "key:event" not in row
    assert read(path)[0].frames[0].keys == {"stage": "begun", "event": 3}


def test_a_declared_attribute_is_no_role_though_its_value_is_in_the_sentence(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "sentence,frame,target,STAGE,Event\n"
        "The strike ended at the fair.,Strike,strike,Ended,the fair\n"
        "A strike is on.,Strike,strike,n/a,\n"
    )
    first, second = stream(path, ReadOptions(attributes={"stage": ["begun", "ended"]}))
    assert (first.frames[0].keys, second.frames[0].keys) == ({"stage": "ended"}, {})
    assert [role.role for role in first.frames[0].roles] == ["Event"]
