"""What every component that writes frames must do."""

import pickle
from dataclasses import replace

import pytest
import spacy
import srsly
from spacy.tokens import DocBin

from spacy_semisrl import Frame, Role, SemisrlError, get_frames, set_frames
from spacy_semisrl.formats.docbin import annotation_of
from spacy_semisrl.pipeline.storage import VERSION

from support import SEEDS, on_tree, records, summary, tree_doc

WRITERS = ["role_projector", "role_labeler", "frame_identifier"]
TEXT = "Ann punched Bo. Microsoft acquired a startup."
EXPECTED = [
    ("Cause_harm", [("Agent", "Ann"), ("Victim", "Bo")]),
    ("Acquisition", [("Buyer", "Microsoft"), ("Goods", "a startup")]),
]


def add(nlp, factory, **config):
    component = nlp.add_pipe(factory, config=config)
    component.initialize(nlp=nlp, seeds=records(*SEEDS))
    return component


def everything(doc):
    predicates = [(p.lemma, [a.span.text for a in p.arguments]) for p in doc._.predicates]
    return list(map(annotation_of, doc._.frames)), predicates


@pytest.mark.parametrize(
    "factories",
    [
        ["role_projector"],
        ["role_labeler"],
        ["frame_identifier", "role_labeler"],
        ["frame_identifier", "role_projector"],
    ],
)
def test_raw_text_is_labelled(nlp, factories):
    for factory in factories:
        add(nlp, factory)
    assert summary(nlp(TEXT)) == EXPECTED
    assert summary(nlp("He acquired a taste for jazz.")) == []


@pytest.mark.parametrize("factory", WRITERS)
def test_use_before_training_is_a_clear_error(nlp, factory):
    component = nlp.add_pipe(factory)
    component.from_bytes(component.to_bytes())
    with pytest.raises(SemisrlError, match=f"{factory} has no seeds and is not trained"):
        nlp("Anything.")


def test_saved_and_loaded_and_in_two_processes(nlp, tmp_path):
    nlp.add_pipe("argument_extractor")
    for factory in WRITERS:
        add(nlp, factory, spans_key=factory)
    texts = [TEXT, "", "They beat him up."] * 3
    expected = [everything(nlp(text)) for text in texts]
    assert len(expected[0][0]) == 6 and len(expected[0][1]) == 2
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    docs = list(loaded.pipe(texts, n_process=2, batch_size=2))
    assert list(map(everything, docs)) == expected
    stored = DocBin().from_bytes(DocBin(docs=docs).to_bytes())
    assert list(map(everything, stored.get_docs(spacy.Vocab()))) == expected
    for factory in WRITERS:
        (file,) = (tmp_path / factory).iterdir()
        assert srsly.msgpack_loads(file.read_bytes())["version"] == 7


@pytest.mark.parametrize("factory", WRITERS)
def test_a_process_that_is_spawned_gets_a_working_copy(factory):
    nlp = spacy.blank("xx")
    tree = "Ann/Ann/PROPN/1/nsubj left/leave/VERB/1/root"
    component = nlp.add_pipe(factory)
    component.initialize(nlp=nlp, seeds=[on_tree("[Ann](Theme) [left](@Go)", tree)])
    expected = summary(component(tree_doc(tree, nlp.vocab)))
    copy = pickle.loads(pickle.dumps(component))
    assert summary(copy(tree_doc(tree, copy.vocab))) == expected != []


@pytest.mark.parametrize("factory", WRITERS)
@pytest.mark.parametrize(("overwrite", "first"), [(False, "Mine"), (True, "Cause_harm")])
def test_frames_that_are_there_are_kept(nlp, factory, overwrite, first):
    doc = nlp(TEXT)
    set_frames(doc, [Frame("Mine", (doc[1:2],), (Role("Own", (doc[0:1],)),))])
    component = add(nlp, factory, overwrite=overwrite)
    before = everything(doc)
    component.predict([doc])
    assert everything(doc) == before
    once = everything(component(doc))
    assert [frame.name for frame in doc._.frames] == [first, "Acquisition"]
    details = {"status": "actual"} | ({} if factory == "frame_identifier" else {"event": 1})
    assert overwrite or once[0][0] == replace(before[0][0], details=details)
    assert everything(component(doc)) == once


@pytest.mark.parametrize("factory", ["role_projector", "role_labeler"])
@pytest.mark.parametrize("name", ["?", "Acquisition"])
def test_a_given_target_is_completed(nlp, factory, name):
    doc = nlp("Microsoft acquired a startup.")
    set_frames(doc, [Frame(name, (doc[1:2],), roles_known=False)])
    assert summary(add(nlp, factory)(doc)) == EXPECTED[1:]


@pytest.mark.parametrize("factory", WRITERS)
def test_a_given_target_evokes_a_frame(nlp, factory):
    doc = nlp("She acquired a taste for wine.")
    set_frames(doc, [Frame("?", (doc[1:2],), roles_known=False)])
    assert [frame.name for frame in add(nlp, factory)(doc)._.frames] == ["Acquisition"]


