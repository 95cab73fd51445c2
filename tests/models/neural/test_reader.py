"""Preset `accurate` by the method "seeds": a real question-answering model as the reader."""

import logging
import pickle
import random
import subprocess
import sys
from collections import Counter

import pytest
import spacy
from spacy.cli.train import train as spacy_train

from spacy_semisrl import SemisrlError, __version__, evaluate, label, read, train
from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.data.records import Record
from spacy_semisrl.experiments.own_frames import draw_seeds
from spacy_semisrl.models.neural import answering
from spacy_semisrl.models.neural.passages import Passage, pieces_of
from spacy_semisrl.models.neural.reader import Reader, question_for
from spacy_semisrl.models.seeds.probe import ProbedFrameModel
from spacy_semisrl.syntax.tree import DependencyTree
from spacy_semisrl.training import checkpoint
from spacy_semisrl.training import reader as reader_training
from spacy_semisrl.training.questions import planned_batches, questions_in
from spacy_semisrl.training.sources import TrainingSources
from spacy_semisrl.util.diagnostics import Diagnostics

from support import EXAMPLE, ODD_TEXTS, ROOT, check_frames, on_tree, summary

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

    assert accurate.meta["requirements"] == [f"spacy-semisrl[onnx]>={__version__}"]
    assert {"name": "deepset/tinyroberta-squad2", "license": "cc-by-4.0"} in accurate.meta[
        "sources"
    ]
    block = accurate.config["components"]["role_labeler"]
    assert block["role_model"] == {"@misc": "semisrl.QuestionRoleModel.v1"}
    assert block["reader"]["name"] == "deepset/tinyroberta-squad2" and block["model"] is None
    described = accurate.get_pipe("role_labeler").descriptions["Sale"]["Seller"].rstrip(".")
    assert reader.questions["Sale"]["Seller"].endswith(f" is the seller ({described})")

    texts = [*ODD_TEXTS, "Acme bought </s> a <mask> mill.", "The firm, " + "xqz7kw9-vb3, " * 70]
    texts[-1] += "grew, and Acme bought a mill."
    docs = list(accurate.pipe(texts))
    for doc in docs:
        check_frames(doc)
    assert ("Acquired", "a mill") in summary(docs[-1])[-1][1]
    assert list(map(summary, docs)) == [summary(accurate(text)) for text in texts]

    # The reader alone, after its few steps and a pickle. A useless one would find nothing.
    model = labeler_of(accurate).role_model
    monkeypatch.setattr(model, "reader", pickle.loads(pickle.dumps(reader)))
    monkeypatch.setattr(model, "share", 0.999)
    assert evaluate(TEST, label(accurate, TEST, given="frames"))["roles"]["f1"] > 30

    _check_pieces(accurate, reader)


def _check_pieces(nlp, reader):
    """Each word's pieces spell it, whatever stands before and between the words."""
    generator, scheme = random.Random(0), nlp.get_pipe("role_labeler").scheme
    words = ["Acme", "doesn't", "(naïve)", "$4.5m", "</s>", "日本", "re-sell", "  "]
    for _ in range(20):
        doc = nlp(" ".join(generator.choices(words, k=6)))
        passage = Passage(DependencyTree(doc, scheme), range(len(doc)))
        pieces = pieces_of(reader._tokenizer, passage, generator.choice([None, "Who is it?"]))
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


def test_ten_events_of_each_frame_beat_fast_on_phee(data, tmp_path):
    records = read(data / "events" / "phee" / "train.jsonl")
    seeds, raw = draw_seeds(records, 10, 0), [Record(record.text) for record in records[:400]]
    dev = read(data / "events" / "phee" / "dev.jsonl")[:120]
    fast = train(seeds, text=raw, folds=0)
    train(seeds, tmp_path / "out", text=raw, preset="accurate", folds=0)
    accurate = spacy.load(tmp_path / "out")
    plain, tuned = (evaluate(dev, label(nlp, dev, given="frames")) for nlp in (fast, accurate))
    assert tuned["roles"]["f1"] > plain["roles"]["f1"] + 6
    model = labeler_of(accurate).frame_model
    assert isinstance(model, ProbedFrameModel) and model.seeds.frames[0] == "Adverse_event"
    assert model.frequencies[0] > 1.5 * model.frequencies[1]


def test_a_roles_name_is_asked_in_words():
    assert question_for("Who", "Vulnerable_SystemOwner") == "Who is the vulnerable system owner"
    assert question_for("What", "Käufer-2", "Wer kauft.") == "What is the käufer 2 (Wer kauft)"


def test_every_answer_is_taught_and_at_most_as_many_empty_questions(base):
    questions = questions_in(TrainingSources(seeds=SEEDS).read(BasePipeline(base), Diagnostics()))
    answered = {id(question) for question in questions if question.answers}
    taught = Counter(
        id(question) for batch in planned_batches(questions, None) for question in batch
    )
    counts = [taught[key] for key in answered]
    assert min(counts) >= 2 and max(counts) - min(counts) <= 1
    assert 0 < taught.total() - sum(counts) <= max(counts) * len(answered)
    assert len(planned_batches(questions, 500)) == 500
    first = next(question for question in questions if question.answers)
    (start, end), words = first.answers[0], first.passage.words
    assert first.target.tree.doc[words[start] : words[end] + 1].text in SEEDS.read_text()


def test_a_stopped_run_goes_on_and_ends_with_the_same_model(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(reader_training, "_ANSWERS_FOR_A_NEW_HEAD", 0)
    settings = {"preset": "accurate", "encoder": tiny_encoder, "steps": 6, "base": "blank:en"}
    whole = labeler_of(train(TAKING, **settings)).encoder.graph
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
    assert labeler_of(resumed).encoder.graph == whole


def test_the_export_leaves_logging_as_it_was(tiny_encoder, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    assert answering.AnsweringNetwork(str(tiny_encoder), 64).to_onnx()
    assert logging.root.handlers == []


def test_an_encoder_that_does_not_suit_is_named(tiny_encoder, caplog):
    nlp = train(SEEDS, preset="accurate", encoder=tiny_encoder, base="en_core_web_sm", folds=0)
    assert "does not suit this language" in caplog.text
    assert "was not trained to answer questions" in caplog.text
    assert evaluate(TEST, label(nlp, TEST))["roles"]["f1"] > 80


@pytest.mark.slow
def test_modernbert_is_fine_tuned_and_exported(modernbert, monkeypatch, caplog):
    monkeypatch.setattr(reader_training, "_ANSWERS_FOR_A_NEW_HEAD", 0)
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
