"""What only a pretrained encoder can do, and running one in several processes."""

import multiprocessing
import signal
import sys

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from spacy_semisrl import SemisrlError, label, train

from support import on_tree, summary, tree_doc

# The syntax is the same for all, and the base has no vectors. So only a word's meaning tells.
WORDS = {
    "Animal": "dog cat horse cow sheep goat pig rabbit lion tiger wolf bear fox deer monkey donkey",
    "City": "paris london rome berlin madrid vienna tokyo moscow dublin lisbon athens prague oslo "
    "warsaw cairo sydney",
}
SETTINGS = {"base": "blank:en", "folds": 0}
FINE_TUNED = {"method": "corpus", "steps": 30}


def tree(word):
    return f"we/we/PRON/1/nsubj saw/see/VERB/1/root {word}/{word}/NOUN/1/obj"


def sentences(part):
    return [
        on_tree(f"we [saw](@Seeing) [{word}]({role})", tree(word))
        for role, words in WORDS.items()
        for word in words.split()[part]
    ]


SEEDS, TEST = sentences(slice(8)), sentences(slice(8, None))


def share_right(nlp):
    pairs = zip(TEST, label(nlp, TEST, given="frames"), strict=True)
    roles = ([[role.role for role in record.frames[0].roles] for record in pair] for pair in pairs)
    return sum(gold == found for gold, found in roles) / len(TEST)


@pytest.fixture(scope="module")
def useless(encoder, tmp_path_factory):
    """The same encoder with random weights."""
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("useless")
    AutoModel.from_config(AutoConfig.from_pretrained(encoder)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(encoder).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def accurate(encoder):
    return train(SEEDS, preset="accurate", encoder=encoder, **FINE_TUNED, **SETTINGS)


def test_the_encoder_knows_words_that_no_seed_has(accurate, useless):
    assert share_right(accurate) >= 0.9
    control = train(SEEDS, preset="accurate", encoder=useless, **FINE_TUNED, **SETTINGS)
    assert share_right(control) <= 0.75


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux starts processes by a fork")
def test_it_runs_in_forked_processes_after_torch_has_started_its_threads(accurate):
    def give_up(*_):
        for child in multiprocessing.active_children():
            child.kill()
        pytest.fail("the processes hang")

    def docs():
        return [tree_doc(tree(word), accurate.vocab) for word in ("cat", "rome") * 20]

    threads, handler = torch.get_num_threads(), signal.signal(signal.SIGALRM, give_up)
    torch.set_num_threads(2)
    signal.alarm(60)
    try:
        expected = list(map(summary, accurate.pipe(docs())))
        found = list(map(summary, accurate.pipe(docs(), n_process=2, batch_size=20)))
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, handler)
        torch.set_num_threads(threads)
    assert found == expected and expected[0] == [("Seeing", [("Animal", "cat")])]


def test_an_encoder_that_no_model_would_use_is_an_error(encoder):
    with pytest.raises(SemisrlError, match="would leave the encoder unused"):
        train(SEEDS, preset="accurate", encoder=encoder, method="svm", **SETTINGS)
