"""`semisrl view`."""

from pathlib import Path

from ..corpus.merging import with_names_compared
from ..errors import SemisrlError
from ..evaluation.scores import paired_records
from ..files import Pathish, check_not_read, replacing
from ..formats.options import ReadOptions
from ..formats.registry import Source, stream
from ..reports.review import Page, review_page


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
) -> Page:
    """A page on which to read and correct annotations. In Jupyter, it shows itself.

    With `gold` it shows the errors, and `seeds` has those that a `role_projector` projected from.
    """
    if output is not None:
        check_not_read(output, annotations, gold, seeds)
        if Path(output).suffix.lower() not in (".html", ".htm") or Path(output).is_dir():
            raise SemisrlError(f"{output}: the output must be a file whose name ends in .html")
    options = ReadOptions(
        encoding=encoding, lines=lines, text_key=text_key, layer=layer, complete=complete
    )
    records = list(with_names_compared(stream(annotations, options)))
    pairs = None if gold is None else list(paired_records(stream(gold, options), records))
    page = review_page(records, pairs, list(stream(seeds or (), options)))
    if output is not None:
        with replacing(Path(output)) as scratch:
            scratch.write_text(page.html, encoding="utf-8")
    return page
