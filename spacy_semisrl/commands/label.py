"""`semisrl label`."""

from collections.abc import Iterator
from contextlib import contextmanager

from spacy.language import Language

from ..errors import SemisrlError
from ..files import Pathish, check_not_read
from ..formats.options import ReadOptions
from ..formats.table import Source, format_for, stream, write
from ..notes import Notes
from ..pipeline.base_model import load, use_gpu
from ..pipeline.methods import check_threshold
from ..pipeline.prediction import labelled
from ..pipeline.role_labeler import RoleLabeler
from ..records import Record


def label(
    pipeline: Pathish | Language,
    source: Source,
    output: Pathish | None = None,
    *,
    given: str | None = None,
    threshold: float | None = None,
    gpu_id: int = -1,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    layer: str | None = None,
) -> list[Record]:
    """A record for each one read, with the pipeline's frames in the place of all but `given`."""
    keeps_trees = output is not None and format_for(output).uses_trees
    if output is not None:
        check_not_read(output, source)
    options = ReadOptions(encoding=encoding, lines=lines, text_key=text_key, layer=layer)
    records = list(label_lazily(pipeline, source, given, options, threshold, gpu_id, keeps_trees))
    if output is not None:
        write(records, output)
    return records


def label_lazily(
    pipeline: Pathish | Language,
    source: Source,
    given: str | None,
    options: ReadOptions,
    threshold: float | None,
    gpu_id: int,
    keeps_trees: bool,
) -> Iterator[Record]:
    records, notes = stream(source, options), Notes()
    check_threshold(threshold)
    use_gpu(gpu_id)
    nlp = load(pipeline)
    with _roles_from(nlp, threshold):
        yield from labelled(nlp, records, given, notes, keeps_trees=keeps_trees)
    notes.report()


@contextmanager
def _roles_from(nlp: Language, threshold: float | None) -> Iterator[None]:
    labelers = [its for _, its in nlp.pipeline if isinstance(its, RoleLabeler)]
    if threshold is not None and not labelers:
        raise SemisrlError("--threshold needs a pipeline with a role_labeler")
    before = [labeler.threshold for labeler in labelers]
    try:
        for labeler in labelers:
            labeler.threshold = threshold or labeler.threshold
        yield
    finally:
        for labeler, own in zip(labelers, before, strict=True):
            labeler.threshold = own
