"""Preset `accurate` by the method "corpus", with a real pretrained encoder."""

import json
import pickle
import random
import shutil
import sys

import pytest
import spacy
from spacy.cli.train import train as spacy_train

from spacy_semisrl import SemisrlError, __version__, evaluate, label, read, train
from spacy_semisrl.models.corpus.encoder import network
from spacy_semisrl.models.neural.pretrained import description_of, encoder_from, load_pretrained
from spacy_semisrl.training import checkpoint
from spacy_semisrl.training import encoder as encoder_training

from support import EXAMPLE, ODD_TEXTS, ROOT, check_frames, on_tree, summary

SEEDS, TEST = EXAMPLE / "seeds.roles", EXAMPLE / "test.roles"
CORPUS = {"preset": "accurate", "method": "corpus"}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def accurate(encoder, tmp_path_factory):
    """Loaded once its encoder's own folder is gone."""
    folder = tmp_path_factory.mktemp("accurate")
    shutil.copytree(encoder, folder / "encoder")
    train(SEEDS, folder / "pipeline", encoder=folder / "encoder", steps=60, folds=0, **CORPUS)
    shutil.rmtree(folder / "encoder")
    return spacy.load(folder / "pipeline")


def test_it_labels_the_example_and_its_package_needs_the_extra(accurate):
    assert evaluate(TEST, label(accurate, TEST))["roles"]["f1"] > 85
    assert accurate.meta["requirements"] == [f"spacy-semisrl[transformers]>={__version__}"]


def test_the_encoder_has_learned_the_seeds_by_itself(accurate, monkeypatch):
    ensemble = accurate.get_pipe("role_labeler").annotator.role_model.classifier
    monkeypatch.setattr(ensemble, "weights", {"encoder": 1})
    monkeypatch.setattr(ensemble, "bias", 0)
    assert evaluate(SEEDS, label(accurate, SEEDS, given="frames"))["roles"]["f1"] > 70


def test_a_sentence_is_encoded_once_and_only_if_it_has_a_target(accurate, monkeypatch):
    seen, encode = [], network.word_vectors
    monkeypatch.setattr(network, "word_vectors", lambda *a: seen.extend(a[2]) or encode(*a))
    doc = accurate("Acme bought a mill and sold a farm. The sky is blue. Bolt hired Ann.")
    assert len(doc._.frames) == 3 and [words[0] for words in seen] == ["Acme", "Bolt"]


def test_a_sentence_past_the_window_has_frames_at_its_end(accurate):
    text = "The firm, " + "with its xqz7kw9-vvb3, " * 70 + "grew, and Acme bought a mill."
    *_, (name, roles) = summary(accurate(text))
    assert name == "Acquisition" and ("Acquired", "a mill") in roles


def test_odd_text_gives_sound_frames_or_none_in_any_batch(accurate):
    docs = list(accurate.pipe(ODD_TEXTS))
    for doc in docs:
        check_frames(doc)
    assert list(map(summary, docs)) == [summary(accurate(text)) for text in ODD_TEXTS]


def test_it_is_pickled_moved_and_given_an_optimizer_as_spacys_own_are(accurate, monkeypatch):
    text, labeler = "Acme bought a mill.", accurate.get_pipe("role_labeler")
    expected = summary(accurate(text))
    scorer = labeler.annotator.scorers["encoder"]
    monkeypatch.setattr(scorer, "model", pickle.loads(pickle.dumps(labeler.model)))
    monkeypatch.setattr("spacy_semisrl.models.corpus.encoder.network._DECISIONS_AT_ONCE", 2)
    scorer.model.to_cpu()
    assert summary(accurate(text)) == expected and accurate.create_optimizer()


def test_an_epoch_of_only_sampled_sentences_has_them_all():
    batches = encoder_training.Batcher(5, 2).epoch("abc", [3] * 3, [True] * 3, random.Random(0))
    assert sorted(item for batch in batches for item in batch) == ["a", "b", "c"]


