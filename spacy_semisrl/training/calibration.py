"""Calibrating a trained pipeline on dev annotations, and measuring its oracle recall."""

from collections.abc import Iterable
from typing import Any

from spacy.language import Language

from ..corpus.annotations import parse_annotations, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..data.records import Record, sentence_key
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..labeling.prediction import frame_writers
from ..models.protocols import gold_batches
from ..models.text import TextBatch
from ..syntax.examples import TrainingSet
from ..util.diagnostics import Diagnostics, counted, logger
from ..util.errors import SemisrlError


def calibrated(nlp: Language, dev: Source | None, options: ReadOptions | None = None) -> Language:
    """Fit the ensemble weights to dev annotations, without the sentences that were trained on."""
    if not dev:
        return nlp
    components = frame_writers(nlp)
    models = [model for component in components for model in component.trained().models]
    if not any(model.ensembles for model in models):
        logger.info("The dev annotations are not used, as the SVMs have a fixed calibration")
        return nlp
    seen = set().union(*(component.training_sentences for component in components))
    records = (record for record in stream(dev, options) if sentence_key(record.text) not in seen)
    annotations = _parsed(nlp, components[-1], records)
    if not annotations.examples:
        logger.warning("The dev annotations are not used, as all their sentences were trained on")
        return nlp
    text = TextBatch(annotations.trees())
    for ensemble, batch in gold_batches(models, text, annotations, for_training=False):
        # With only positives or only negatives, the bias would run away.
        if 0 < batch.is_gold().sum() < batch.cell_starts[-1]:
            ensemble.calibrate(text, batch)
            logger.debug(
                f"Ensemble weights for {ensemble.task}: {ensemble.weights}, bias {ensemble.bias}"
            )
    logger.info(f"Calibrated the scores on {counted(len(annotations.examples), 'dev annotation')}")
    return nlp


def oracle_recall(nlp: Language, gold: Source) -> float:
    """Return the per cent of gold fillers that the last role labeler has a candidate for."""
    labelers = frame_writers(nlp, "role_labeler")
    if not (labelers and labelers[-1].annotator):
        raise SemisrlError("--ceiling needs a pipeline with a trained role_labeler")
    annotations = _parsed(nlp, labelers[-1], stream(gold))
    model = labelers[-1].annotator.role_model
    hits = list(model.oracle_hits(annotations)) if annotations.examples else []
    return round(100 * sum(hits) / max(len(hits), 1), 2)


def _parsed(nlp: Language, component: Any, records: Iterable[Record]) -> TrainingSet:
    base = BasePipeline(nlp)
    parsed = parse_annotations(base, records, Diagnostics())
    base.add_constituents(doc for _, doc in parsed)
    return training_set_under(component.scheme, parsed)
