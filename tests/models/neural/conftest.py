import pytest
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertConfig

from spacy_semisrl.models.corpus.encoder.model import DEFAULT_ENCODER


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The first layer of the default encoder, which trains in seconds."""
    name, folder = DEFAULT_ENCODER, tmp_path_factory.mktemp("encoder")
    AutoModel.from_pretrained(name, num_hidden_layers=1).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A random encoder of a few words, for tests that need none of its knowledge."""
    folder = tmp_path_factory.mktemp("tiny")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b", "c", "took", "it", "ran"]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    sizes = {"hidden_size": 8, "intermediate_size": 8, "vocab_size": len(pieces)}
    config = BertConfig(num_hidden_layers=1, num_attention_heads=1, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def modernbert(tmp_path_factory):
    """A small random ModernBERT, with the real one's tokenizer and both its kinds of layer."""
    name, folder = "answerdotai/ModernBERT-base", tmp_path_factory.mktemp("modernbert")
    config = AutoConfig.from_pretrained(name)
    config.update({"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2})
    config.update({"num_hidden_layers": 2, "layer_types": ["full_attention", "sliding_attention"]})
    AutoModel.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return folder
