"""`semisrl convert`."""

from dataclasses import replace

from spacy.language import Language

from ..files import Pathish
from ..formats.docbin import with_tree
from ..formats.options import ReadOptions
from ..formats.table import Source, stream, write, writer_for
from ..pipeline.base_model import Parser, load
from ..progress import track
from ..records import Record


def convert(
    source: Source,
    output: Pathish,
    *,
    from_format: str | None = None,
    to_format: str | None = None,
    part: str | None = None,
    base: Pathish | Language | None = None,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
) -> None:
    """Write annotations in another format. With `base` they are parsed, and keep their trees."""
    writer_for(output, to_format)
    options = ReadOptions(
        format=from_format, encoding=encoding, lines=lines, text_key=text_key, part=part
    )
    records = stream(source, options)
    if base is not None:
        parsed = Parser(load(base)).parse(map(_without_tree, records))
        records = (with_tree(record, doc) for record, doc in parsed)
    write(track(records, "Converting"), output, format=to_format)


def _without_tree(record: Record) -> Record:
    return replace(record, details={k: v for k, v in record.details.items() if k != "tree"})
