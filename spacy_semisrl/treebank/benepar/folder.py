"""Saving and loading models in the layout of benepar's published ones."""

import io
import json
from pathlib import Path
from pickle import UnpicklingError

import torch
from benepar.integrations.downloader import locate_model

from ...files import Pathish, write_json
from ...util.errors import SemisrlError, check_version
from .labels import from_label_vocab
from .network import build_network
from .parser import Benepar, choose_device
from .settings import WEIGHTS_FILE, is_model

VERSION = 1

# The errors that torch raises for a truncated or corrupt file.
DAMAGED_FILE_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    RuntimeError,
    UnpicklingError,
)

_CONFIG_FILE = "config.json"
# Every file that saving a model may write, including those of the encoder's tokenizer.
MODEL_FILES = (
    _CONFIG_FILE,
    WEIGHTS_FILE,
    "tokenizer.json",
    "tokenizer_config.json",
    "added_tokens.json",
    "special_tokens_map.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "spiece.model",
)


def save(model: Benepar, folder: Path) -> None:
    """Write a model's config, weights and any tokenizer to a folder."""
    network = model.network
    folder.mkdir(parents=True, exist_ok=True)
    # benepar reads its settings through transformers, which requires some model type.
    config = {"model_type": "bert"}
    if network.pretrained_model is not None:
        config = json.loads(network.pretrained_model.config.to_json_string())
        network.retokenizer.tokenizer.save_pretrained(folder)
    metadata = {"labels": model.labels, "reads_tags": model.reads_tags, "root": model.root}
    added = {"benepar": network.config, "semisrl": {"version": VERSION, **metadata}}
    write_json(folder / _CONFIG_FILE, config | added)
    weights = {name: tensor.cpu() for name, tensor in network.state_dict().items()}
    write_tensors(weights, folder / WEIGHTS_FILE)


def write_tensors(data: object, path: Path) -> None:
    """Write a file as `torch.save` does, except that a full disk raises an OSError."""
    torch.save(data, buffer := io.BytesIO())
    path.write_bytes(buffer.getbuffer())


def load(name: Pathish, gpu_id: int | None = None) -> Benepar:
    """Load a model from a folder, or by the name of one that `benepar.download` has fetched."""
    try:
        folder = Path(locate_model(str(name)))
    except LookupError:
        raise SemisrlError(
            f"{name}: no such folder or benepar model; a published one is fetched with "
            "python -c \"import benepar; benepar.download('benepar_en3')\""
        ) from None
    if not is_model(folder):
        raise SemisrlError(f"{folder}: not a benepar model, which is a folder with {WEIGHTS_FILE}")
    try:
        model = _read(folder)
    except SemisrlError:
        raise
    except DAMAGED_FILE_ERRORS as error:
        raise SemisrlError(f"{folder}: the benepar model is damaged: {error!r}") from None
    model.network.to(choose_device(gpu_id))
    return model


def _read(folder: Path) -> Benepar:
    """Read a model onto the CPU. A published model has no "semisrl" block in its config."""
    config = json.loads((folder / _CONFIG_FILE).read_bytes())
    published = {"labels": from_label_vocab(config["benepar"]["label_vocab"]), "root": "TOP"}
    metadata = config.get("semisrl") or {"version": VERSION, "reads_tags": False, **published}
    check_version(str(folder), metadata["version"], VERSION)
    network = build_network(config["benepar"], str(folder))
    weights = torch.load(folder / WEIGHTS_FILE, map_location="cpu", weights_only=True)
    # Not strict: older releases of transformers stored buffers that newer ones compute.
    if missing := network.load_state_dict(weights, strict=False).missing_keys:
        raise KeyError(missing[0])
    labels = [tuple(map(tuple, label)) for label in metadata["labels"]]
    return Benepar(network, labels, metadata["reads_tags"], metadata["root"])
