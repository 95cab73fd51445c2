"""`semisrl convert`."""

from dataclasses import replace

from spacy.language import Language

from ..corpus.base_pipeline import BasePipeline, load
from ..corpus.merging import with_names_compared
from ..corpus.span_styles import restyled, with_trees
from ..files import Pathish
from ..formats.docbin import with_tree
from ..formats.options import ReadOptions
from ..formats.registry import Source, format_for, stream, write
from ..progress import track
from ..records import Record
from ..syntax.phrases import check_spans
from ..syntax.scheme import AUTO, check_scheme_name


def convert(
    source: Source,
    output: Pathish,
    *,
    from_format: str | None = None,
    to_format: str | None = None,
    part: str | None = None,
    base: Pathish | Language | None = None,
    spans: str | None = None,
    scheme: Pathish = AUTO,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    layer: str | None = None,
    complete: bool = False,
) -> None:
    """Write annotations in another format. With `base` they are parsed, and keep their trees.

    With `spans`, each role is made a "phrase", a "mention" or a "head" of the tree.
    """
    written = format_for(output, to_format)
    check_spans(spans)
    check_scheme_name(scheme := str(scheme))
    options = ReadOptions(
        format=from_format,
        encoding=encoding,
        lines=lines,
        text_key=text_key,
        part=part,
        layer=layer,
        complete=complete,
    )
    records = with_names_compared(stream(source, options))
    if base is not None:
        parser = BasePipeline(load(base))
        parsed = parser.parse(map(_without_tree, records) if parser.labels else records)
        records = (with_tree(record, doc) for record, doc in parsed)
    elif spans or written.needs_trees:
        records = with_trees(records)
    if spans:
        records = (restyled(record, spans, scheme) for record in records)
    write(track(records, "Converting"), output, format=to_format)


def _without_tree(record: Record) -> Record:
    kept = {name: its for name, its in record.details.items() if name not in ("tree", "conll")}
    return replace(record, details=kept)
