"""What a release wrote must open in every later one. Never rewrite these files: add new ones.

The sentences and labels in them are model-written.
"""

from functools import partial
from pathlib import Path

import pytest
import spacy

from spacy_semisrl import SemisrlError, get_frames, label, read

from support import marked, tree_doc

VERSION_1 = Path(__file__).parent / "version-1"
VERSION_2 = Path(__file__).parent / "version-2"
VERSION_3 = Path(__file__).parent / "version-3"
VERSION_4 = Path(__file__).parent / "version-4"
VERSION_5 = Path(__file__).parent / "version-5"
VERSION_6 = Path(__file__).parent / "version-6"
VERSION_7 = Path(__file__).parent / "version-7"
EXAMPLE = Path(__file__).parent / "example"
SALE = "kids/kids/NOUN/1/nsubj sell/sell/VERB/1/root hot/hot/ADJ/3/amod oil/oil/NOUN/1/obj"


@pytest.mark.parametrize("name", ["seeds.jsonl", "seeds.spacy"])
def test_annotations(name):
    records = read(VERSION_1 / name)
    assert [marked(record)[0] for record in records] == [
        "[Thieves](Agent) [took](@Taking) [money](Theme)",
        "[Children](Agent) [took](@Taking) [apples](Theme)",
        "Repairs [took](@-) weeks",
    ]
    assert records[0].details["tree"]["deps"] == ["nsubj", "root", "obj"]


@pytest.mark.parametrize(
    ("key", "scores"),
    [
        ("role_projector", [3.681, 1.35, 2.331]),
        ("frame_identifier", [0.97]),
        ("fast", [0.97, 0.879, 0.871]),
        ("paper", [0.97, 0.796, 0.753]),
    ],
)
def test_a_pipeline(key, scores):
    nlp = spacy.load(VERSION_1 / "pipeline", exclude=["tokenizer"])

    def frames(thing):
        tree = f"it/it/NOUN/1/nsubj took/take/VERB/1/root {thing}/{thing}/NOUN/1/obj"
        return get_frames(nlp(tree_doc(tree, nlp.vocab)), key)

    (frame,) = frames("coins")
    assert frame.name == "Taking"
    assert [role.name for role in frame.roles] == ["Agent", "Theme"][: len(scores) - 1]
    assert [frame.score, *(role.score for role in frame.roles)] == pytest.approx(scores, abs=2e-3)
    assert frames("months") == []


def test_a_pipeline_with_a_word_space_diathesis_and_a_background():
    nlp = spacy.load(VERSION_2 / "pipeline", exclude=["tokenizer"])

    def roles(tree, key):
        (frame,) = get_frames(nlp(tree_doc(tree, nlp.vocab)), key)
        return {role.name: role.score for role in frame.roles}

    passive = "coins/coins/NOUN/2/nsubj:pass were/be/AUX/2/aux:pass taken/take/VERB/2/root"
    # A + 1 - B, as "coins" had the same contexts as the seed's "money".
    assert roles(passive, "role_projector") == pytest.approx({"Theme": 2.35}, abs=2e-3)
    only_in_the_background = "it/it/NOUN/1/nsubj stole/steal/VERB/1/root coins/coins/NOUN/1/obj"
    found = roles(only_in_the_background, "role_labeler")
    assert found == pytest.approx({"Agent": 0.871, "Theme": 0.86}, abs=2e-3)


@pytest.mark.parametrize(
    ("key", "scores"),
    [
        ("corpus", [0.761, 0.975, 0.973]),
        ("seeds", [0.953, 0.88, 0.903]),
        ("encoder", [0.625, 0.885, 0.9]),
    ],
)
def test_a_pipeline_with_log_linear_models_and_a_tiny_encoder(key, scores):
    nlp = spacy.load(VERSION_3 / "pipeline", exclude=["tokenizer"])
    tree = "Thieves/thief/NOUN/1/nsubj took/take/VERB/1/root money/money/NOUN/1/obj"
    (frame,) = get_frames(nlp(tree_doc(tree, nlp.vocab)), key)
    assert [frame.name, *(role.name for role in frame.roles)] == ["Taking", "Agent", "Theme"]
    assert [frame.score, *(role.score for role in frame.roles)] == pytest.approx(scores, abs=2e-3)


