"""`semisrl expand`."""

from spacy.language import Language

from ..defaults import DEFAULT_BASE, NEIGHBOURS
from ..errors import SemisrlError
from ..files import Pathish, check_not_read
from ..formats.options import ReadOptions
from ..formats.table import Source, write, writer_for
from ..pipeline.base_model import Parser, load
from ..pipeline.corpus import Corpus
from ..pipeline.projecting import Projecting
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
) -> list[Record]:
    """The sentences of `text` that are nearest to the seeds, with the seeds' roles projected."""
    projecting = Projecting(k, spans, words=words, diathesis=diathesis)
    if not text:
        raise SemisrlError("there is no raw text to project onto: give it with --text")
    if output is not None:
        writer_for(output)
        check_not_read(output, seeds, text)
    options = ReadOptions(encoding=encoding, lines=lines, text_key=text_key)
    corpus = Corpus(seeds, text=text, projecting=projecting, scheme=str(scheme), options=options)
    records = [record for record, _ in corpus.read(Parser(load(base)))[1]]
    if output is not None:
        write(records, output)
    return records
