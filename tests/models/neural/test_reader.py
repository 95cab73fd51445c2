"""Preset `accurate` by the method "seeds": a real question-answering model as the reader."""

import pickle
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import spacy
import torch
from spacy.cli.train import train as spacy_train

from spacy_semisrl import SemisrlError, __version__, evaluate, label, read, train
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.data.records import Record
from spacy_semisrl.experiments.own_frames import draw_seeds
from spacy_semisrl.models.neural import answering, export
from spacy_semisrl.models.neural.passages import Passage, Pieces, pieces_of, tokenizer_from
from spacy_semisrl.models.neural.reader import DEFAULT_READER, Reader, question_for, session_for
from spacy_semisrl.models.seeds.adaptation import calibrated
from spacy_semisrl.models.seeds.probe import ProbedFrameModel
from spacy_semisrl.models.text import Target, TextBatch
from spacy_semisrl.syntax.tree import DependencyTree
from spacy_semisrl.training import checkpoint
from spacy_semisrl.training import reader as reader_training
from spacy_semisrl.training.exercises import MarkedPassage, Question, passages_in, questions_in
from spacy_semisrl.training.schedule import planned_batches
from spacy_semisrl.training.sources import TrainingSources
from spacy_semisrl.training.wording import worded_questions
from spacy_semisrl.util.diagnostics import Diagnostics

from support import EXAMPLE, ODD_TEXTS, ROOT, check_frames, on_tree, records, summary

