"""`semisrl label`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

from spacy.language import Language

from ..corpus.base_pipeline import load, use_gpu
from ..corpus.workers import Parallel
from ..data.records import Record
from ..events.mentions.merging import with_mentions_merged
from ..files import Pathish, check_not_read
from ..formats.aliases import renaming
from ..formats.capabilities import AnnotationFormat
from ..formats.registry import Source, format_for, stream, write
from ..labeling.dates import with_dates_checked
from ..labeling.filtered import labelled_with_filter
from ..labeling.prediction import LabelingOptions
from ..labeling.shards import labelled_in_shards, resumable
from ..util.diagnostics import deduplicated_logging
from ..util.options import with_options
from .inputs import read_options
from .options import LabelOptions


@with_options
def label(
    pipeline: Pathish | Language,
    source: Source,
    output: Pathish | None = None,
    **options: Unpack[LabelOptions],
) -> list[Record]:
    """Find the frames and roles in text.

    Args:
        pipeline: A trained pipeline, its name or its folder.
        source: The text: paths, Records, Docs or JSON objects.
        output: A file to write the records to.

    Returns:
        A record for each one read, in order, with the pipeline's frames.
    """
    written = None if output is None else format_for(output, options["to_format"])
    check_not_read(output, source, pipeline)
    with labelled(pipeline, source, output, written, options) as found:
        records = list(found)
        if output is not None:
            write(records, output, format=options["to_format"])
    return records


@contextmanager
def labelled(
    pipeline: Pathish | Language,
    source: Source,
    output: Pathish | None,
    written: AnnotationFormat | None,
    options: LabelOptions,
) -> Iterator[Iterator[Record]]:
    """Give the records of `label` one at a time, to be written in a format within the block.

    If the block fails, the shards that are finished stay beside `output` for the next run.
    """
    labeling = LabelingOptions.for_output(
        written, options["given"], options["threshold"], options["filter"]
    )
    parallel = Parallel(options["workers"], options["scheduler"])
    check_not_read(output, options["aliases"])
    renamed = renaming(options["aliases"])

    def predicted(folder: Path | None) -> Iterator[Record]:
        records = stream(source, read_options(options, format=options["from_format"]))
        use_gpu(options["gpu_id"], parallel)
        nlp = load(pipeline)
        records = with_dates_checked(nlp, records)
        with deduplicated_logging():
            if labeling.filters:
                yield from labelled_with_filter(nlp, records, labeling, parallel)
            else:
                yield from labelled_in_shards(nlp, records, labeling, parallel, folder)

    with resumable(output) as folder:
        found = renamed(predicted(folder))
        yield map(with_mentions_merged, found) if options["merge"] else found
