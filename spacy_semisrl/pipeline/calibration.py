"""Measuring a trained pipeline on annotations that it has not seen."""

from spacy.language import Language

from ..errors import SemisrlError
from ..formats.options import ReadOptions
from ..formats.table import Source, stream
from ..notes import Notes, counted, logger
from ..records import sentence_key
from ..syntax.seeds import Seeds
from .base_model import Parser
from .frame_writer import FrameWriter
from .role_labeler import RoleLabeler
from .seeds import parse_seeds, seeds_under


def calibrated(
    nlp: Language,
    source: Source | None,
    options: ReadOptions | None = None,
    apart_from: Seeds | None = None,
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
    if not seeds.items:
        logger.warning("The dev annotations are not used, as all their sentences were trained on")
        return nlp
    for writer in writers:
        writer.calibrate(seeds)
    logger.info(f"Calibrated the scores on {counted(len(seeds.items), 'dev annotation')}")
    return nlp


def ceiling_of(nlp: Language, source: Source) -> float:
    """The per cent of the fillers for which the labeler has a candidate of just their words."""
    labelers = [its for _, its in nlp.pipeline if isinstance(its, RoleLabeler)]
    if not (labelers and (labeler := labelers[-1].labeler)):
        raise SemisrlError("--ceiling needs a pipeline with a trained role_labeler")
    seeds = _seeds(nlp, labelers[-1], source, None)
    reached = list(labeler.reachable(seeds)) if seeds.items else []
    return round(100 * sum(reached) / max(len(reached), 1), 2)


def _seeds(
    nlp: Language, writer: FrameWriter, source: Source, options: ReadOptions | None
) -> Seeds:
    assert writer.scheme
    parser = Parser(nlp)
    parsed = parse_seeds(parser, stream(source, options), Notes())
    parser.add_constituents(doc for _, doc in parsed)
    return seeds_under(writer.scheme, parsed)
