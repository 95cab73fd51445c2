"""`semisrl treebank parse`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...diagnostics import counted, logger
from ...errors import SemisrlError, check_choice
from ...files import Pathish, check_not_read, replacing
from ...progress import track
from ...treebank.benepar.settings import check_installed, is_model, settings_of
from ...treebank.corpus import Corpus
from ...treebank.formats.table import Source, format_for, stream
from ...treebank.parses import Parse, Parser
from ...treebank.parsing import PARSERS, check_workers, checkpoint_of, for_training, without_empty
from ...treebank.pcfg.parser import PCFG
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
    dev: Source | None = None,
    input: str | None = None,
    encoder: Pathish | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    gpu_id: int | None = None,
) -> list[Parse]:
    """Learn from `train` after the transforms in `apply`, and parse the sentences of `test`.

    `train` may be the folder of a benepar model. The arguments from `dev` on are benepar's.
    """
    check_choice("the parser", parser, PARSERS)
    is_trained, learns = is_model(train), parser == "benepar" and not is_model(train)
    if not learns and any(its is not None for its in (dev, input, encoder, minutes, steps)):
        raise SemisrlError(
            "--dev, --input, --encoder, --minutes and --steps are for training benepar"
        )
    settings = settings_of(input, encoder, minutes, steps, seed, gpu_id) if learns else None
    transforms = Chain(apply)
    changes, _, undo = transforms.split()
    check_workers(workers)
    if output is not None:
        to_format = format_for(output, to_format, "brackets")
    if logprobs is not None and Path(logprobs).is_dir():
        raise SemisrlError(f"{logprobs}: the output must be a file, and this is a folder")
    if output and logprobs and Path(output).resolve() == Path(logprobs).resolve():
        raise SemisrlError(f"{output}: the trees and their log-probabilities need a file each")
    for path in filter(None, (output, logprobs)):
        check_not_read(path, train, test, dev)

    corpus = Corpus(test if is_trained else train, scheme=scheme, encoding=encoding)
    chosen = corpus.scheme
    # A user's transform may change tags, so the test goes through them too.
    given = corpus if is_trained else stream(test, None, encoding)
    sentences = [changes(tree, chosen) for tree in without_empty(given, chosen)]
    checkpoint = checkpoint_of(output) if settings and output is not None else None
    model: Parser
    if is_trained:
        check_installed()
        from ...treebank.benepar.folder import load

        model = replace(load(str(train), gpu_id), workers=workers)
    elif settings:
        from ...treebank.benepar import training

        held_out = Corpus(dev, scheme=chosen.name, encoding=encoding) if dev else None
        model = training.train(
            list(for_training(corpus, transforms)),
            settings,
            chosen,
            dev=list(for_training(held_out, transforms)) if held_out else (),
            checkpoint=checkpoint,
            workers=workers,
        )
    else:
        model = PCFG(for_training(corpus, transforms), workers=workers)
    parses = [
        Parse(undo(found.tree, chosen), found.logprob)
        for found in track(model.parse(sentences), "Parsing", len(sentences))
    ]
    if output is not None and to_format:
        write_trees((found.tree for found in parses), Path(output), to_format, chosen)
    if logprobs is not None:
        with replacing(Path(logprobs)) as scratch:
            scratch.write_text("".join(f"{found.logprob!r}\n" for found in parses), "utf-8")
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    failures = sum(found.is_failed for found in parses)
    logger.info(f"{counted(len(parses), 'sentence')}, of which {failures:,} got no parse.")
    return parses
