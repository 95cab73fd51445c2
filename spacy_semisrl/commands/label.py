"""`semisrl label`."""

from collections.abc import Iterator

from spacy.language import Language

from ..files import Pathish, check_not_read
from ..formats.options import ReadOptions
from ..formats.table import Source, stream, write, writer_for
from ..notes import Notes
from ..pipeline.base_model import load
from ..pipeline.prediction import labelled
from ..records import Record


def label(
    pipeline: Pathish | Language,
    source: Source,
    output: Pathish | None = None,
    *,
    given: str | None = None,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
) -> list[Record]:
    """A record for each one read, with the pipeline's frames in the place of all but `given`."""
    if output is not None:
        writer_for(output)
        check_not_read(output, source)
    options = ReadOptions(encoding=encoding, lines=lines, text_key=text_key)
    records = list(label_lazily(pipeline, source, given, options))
    if output is not None:
        write(records, output)
    return records


def label_lazily(
    pipeline: Pathish | Language, source: Source, given: str | None, options: ReadOptions
) -> Iterator[Record]:
    records, notes = stream(source, options), Notes()
    yield from labelled(load(pipeline), records, given, notes)
    notes.report()
