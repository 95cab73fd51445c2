import logging

import pytest
import spacy
from spacy.cli.train import train as spacy_train

from spacy_semisrl import SemisrlError, label, read, read_frames, train
from spacy_semisrl.training.background.relations import relatives
from spacy_semisrl.training.background.selection import chosen, samples_by_frame

from release import lines_of, write_release
from support import ROOT, marked, records, summary

SEED = "[Ann](Buyer) [bought](@Buying) [a farm](Goods)."
SENTENCE = "The club bought a bus from the school."
WITH_SELLER = [("Buyer", "The club"), ("Goods", "a bus"), ("Seller", "from the school")]


@pytest.fixture(scope="module")
def with_background(small_framenet):
    return train(records(SEED), background=small_framenet)


@pytest.fixture
def learn(nlp):
    """Trains a component on the shared base, which spares loading one as `train` does."""
    labeler = nlp.add_pipe("role_labeler", config={"method": "auto"})

    def initialized(seeds, **sources):
        labeler.initialize(nlp=nlp, seeds=seeds, **sources)
        return nlp

    return initialized


def test_a_shared_frame_gains_roles_and_verbs(with_background, learn):
    assert summary(learn(records(SEED))(SENTENCE)) == [("Buying", WITH_SELLER[:2])]
    assert summary(with_background(SENTENCE)) == [("Buying", WITH_SELLER)]
    assert summary(with_background(SENTENCE.replace("bought", "purchased"))) == [
        ("Buying", WITH_SELLER)
    ]


def test_other_frames_are_not_found_but_can_be_given(with_background):
    line = "[The club](Thief) [pinched](@Stealing) [a bus](Goods) [from the school](Victim)."
    assert summary(with_background("The club stole a bus.")) == []
    assert marked(label(with_background, records(line), given="frames")[0]) == [line]


def test_own_names_are_kept_and_none_is_added(learn, small_framenet, caplog):
    caplog.set_level(logging.INFO)
    seeds = records("[Ann](who) [bought](@deal) [a farm](what) [from Bo](source).")
    nlp = learn(seeds, background=small_framenet)
    assert "deal borrows from Buying (Seller as source, Goods as what, Buyer as who)" in caplog.text
    assert summary(nlp("My aunt bought a bus from the school on Monday.")) == [
        ("deal", [("who", "My aunt"), ("what", "a bus"), ("source", "from the school")])
    ]
    assert summary(nlp("The club rented a bus. The club stole a bus.")) == []


@pytest.mark.parametrize(
    ("frame", "hint"),
    [("Buying", "of Buying are Buyer, Goods, Seller, Time"), ("buying", "is 'Buying' there")],
)
def test_names_of_other_frames_are_own_names(learn, small_framenet, caplog, frame, hint):
    seeds = records(f"[Ann](Recipient) [bought](@{frame}) [a farm](Theme).")
    nlp = learn(seeds, background=read(small_framenet))
    assert summary(nlp(SENTENCE)) == [(frame, [("Recipient", "The club"), ("Theme", "a bus")])]
    assert hint in caplog.text


def test_a_background_with_no_lemmas_lends_to_a_base_with_no_vectors(caplog):
    caplog.set_level(logging.INFO)
    seeds = records("[Ann](who) [buys](@deal) [farms](what).")
    train(seeds, background=records(*lines_of("Buying", "bought", 5)), base="en_core_web_sm")
    assert "deal borrows from Buying" in caplog.text


def test_a_target_with_no_frame_rules_out_a_verb_of_the_background(learn, small_framenet):
    nlp = learn(records(SEED, "Ann [rented](@-) a flat."), background=small_framenet)
    assert summary(nlp("The club rented a bus.")) == []


def test_a_relation_lends_roles_under_the_borrowers_names(learn, tmp_path):
    frames = {
        "Stealing": (["Thief", "Goods", "Victim", "Time"], ["steal.v"]),
        "Poaching": (["Poacher", "Game", "Owner", "Time"], ["poach.v"]),
    }
    links = {"Thief": "Poacher", "Goods": "Game", "Victim": "Owner"}
    units = {"steal.v": lines_of("Stealing", "stole", 30)}
    release = write_release(tmp_path, units, frames, [("Stealing", "Poaching", links)])
    assert relatives(read_frames(release), "Poaching") == {"Stealing": links | {"Time": "Time"}}

    seeds = records("[Ann](Poacher) [poached](@Poaching) [a deer](Game).")
    text = "My uncle poached a salmon from the farmer."
    related = learn(seeds, background=read(release), definitions=release)
    assert summary(related(text))[0][1][-1] == ("Owner", "from the farmer")
    assert "Owner" not in learn(seeds, background=read(release)).get_pipe("role_labeler").labels


def test_the_frames_that_are_needed_get_most_of_a_small_sample(small_framenet):
    samples = samples_by_frame(read(small_framenet))
    sample = chosen(samples, {"Selling"}, (), 26)
    selling = [item for item in sample if item.frame.frame == "Selling"]
    assert len(selling) == 21
    assert {item.frame.frame for item in sample} == set(samples)
    assert {item.lemma for item in selling[:3]} == {"sell.v", "export.v", "auction.v"}


@pytest.mark.slow
def test_a_config_takes_a_background(small_framenet, tmp_path):
    (tmp_path / "seeds.roles").write_text(SEED)
    paths = dict.fromkeys(["paths.train", "paths.dev"], str(tmp_path / "seeds.roles"))
    overrides = paths | {"paths.background": str(small_framenet)}
    spacy_train(ROOT / "spacy_semisrl/configs" / "fast.cfg", tmp_path, overrides=overrides)
    assert summary(spacy.load(tmp_path / "model-last")(SENTENCE)) == [("Buying", WITH_SELLER)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"background": records("Nothing is marked here.")}, "raw text goes under --text"),
        ({"background": "missing.jsonl"}, "no such file"),
        ({"background": records(SEED), "background_size": 0}, "at least 1"),
        ({"definitions": "framenet.zip"}, "no such file"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(SemisrlError, match=cause):
        train(records(SEED), base="en_core_web_sm", **options)
