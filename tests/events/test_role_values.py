"""Values and names of roles on parsed text, and their way through the commands. Model-written."""

import json
import logging
import re

import pandas
import pytest
import spacy
from spacy.tokens import DocBin

import spacy_semisrl as srl
from spacy_semisrl.data.definitions import ROLE_TYPES, FrameDefinition, OwnDefinitions
from spacy_semisrl.events.annotation import with_status_and_referents
from spacy_semisrl.events.role_values import ValueReader
from spacy_semisrl.syntax.scheme import choose_scheme
from spacy_semisrl.syntax.tree import DependencyTree, labels_in

from support import run

WEDNESDAY = "1987-03-04"
TYPES = FrameDefinition("F", "", {}, [], role_types={kind: kind for kind in ROLE_TYPES})


def roles(nlp, marked, kind, aliases=None, score=0.9):
    """What is left of a role of some type, for a text with a [filler] and perhaps a {target}."""
    doc = nlp(re.sub(r"[][{}]", "", marked))
    doc.user_data["date"] = WEDNESDAY

    def span(opening, closing):
        start, end = (len(re.sub(r"[][{}]", "", marked.split(m)[0])) for m in (opening, closing))
        return doc.char_span(start, end, alignment_mode="expand")

    filler = span("[", "]")
    target = span("{", "}") if "{" in marked else doc[filler.sent.root.i : filler.sent.root.i + 1]
    tree = DependencyTree(doc, choose_scheme("auto", labels_in(doc), doc.lang_))
    frame = srl.Frame("F", (target,), (srl.Role(kind, (filler,), score),))
    reader = ValueReader(OwnDefinitions([TYPES], aliases=aliases))
    return reader.with_values(tree, with_status_and_referents(tree, [frame]))[0].roles


def values(nlp, rows, kind):
    return {text: [role.value for role in roles(nlp, text, kind)] for text in rows}