def test_a_stopped_run_goes_on_and_ends_with_the_same_model(tiny_encoder, tmp_path, monkeypatch):
    tree = "{0}/{0}/NOUN/1/nsubj took/take/VERB/1/root it/it/PRON/1/obj"
    seeds = [on_tree(f"[{w}](Agent) [took](@Taking) [it](Theme)", tree.format(w)) for w in "ABC"]
    settings = {**CORPUS, "encoder": tiny_encoder, "steps": 6, "base": "blank:en"}
    whole = train(seeds, **settings).get_pipe("role_labeler").model.shims[0].to_bytes()

    steps, learn = [], encoder_training.backprop

    def stopping(model, annotator, batch):
        steps.append(batch)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return learn(model, annotator, batch)

    monkeypatch.setattr(encoder_training, "backprop", stopping)
    monkeypatch.setattr(checkpoint, "_SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        train(seeds, tmp_path / "out", **settings)
    assert [path.name for path in tmp_path.iterdir()] == ["out.checkpoint"]
    monkeypatch.setattr(checkpoint, "_SECONDS_BETWEEN_SAVES", 1000)
    resumed = train(seeds, tmp_path / "out", **settings)
    assert len(steps) == 4 + 3 and [path.name for path in tmp_path.iterdir()] == ["out"]
    assert resumed.get_pipe("role_labeler").model.shims[0].to_bytes() == whole


@pytest.mark.parametrize("cause", ["of other data or settings", "damaged"])
def test_a_checkpoint_that_does_not_fit_is_not_used(
    tiny_encoder, tmp_path, monkeypatch, caplog, cause
):
    def seeds(role):
        return [on_tree(f"[A]({role}) [ran](@Motion)", "A/A/NOUN/1/nsubj ran/run/VERB/1/root")]

    def stop(*_):
        raise KeyboardInterrupt

    settings = {**CORPUS, "encoder": tiny_encoder, "steps": 2, "base": "blank:en"}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(encoder_training, "backprop", stop)
        train(seeds("Old"), tmp_path / "out", **settings)
    if cause == "damaged":
        (tmp_path / "out.checkpoint").write_bytes(b"\x81\xa7version\x01")
    nlp = train(seeds("New"), tmp_path / "out", **settings)
    assert cause in caplog.text and nlp.get_pipe("role_labeler").labels == ("New",)


def test_spacy_train_trains_the_encoder(encoder, tmp_path, capsys):
    overrides = {"paths.train": str(SEEDS), "paths.dev": str(TEST), "vars.encoder": str(encoder)}
    overrides |= {"training.max_steps": 8, "training.eval_frequency": 8}
    overrides["components.role_labeler.method"] = "corpus"
    spacy_train(ROOT / "spacy_semisrl/configs" / "accurate.cfg", tmp_path, overrides=overrides)
    performance = json.loads((tmp_path / "model-last" / "meta.json").read_text())["performance"]
    assert performance["role_labeler_loss"] > 0 and performance["spans_frames_f"] > 0.8
    assert len(label(tmp_path / "model-last", read(TEST)[:1])[0].frames) == 1


def test_words_keep_their_leading_space_for_modernbert(modernbert):
    _, tokenizer = encoder_from(description_of(load_pretrained(str(modernbert), 64)))
    pieces = tokenizer.encode(["bought", "mills"], is_pretokenized=True, add_special_tokens=False)
    assert pieces.tokens == ["Ġbought", "Ġmills"]


def test_mistakes_are_named(tmp_path, monkeypatch):
    seeds = [on_tree("[A](Agent) [ran](@Motion)", "A/A/NOUN/1/nsubj ran/run/VERB/1/root")]
    with pytest.raises(SemisrlError, match="the encoder does not load"):
        train(seeds, preset="accurate", encoder=tmp_path, base="blank:en")
    with pytest.raises(SemisrlError, match="for --preset accurate"):
        train(seeds, steps=3)
    with pytest.raises(SemisrlError, match="leave out --spans mention"):
        train(seeds, spans="mention", base="blank:en", **CORPUS)
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(SemisrlError, match=r"spacy-semisrl\[transformers\]"):
        train(seeds, preset="accurate", base="blank:en")
