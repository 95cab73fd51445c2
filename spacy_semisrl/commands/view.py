"""`semisrl view`."""

from pathlib import Path
from typing import Unpack

from ..corpus.merging import with_names_compared
from ..evaluation.scores import paired_records
from ..files import Pathish, check_not_read, is_stream, replacing
from ..formats.registry import Source, stream
from ..reports.review import Page, review_page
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
    check_not_read(output, annotations, gold, seeds)
    file = None if output is None or is_stream(output) else Path(output)
    if file and (file.suffix.lower() not in (".html", ".htm") or file.is_dir()):
        raise SemisrlError(f"{output}: the output must be a file whose name ends in .html")
    reading = read_options(options)
    records = list(with_names_compared(stream(annotations, reading)))
    pairs = None if gold is None else list(paired_records(stream(gold, reading), records))
    page = review_page(records, pairs, list(stream(seeds or (), reading)))
    if output is not None:
        with replacing(Path(output)) as scratch:
            scratch.write_text(page.html, encoding="utf-8")
    return page
