"""Fitting a pipeline's components: the path that the command and the experiments share."""

from pathlib import Path

from spacy.language import Language
from thinc.api import Config, fix_random_seed

from ..labeling.prediction import frame_writers
from ..syntax.examples import TrainingSet
from ..util.diagnostics import Diagnostics
from .checkpoint import Checkpoint, training_fingerprint
from .encoder import train_encoder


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
        if not component.is_trainable:
            component.fit(training_set, diagnostics)
            continue
        fingerprint = training_fingerprint(nlp, training_set) if checkpoint_path else ""
        checkpoint = Checkpoint(checkpoint_path, fingerprint)
        if checkpoint.state:
            component.from_bytes(checkpoint.state["component"])
            component.training_sentences = training_set.all_sentence_keys()
        else:
            component.fit(training_set, diagnostics)
        if component.is_trainable:  # The method that `fit` chose may fine-tune nothing.
            train_encoder(config, component, training_set, checkpoint)