NAMES = {
    "[Norvale Corp.] bought the mill.": "Norvale",
    "The mill was bought [by Norvale, Inc.] in May.": "Norvale",
    "[Mitsui and Co Ltd] bought the mill.": "Mitsui",
    "[China's] purchase of wheat was large.": "China",
    "They sued [McDonald's].": "McDonald's",
    "France sold wheat [to the U.S.S.R.] in May.": "Soviet Union",
    "[The Soviets] bought corn.": "Soviet Union",
    "[The U.S.] sold corn.": "United States",
    "[The People's Republic of China] bought corn.": "China",
    "[Trinidad and Tobago] bought rice.": "Trinidad and Tobago",
    "[Egypt, Jordan and Iraq] bought rice.": "Egypt, Jordan and Iraq",
    "[The Bank of Japan] cut its rate.": "Bank of Japan",
    "[Japan's Nippon Steel Corp] bought the mill.": "Nippon Steel",
    "[Egypt's Supply Ministry] bought wheat.": "Egypt's Supply Ministry",
    "[Norvale Corp of Canada] bought the mill.": "Norvale",
    "[Dutch brewer Heineken NV] bought the mill.": "Heineken",
    "[Texas-based Norvale Corp (NVL), a maker of pumps,] bought the mill.": "Norvale",
    "It sold the mill [to its rival, Bolt Inc].": "Bolt",
    "[President Ronald Reagan] signed the bill.": "Ronald Reagan",
    "[Procter & Gamble Co] bought the mill.": "Procter & Gamble",
    "[3M] bought the mill.": "3M",
    "[eBay] bought the site.": "eBay",
    "Norvale Corp said [it] bought the mill.": "Norvale",
    "Calder Rail Inc lost money. [Calder] sold its trains.": "Calder Rail",
    "Texaco Canada Inc lost money. [Texaco] sold it.": "Texaco",
    "Japan Airlines Co lost money. [Japan] bought it.": "Japan",
    "Ann Mercer joined in May. The firm dismissed [Mercer] in June.": "Ann Mercer",
    "The Commodity Credit Corporation (CCC) met. [The CCC] sold corn.": "Commodity Credit",
    "[The government of Egypt] bought wheat.": "Egypt",
    'It was sold [to privately held "Brightwell Foods Inc" of Ohio].': "Brightwell Foods",
    "[Citibank N.A., a unit of Citicorp,] raised it.": "Citibank",
    "[Chilean millers] bought wheat.": "Chilean millers",
    "[A Japanese firm] bought the mill.": None,
    "[Private exporters] sold corn.": None,
    "[It] sold corn.": None,
    "[The company] sold corn.": None,
    "In May [the Company] sold corn.": None,
    "[The attack, which Mayor Ann Lee called a crime,] hit the port.": None,
    "[Norbank (NOR) and Westbank (WST)] cut it.": "Norbank and Westbank",
    "[Norbank <NOR.L> and Westbank <WST.L>] cut it.": "Norbank and Westbank",
    "[Cargill and its partners] sold corn.": "Cargill and its partners",
    "[Neither Google nor Facebook] paid.": "Neither Google nor Facebook",
    "The U.S. Agriculture Department, USDA, met. [The USDA] paid.": "U.S. Agriculture Department",
    "The US Department of Justice (DOJ) met. [The DOJ] sued.": "US Department of Justice",
}
DATES = {
    "Egypt bought wheat [on Monday].": "1987-03-02",
    "Egypt will buy wheat [on Monday].": "1987-03-09",
    "Egypt said it would {buy} wheat [on Monday].": "1987-03-09",
    "It said [on Tuesday] it would {buy} wheat.": "1987-03-03",
    "Egypt plans to {buy} wheat [on Monday].": "1987-03-09",
    "Egypt agreed [on Monday] to {buy} wheat.": "1987-03-02",
    "Egypt agreed to {buy} wheat [on Monday].": None,
    "Egypt did not buy wheat [on Monday].": "1987-03-02",
    "Egypt may have bought wheat [on Monday].": None,
    "The {strike} begins [on Monday].": "1987-03-09",
    "The {strike} began [on May 4].": "1986-05-04",
    "Dockers called a {strike} [for Monday].": "1987-03-09",
    "Dockers have been on {strike} [since Monday].": "1987-03-02",
    "The {sale}, announced [on Monday], will close soon.": "1987-03-02",
    "Dockers struck [for three weeks].": None,
}
UNITS = {
    ("It dismissed [200 temporary workers].", "quantity"): (200, "worker"),
    ("It sold [1.2 mln] common shares.", "quantity"): (1_200_000, "share"),
    ("It lost [21 million Gmail and Yahoo accounts].", "quantity"): (21_000_000, "account"),
    ("It sold [1,250+ cars].", "quantity"): (1250, "car"),
    ("It sold [30,000].", "quantity"): (30_000, None),
    ("It dismissed [200 workers].", "number"): (200, None),
    ("It paid $[40 million] in cash.", "money"): (40_000_000, "USD"),
    ("It paid [1.5 billion] dlrs.", "money"): (1_500_000_000, "USD"),
    ("It cut the rate [to 7-1/2] pct.", "percent"): (7.5, "%"),
    ("It had 9 mln Swiss francs and paid [5 mln francs].", "money"): (5_000_000, "CHF"),
    ("It paid C$7 million, or [$5 million].", "money"): (5_000_000, "USD"),
    ("It bought several [thousand tonnes].", "quantity"): (None, None),
}
FITTING_TYPES = {
    "It bought [30,000 tonnes].": {"quantity", "number"},
    "It bought them [for 5 mln dlrs].": {"money"},
    "It bought [20 pct].": {"percent"},
    "It bought them [on Monday].": {"date"},
    "It bought them [in 1986].": {"date"},
    "It bought them [from France].": {"name"},
    "It bought them [for an undisclosed sum].": set(ROLE_TYPES),
    "It paid [an undisclosed sum].": set(ROLE_TYPES) - {"date"},
    "It cut them [from April 7].": {"date"},
    "It bought them after [the harvest].": set(ROLE_TYPES) - {"quantity"},
    "It bought [some wheat].": set(ROLE_TYPES) - {"quantity", "date"},
    "They began a [two-week] strike.": {"quantity", "number"},
}


def test_names(nlp):
    assert values(nlp, NAMES, "name") == {text: [name] for text, name in NAMES.items()}


def test_aliases_come_before_all_else(nlp):
    aliases = {"USSR": ["Moscow"], "Chile": ["Chilean millers"], "Norvale Group": ["NORVALE INC"]}
    texts = ["[Moscow]", "[The Soviet Union]", "[Chilean millers]", "[Norvale Corp]"]
    found = [roles(nlp, f"{text} bought it.", "name", aliases)[0].value for text in texts]
    assert found == ["USSR", "USSR", "Chile", "Norvale Group"]


def test_dates_follow_the_tense(nlp):
    assert values(nlp, DATES, "date") == {text: [day] for text, day in DATES.items()}


def test_amounts_take_their_units_from_the_sentence_and_the_record(nlp):
    assert {row: (role.value, role.unit) for row in UNITS for role in roles(nlp, *row)} == UNITS


def test_a_type_keeps_out_predicted_fillers_of_another_kind(nlp):
    found = {
        text: {kind for kind in ROLE_TYPES if roles(nlp, text, kind)} for text in FITTING_TYPES
    }
    assert found == {text: kinds | {"text"} for text, kinds in FITTING_TYPES.items()}
    assert roles(nlp, "It bought them [on Monday].", "money", score=None)


