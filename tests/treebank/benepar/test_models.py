"""Real benepar models, trained for seconds."""

import json
import logging
import shutil
import subprocess
import sys

import benepar
import pytest
import torch
from benepar.parse_chart import ChartParser
from transformers import AutoModel, AutoTokenizer, RobertaConfig, T5Config

from spacy_semisrl import SemisrlError
from spacy_semisrl.treebank import compare, parse, patch_benepar, read, score, train
from spacy_semisrl.treebank.benepar import folder, network, settings, training
from spacy_semisrl.treebank.benepar.parser import input_from_words
from spacy_semisrl.util.defaults import DEFAULT_ENCODER

from support import run
from trees import ENGLISH, TREES, shown, tree_of, trees_of

GERMAN = TREES / "negra-style.dbr"


@pytest.fixture(scope="module")
def encoder_model(tmp_path_factory):
    """A parser on the first layer of the default encoder, which trains in seconds."""
    encoder, path = tmp_path_factory.mktemp("encoder"), tmp_path_factory.mktemp("parser")
    AutoModel.from_pretrained(DEFAULT_ENCODER, num_hidden_layers=1).save_pretrained(encoder)
    AutoTokenizer.from_pretrained(DEFAULT_ENCODER).save_pretrained(encoder)
    train(ENGLISH, path, dev=ENGLISH, encoder=encoder, steps=45, workers=1)
    return path


@pytest.fixture
def one_layer(monkeypatch):
    """Makes new models shallow, for tests of how training proceeds."""
    monkeypatch.setitem(network._HPARAMS, "num_layers", 1)


def weights(path):
    return torch.load(path / "benepar_model.bin")