def test_spans_key(nlp):
    add(nlp, "role_labeler", spans_key="mine")
    doc = nlp(TEXT)
    assert list(doc.spans) == ["mine"]
    assert len(get_frames(doc, "mine")) == len(doc._.frames) == 2


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        (" \n\t ", 0),
        ("A quiet night.", 0),
        ("Ann  punched\n\n\u200b Bo \u200d\ufeff.", 1),
        ("👩‍👩‍👧 Ann punched Bo 😀 \x00.", 1),
        ("Ann punched Bo" + ", and Al punched the old man" * 334 + ".", 300),
        ("Ann said that " * 660 + "Al punched Bo.", 1),
        ("Microsoft acquired a startup. It was a good day for all of us. " * 1600, 1600),
    ],
    ids=["empty", "space", "none", "invisible", "emoji", "wide", "deep", "long"],
)
def test_any_text(nlp, text, count):
    doc = nlp(text)
    nlp.add_pipe("argument_extractor")(doc)
    assert len(doc._.predicates) >= count
    for factory in WRITERS:
        frames = get_frames(add(nlp, factory, spans_key=factory)(doc), factory)
        assert len(frames) >= count and bool(frames) == bool(count)
        spans = [span for frame in frames for role in frame.roles for span in role.spans]
        assert all(span.text == span.text.strip(" \n\u200b\u200d\ufeff") != "" for span in spans)


@pytest.mark.parametrize("factory", WRITERS)
def test_no_parser_is_named_as_the_cause(nlp, factory):
    blank = spacy.blank("en")
    with pytest.raises(SemisrlError, match=r"seeds\.roles:1: the pipeline has no parser"):
        add(blank, factory)
    with pytest.raises(SemisrlError, match="no dependency parse"):
        add(nlp, factory)(nlp.make_doc(TEXT))


def test_no_vectors_gives_a_result_and_a_warning(caplog):
    nlp = spacy.load("en_core_web_sm")
    for factory in WRITERS[:2]:
        add(nlp, factory, spans_key=factory)
    assert summary(nlp(TEXT)) == EXPECTED * 2
    assert "no word vectors" in caplog.text


@pytest.mark.parametrize(
    ("state", "cause"),
    [(srsly.msgpack_dumps({"version": VERSION + 1}), "upgrade"), (b"\x81\xa7vers", "damaged")],
)
def test_a_state_that_cannot_be_read(nlp, state, cause):
    with pytest.raises(SemisrlError, match=cause):
        nlp.add_pipe("role_labeler").from_bytes(state)


def test_a_zeroed_block_and_another_components_state_are_refused(nlp):
    labeler, projector = add(nlp, "role_labeler"), add(nlp, "role_projector")
    state = labeler.to_bytes()
    with pytest.raises(SemisrlError, match="checksum"):
        labeler.from_bytes(state[:3000] + bytes(512) + state[3512:])
    with pytest.raises(SemisrlError, match="another kind of component"):
        projector.from_bytes(state)


@pytest.mark.parametrize("factory", ["argument_extractor", *WRITERS])
def test_a_scheme_file_is_saved_with_the_pipeline(tmp_path, factory):
    scheme = tmp_path / "own.toml"
    scheme.write_text(
        'subject = "S"\npassive_subject = "S"\nobject = "O"\n'
        '[types]\nsubject = ["S"]\nother = ["TOP"]\n'
    )
    tree = "Ann/Ann/PROPN/1/S left/leave/VERB/1/TOP"
    nlp = spacy.blank("xx")
    component = nlp.add_pipe(factory, config={"scheme": str(scheme)})
    if factory in WRITERS:
        component.initialize(nlp=nlp, seeds=[on_tree("[Ann](Theme) [left](@Go)", tree)])
    nlp.to_disk(tmp_path / "saved")
    scheme.unlink()
    loaded = spacy.load(tmp_path / "saved")
    assert any(everything(loaded(tree_doc(tree, loaded.vocab))))
    with pytest.raises(SemisrlError, match="does not know the dependency labels nsubj"):
        loaded(tree_doc(tree.replace("/S", "/nsubj"), loaded.vocab))


@pytest.mark.parametrize(
    ("disabled", "cause"), [("lemmatizer", "no lemmas"), ("attribute_ruler", "no parts of speech")]
)
@pytest.mark.filterwarnings("ignore:.W108")
def test_a_missing_annotation_is_named_as_the_cause(nlp, disabled, cause):
    add(nlp, "role_labeler")
    with pytest.raises(SemisrlError, match=cause):
        nlp(TEXT, disable=[disabled])


def test_a_labeler_that_is_given_no_frames_says_so(nlp):
    add(nlp, "role_labeler", find_frames=False)
    with pytest.warns(UserWarning, match="find_frames = false"):
        nlp(TEXT)