def test_german(german):
    dates = {
        "Chile hat [am Montag] Weizen {gekauft}.": ["1987-03-02"],
        "Der Weizen wurde [am Montag] {verkauft}.": ["1987-03-02"],
        "[Am Montag] hat Chile Weizen {gekauft}.": ["1987-03-02"],
        "Chile wird [am Montag] Weizen {kaufen}.": ["1987-03-09"],
        "Die Firma kaufte [am Montag] Weizen.": ["1987-03-02"],
    }
    names = {
        "[Die Siemens AG] kaufte das Werk.": ["Siemens"],
        "Die Firma verkaufte Weizen [an die USA].": ["Vereinigte Staaten"],
        "[Chinas] Kauf war groß.": ["China"],
        "[Der Händler] kaufte Weizen.": [None],
    }
    assert values(german, dates, "date") == dates
    assert values(german, names, "name") == names


DEFINITIONS = """
[Trade]
description = "A buyer buys a commodity."
[Trade.roles]
Buyer = { type = "name" }
Quantity = { type = "quantity" }
Time = { type = "date" }
[aliases]
"Soviet Union" = ["Moscow"]
"""
SEEDS = """
[Egypt](Buyer) [bought](@Trade) [50,000 tonnes](Quantity) [on Monday](Time).
[Japan](Buyer) [bought](@Trade) [8,000 tonnes](Quantity) [yesterday](Time).
[Norbank Corp](Buyer) [bought](@Trade) [1.2 mln tonnes](Quantity) [on May 4](Time).
[Peru](Buyer) [bought](@Trade) [5 mln dlrs](Quantity).
"""
NEWS = [
    {"text": "The USSR bought 29.9 mln tonnes yesterday.", "date": "4-MAR-1987 15:01:01.79"},
    {"text": "Moscow bought 100,000 tonnes on Monday.", "date": "03/04/1987"},
    {"text": "CHILE BOUGHT 30,000 TONNES\nThe price was not given."},
]


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    """A pipeline's folder, and what `train` printed."""
    folder = tmp_path_factory.mktemp("values")
    (folder / "trade.toml").write_text(DEFINITIONS)
    (folder / "seeds.roles").write_text(SEEDS)
    result = run(
        "train",
        folder / "seeds.roles",
        "--definitions",
        folder / "trade.toml",
        "-o",
        folder / "out",
    )
    assert result.exit_code == 0, result.output
    return folder / "out", result.output


@pytest.fixture(scope="module")
def typed(training):
    return spacy.load(training[0])


def test_training_reports_a_seed_that_its_type_would_keep_out(training):
    assert "Quantity has the type quantity, but is '5 mln dlrs'" in " ".join(training[1].split())


@pytest.mark.parametrize("filters", [False, True])
def test_a_table_adds_up_with_no_cleaning(typed, filters, caplog):
    with caplog.at_level(logging.WARNING, "spacy_semisrl"):
        rows = pandas.DataFrame(srl.table(srl.label(typed, NEWS, filter=filters)))
    sums = rows.groupby(["Buyer_value", "Quantity_unit"]).Quantity_value.sum().to_dict()
    assert sums == {("Soviet Union", "tonne"): 30_000_000, ("Chile", "tonne"): 30_000}
    assert rows.Time_value.dropna().tolist() == ["1987-03-03"]
    assert "'03/04/1987'" in caplog.text


def test_a_doc_has_its_date_in_user_data(typed):
    def dated(given):
        doc = typed.make_doc("Egypt  **bought** 50,000 tonnes yesterday.")
        doc.user_data["date"] = given
        return doc

    docs = typed.pipe([dated(WEDNESDAY), dated(float("nan"))], n_process=2, batch_size=1)
    stored = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(typed.vocab)
    found = [[(role.value, role.unit) for role in doc._.frames[0].roles] for doc in stored]
    assert found[0] == [("Egypt", None), (50_000, "tonne"), ("1987-03-03", None)]
    assert found[1] == [*found[0][:2], (None, None)]
    with pytest.raises(srl.SemisrlError, match="write it as 1987-03-04"):
        typed(dated("last spring"))


def test_aliases_apply_to_labelled_records_with_no_new_training(typed, tmp_path):
    records = srl.label(typed, NEWS[:1], tmp_path / "found.jsonl")
    assert srl.table(records, aliases={"Russia": ["USSR"]})[0]["Buyer_value"] == "Russia"
    (tmp_path / "names.csv").write_text("name;alias\nRussia;Kremlin\n;U.S.S.R.\n", "utf-8-sig")
    paths = [tmp_path / name for name in ("found.jsonl", "names.csv", "out.jsonl")]
    assert run("convert", paths[0], "--aliases", paths[1], "-o", paths[2]).exit_code == 0
    assert json.loads(paths[2].read_text())["frames"][0]["semisrl"]["role_values"][0] == "Russia"
    assert run(
        "convert", paths[0], "--aliases", paths[1], "-o", paths[1], "--to", "table"
    ).exit_code
