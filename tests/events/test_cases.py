"""Newswire, from seeds to rows. The sentences and labels are model-written."""

from copy import copy
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import DocBin

from spacy_semisrl import Record, SemisrlError, evaluate, label, read, table
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.formats.documents import one_document
from spacy_semisrl.models.seeds.senses import Senses
from spacy_semisrl.models.text import TextBatch
from spacy_semisrl.syntax.tree import DependencyTree
from spacy_semisrl.training.references import references_of, training_set_in
from spacy_semisrl.training.sources import TrainingSources
from spacy_semisrl.util.diagnostics import Diagnostics

from support import records

CASES = Path(__file__).parent / "cases"
DEFINITIONS = """
[Trade]
description = "A buyer buys a commodity."
roles = { Buyer = "", Seller = "", Commodity = "", Quantity = { type = "quantity" } }

[RateChange]
description = "A bank changes a rate."
roles = ["Bank", "Rate", "New", "Old"]

[Strike]
description = "Workers stop work."
roles = ["Workers", "Date"]
attributes = { stage = ["threatened", "begun", "ended"] }
"""
STAGES = """sentence,frame,target,Workers,stage
Pilots threatened a strike.,Strike,strike,Pilots,threatened
Clerks may strike next week.,Strike,strike,Clerks,threatened
Nurses began a strike over pay.,Strike,strike,Nurses,begun
Welders are on strike in Lyon.,Strike,strike,Welders,begun
Printers ended their strike.,Strike,strike,Printers,ended
Drivers returned to work after a strike.,Strike,strike,Drivers,Ended
"""
LIST = "Cuba bought 5 tons of rice and 2 tons of beans."
LISTED = records(
    "[Cuba](Buyer) [bought](@Trade) [5 tons](Quantity) of [rice](Commodity) and 2 tons of beans.",
    "[Cuba](Buyer) [bought](@Trade) 5 tons of rice and [2 tons](Quantity) of [beans](Commodity).",
)  # fmt: skip
WIRE = "CHILE BUYS 30,000 TONNES WHEAT\n\nChilean millers bought 30,000 tonnes of wheat."


def trained(base, **sources):
    """A pipeline that shares the components of `base`."""
    nlp = copy(base)  # Sourcing them would take seconds, to compare the vectors.
    for name in "_components", "_pipe_meta", "_pipe_configs":
        setattr(nlp, name, copy(getattr(base, name)))
    nlp.add_pipe("role_labeler").initialize(nlp=nlp, **sources)
    return nlp


@pytest.fixture(scope="module")
def wire(base):
    return trained(base, seeds=CASES / "seeds.roles")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wire")
    (folder / "frames.toml").write_text(DEFINITIONS)
    (folder / "stages.csv").write_text(STAGES)
    return folder


@pytest.fixture(scope="module")
def full(base, folder):
    """With statuses, attributes, types and a list among the seeds, and stored and loaded."""
    seeds = [CASES / "seeds.roles", CASES / "status.csv", folder / "stages.csv", *LISTED]
    nlp = trained(base, seeds=seeds, definitions=folder / "frames.toml")
    component = nlp.get_pipe("role_labeler")
    component.from_bytes(component.to_bytes())
    return nlp


def rows(nlp, text, **options):
    found = table(label(nlp, [Record(text)]), **options)
    return [{role: row[role] for role in row if row.get(f"{role}_offsets")} for row in found]


def trade(quantity, commodity, **others):
    return {"Buyer": "Chile", "Quantity": quantity, "Commodity": commodity, **others}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Chile bought 30,000 tonnes of wheat and 12,000 tonnes of corn.",
            [trade("30,000 tonnes", "wheat"), trade("12,000 tonnes", "corn")],
        ),
        (
            "Chile bought 200,000 tonnes of wheat from France and 300,000 tonnes from Canada.",
            [
                trade("200,000 tonnes", "wheat", Seller="France"),
                trade("300,000 tonnes", "wheat", Seller="Canada"),
            ],
        ),
        (
            "Norbank cut its prime rate to 8 pct from 9 pct and its base rate to 6 pct from 7 pct.",
            [
                {"Bank": "Norbank", "Rate": "its prime rate", "New": "8 pct", "Old": "9 pct"},
                {"Bank": "Norbank", "Rate": "its base rate", "New": "6 pct", "Old": "7 pct"},
            ],
        ),
        (
            "Chile bought between 20,000 and 30,000 tonnes of wheat.",
            [trade("between 20,000 and 30,000 tonnes", "wheat")],
        ),
    ],
)
def test_rows(wire, full, text, expected):
    assert rows(wire, text) == rows(wire, text, merge=True) == rows(full, text) == expected


