"""`semisrl convert`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from ..corpus.annotations import stream_annotations
from ..corpus.base_pipeline import BasePipeline, batches, load
from ..corpus.merging import with_names_compared
from ..corpus.span_styles import restyled, with_trees
from ..corpus.workers import Parallel
from ..data.records import Record
from ..events.mentions.merging import with_mentions_merged
from ..files import Pathish, check_not_read, converting
from ..formats.aliases import renaming
from ..formats.docbin import with_tree
from ..formats.registry import Source, format_for, stream, write
from ..syntax.phrases import check_spans
from ..syntax.scheme import check_scheme_name
from ..util.options import with_options
from ..util.progress import track
from .inputs import read_options
from .options import ConvertOptions


@with_options
def convert(source: Source, output: Pathish, **options: Unpack[ConvertOptions]) -> None:
    """Write annotations in another format.

    Args:
        source: A file or a folder, or anything else that `read` takes.
        output: The file to write or, for brat and WebAnno, a new or empty folder.
    """
    base, spans, scheme = options["base"], options["spans"], str(options["scheme"])
    output_format = format_for(output, options["to_format"])
    check_not_read(output, base, scheme, options["aliases"])
    parallel = Parallel(options["workers"])
    check_spans(spans)
    check_scheme_name(scheme)
    reading = read_options(
        options, format=options["from_format"], part=options["part"], expects_frames=True
    )
    records = with_names_compared(stream(source, reading))
    if base is not None:
        parser = BasePipeline(load(base), entities=options["entities"])
        records = with_names_compared(stream_annotations(parser, source, reading))
        records = _parsed(
            parser, map(_without_tree, records) if parser.labels else records, parallel
        )
    elif spans or output_format.needs_trees:
        records = with_trees(records)
    if spans:
        records = (restyled(record, spans, scheme) for record in records)
    records = renaming(options["aliases"])(records)
    if options["merge"]:
        records = map(with_mentions_merged, records)
    with converting(source, output, options["encoding"]) as path:
        write(track(records, "Converting"), path, format=options["to_format"])


def _parsed(
    parser: BasePipeline, records: Iterable[Record], parallel: Parallel
) -> Iterator[Record]:
    """Yield the records with their trees, which are all that the workers send back."""
    jobs = ((batch, batch) for batch in batches(records))
    for batch, trees in parallel.map(partial(_trees, parser), jobs):
        for record, tree in zip(batch, trees, strict=True):
            yield replace(record, details=record.details | tree)


def _trees(parser: BasePipeline, records: list[Record]) -> list[dict[str, Any]]:
    """Return, for each record, the details that hold its parse."""
    return [with_tree(Record(record.text), doc).details for record, doc in parser.parse(records)]


def _without_tree(record: Record) -> Record:
    """Return a copy of a record without its tree and CoNLL columns, so that it is parsed anew."""
    kept = {name: value for name, value in record.details.items() if name not in ("tree", "conll")}
    return replace(record, details=kept)
