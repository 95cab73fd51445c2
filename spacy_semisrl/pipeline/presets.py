"""The configs in configs/, filled in for a base pipeline."""

from pathlib import Path

from spacy.language import Language
from spacy.util import load_config, registry
from thinc.api import Config

from ..errors import check_choice
from ..labeling.classifier import RoleClassifier
from .base_model import is_ours

PRESETS = ("fast", "paper")


def preset_config(preset: str) -> Config:
    check_choice("--preset", preset, PRESETS)
    return load_config(Path(__file__).parents[1] / "configs" / f"{preset}.cfg")


def preset_classifier(preset: str) -> RoleClassifier:
    block = preset_config(preset)["components"]["role_labeler"]["classifier"]
    return registry.resolve({"classifier": block})["classifier"]


def for_base(config: Config, base: Language, source: str) -> Config:
    """The config with the components of `base`, which loads as `source`, frozen before ours."""
    config = config.copy()
    ours = {name: block for name, block in config["components"].items() if "factory" in block}
    frozen = [name for name in base.pipe_names if not is_ours(base, name)]
    config["paths"]["base"] = source
    config["nlp"] = base.config.interpolate()["nlp"] | {"pipeline": [*frozen, *ours]}
    config["nlp"]["disabled"] = []
    config["components"] = {name: {"source": "${paths.base}"} for name in frozen} | ours
    config["training"]["frozen_components"] = frozen
    theirs = (score for name in frozen for score in base.get_pipe_meta(name).scores)
    config["training"]["score_weights"] = dict.fromkeys(theirs) | {"spans_frames_f": 1.0}
    return config
