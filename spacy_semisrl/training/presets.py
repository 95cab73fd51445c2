"""The configs in configs/, filled in for a base pipeline."""

from pathlib import Path
from typing import Any

from spacy.language import DEFAULT_CONFIG, Language
from spacy.util import load_config
from thinc.api import Config

from ..corpus.parsing import is_ours
from ..projection.settings import ProjectionSettings
from ..util.errors import check_choice

PRESETS = ("fast", "paper", "accurate")


def preset_config(preset: str) -> Config:
    """Return a fresh copy of a preset's config."""
    check_choice("--preset", preset, PRESETS)
    return load_config(Path(__file__).parents[1] / "configs" / f"{preset}.cfg")


def preset_projection(preset: str, **settings: Any) -> ProjectionSettings:
    """Return a preset's settings of projection, with those that `settings` replaces."""
    block = preset_config(preset).interpolate()["corpora"]["train"]
    defaults = {name: block[name] for name in ("k", "spans", "words", "diathesis")}
    return ProjectionSettings(**defaults | settings)


def on_base(config: Config, nlp: Language, source: str) -> Language:
    """Add a config's own components to a base pipeline, which was loaded from `source`."""
    for name in nlp.component_names:
        if is_ours(nlp, name) or name in nlp.disabled:
            nlp.remove_pipe(name)
    config, frozen = config.copy(), list(nlp.pipe_names)
    added = {name: block for name, block in config["components"].items() if "factory" in block}
    config["paths"]["base"] = source
    config["nlp"] = nlp.config.interpolate()["nlp"]
    config["components"] = nlp.config.interpolate()["components"] | added
    config["training"]["frozen_components"] = frozen
    base_scores = (score for name in frozen for score in nlp.get_pipe_meta(name).scores)
    config["training"]["score_weights"] = dict.fromkeys(base_scores) | {"spans_frames_f": 1.0}
    filled = config.interpolate()["components"]
    for name in frozen:
        # Its settings may name variables of the base's own config, which is replaced.
        nlp.get_pipe_config(name).update(filled[name])
    for name, block in added.items():
        settings = {key: value for key, value in filled[name].items() if key != "factory"}
        nlp.add_pipe(block["factory"], name, config=settings, raw_config=Config(block))
    nlp.config = DEFAULT_CONFIG.merge(config)
    return nlp