def test_a_pipeline_with_a_tiny_benepar_model_and_roles_on_its_constituents():
    nlp = spacy.load(VERSION_4 / "pipeline", exclude=["tokenizer"])
    tree = "Thieves/thief/NOUN/1/nsubj took/take/VERB/1/root money/money/NOUN/1/obj"
    doc = nlp(tree_doc(tree, nlp.vocab))
    assert (
        doc._.trees[0].parse_string == "(S (NP-SBJ (NNS Thieves)) (VP (VBD took) (NP (NN money))))"
    )
    scores = {role.name: role.score for role in doc._.frames[0].roles}
    assert scores == pytest.approx({"Agent": 0.971, "Theme": 0.975}, abs=2e-3)


def test_a_pipeline_of_each_method_with_a_word_space_and_a_tiny_frozen_encoder():
    nlp = spacy.load(VERSION_5 / "pipeline", exclude=["tokenizer"])
    tree = "Thieves/thieves/NOUN/1/nsubj took/take/VERB/1/root coins/coins/NOUN/1/obj"
    doc = nlp(tree_doc(tree, nlp.vocab))
    for key, scores in [
        ("seeds", [0.742, 0.997, 0.988]),
        ("frozen", [0.687, 0.999, 0.995]),
        ("corpus", [0.715, 0.978, 0.965]),
        ("svm", [0.889, 0.904, 0.864]),
    ]:
        (frame,) = get_frames(doc, key)
        assert [frame.name, *(role.name for role in frame.roles)] == ["Taking", "Agent", "Theme"]
        found = [frame.score, *(role.score for role in frame.roles)]
        assert found == pytest.approx(scores, abs=2e-3)


def test_a_pipeline_of_a_large_corpus_with_a_network_a_tiny_encoder_and_descriptions():
    nlp = spacy.load(VERSION_6 / "pipeline", exclude=["tokenizer"])
    tree = "dogs/dogs/NOUN/2/nsubj old/old/ADV/2/advmod sell/sell/VERB/2/root "
    doc = nlp(tree_doc(tree + "raw/raw/ADJ/4/amod tea/tea/NOUN/2/obj", nlp.vocab))
    (frame,) = get_frames(doc)
    roles = [(role.span.text, role.description) for role in frame.roles]
    assert (frame.name, roles) == ("sell.01", [("dogs", "seller"), ("raw tea", "thing sold")])
    assert [role.score for role in frame.roles] == pytest.approx([0.922, 0.914], abs=2e-3)


def test_a_pipeline_with_a_span_tagger():
    nlp = spacy.load(VERSION_6 / "tagger", exclude=["tokenizer"])
    doc = nlp(tree_doc(SALE, nlp.vocab), component_cfg={"tagger": {"threshold": 0.01}})
    # Without the tagger, the second would be 0.055.
    scores = {role.span.text: role.score for role in get_frames(doc)[0].roles}
    assert scores == pytest.approx({"kids": 0.888, "hot oil": 0.236}, abs=2e-3)


def test_a_pipeline_whose_config_names_its_models_and_that_has_own_definitions():
    nlp = spacy.load(VERSION_7 / "pipeline", exclude=["tokenizer"])
    doc = nlp(tree_doc(SALE, nlp.vocab))
    for key, scores in [
        ("seeds", [0.994, 0.999, 0.998]),
        ("frozen", [0.992, 0.999, 0.967]),
        ("svm", [1.0, 0.666, 0.648]),
        ("tagger", [0.994, 0.848, 0.981]),
    ]:
        (frame,) = get_frames(doc, key)
        assert [frame.name, *(role.name for role in frame.roles)] == ["Trade", "Seller", "Goods"]
        found = [frame.score, *(role.score for role in frame.roles)]
        assert found == pytest.approx(scores, abs=2e-3)
    assert get_frames(doc, "seeds")[0].roles[0].description == "who sells"
    assert nlp.get_pipe("seeds").definitions["Trade"].definition == "Goods change hands."


