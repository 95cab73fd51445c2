import pytest
from transformers import AutoModel, AutoTokenizer

from spacy_semisrl.training.presets import preset_config


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The first layer of the default encoder, which trains in seconds."""
    name, folder = preset_config("accurate")["vars"]["encoder"], tmp_path_factory.mktemp("encoder")
    AutoModel.from_pretrained(name, num_hidden_layers=1).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return folder
