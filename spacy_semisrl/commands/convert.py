"""`semisrl convert`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from spacy.language import Language

from ..corpus.annotations import stream_annotations
from ..corpus.base_pipeline import BasePipeline, batches, load
from ..corpus.merging import with_names_compared
from ..corpus.span_styles import restyled, with_trees
from ..corpus.workers import Parallel
from ..data.records import Record
from ..events.mentions import with_mentions_merged
from ..files import Pathish, check_not_read, converting
from ..formats.docbin import with_tree
from ..formats.options import ReadOptions
from ..formats.registry import Source, format_for, stream, write
from ..syntax.phrases import check_spans
from ..syntax.scheme import AUTO, check_scheme_name
from ..util.progress import track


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
    merge: bool = False,
    skip_invalid: bool = False,
    workers: int = 1,
    entities: bool = True,
) -> None:
    """Write annotations in another format.

    Args:
        source: A file or a folder, or anything else that `read` takes.
        output: The file to write or, for brat and WebAnno, a new or empty folder.
        from_format: The input's format. By default its suffix or content decides.
        to_format: The output's format. By default its suffix decides.
        part: The split to read of FrameNet, PropBank or CoNLL-U, such as "train", "dev" or "test".
        base: A spaCy pipeline to parse the texts with. Their trees are then written too.
        spans: Widens or narrows each role along the tree, to a "phrase", a "mention" or a "head".
        scheme: The dependency label scheme for `spans`: a name, a .toml file or "auto".
        encoding: The encoding of text files.
        lines: Whether each line of a .txt file is a record of its own.
        text_key: The key of the text in JSON Lines.
        layer: For WebAnno, the layer that holds the frames, as "LAYER" or "LAYER:FEATURE".
        complete: Whether all targets are marked, so that an unmarked word evokes no frame.
        merge: Whether the mentions of one event in a record become one frame.
        skip_invalid: Whether a flawed record is left out and listed, instead of being an error.
        workers: The number of processes that parse with `base`.
        entities: Whether `base` finds named entities too, which takes longer.
    """
    output_format = format_for(output, to_format)
    check_not_read(output, base, scheme)
    parallel = Parallel(workers)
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
        skip_invalid=skip_invalid,
        expects_frames=True,
    )
    records = with_names_compared(stream(source, options))
    if base is not None:
        parser = BasePipeline(load(base), entities=entities)
        records = with_names_compared(stream_annotations(parser, source, options))
        records = _parsed(
            parser, map(_without_tree, records) if parser.labels else records, parallel
        )
    elif spans or output_format.needs_trees:
        records = with_trees(records)
    if spans:
        records = (restyled(record, spans, scheme) for record in records)
    if merge:
        records = map(with_mentions_merged, records)
    with converting(source, output, encoding) as path:
        write(track(records, "Converting"), path, format=to_format)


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
