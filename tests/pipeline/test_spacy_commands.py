import json
import subprocess
import sys

import pytest
import spacy
from spacy.cli import app
from spacy.cli.debug_config import debug_config
from spacy.training import Corpus
from spacy.training.initialize import init_nlp
from typer.testing import CliRunner

from spacy_semisrl import __version__, convert, evaluate, label, train

from support import EXAMPLE, ROOT, on_tree, summary


def run_spacy(*arguments):
    command = [sys.executable, "-m", "spacy", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.slow
def test_spacy_train_and_evaluate_agree_with_our_commands(tmp_path, deals):
    seeds, raw, test = EXAMPLE / "seeds.roles", EXAMPLE / "raw.txt", EXAMPLE / "test.roles"
    paths = ["--paths.train", seeds, "--paths.text", raw, "--paths.dev", test]
    run_spacy("train", ROOT / "spacy_semisrl/configs" / "fast.cfg", "-o", tmp_path, *paths)
    best = tmp_path / "model-best"
    predicted = label(train(seeds, text=raw, dev=test, folds=0), test)
    assert label(best, test) == predicted
    saved = spacy.util.load_config(best / "config.cfg")["components"]
    assert saved["frame_identifier"]["frame_model"] == {"@misc": "semisrl.SeedsFrameModel.v1"}
    assert saved["role_labeler"]["role_model"] == {"@misc": "semisrl.SeedsRoleModel.v1"}
    f1 = evaluate(test, predicted)["roles"]["f1"]
    meta = json.loads((best / "meta.json").read_text())
    # spaCy scores a pipeline before the callback calibrates it.
    uncalibrated = evaluate(test, label(deals, test))["roles"]["f1"]
    assert 100 * meta["performance"]["spans_frames_f"] == pytest.approx(uncalibrated, abs=0.01)
    assert meta["requirements"] == [f"spacy-semisrl>={__version__}"]

    convert(test, tmp_path / "test.spacy")
    printed = run_spacy("evaluate", best, tmp_path / "test.spacy", "--spans-key", "frames")
    assert ["SPAN", "F", f"{f1:.2f}"] in [line.split() for line in printed.splitlines()]


@pytest.mark.slow
def test_spacy_initializes_the_papers_config_as_our_command_does():
    seeds, raw = EXAMPLE / "seeds.roles", EXAMPLE / "raw.txt"
    paths = {"paths.train": str(seeds), "paths.text": str(raw)}
    theirs = init_nlp(
        spacy.util.load_config(ROOT / "spacy_semisrl/configs" / "paper.cfg", overrides=paths)
    )
    ours = train(seeds, text=raw, preset="paper")
    for name in "frame_identifier", "role_labeler":
        assert theirs.get_pipe(name).to_bytes() == ours.get_pipe(name).to_bytes()


@pytest.mark.slow
def test_spacy_assemble_parses_the_seeds_with_the_sourced_components(tmp_path):
    def assemble(config):
        config.to_disk(tmp_path / "a.cfg")
        return CliRunner().invoke(app, ["assemble", str(tmp_path / "a.cfg"), str(tmp_path / "out")])

    sourced = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer"]
    config = spacy.blank("en").config
    config["nlp"]["pipeline"] = [*sourced, "role_labeler"]
    config["components"] = {name: {"source": "en_core_web_sm"} for name in sourced}
    config["components"]["role_labeler"] = {"factory": "role_labeler"}
    assert "set seeds under [initialize.components.role_labeler]" in str(assemble(config).exception)
    (seeds := tmp_path / "seeds.roles").write_text("[Ann](Seller) [sold](@Sale) [a boat](Goods).")
    config["initialize"]["components"] = {"role_labeler": {"seeds": str(seeds)}}
    assert assemble(config).exception is None
    doc = spacy.load(tmp_path / "out")("Bob sold a farm.")
    assert summary(doc) == [("Sale", [("Seller", "Bob"), ("Goods", "a farm")])]


def test_examples_from_spacys_own_reader(nlp, tmp_path):
    convert(EXAMPLE / "seeds.roles", tmp_path / "seeds.spacy")
    labeler = nlp.add_pipe("role_labeler")
    labeler.initialize(nlp=nlp, seeds=EXAMPLE / "seeds.roles")
    expected = labeler.to_bytes()
    labeler.initialize(lambda: Corpus(tmp_path / "seeds.spacy")(nlp), nlp=nlp)
    assert labeler.to_bytes() == expected


def test_with_no_parser_the_prediction_starts_from_the_bare_tree(tmp_path):
    seed = on_tree("[Anna](Theme) [aiziet](@Go)", "Anna/Anna/PROPN/1/nsubj aiziet/iet/VERB/1/root")
    convert([seed], tmp_path / "seeds.jsonl")
    corpus = spacy.registry.readers.get("semisrl.Corpus.v1")(str(tmp_path / "seeds.jsonl"))
    (example,) = corpus(spacy.blank("lv"))
    assert [token.dep_ for token in example.predicted] == ["nsubj", "root"]
    assert (len(example.reference._.frames), len(example.predicted._.frames)) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["fast", "paper", "accurate"])
def test_spacy_debug_config_accepts_each_preset(preset, capsys):
    debug_config(ROOT / "spacy_semisrl/configs" / f"{preset}.cfg")
    assert "Config is valid" in capsys.readouterr().out