@pytest.mark.parametrize("separator", ["\n\n", "\n  "])
def test_a_headline_and_its_story_are_one_event(wire, separator):
    text = WIRE.replace("\n\n", separator)
    assert [frame.event for frame in wire(text)._.frames] == [1, 1]
    assert rows(wire, text, merge=True) == [
        trade("30,000 tonnes", "wheat", Buyer="Chilean millers")
    ]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Dockers voted against a strike.", "negated"),
        ("A strike by dockers is looming.", "possible"),
        ("Dockers called a strike for next Monday.", "possible"),
        ("The dockers called off their three-week strike on Friday.", "actual"),
        ("Norbank did not cut its prime rate until Monday.", "actual"),
        (
            "Dockers voted on Sunday to accept the offer and returned to work after a one-month "
            "strike.",
            "actual",
        ),
        ("Dockers voted for a strike.", "possible"),
        ("Dockers called off a planned strike.", "negated"),
    ],
)
def test_status_with_and_without_seeds_for_it(wire, full, text, status):
    assert [frame.status for nlp in (wire, full) for frame in nlp(text)._.frames] == [status] * 2


def test_a_negative_seed_rules_out_its_topic_but_not_its_wording(wire):
    assert not wire("The air force launched a strike against rebel camps.")._.frames
    assert wire("The union launched a strike against the company.")._.frames


def test_a_word_space_does_not_blunt_a_negative_seed(wire):
    doc = wire("The air force launched a strike against rebel camps.")
    tree = DependencyTree(doc, wire.get_pipe("role_labeler").scheme)
    model = wire.get_pipe("role_labeler").annotator.frame_model
    # Here no two words are alike in the raw text, and the negative seed's are not in it.
    space = dict(zip(["air", "force", "rebel", "camp"], np.eye(4, dtype=np.float32), strict=True))
    senses = Senses(
        {
            word: [np.pad(group, ((0, 0), (0, 4))) for group in groups]
            for word, groups in model.senses.sentences.items()
        }
    )
    embeddings = replace(model.embeddings, word_space=space)
    assert senses.ruled_out(embeddings, TextBatch([tree]), list(model.lexicon.find(tree))) == [0]


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("Dockers threatened a strike on Monday.", "threatened"),
        ("Seamen could go on strike in May.", "threatened"),
        ("Miners began a strike on Tuesday.", "begun"),
        ("Teachers have been on strike since May.", "begun"),
        ("Dockers ended a long strike on Friday.", "ended"),
        ("Bank staff returned to their desks after a two-day strike.", "ended"),
    ],
)
def test_attributes_are_learned(full, text, stage):
    (row,) = table([full(text)])
    assert row["stage"] == stage and not full(LIST)._.frames[0].attributes


@pytest.mark.parametrize(
    ("markup", "cause"), [("stag=begun", "did you mean 'stage'"), ("stage=began", "'begun'")]
)
def test_a_misspelt_attribute_is_refused(base, folder, markup, cause):
    seeds = records(f"[Miners](Workers) [struck](@Strike, {markup}).")
    with pytest.raises(SemisrlError, match=f"seeds.roles:1: .*{cause}"):
        trained(base, seeds=seeds, definitions=folder / "frames.toml")


def test_a_bare_figure_has_the_unit_of_the_item_before(full):
    found = table([full("Chile bought 54,000 tonnes of wheat and 27,000 of corn.")])
    assert [(row["Quantity_value"], row["Quantity_unit"]) for row in found] == [
        (54_000, "tonne"),
        (27_000, "tonne"),
    ]


