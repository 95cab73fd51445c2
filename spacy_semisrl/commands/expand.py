"""`semisrl expand`."""

from spacy.language import Language

from ..corpus.annotations import parse_annotations, stream_annotations, training_set_of
from ..corpus.base_pipeline import BasePipeline, collection_paused, load
from ..corpus.raw_text import MiningSettings, RawText
from ..corpus.workers import Parallel
from ..data.records import Record
from ..files import Pathish, check_not_read
from ..formats.docbin import with_tree
from ..formats.options import ReadOptions
from ..formats.registry import Source, format_for, write
from ..projection.expansion import expansion
from ..projection.settings import ProjectionSettings
from ..syntax.scheme import AUTO
from ..util.defaults import DEFAULT_BASE, NEIGHBOURS
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError


def expand(
    seeds: Source,
    output: Pathish | None = None,
    *,
    text: Source,
    to_format: str | None = None,
    k: int = NEIGHBOURS,
    spans: str | None = None,
    words: str = "model",
    diathesis: bool = True,
    base: Pathish | Language = DEFAULT_BASE,
    scheme: Pathish = AUTO,
    encoding: str = "utf-8",
    lines: bool = False,
    text_key: str = "text",
    layer: str | None = None,
    complete: bool = False,
    skip_invalid: bool = False,
    cap: int | None = None,
    parse_all: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
) -> list[Record]:
    """Project the seeds' roles onto their nearest sentences in raw text.

    Args:
        seeds: The annotations: paths, Records, Docs or JSON objects.
        output: A file to write the records to.
        text: The raw text.
        to_format: The output's format. By default its suffix decides.
        k: The number of sentences to project from each seed.
        spans: The extent of a role: "phrase", "mention" or "head". By default it is inferred.
        words: What makes words similar: "model" for the base's vectors, or a word space of the raw
            text, weighted by "ratio" or "pmi".
        diathesis: Whether to project across the passive and the dative alternation.
        base: The pipeline that parses.
        scheme: The name or the file of a dependency scheme.
        encoding: The encoding of text files.
        lines: Whether each line of a text file is a record.
        text_key: The key of the text in JSON Lines.
        layer: The layer of frames in WebAnno TSV.
        complete: Whether all targets are marked in the annotations.
        skip_invalid: Whether a flawed record is left out and listed, instead of being an error.
        cap: The most sentences of the raw text to parse for one lemma.
        parse_all: Whether to parse even the sentences that have no wanted word.
        workers: The number of processes.
        scheduler: The address of a Dask cluster to work on.

    Returns:
        A record for each sentence that got a frame. The seeds are not among them.
    """
    projection = ProjectionSettings(k, spans, words=words, diathesis=diathesis, explains=True)
    if not text:
        raise SemisrlError("there is no raw text to project onto: give it with --text")
    if output is not None:
        format_for(output, to_format)
        check_not_read(output, seeds, text, base, scheme)
    options = ReadOptions(
        encoding=encoding,
        lines=lines,
        text_key=text_key,
        layer=layer,
        complete=complete,
        skip_invalid=skip_invalid,
    )
    mining = MiningSettings(Parallel(workers, scheduler), cap, parse_all)
    raw, diagnostics = RawText(text, options, mining), Diagnostics()
    parser = BasePipeline(load(base))
    try:
        given = parse_annotations(parser, stream_annotations(parser, seeds, options), diagnostics)
        training_set = training_set_of(given, parser, str(scheme))
        with collection_paused():
            parsed = expansion(parser, training_set, raw, diagnostics, projection)
    finally:
        diagnostics.report()
    if output is not None:
        uses_trees = format_for(output, to_format).uses_trees
        records = (with_tree(*pair) if uses_trees else pair[0] for pair in parsed)
        write(records, output, format=to_format)
    return [record for record, _ in parsed]