def test_a_pipeline_with_a_reader_and_attributes():
    nlp = spacy.load(VERSION_7 / "reader", exclude=["tokenizer"])
    (frame,) = get_frames(nlp(tree_doc(SALE, nlp.vocab)))
    assert [frame.name, *(role.name for role in frame.roles)] == ["Trade", "Seller", "Goods"]
    assert (frame.attributes, frame.event) == ({"grade": "hot"}, 1)
    found = [frame.score, *(role.score for role in frame.roles)]
    assert found == pytest.approx([0.982, 0.814, 0.815], abs=3e-3)


@pytest.mark.parametrize(
    "folder",
    [*(v / "pipeline" for v in (VERSION_1, VERSION_2, VERSION_3, VERSION_5)), VERSION_6 / "tagger"],
    ids=lambda folder: folder.parent.name,
)
def test_an_old_pipeline_is_saved_again_whole(folder, tmp_path):
    def found(nlp):
        trees = SALE, "Thieves/thief/NOUN/1/nsubj took/take/VERB/1/root money/money/NOUN/1/obj"
        frames = (frame for tree in trees for frame in get_frames(nlp(tree_doc(tree, nlp.vocab))))
        return [(f.name, f.score, [(role.name, role.score) for role in f.roles]) for f in frames]

    old = spacy.load(folder, exclude=["tokenizer"])
    old.to_disk(tmp_path, exclude=["tokenizer"])
    assert found(spacy.load(tmp_path, exclude=["tokenizer"])) == found(old) != []


def test_an_old_config_has_its_classifiers_settings_and_can_be_trained_again(tmp_path):
    def score(nlp):
        tree = "it/it/NOUN/1/nsubj took/take/VERB/1/root coins/coins/NOUN/1/obj"
        return get_frames(nlp(tree_doc(tree, nlp.vocab)), "svm")[0].roles[0].score

    load = partial(spacy.load, exclude=["tokenizer"])
    nlp = load(VERSION_5 / "pipeline")
    biased = load(VERSION_5 / "pipeline", config={"components.svm.classifier.bias": 0.5})
    assert score(biased) > score(nlp)
    with pytest.raises(SemisrlError, match="no longer has the setting classifier"):
        biased.get_pipe("svm").initialize(nlp=biased, seeds=VERSION_1 / "seeds.jsonl")
    nlp.get_pipe("svm").initialize(nlp=nlp, seeds=VERSION_1 / "seeds.jsonl")
    nlp.to_disk(tmp_path, exclude=["tokenizer"])
    loaded = load(tmp_path)
    assert loaded.config["components"]["svm"]["role_model"]["@misc"] == "semisrl.SVMRoleModel.v1"
    assert score(loaded) == score(nlp)


def test_an_old_state_of_another_component_is_refused():
    state = (VERSION_1 / "pipeline/frame_identifier/state.msgpack").read_bytes()
    with pytest.raises(SemisrlError, match="another kind of component"):
        spacy.blank("en").add_pipe("role_labeler").from_bytes(state)


def test_the_sales_of_our_example_and_the_pipeline_that_they_trained():
    seeds = read(EXAMPLE / "seeds.jsonl")
    found = label(EXAMPLE / "pipeline", seeds)
    assert len(seeds) == 4 and marked(found[0]) == marked(seeds[0]) == [
        "[Halden Group](Seller) [sold](@Sale) [its shipping unit](Asset) [to Norvale](Buyer) "
        "[for $75 million](Price)."
    ]
    scores = [role.score for role in found[0].frames[0].roles]
    assert scores == pytest.approx([0.888, 0.909, 0.888, 0.902], abs=2e-3)
