"""`semisrl view`."""

from pathlib import Path
from typing import Unpack

from ..corpus.base_pipeline import BasePipeline, load
from ..corpus.merging import with_names_compared
from ..data.records import FrameAnnotation, Record
from ..evaluation.scores import paired_records
from ..files import Pathish, check_not_read, is_stream, replacing
from ..formats.definitions import definitions_of
from ..formats.registry import Source, stream
from ..reports.review import Page, review_page
from ..syntax.scheme import AUTO
from ..util.defaults import DEFAULT_BASE
from ..util.diagnostics import logger
from ..util.errors import SemisrlError
from ..util.options import with_options
from .inputs import read_options
from .options import ViewOptions


@with_options
def view(
    annotations: Source, output: Pathish | None = None, **options: Unpack[ViewOptions]
) -> Page:
    """Build an HTML page on which to read and correct annotations.

    Args:
        annotations: The annotations or predictions to show: anything that `read` takes.
        output: A .html file to write the page to.

    Returns:
        The page. Its `html` is the whole document, and Jupyter displays it as a cell's output.
    """
    gold, seeds = options["gold"], options["seeds"]
    check_not_read(output, annotations, gold, seeds, options["definitions"])
    file = None if output is None or is_stream(output) else Path(output)
    if file and (file.suffix.lower() not in (".html", ".htm") or file.is_dir()):
        raise SemisrlError(f"{output}: the output must be a file whose name ends in .html")
    reading, definitions = read_options(options), definitions_of(options["definitions"])
    records = list(with_names_compared(stream(annotations, reading)))
    pairs = None if gold is None else list(paired_records(stream(gold, reading), records))
    known = list(stream(seeds or (), reading))
    page = review_page(records, pairs, known, definitions, _disputes(records, options))
    if output is not None:
        with replacing(Path(output)) as scratch:
            scratch.write_text(page.html, encoding="utf-8")
    return page


def _disputes(records: list[Record], options: ViewOptions) -> dict[str, list[FrameAnnotation]]:
    """Return a student's frames for the teacher's texts that it disagrees with, if it is wanted."""
    base, is_taught = options["base"], any(record.teacher for record in records)
    if base is None:
        if is_taught:
            logger.info(
                "To see first the teacher's labels that a student disagrees with, "
                f"add --base {DEFAULT_BASE}"
            )
        return {}
    if not is_taught:
        raise SemisrlError("--base compares a student with a teacher, but no record is a teacher's")
    from ..teaching.disputes import disputes  # This loads Numba.

    return disputes(BasePipeline(load(base)), AUTO, records)
