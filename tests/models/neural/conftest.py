import pytest
from transformers import AutoModel, AutoTokenizer, BertConfig

from spacy_semisrl.training.presets import preset_config


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The first layer of the default encoder, which trains in seconds."""
    name, folder = preset_config("accurate")["vars"]["encoder"], tmp_path_factory.mktemp("encoder")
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
