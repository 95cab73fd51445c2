"""`semisrl expand`."""

from typing import Unpack

from ..corpus.annotations import parse_annotations, stream_annotations, training_set_of
from ..corpus.base_pipeline import BasePipeline, collection_paused, load
from ..data.records import Record
from ..files import Pathish, check_not_read
from ..formats.docbin import with_tree
from ..formats.registry import Source, format_for, write
from ..projection.expansion import expansion
from ..projection.settings import ProjectionSettings
from ..util.diagnostics import Diagnostics
from ..util.errors import SemisrlError
from ..util.options import those_of, with_options
from .inputs import raw_text, read_options
from .option_groups import Projection
from .options import ExpandOptions


@with_options
def expand(
    seeds: Source, output: Pathish | None = None, **options: Unpack[ExpandOptions]
) -> list[Record]:
    """Project the seeds' roles onto their nearest sentences in raw text.

    Args:
        seeds: The annotations: paths, Records, Docs or JSON objects.
        output: A file to write the records to.

    Returns:
        A record for each sentence that got a frame. The seeds are not among them.
    """
    text, base, scheme = options["text"], options["base"], options["scheme"]
    to_format = options["to_format"]
    projection = ProjectionSettings(
        **those_of(Projection, options), diathesis=options["diathesis"], explains=True
    )
    if not text:
        raise SemisrlError("there is no raw text to project onto: give it with --text")
    if output is not None:
        format_for(output, to_format)
        check_not_read(output, seeds, text, base, scheme)
    reading = read_options(options)
    raw, diagnostics = raw_text(text, options), Diagnostics()
    parser = BasePipeline(load(base))
    try:
        given = parse_annotations(parser, stream_annotations(parser, seeds, reading), diagnostics)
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
