"""`semisrl view`."""

from pathlib import Path

from ..corpus.merging import with_names_compared
from ..evaluation.scores import paired_records
from ..files import Pathish, check_not_read, is_stream, replacing
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..reports.review import Page, review_page
from ..util.errors import SemisrlError


def view(
    annotations: Source,
    output: Pathish | None = None,
    *,
    gold: Source | None = None,
    seeds: Source | None = None,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    layer: str | None = None,
    complete: bool = False,
    skip_invalid: bool = False,
) -> Page:
    """Build an HTML page on which to read and correct annotations.

    Args:
        annotations: The annotations or predictions to show: anything that `read` takes.
        output: A .html file to write the page to.
        gold: Gold annotations of the same texts. With these, the page marks the errors.
        seeds: The seeds that a `role_projector` projected from, to show beside its frames.
        encoding: The encoding of text files.
        lines: Whether each line of a .txt file is a record of its own.
        text_key: The key of the text in JSON Lines.
        layer: For WebAnno, the layer that holds the frames, as "LAYER" or "LAYER:FEATURE".
        complete: Whether all targets are marked, so that an unmarked word evokes no frame.
        skip_invalid: Whether to leave out each flawed record, and list it.

    Returns:
        The page. Its `html` is the whole document, and Jupyter displays it as a cell's output.
    """
    check_not_read(output, annotations, gold, seeds)
    file = None if output is None or is_stream(output) else Path(output)
    if file and (file.suffix.lower() not in (".html", ".htm") or file.is_dir()):
        raise SemisrlError(f"{output}: the output must be a file whose name ends in .html")
    options = ReadOptions(
        encoding=encoding,
        lines=lines,
        text_key=text_key,
        layer=layer,
        complete=complete,
        skip_invalid=skip_invalid,
    )
    records = list(with_names_compared(stream(annotations, options)))
    pairs = None if gold is None else list(paired_records(stream(gold, options), records))
    page = review_page(records, pairs, list(stream(seeds or (), options)))
    if output is not None:
        with replacing(Path(output)) as scratch:
            scratch.write_text(page.html, encoding="utf-8")
    return page
