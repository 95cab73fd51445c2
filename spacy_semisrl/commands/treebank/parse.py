"""`semisrl treebank parse`."""

from collections.abc import Iterable
from pathlib import Path

from ...errors import SemisrlError
from ...files import Pathish, check_not_read, replacing
from ...notes import counted, logger
from ...progress import track
from ...treebank.corpus import Corpus, covered
from ...treebank.formats.table import Source, format_for, stream
from ...treebank.parses import Parse
from ...treebank.parsing import check_workers, context_free, trainer, without_empty
from ...treebank.scheme import AUTO
from ...treebank.transforms import Chain
from .convert import write_trees


def parse(
    train: Source,
    test: Source,
    output: Pathish | None = None,
    *,
    parser: str = "pcfg",
    logprobs: Pathish | None = None,
    apply: str | Iterable[str] = (),
    scheme: str = AUTO,
    to_format: str | None = None,
    encoding: str = "utf-8",
    workers: int | None = None,
) -> list[Parse]:
    """Learn from `train` after the transforms in `apply`, and parse the tags of `test`."""
    learn, (changes, annotations, undo) = trainer(parser), Chain(apply).split()
    check_workers(workers)
    if output is not None:
        to_format = format_for(output, to_format, "brackets")
    if logprobs is not None and Path(logprobs).is_dir():
        raise SemisrlError(f"{logprobs}: the output must be a file, and this is a folder")
    if output and logprobs and Path(output).resolve() == Path(logprobs).resolve():
        raise SemisrlError(f"{output}: the trees and their log-probabilities need a file each")
    for path in filter(None, (output, logprobs)):
        check_not_read(path, train, test)

    corpus = Corpus(train, scheme=scheme, encoding=encoding)
    chosen = corpus.scheme
    # A user's transform may change tags, so the test goes through them too.
    sentences = [changes(t, chosen) for t in without_empty(stream(test, None, encoding), chosen)]
    trees = without_empty(covered(corpus, chosen) if changes.names else corpus, chosen)
    trees = context_free((changes(tree, chosen) for tree in trees), chosen)
    model = learn((annotations(tree, chosen) for tree in trees), workers=workers)
    parses = [
        Parse(undo(found.tree, chosen), found.logprob)
        for found in track(model.parse(sentences), "Parsing", len(sentences))
    ]
    if output is not None and to_format:
        write_trees((found.tree for found in parses), Path(output), to_format, chosen)
    if logprobs is not None:
        with replacing(Path(logprobs)) as scratch:
            scratch.write_text("".join(f"{found.logprob!r}\n" for found in parses), "utf-8")
    failures = sum(found.is_failed for found in parses)
    logger.info(f"{counted(len(parses), 'sentence')}, of which {failures:,} got no parse.")
    return parses
