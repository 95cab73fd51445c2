"""`semisrl expand`."""

from spacy.language import Language

from ..corpus.annotations import parse_annotations, training_set_of
from ..corpus.base_pipeline import BasePipeline, load
from ..corpus.raw_text import MiningSettings, RawText
from ..corpus.workers import Parallel
from ..defaults import DEFAULT_BASE, NEIGHBOURS
from ..diagnostics import Diagnostics
from ..errors import SemisrlError
from ..files import Pathish, check_not_read
from ..formats.docbin import with_tree
from ..formats.options import ReadOptions
from ..formats.registry import Source, format_for, stream, write
from ..projection.expansion import expansion
from ..projection.settings import ProjectionSettings
from ..records import Record
from ..syntax.scheme import AUTO


def expand(
    seeds: Source,
    output: Pathish | None = None,
    *,
    text: Source,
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
    cap: int | None = None,
    parse_all: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
) -> list[Record]:
    """The sentences of `text` that are nearest to the seeds, with the seeds' roles projected."""
    projection = ProjectionSettings(k, spans, words=words, diathesis=diathesis, explains=True)
    if not text:
        raise SemisrlError("there is no raw text to project onto: give it with --text")
    if output is not None:
        format_for(output)
        check_not_read(output, seeds, text)
    options = ReadOptions(
        encoding=encoding, lines=lines, text_key=text_key, layer=layer, complete=complete
    )
    mining = MiningSettings(Parallel(workers, scheduler), cap, parse_all)
    raw, diagnostics = RawText(text, options, mining), Diagnostics()
    parser = BasePipeline(load(base))
    try:
        given = parse_annotations(parser, stream(seeds, options), diagnostics)
        training_set = training_set_of(given, parser, str(scheme))
        parsed = expansion(parser, training_set, raw, diagnostics, projection)
    finally:
        diagnostics.report()
    if output is not None:
        uses_trees = format_for(output).uses_trees
        write((with_tree(*pair) if uses_trees else pair[0] for pair in parsed), output)
    return [record for record, _ in parsed]
