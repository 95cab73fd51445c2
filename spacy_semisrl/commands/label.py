"""`semisrl label`."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language

from ..corpus.base_pipeline import load, use_gpu
from ..corpus.workers import Parallel
from ..data.records import Record
from ..events.mentions import with_mentions_merged
from ..files import Pathish, check_not_read
from ..formats.options import ReadOptions
from ..formats.registry import Source, format_for, stream, write
from ..labeling.filtered import labelled_with_filter
from ..labeling.prediction import LabelingOptions
from ..labeling.shards import labelled_in_shards, resumable
from ..util.diagnostics import deduplicated_logging


def label(
    pipeline: Pathish | Language,
    source: Source,
    output: Pathish | None = None,
    *,
    given: str | None = None,
    threshold: float | None = None,
    filter: bool = False,
    merge: bool = False,
    gpu_id: int = -1,
    from_format: str | None = None,
    to_format: str | None = None,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    layer: str | None = None,
    skip_invalid: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
) -> list[Record]:
    """Find the frames and roles in text.

    Args:
        pipeline: A trained pipeline, its name or its folder.
        source: The text: paths, Records, Docs or JSON objects.
        output: A file to write the records to.
        given: What to keep of the input's frames: "targets", "frames", or None for nothing.
        threshold: The lowest probability of a role, for this call only.
        filter: Whether to parse only the sentences that have a word of the pipeline's predicates,
            and to keep their parses in the disk cache.
        merge: Whether the mentions of one event in a record become one frame.
        gpu_id: The GPU to use, or -1 for the CPU.
        from_format: The input's format. By default its suffix or content decides.
        to_format: The output's format. By default its suffix decides.
        encoding: The encoding of text files.
        lines: Whether each line of a text file is a record.
        text_key: The key of the text in JSON Lines.
        layer: The layer of frames in WebAnno TSV.
        skip_invalid: Whether a flawed record is left out and listed, instead of being an error.
        workers: The number of processes.
        scheduler: The address of a Dask cluster to work on.

    Returns:
        A record for each one read, in order, with the pipeline's frames.
    """
    written = None if output is None else format_for(output, to_format)
    check_not_read(output, source, pipeline)
    options = ReadOptions(
        format=from_format,
        encoding=encoding,
        lines=lines,
        text_key=text_key,
        layer=layer,
        skip_invalid=skip_invalid,
    )
    labeling = LabelingOptions.for_output(written, given, threshold, filter)
    parallel = Parallel(workers, scheduler)
    with resumable(output) as folder:
        found = label_lazily(pipeline, source, labeling, options, gpu_id, parallel, folder)
        records = list(map(with_mentions_merged, found) if merge else found)
        if output is not None:
            write(records, output, format=to_format)
    return records


def label_lazily(
    pipeline: Pathish | Language,
    source: Source,
    labeling: LabelingOptions,
    options: ReadOptions,
    gpu_id: int,
    parallel: Parallel,
    folder: Path | None,
) -> Iterator[Record]:
    """Yield the records of `label` one at a time, caching finished shards in `folder`."""
    records = stream(source, options)
    use_gpu(gpu_id, parallel)
    nlp = load(pipeline)
    with deduplicated_logging():
        if labeling.filters:
            yield from labelled_with_filter(nlp, records, labeling, parallel)
        else:
            yield from labelled_in_shards(nlp, records, labeling, parallel, folder)
