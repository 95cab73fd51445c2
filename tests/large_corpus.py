"""Training with the settings that a large corpus gets, on a small one."""

import spacy

from spacy_semisrl.corpus.base_pipeline import BasePipeline
from spacy_semisrl.training.fit import fit
from spacy_semisrl.training.presets import on_base, preset_config
from spacy_semisrl.training.sources import TrainingSources
from spacy_semisrl.util.diagnostics import Diagnostics

FRAMES = {"@misc": "semisrl.CorpusFrameModel.v1", "defined_frames": True, "rivals": True}
ROLES = {"@misc": "semisrl.CorpusRoleModel.v1"} | dict.fromkeys(
    ("defined_frames", "wide_candidates", "rich_features", "feedforward"), True
)


def train_as_large(seeds, definitions, encoder=None, steps=0):
    """Return preset fast or, with an encoder, preset accurate with a span tagger."""
    config = preset_config("accurate" if encoder else "fast")
    blocks = config["components"]
    if encoder:
        config["vars"]["encoder"] = str(encoder)
        config["training"] |= {"max_steps": steps, "max_epochs": 0}
        blocks["role_labeler"]["frame_model"] = FRAMES | {"glosses": True}
        blocks["role_labeler"]["role_model"] = ROLES | {"span_tagger": True}
    else:
        blocks["frame_identifier"]["frame_model"] = FRAMES
        blocks["role_labeler"]["role_model"] = ROLES
    nlp = on_base(config, spacy.load("en_core_web_md"), "en_core_web_md")
    sources = TrainingSources(seeds=seeds, definitions=definitions)
    fit(nlp, sources.read(BasePipeline(nlp), Diagnostics()), Diagnostics())
    return nlp
