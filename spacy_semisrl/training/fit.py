"""Fitting a pipeline's components: the path that the command and the experiments share."""

from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Config, fix_random_seed

from ..labeling.prediction import frame_writers
from ..models.labeler import Labeler
from ..models.neural.reader import Reader
from ..models.stored.migration import RETIRED_KEYS
from ..syntax.examples import TrainingSet
from ..util.diagnostics import Diagnostics
from .checkpoint import Checkpoint, training_fingerprint
from .encoder import train_encoder
from .self_check import check_labels_own_seeds


def fit(
    nlp: Language,
    training_set: TrainingSet,
    diagnostics: Diagnostics,
    config: Config | None = None,
    checkpoint_path: Path | None = None,
) -> None:
    """Train each component that writes frames, as `initialize` and then spaCy's loop would.

    Args:
        nlp: The pipeline, which is changed.
        training_set: What `TrainingSources.read` returned.
        diagnostics: Takes what is found wrong with the seeds.
        config: Has the block [training] for an encoder. By default it is the pipeline's own.
        checkpoint_path: A file from which the training of an encoder resumes after a stop.
    """
    config = config or nlp.config
    fix_random_seed(config["training"]["seed"])
    for component in frame_writers(nlp):
        is_resumable = checkpoint_path is not None and has_encoder(component)
        fingerprint = training_fingerprint(nlp, training_set) if is_resumable else ""
        checkpoint = Checkpoint(checkpoint_path if is_resumable else None, fingerprint)
        if checkpoint.state and "component" in checkpoint.state:
            component.from_bytes(checkpoint.state["component"])
            component.trainer.choose(nlp.vocab, training_set)
            component.training_sentences = training_set.all_sentence_keys()
        else:
            if is_resumable:
                component.trainer.checkpoint = checkpoint
            component.fit(training_set, diagnostics)
        note_models(nlp, component)
        if component.is_trainable:  # The method that `fit` chose may fine-tune nothing.
            train_encoder(config, component, training_set, checkpoint)
        if isinstance(component.annotator, Labeler):
            check_labels_own_seeds(component.annotator, training_set)


def has_encoder(component: Any) -> bool:
    """Return whether a component's settings name an encoder to fine-tune."""
    settings = component.trainer.settings
    return any(getattr(settings, name, None) is not None for name in ("model", "reader"))


def note_models(nlp: Language, component: Any) -> None:
    """Write the models that a fitted component chose into its block of the pipeline's config."""
    for name in (name for name, pipe in nlp.components if pipe is component):
        block = nlp.get_pipe_config(name)
        block.update(component.trainer.chosen_blocks())
        # Preset accurate names two encoders. Loading the unused one would need its libraries.
        if isinstance(reader := getattr(component.annotator, "encoder", None), Reader):
            block["reader"]["name"], block["model"] = reader.name, None
            others = [s for s in nlp.meta.get("sources", ()) if s.get("name") != reader.name]
            nlp.meta["sources"] = [*others, dict(reader.source)]
        elif "reader" in block:
            block["reader"] = None
        # spaCy writes out the default of every argument of a factory.
        for key in RETIRED_KEYS:
            if key in block and block[key] is None:
                del block[key]
