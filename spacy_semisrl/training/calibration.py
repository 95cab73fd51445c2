"""Measuring a trained pipeline on annotations that it has not seen."""

from spacy.language import Language

from ..corpus.annotations import parse_annotations, training_set_under
from ..corpus.base_pipeline import BasePipeline
from ..diagnostics import Diagnostics, counted, logger
from ..errors import SemisrlError
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..pipeline.frame_writer import FrameWriter
from ..pipeline.role_labeler import RoleLabeler
from ..records import sentence_key
from ..syntax.examples import TrainingSet


def calibrated(
    nlp: Language,
    source: Source | None,
    options: ReadOptions | None = None,
    apart_from: TrainingSet | None = None,
) -> Language:
    """Fit the scores of the pipeline's components to dev annotations."""
    if not source:
        return nlp
    writers = [its for _, its in nlp.components if isinstance(its, FrameWriter)]
    if not any(writer.can_calibrate for writer in writers):
        logger.info("The dev annotations are not used, as a model of few seeds comes calibrated")
        return nlp
    records = list(stream(source, options))
    if apart_from:
        known = {sentence_key(tree.doc.text) for tree in apart_from.trees()}
        records = [record for record in records if sentence_key(record.text) not in known]
    seeds = _seeds(nlp, writers[-1], records, options)
    if not seeds.examples:
        logger.warning("The dev annotations are not used, as all their sentences were trained on")
        return nlp
    for writer in writers:
        writer.calibrate(seeds)
    logger.info(f"Calibrated the scores on {counted(len(seeds.examples), 'dev annotation')}")
    return nlp


def ceiling_of(nlp: Language, source: Source) -> float:
    """The per cent of the fillers for which the labeler has a candidate of just their words."""
    labelers = [its for _, its in nlp.pipeline if isinstance(its, RoleLabeler)]
    if not (labelers and (labeler := labelers[-1].labeler)):
        raise SemisrlError("--ceiling needs a pipeline with a trained role_labeler")
    seeds = _seeds(nlp, labelers[-1], source, None)
    reached = list(labeler.reachable(seeds)) if seeds.examples else []
    return round(100 * sum(reached) / max(len(reached), 1), 2)


def _seeds(
    nlp: Language, writer: FrameWriter, source: Source, options: ReadOptions | None
) -> TrainingSet:
    assert writer.scheme
    parser = BasePipeline(nlp)
    parsed = parse_annotations(parser, stream(source, options), Diagnostics())
    parser.add_constituents(doc for _, doc in parsed)
    return training_set_under(writer.scheme, parsed)