def are_equal(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


def stock_parses(path, trees):
    """Return the parses that the benepar package itself gives with a model."""
    patch_benepar()
    sentences = [
        benepar.InputSentence(
            words=[word.word for word in tree.words()], tags=[word.label for word in tree.words()]
        )
        for tree in trees
    ]
    parsed = benepar.Parser(str(path), language_code="en").parse_sents(sentences)
    return [shown(tree_of(tree.pformat(margin=10**6))) for tree in parsed]


def test_it_learns_its_trees_with_their_functions(benepar_model):
    parses = parse(benepar_model, ENGLISH)
    assert [shown(result.tree) for result in parses] == list(map(shown, read(ENGLISH)))
    assert all(-2 < result.logprob < 0 for result in parses)


@pytest.mark.parametrize("name", ["benepar_model", "encoder_model"])
def test_stock_benepar_loads_it_and_gives_the_same_trees(name, request):
    path = request.getfixturevalue(name)
    new = trees_of("(TOP (S (DT A) (NN bank) (VBD sold) (PRP it) (IN to) (NNP Ann) (. .)))")
    trees = [*read(ENGLISH), *new]
    parsed = [result.tree for result in parse(path, trees)]
    assert stock_parses(path, trees) == list(map(shown, parsed))
    assert score(trees, parsed)["f1"] > 60


def test_stock_benepar_needs_nothing_of_ours_for_a_model_without_an_encoder(benepar_model):
    code = "import benepar, sys; print(benepar.Parser(sys.argv[1]).parse(['Sale']))"
    printed = subprocess.check_output([sys.executable, "-c", code, benepar_model], text=True)
    assert printed.strip() == "(TOP (NP (NN Sale)))"


def test_from_tags_it_sees_no_word_and_learns_the_functions_of_words(tmp_path, one_layer):
    renamed = list(read(GERMAN))
    for word in (word for tree in renamed for word in tree.words()):
        word.word = "x"
    options = {"parser": "benepar", "input": "tags", "steps": 100, "workers": 1}
    parses = parse(GERMAN, [*renamed, *read(GERMAN)], tmp_path / "out.mrg", dev=GERMAN, **options)
    blind, seeing = parses[: len(renamed)], parses[len(renamed) :]
    assert [result.logprob for result in blind] == pytest.approx(
        [result.logprob for result in seeing], abs=1e-3
    )
    scores = score(GERMAN, [result.tree for result in seeing], apply="resolve_crossing")
    assert scores["with_functions"]["f1"] > 95
    assert [word.function for word in seeing[0].tree.words()][:2] == ["NK", "NK"]
    assert [path.name for path in tmp_path.iterdir()] == ["out.mrg"]


def test_training_is_reproducible_and_a_resumed_run_gives_the_same_weights(
    tmp_path, monkeypatch, caplog, one_layer
):
    caplog.set_level(logging.INFO, "spacy_semisrl")
    monkeypatch.setattr(training, "_EVAL_INTERVAL_RANGE", (4, 4))
    options = {"input": "tags", "steps": 10, "dev": ENGLISH, "workers": 1}
    train(ENGLISH, tmp_path / "whole", **options)
    train(ENGLISH, tmp_path / "other", seed=1, **options)
    assert not are_equal(weights(tmp_path / "whole"), weights(tmp_path / "other"))

    step = training._Trainer._step

    def interrupted(self, batch):
        if self.progress.steps == 6:
            raise KeyboardInterrupt
        step(self, batch)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(training._Trainer, "_step", interrupted)
        train(ENGLISH, tmp_path / "stopped", **options)
    assert not (tmp_path / "stopped").exists()
    train(ENGLISH, tmp_path / "stopped", **options)
    assert "Resuming from step 4" in caplog.text
    assert are_equal(weights(tmp_path / "whole"), weights(tmp_path / "stopped"))

    train(ENGLISH, tmp_path / "longer", **options | {"steps": 7})
    with pytest.raises(SemisrlError, match="is at step 7; delete it to train less"):
        train(ENGLISH, tmp_path / "longer", **options | {"steps": 5})
    train(ENGLISH, tmp_path / "longer", **options)
    assert "Resuming from step 7" in caplog.text
    assert are_equal(weights(tmp_path / "whole"), weights(tmp_path / "longer"))

    (tmp_path / "whole" / "link").symlink_to("nowhere")
    (tmp_path / "whole" / "LICENSE").write_text("mine")
    (tmp_path / "whole.checkpoint").write_bytes(b"damaged")
    for name in "other", "whole":
        caplog.clear()
        train(ENGLISH, tmp_path / name, **options)
        assert "starts anew" in caplog.text
        assert are_equal(weights(tmp_path / name), weights(tmp_path / "stopped"))
    assert (tmp_path / "whole" / "LICENSE").read_text() == "mine"


@pytest.mark.parametrize(
    ("minutes", "reason"), [(1e-9, "the budget is used up"), (None, "it no longer improves")]
)
def test_it_stops_by_the_clock_or_by_the_dev_trees(
    tmp_path, monkeypatch, caplog, one_layer, minutes, reason
):
    caplog.set_level(logging.INFO, "spacy_semisrl")
    monkeypatch.setattr(training, "_EVAL_INTERVAL_RANGE", (2, 2))
    unlearnable = trees_of("(TOP (NEVER (NN a) (NN b)))")
    train(ENGLISH, tmp_path / "model", dev=unlearnable, input="tags", minutes=minutes, workers=1)
    assert f"Stopped after {1 if minutes else 12} step" in caplog.text and reason in caplog.text
    assert (tmp_path / "model.checkpoint").exists() == bool(minutes)


@pytest.mark.parametrize("name", ["benepar_model", "encoder_model"])
def test_odd_words_and_sentences_past_the_limit_are_parsed(name, request, caplog):
    path = request.getfixturevalue(name)
    odd = tree_of(f"(S (X \u200b) (NN {'x-' * 5000}) (X \xad) (NN 😀) (X \u200b))")
    long = tree_of(f"(S {'(PRP It) (VBD sold) (NNS tables) (, ,)' * 135})")
    for tree, result in zip([odd, long], parse(path, [odd, long]), strict=True):
        assert [word.word for word in result.tree.words()] == [word.word for word in tree.words()]
        assert result.tree.phrases() and not result.is_failed
    assert "Parsed in parts, as they are too long for the model (1)" in caplog.text


def test_pieces_are_counted_with_the_space_before_a_word(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    tokenizer.save_pretrained(tmp_path / "tiny")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = RobertaConfig(vocab_size=len(tokenizer), max_position_embeddings=514, **sizes)
    AutoModel.from_config(config).save_pretrained(tmp_path / "tiny")
    long = tree_of(f"(S {'(X и)' * 300})")
    (result,) = parse(
        ENGLISH, long, parser="benepar", encoder=tmp_path / "tiny", steps=1, workers=1
    )
    assert len(result.tree.words()) == 300


def test_a_folder_like_a_published_one_gives_the_scores_of_stock_benepar(tmp_path):
    """Imitate benepar_en3: a T5 encoder, no "semisrl" block, and an obsolete stored buffer."""
    AutoTokenizer.from_pretrained("google-t5/t5-small").save_pretrained(tmp_path)
    config = T5Config(d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2)
    config.save_pretrained(tmp_path)
    kind = {"use_pretrained": True, "use_chars_lstm": False, "predict_tags": True}
    config.benepar = {
        "hparams": network._HPARAMS | kind | {"pretrained_model": "t5-small", "num_layers": 1},
        "label_vocab": {"": 0, "NP": 1, "S::VP": 2, "S": 3},
        "tag_vocab": {"UNK": 0, "NN": 1},
        "char_vocab": None,
    }
    torch.manual_seed(0)
    state = network.build_network(config.benepar, str(tmp_path)).state_dict()
    config.save_pretrained(tmp_path)
    torch.save(state, tmp_path / "benepar_model.bin")
    trees = list(read(ENGLISH))
    stock = stock_parses(tmp_path, trees)
    words = ["Ann", "sold", "it"]
    example = benepar.InputSentence(words=words, space_after=[True] * 3)
    (square,) = ChartParser.from_trained(str(tmp_path)).parse([example], return_scores=True)

    torch.save(
        state | {"pretrained_model.position_ids": torch.ones(1)}, tmp_path / "benepar_model.bin"
    )
    assert [shown(result.tree) for result in parse(tmp_path, trees)] == stock
    model = folder.load(tmp_path).network.eval()
    scores = network.span_scores(
        model, network.encode(model, [input_from_words(words, [True] * 3, False)]), [3]
    )
    assert scores.detach().numpy() == pytest.approx(
        square[(*torch.triu_indices(3, 3),)][:, 1:], abs=1e-4
    )


def test_a_folder_that_is_no_model_or_damaged_or_newer_is_named(benepar_model, tmp_path):
    with pytest.raises(SemisrlError, match=r"no such folder or benepar model.*benepar\.download"):
        folder.load("benepar_xx9")
    with pytest.raises(SemisrlError, match="not a benepar model"):
        folder.load(tmp_path)
    copy = shutil.copytree(benepar_model, tmp_path / "copy")
    for content in b"", b"text", (benepar_model / "benepar_model.bin").read_bytes()[:999]:
        (copy / "benepar_model.bin").write_bytes(content)
        with pytest.raises(SemisrlError, match="is damaged"):
            folder.load(copy)
    config = json.loads((copy / "config.json").read_text())
    config["semisrl"]["version"] = 99
    (copy / "config.json").write_text(json.dumps(config))
    with pytest.raises(SemisrlError, match="upgrade spacy-semisrl"):
        folder.load(copy)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--input", "words"], "one of: tags, characters, encoder"),
        (["--input", "tags", "--encoder", "x"], "an encoder is named"),
        (["--minutes", "0"], "above 0"),
        (["--apply", "markovize"], "is a grammar annotation"),
        (["--gpu-id", "99"], "torch finds"),
        (["--encoder", TREES], "the encoder does not load"),
        (["-o", TREES], "not a benepar model, so it is not replaced"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, message):
    result = run("treebank", "train", ENGLISH, "-o", tmp_path / "model", *options)
    assert result.exit_code == 1 and message in result.output


def test_without_the_extra_a_message_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_semisrl.util.extras.find_spec", lambda name: None)
    for attempt in (
        lambda: train(ENGLISH, tmp_path),
        lambda: parse(ENGLISH, ENGLISH, parser="benepar"),
        lambda: compare(TREES / "compare.cfg", parser="benepar"),
    ):
        with pytest.raises(SemisrlError, match=r"pip install '\.\[benepar\]'"):
            attempt()


def test_the_default_encoder_is_taken_where_none_is_named():
    assert settings.make_settings(input="encoder").encoder == DEFAULT_ENCODER


def test_the_pcfg_refuses_benepars_options():
    with pytest.raises(SemisrlError, match="for training benepar"):
        parse(ENGLISH, ENGLISH, steps=5)
