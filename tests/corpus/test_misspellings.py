import random
from pathlib import Path

import pytest
import spacy

from spacy_semisrl import FrameAnnotation, Record, RoleAnnotation, read, read_frames, train
from spacy_semisrl.corpus.misspellings import report_misspellings
from spacy_semisrl.util.diagnostics import Diagnostics

CASE = Path(__file__).with_name("cases") / "misspelt.roles"


@pytest.fixture(params=["with a dictionary", "without"])
def pipeline(request, base):
    return spacy.blank("xx") if request.param == "without" else base


def reported(records, nlp):
    report_misspellings(records, nlp, diagnostics := Diagnostics())
    return [place for _, _, places in diagnostics.to_state() for place in places]


def use(frame, *roles, target="did"):
    fillers = [RoleAnnotation(role, []) for role in roles]
    return Record(target, [FrameAnnotation(frame, [(0, len(target))], fillers, origin="a:1")])


def test_each_slip_is_reported_with_its_place_and_the_name_that_was_meant(pipeline):
    assert reported(read(CASE), pipeline) == [
        f"{CASE}:5: the frame 'Aquisition' is probably 'Acquisition'",
        f"{CASE}:4: the role 'Byuer' is probably 'Buyer'",
        f"{CASE}:4: the role 'Aquired' is probably 'Acquired'",
    ]


def test_train_reports_them(tmp_path, caplog):
    train(CASE, tmp_path / "model", base="en_core_web_sm", folds=0)
    assert caplog.text.count("is probably") == 3


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        *[("Buyerr", "Buyer"), ("Buye", "Buyer"), ("Vuyer", "Buyer"), ("Tiem", "Time")],
        *[("Body_patr", "Body_part"), ("NewOnwer", "NewOwner"), ("AGR0", "ARG0")],
        *[("Aquistion", "Acquistion"), ("Benificary", "Beneficiary"), ("Käuffer", "Käufer")],
    ],
)
def test_kinds_of_slip(pipeline, slip, meant):
    found = reported([use("F", slip), use("F", meant), use("F", meant)], pipeline)
    assert found == [f"a:1: the role {slip!r} is probably {meant!r}"]


@pytest.mark.parametrize(
    "names",
    [
        *["Employer Employee", "Acquirer Acquiree", "Item Items", "ARG0 ARG1", "Party_1 Party_2"],
        *["ARGM-PRP ARGM-PRD", "R-ARG0 C-ARG0 ARG0", "Importer Exporter", "Old_rate New_rate"],
    ],
)
def test_names_that_are_alike_by_design(pipeline, names):
    assert reported([use("F", name) for name in names.split()], pipeline) == []


def test_two_real_words_are_two_names(base):
    names = ["Price", "Prize", "Payer", "Player", "Lender", "Sender", "Hiring", "Firing", "Fining"]
    assert reported([use(name, "Time") for name in names], base) == []
    assert reported([use("F", name) for name in names], base) == []


def test_a_real_word_is_meant_even_if_the_slip_was_copied(base):
    found = reported([use("F", "Byuer"), use("F", "Byuer"), use("G", "Buyer")], base)
    assert found == ["a:1: the role 'Byuer' is probably 'Buyer'"]


def test_rolesets_are_one_only_if_they_share_a_target(pipeline):
    uses = [use(name, "ARG0", target="buys") for name in ("buy.01", "buy.02", "byu.01")]
    uses += [use(f"{verb}.01", "ARG0", target=verb) for verb in ("blog", "vlog")]
    assert reported(uses, pipeline) == ["a:1: the frame 'byu.01' is probably 'buy.01'"]


def test_no_false_alarm_on_real_corpora_and_most_slips_are_found(data, base):
    for corpus in (data / "events").iterdir():
        assert reported(read(corpus / "train.jsonl"), base) == []
    for source in "framenet_v17", "propbank":
        frames = read_frames(data / source).values()
        # Each role is used alone, so that no two are told apart by occurring together.
        uses = [use(f.name, role, target=f.name) for f in frames for role in f.roles]
        assert reported(uses, base) == []
    assert reported(read(data / "propbank", part="dev"), base) == []

    generator = random.Random(0)
    names = sorted({role for f in read_frames(data / "framenet_v17").values() for role in f.roles})
    slips = []
    for name in generator.sample(names, 100):
        at = generator.randrange(1, len(name) - 1)
        middle = generator.choice([name[at + 1], name[at + 1] + name[at], name[at] + name[at:][:2]])
        slips += [use("F", name), use("F", name), use("F", name[:at] + middle + name[at + 2 :])]
    assert len(reported(slips, base)) >= 85