@pytest.mark.parametrize("goods", ["U.S. wheat", "some wheat", "PL 480 rice"])
def test_goods_with_no_amount_are_no_quantity(full, goods):
    assert rows(full, f"Chile bought {goods}.") == [{"Buyer": "Chile", "Commodity": goods}]


@pytest.mark.parametrize("separator", ["\n", "\n\n"])
def test_a_first_line_that_lost_its_dateline_goes_on(wire, separator):
    text = (
        f"RATES FALL AGAIN{separator}The Northern Farmers Union\n"
        "Bank cut its prime rate to 8 pct from 9 pct, with effect from\nthe start of the month."
    )
    assert rows(wire, text)[0]["Bank"] == "The Northern Farmers Union Bank"


def test_given_frames_keep_their_number_and_lose_no_filler(wire):
    both = replace(LISTED[0], frames=[record.frames[0] for record in LISTED])
    assert evaluate([both], label(wire, [both], given="frames"))["rows"]["f1"] == 100
    (one,) = label(wire, LISTED[:1], given="frames")
    assert len(one.frames) == 1 and evaluate([both], [one])["roles"]["f1"] == 100


def test_all_of_it_survives_processes_and_docbin(full):
    texts = [f"{WIRE} {LIST} Dockers began a strike."] * 2
    expected = table([full(texts[0])])
    assert [(row["event"], row["stage"]) for row in expected] == [
        *((1, None), (1, None), (2, None), (3, None), (4, "begun"))
    ]
    docs = list(full.pipe(texts, n_process=2, batch_size=1))
    stored = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(spacy.Vocab())
    assert [table([doc]) for doc in (*docs, *stored)] == [expected] * 4


def test_referents_and_events_reach_across_the_parts_of_a_long_text(wire, monkeypatch):
    text = (
        "Norbank Corp cut its prime rate to 8 pct on a very quiet and rainy day.\n\n"
        "The company raised its base rate to 7 pct from 6 pct.\n\n"
        "Shares fell sharply in London and in the other markets.\n\n"
        "Norbank cut its prime rate to 8 pct."
    )
    (whole,) = label(wire, [Record(text)])
    assert [frame.event for frame in whole.frames] == [1, 2, 1]
    assert whole.frames[1].roles[0].referent == (0, 12)
    assert read(label(wire, [Record(text)], filter=True)) == read([whole])
    for module in "corpus.normalized_docs", "labeling.prediction":
        monkeypatch.setattr(f"spacy_semisrl.{module}.CHARACTERS_AT_ONCE", 90)
    assert label(wire, [Record(text)]) == [whole]


def test_the_key_event_teaches_a_pipeline_what_is_one_event(base, wire):
    """Here the sympathy strikes of other workers count as the same strike."""
    articles = []
    for first, second in permutations(["Pilots", "Clerks", "Nurses", "Welders"], 2):
        lines = (f"[{who}](Workers) went on [strike](@Strike, event=a)." for who in (first, second))
        articles.append(one_document(records(*lines), Diagnostics()))
    nlp = trained(base, seeds=articles)
    component = nlp.get_pipe("role_labeler")
    component.from_bytes(component.to_bytes())
    text = "Dockers went on strike.\n\nMiners went on strike."
    assert [frame.event for frame in wire(text)._.frames] == [1, 2]
    assert [frame.event for frame in nlp(text)._.frames] == [1, 1]


def test_parallel_events_and_attributes_reach_spacy_train(base):
    parser, diagnostics = BasePipeline(base), Diagnostics()
    seeds = [*LISTED, *records("[Miners](Workers) [struck](@Strike, stage=begun).")]
    references = references_of(TrainingSources(seeds=seeds).read(parser, diagnostics))
    trade, strike = training_set_in(references, parser, "frames", "auto", diagnostics).examples
    assert [len(frame.roles) for frame in (trade.frame, *trade.events)] == [5, 3, 3]
    assert strike.frame.attributes == {"stage": "begun"}


def test_a_long_list_has_a_row_for_each_item(wire):
    items = [f"{number},000 tonnes of wheat" for number in range(1, 31)]
    found = rows(wire, f"Chile bought {', '.join(items[:-1])} and {items[-1]}.", merge=True)
    assert [f"{row['Quantity']} of {row['Commodity']}" for row in found] == items