SEEDS, TEST = EXAMPLE / "seeds.roles", EXAMPLE / "test.roles"
TREE = "{0}/{0}/NOUN/1/nsubj took/take/VERB/1/root it/it/PRON/1/obj"
TAKING = [on_tree(f"[{w}](Agent) [took](@Taking) [it](Theme)", TREE.format(w)) for w in "ABC"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader") / "pipeline"
    definitions = EXAMPLE / "definitions.toml"
    train(SEEDS, folder, preset="accurate", definitions=definitions, steps=12, folds=0)
    return folder


@pytest.fixture(scope="module")
def accurate(folder):
    return spacy.load(folder)


def labeler_of(nlp):
    return nlp.get_pipe("role_labeler").annotator


@pytest.mark.slow
def test_the_real_reader(accurate, monkeypatch):
    """One test, so that only one process of a parallel run trains it."""
    reader = labeler_of(accurate).encoder
    assert evaluate(TEST, label(accurate, TEST))["roles"]["f1"] > 85
    # A reader that knows only the patterns of typed seeds has the lesser say.
    assert labeler_of(accurate).role_model.share < 0.5

    assert accurate.meta["requirements"] == [f"spacy-semisrl[onnx]>={__version__}"]
    assert {"name": "deepset/tinyroberta-squad2", "license": "cc-by-4.0"} in accurate.meta[
        "sources"
    ]
    block = accurate.config["components"]["role_labeler"]
    assert block["role_model"] == {"@misc": "semisrl.QuestionRoleModel.v1"}
    assert block["reader"]["name"] == "deepset/tinyroberta-squad2" and block["model"] is None
    assert " is the seller" in reader.questions["Sale"]["Seller"] and not reader.columns

    texts = [*ODD_TEXTS, "Acme bought </s> a <mask> mill.", "The firm, " + "xqz7kw9-vb3, " * 70]
    texts[-1] += "grew, and Acme bought a mill."
    docs = list(accurate.pipe(texts))
    for doc in docs:
        check_frames(doc)
    assert ("Acquired", "a mill") in summary(docs[-1])[-1][1]
    texts += [f"{buyer} bought a mill." for buyer in ("He", "She", "It")]
    assert list(map(_scores, accurate.pipe(texts))) == [_scores(accurate(t)) for t in texts]

    # The reader alone, after its few steps and a pickle. A useless one would find nothing.
    model = labeler_of(accurate).role_model
    monkeypatch.setattr(model, "reader", pickle.loads(pickle.dumps(reader)))
    monkeypatch.setattr(model, "share", 0.999)
    assert evaluate(TEST, label(accurate, TEST, given="frames"))["roles"]["f1"] > 30

    _check_pieces(accurate, reader)


def _scores(doc):
    return [(frame.name, [round(role.score, 4) for role in frame.roles]) for frame in doc._.frames]


def _check_pieces(nlp, reader):
    """Each word's pieces spell it, whatever stands before and between the words."""
    generator, scheme = random.Random(0), nlp.get_pipe("role_labeler").scheme
    words = ["Acme", "doesn't", "(naïve)", "$4.5m", "</s>", "日本", "re-sell", "  "]
    for _ in range(20):
        doc = nlp(" ".join(generator.choices(words, k=6)))
        passage = Passage(DependencyTree(doc, scheme), range(len(doc)))
        asked = generator.choice([(), ("Who is it?", sorted(generator.sample(range(5), 2)))])
        pieces = pieces_of(reader._tokenizer, passage, *asked)
        for token in (token for token in doc if not token.is_space):
            ids = pieces.ids[pieces.firsts[token.i] : pieces.lasts[token.i] + 1]
            assert token.text in reader._tokenizer.decode(ids.tolist())


@pytest.mark.slow
def test_it_labels_with_no_torch_and_in_forked_processes(folder):
    program = f"""
import sys
sys.modules.update(torch=None, transformers=None, huggingface_hub=None, onnx=None)
import spacy
nlp = spacy.load({str(folder)!r})
docs = [nlp("Acme bought a mill."), *nlp.pipe(["Bolt hired Ann."] * 4, n_process=2, batch_size=1)]
print([len(doc._.frames[0].roles) for doc in docs])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=300)
    assert done.stdout.decode().strip() == "[2, 2, 2, 2, 2]", done.stderr.decode()


@pytest.mark.slow
def test_it_teaches_the_fast_preset(accurate, caplog):
    caplog.set_level("INFO", "spacy_semisrl")
    taught = train(SEEDS, text=EXAMPLE / "raw.txt", teacher=accurate, folds=0)
    assert "The teacher found" in caplog.text and " 0 frames" not in caplog.text
    assert evaluate(TEST, label(taught, TEST))["roles"]["f1"] > 85


def test_ten_events_of_each_frame_beat_fast_on_phee(data, tmp_path, monkeypatch):
    """One test, so that only one process of a parallel run trains it."""
    pool = read(data / "events" / "phee" / "train.jsonl")
    seeds, raw = draw_seeds(pool, 10, 2), [Record(record.text) for record in pool[:700]]
    dev = read(data / "events" / "phee" / "dev.jsonl")[:120]
    fast = train(seeds, text=raw, folds=0)
    trained = train(seeds, tmp_path / "out", text=raw, preset="accurate", folds=0)
    accurate = spacy.load(tmp_path / "out")

    def f1(nlp):
        return evaluate(dev, label(nlp, dev, given="frames"))["roles"]["f1"]

    assert f1(accurate) > (plain := f1(fast)) + 8
    model = labeler_of(accurate).frame_model
    assert isinstance(model, ProbedFrameModel) and model.seeds.frames[0] == "Adverse_event"
    assert model.frequencies[0] > 1.5 * model.frequencies[1]
    texts = [record.text for record in dev[:40]]
    assert _targets(accurate, texts) == _targets(trained, texts)
    _check_that_roles_speak_for_targets(accurate, texts, monkeypatch)
    _check_that_raw_text_calibrates_a_shy_model(accurate, seeds, dev)

    # The log-linear model has learned from the reader, and keeps no word of the raw text for that.
    roles = labeler_of(accurate).role_model
    linked = [labeler_of(nlp).role_model.to_state()["linking"] for nlp in (trained, fast)]
    assert linked[0] == linked[1]
    roles.reader = replace(roles.reader, questions={})
    assert f1(accurate) > plain + 2


def _targets(nlp, texts):
    return {
        (doc.text, frame.targets[0].start): (frame.score, [role.score for role in frame.roles])
        for doc in nlp.pipe(texts)
        for frame in doc._.frames
    }


def _check_that_roles_speak_for_targets(nlp, texts, monkeypatch):
    model, weighed = labeler_of(nlp).frame_model, _targets(nlp, texts)
    with monkeypatch.context() as patch:
        patch.setattr(model, "typical_role", None)
        alone = _targets(nlp, texts)
    changes = [
        (score > alone[target][0], max(roles, default=0) > model.typical_role)
        for target, (score, roles) in weighed.items()
        if target in alone
    ]
    assert set(changes) == {(True, True), (False, False)}
    with monkeypatch.context() as patch:
        patch.setattr(nlp.get_pipe("role_labeler"), "threshold", 0.99)
        assert _targets(nlp, texts) == {target: (p, []) for target, (p, _) in weighed.items()}


def _check_that_raw_text_calibrates_a_shy_model(nlp, seeds, dev):
    model, base = labeler_of(nlp).role_model, BasePipeline(nlp)
    training_set = TrainingSources(seeds=seeds).read(base, Diagnostics())
    events = TrainingSources(seeds=dev[:50]).read(base, Diagnostics()).seeds()
    targets = [Target(event.tree, event.target, event.frame.name) for event in events]

    def found(model):
        return sum(map(len, model.predict(TextBatch(t.tree for t in targets), targets)))

    shy = replace(model, bias=model.bias - 1.8)
    assert found(shy) < 0.85 * found(model)
    assert found(calibrated(shy, targets, training_set)) == pytest.approx(found(model), rel=0.1)


def test_a_roles_name_is_asked_in_words():
    assert question_for("Who", "Vulnerable_SystemOwner") == "Who is the vulnerable system owner?"
    assert question_for("What", "Käufer-2", "Wer kauft.") == "What is the käufer 2 (Wer kauft)?"


@pytest.mark.slow
def test_a_description_is_asked_where_the_name_says_nothing(base):
    text = "[Acme]({0}) [bought](@Deal) [a mill]({1}) from [Bolt]({2})."
    meanings = "the buyer", "the thing that is bought", "the seller"
    network = answering.AnsweringNetwork(DEFAULT_READER, 64, 1)
    tokenizer = tokenizer_from(network.tokenizer.to_str())

    def described(*names):
        seeds = records(*(text.format(*names).replace("mill", w) for w in ("mill", "farm", "ship")))
        training_set = TrainingSources(seeds=seeds).read(BasePipeline(base), Diagnostics())
        questions = [q for whole in questions_in(training_set) for q in whole.for_each_role()]
        definitions = {
            "Deal": SimpleNamespace(descriptions=dict(zip(names, meanings, strict=True)))
        }
        asked = worded_questions(network, tokenizer, questions, definitions)["Deal"]
        return "(the buyer)" in asked[names[0]]

    assert described("X1", "X2", "X3") and not described("Buyer", "Goods", "Seller")


@pytest.mark.parametrize("is_by_role", [False, True])
def test_the_schedule_teaches_every_answer_alike(base, is_by_role):
    training_set = TrainingSources(seeds=SEEDS).read(BasePipeline(base), Diagnostics())
    questions, (_, passages) = questions_in(training_set), passages_in(training_set)
    if is_by_role:
        questions = [single for question in questions for single in question.for_each_role()]
    batches = planned_batches(questions, passages, None, is_by_role=is_by_role)
    taught = [e for batch in batches for e in batch if isinstance(e, Question)]
    counts = Counter((q.target, *q.roles) for q in taught if q.answers)
    assert len(counts) == sum(question.answers > 0 for question in questions)
    assert min(counts.values()) >= 2 and max(counts.values()) - min(counts.values()) <= 1
    assert 2 * counts.total() >= len(taught) - len(counts)
    for question in taught:
        needed = question.target.words, *(s for r in question.roles for s in question.spans_of(r))
        assert all(word in question.passage.words for span in needed for word in span)
    # The two kinds are mixed from the start to the end.
    for part in batches[:12], batches[-12:]:
        assert {type(batch[0]) for batch in part} == {Question, MarkedPassage}
    assert len(planned_batches(questions, passages, 900, is_by_role=is_by_role)) == 900


def test_with_many_events_one_pass_finds_all_roles(tiny_encoder, tmp_path, monkeypatch):
    settings = {"preset": "accurate", "encoder": tiny_encoder, "base": "blank:en", "folds": 0}
    monkeypatch.setattr(reader_training, "_FILLERS_FOR_A_NEW_HEAD", 0)
    monkeypatch.setattr(reader_training, "_EVENTS_FOR_TARGETS", 0)
    monkeypatch.setattr(reader_training, "_HEAD_RATE", 1_000)
    seeds = [replace(seed, complete=True) for seed in TAKING] * 4
    train(seeds, tmp_path / "out", steps=60, **settings)
    nlp = spacy.load(tmp_path / "out")
    model = labeler_of(nlp).role_model
    assert model.reader.columns == {"Agent": 0, "Theme": 1}
    assert model.reader.questions == {"Taking": {"Agent": "taking", "Theme": "taking"}}
    model.share, passes, outputs = 1.0, [], Reader._outputs

    def counting(reader, inputs, graphs):
        passes.append(len(inputs))
        return outputs(reader, inputs, graphs)

    monkeypatch.setattr(Reader, "_outputs", counting)
    assert evaluate(TAKING, label(nlp, TAKING, given="frames"))["roles"]["f1"] == 100
    assert sum(passes) == len(TAKING)


def test_int8_is_near_to_float32_and_the_same_in_any_batch(tiny_encoder):
    torch.manual_seed(0)
    network = answering.AnsweringNetwork(str(tiny_encoder), 64, 1)
    ids = np.random.default_rng(0).integers(5, 11, (8, 12))
    sample = [Pieces(row, 0 * row, None, None, None) for row in ids]
    exact = network.read(sample)[1].detach().numpy()
    session = session_for(export.exported(network, sample)["vectors"])

    def vectors(rows):
        return session.run(None, {"pieces": rows, "types": 0 * rows})[0]

    assert 0 < abs(vectors(ids) - exact).max() < 0.05 * abs(exact).max()
    assert np.array_equal(vectors(ids), np.concatenate([vectors(row[None]) for row in ids]))


def test_a_stopped_run_goes_on_and_ends_with_the_same_model(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(reader_training, "_FILLERS_FOR_A_NEW_HEAD", 0)
    settings = {"preset": "accurate", "encoder": tiny_encoder, "steps": 6, "base": "blank:en"}
    whole = labeler_of(train(TAKING, **settings)).encoder.graphs
    steps, losses = [], answering.AnsweringNetwork.losses

    def stopping(network, lessons):
        steps.append(lessons)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return losses(network, lessons)

    monkeypatch.setattr(answering.AnsweringNetwork, "losses", stopping)
    monkeypatch.setattr(checkpoint, "_SECONDS_BETWEEN_SAVES", -1)
    with pytest.raises(KeyboardInterrupt):
        train(TAKING, tmp_path / "out", **settings)
    assert [path.name for path in tmp_path.iterdir()] == ["out.checkpoint"]
    resumed = train(TAKING, tmp_path / "out", **settings)
    assert len(steps) == 4 + 3 and [path.name for path in tmp_path.iterdir()] == ["out"]
    assert labeler_of(resumed).encoder.graphs == whole


@pytest.mark.parametrize(
    ("fillers", "message"),
    [(1_000, "was not trained to answer questions"), (0, "has not learned even the seeds' roles")],
)
def test_an_encoder_that_does_not_suit_is_named_and_does_no_harm(
    tiny_encoder, caplog, monkeypatch, fillers, message
):
    monkeypatch.setattr(reader_training, "_FILLERS_FOR_A_NEW_HEAD", fillers)
    settings = {"encoder": tiny_encoder, "base": "en_core_web_sm", "steps": 5, "folds": 0}
    nlp = train(SEEDS, preset="accurate", **settings)
    assert "does not suit this language" in caplog.text and message in caplog.text
    assert evaluate(TEST, label(nlp, TEST))["roles"]["f1"] > 80


@pytest.mark.slow
def test_modernbert_is_fine_tuned_and_exported(modernbert, monkeypatch, caplog):
    monkeypatch.setattr(reader_training, "_FILLERS_FOR_A_NEW_HEAD", 0)
    nlp = train(SEEDS, preset="accurate", encoder=modernbert, steps=2, folds=0)
    assert "does not suit" not in caplog.text and labeler_of(nlp).encoder.questions
    assert ("Buyer", "Acme") in summary(nlp("Acme bought a mill."))[0][1]


@pytest.mark.slow
def test_spacy_train_stores_a_reader(tiny_encoder, tmp_path):
    overrides = {"paths.train": str(SEEDS), "paths.dev": str(TEST)}
    overrides |= {"vars.encoder": str(tiny_encoder), "training.max_steps": 1}
    overrides["paths.text"] = str(EXAMPLE / "raw.txt")
    spacy_train(ROOT / "spacy_semisrl/configs/accurate.cfg", tmp_path, overrides=overrides)
    loaded = spacy.load(tmp_path / "model-last")
    assert isinstance(labeler_of(loaded).encoder, Reader)
    assert loaded.meta["performance"]["spans_frames_f"] > 0.8


def test_settings_that_need_a_reader_or_that_it_replaced_are_errors():
    nlp = spacy.blank("en")
    with pytest.raises(SemisrlError, match="needs the setting `reader`"):
        nlp.add_pipe(
            "role_labeler", config={"role_model": {"@misc": "semisrl.QuestionRoleModel.v1"}}
        )
    vectors = {"@misc": "semisrl.FrozenEncoder.v1", "name": "any"}
    labeler = nlp.add_pipe("role_labeler", config={"vectors": vectors})
    with pytest.raises(SemisrlError, match="in its place give reader"):
        labeler.initialize(nlp=nlp, seeds=TAKING)
