"""Models on disk, laid out as benepar's published ones are (see docs/benepar.md)."""

import json
from pathlib import Path
from pickle import UnpicklingError

import torch
from benepar.integrations.downloader import locate_model

from ...errors import SemisrlError, check_version
from ...files import Pathish, write_json
from .labels import labels_named
from .network import built
from .parser import Benepar, device_of
from .settings import WEIGHTS_FILE, is_model

VERSION = 1

# What torch raises of a file that is not whole
DAMAGE = OSError, EOFError, ValueError, LookupError, TypeError, RuntimeError, UnpicklingError

_CONFIG_FILE = "config.json"
# With those that some encoder's tokenizer has
OWN_FILES = (
    *(_CONFIG_FILE, WEIGHTS_FILE, "tokenizer.json", "tokenizer_config.json", "added_tokens.json"),
    *("special_tokens_map.json", "vocab.txt", "vocab.json", "merges.txt", "spiece.model"),
)


def save(model: Benepar, folder: Path) -> None:
    network = model.network
    folder.mkdir(parents=True, exist_ok=True)
    # benepar reads its settings through transformers, which wants the name of some model.
    config = {"model_type": "bert"}
    if network.pretrained_model is not None:
        config = json.loads(network.pretrained_model.config.to_json_string())
        network.retokenizer.tokenizer.save_pretrained(folder)
    own = {"labels": model.labels, "reads_tags": model.reads_tags, "root": model.root}
    added = {"benepar": network.config, "semisrl": {"version": VERSION, **own}}
    write_json(folder / _CONFIG_FILE, config | added)
    weights = {name: its.cpu() for name, its in network.state_dict().items()}
    torch.save(weights, folder / WEIGHTS_FILE)


def load(name: Pathish, gpu_id: int | None = None) -> Benepar:
    """A folder, or the name of a model that `benepar.download` has fetched."""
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
    except DAMAGE as error:
        raise SemisrlError(f"{folder}: the benepar model is damaged: {error!r}") from None
    model.network.to(device_of(gpu_id))
    return model


def _read(folder: Path) -> Benepar:
    config = json.loads((folder / _CONFIG_FILE).read_bytes())
    published = {"labels": labels_named(config["benepar"]["label_vocab"]), "root": "TOP"}
    own = config.get("semisrl") or {"version": VERSION, "reads_tags": False, **published}
    check_version(str(folder), own["version"], VERSION)
    network = built(config["benepar"], str(folder))
    weights = torch.load(folder / WEIGHTS_FILE, map_location="cpu", weights_only=True)
    # Older releases of transformers stored tables that newer ones work out.
    if missing := network.load_state_dict(weights, strict=False).missing_keys:
        raise KeyError(missing[0])
    labels = [tuple(map(tuple, label)) for label in own["labels"]]
    return Benepar(network, labels, own["reads_tags"], own["root"])
