"""The command `semisrl treebank parse`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...diagnostics import counted, logger
from ...errors import SemisrlError, check_choice
from ...files import Pathish, check_not_read, replacing
from ...progress import track
from ...treebank.benepar.settings import check_installed, is_model, make_settings
from ...treebank.corpus import TreebankReader
from ...treebank.formats.registry import TreeSource, output_format, read_trees
from ...treebank.parses import Parse, Parser
from ...treebank.parsing import (
    PARSERS,
    check_workers,
    checkpoint_path,
    training_trees,
    without_empty_elements,
)
from ...treebank.pcfg.parser import PCFG
from ...treebank.scheme import AUTO
from ...treebank.transforms import TransformChain
from .convert import write_trees


def parse(
    train: TreeSource,
    test: TreeSource,
    output: Pathish | None = None,
    *,
    parser: str = "pcfg",
    logprobs: Pathish | None = None,
    apply: str | Iterable[str] = (),
    scheme: str = AUTO,
    to_format: str | None = None,
    encoding: str = "utf-8",
    workers: int | None = None,
    dev: TreeSource | None = None,
    input: str | None = None,
    encoder: Pathish | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    gpu_id: int | None = None,
) -> list[Parse]:
    """Train a parser, or load a benepar model, and parse the sentences of test trees.

    The arguments from `dev` to `seed` apply only when benepar is trained.

    Args:
        train: The training trees (a file, a folder, a Tree or a list of these), or the folder of a
            benepar model.
        test: The trees whose sentences are parsed. Their phrases are not shown to the parser.
        output: A file to write the parses to.
        parser: The parser to train: "pcfg", which reads gold tags, or "benepar".
        logprobs: A file to write each parse's natural-log probability to, one on each line.
        apply: The transforms to apply in order, as a list of names or as names joined by commas.
            Grammar annotations, such as `markovize`, are undone in the parses.
        scheme: The annotation scheme: "negra", "tueba", "penn", "alpino", a .toml file, or "auto"
            to detect it from the labels.
        to_format: The format of `output`. By default it follows from the suffix, or is "brackets".
        encoding: The encoding of the input files.
        workers: The number of threads. By default, all cores are used.
        dev: The trees for early stopping. By default, some training trees are held out.
        input: What benepar reads: "tags", "characters" or "encoder". By default "characters", or
            "encoder" if one is named.
        encoder: The name or folder of a pretrained Hugging Face encoder.
        minutes: The time limit of training. By default 15, unless `steps` is given.
        steps: The maximum number of training batches.
        seed: The random seed of training.
        gpu_id: The GPU for benepar, or -1 for the CPU. By default the first GPU, if there is one.

    Returns:
        A Parse for each test tree, in order.
    """
    check_choice("the parser", parser, PARSERS)
    is_trained, trains_benepar = is_model(train), parser == "benepar" and not is_model(train)
    if not trains_benepar and any(
        option is not None for option in (dev, input, encoder, minutes, steps)
    ):
        raise SemisrlError(
            "--dev, --input, --encoder, --minutes and --steps are for training benepar"
        )
    settings = (
        make_settings(input, encoder, minutes, steps, seed, gpu_id) if trains_benepar else None
    )
    transforms = TransformChain(apply)
    scheme_changes, _, undo = transforms.split()
    check_workers(workers)
    if output is not None:
        to_format = output_format(output, to_format, "brackets")
    if logprobs is not None and Path(logprobs).is_dir():
        raise SemisrlError(f"{logprobs}: the output must be a file, and this is a folder")
    if output and logprobs and Path(output).resolve() == Path(logprobs).resolve():
        raise SemisrlError(f"{output}: the trees and their log-probabilities need a file each")
    for path in filter(None, (output, logprobs)):
        check_not_read(path, train, test, dev)

    corpus = TreebankReader(test if is_trained else train, scheme=scheme, encoding=encoding)
    tree_scheme = corpus.scheme
    # A user's transform may change tags, so the test trees are transformed too.
    test_trees = corpus if is_trained else read_trees(test, None, encoding)
    sentences = [
        scheme_changes(tree, tree_scheme)
        for tree in without_empty_elements(test_trees, tree_scheme)
    ]
    checkpoint = checkpoint_path(output) if settings and output is not None else None
    model: Parser
    if is_trained:
        check_installed()
        from ...treebank.benepar.folder import load

        model = replace(load(str(train), gpu_id), workers=workers)
    elif settings:
        from ...treebank.benepar import training

        held_out = TreebankReader(dev, scheme=tree_scheme.name, encoding=encoding) if dev else None
        model = training.train(
            list(training_trees(corpus, transforms)),
            settings,
            tree_scheme,
            dev=list(training_trees(held_out, transforms)) if held_out else (),
            checkpoint=checkpoint,
            workers=workers,
        )
    else:
        model = PCFG(training_trees(corpus, transforms), workers=workers)
    parses = [
        Parse(undo(result.tree, tree_scheme), result.logprob)
        for result in track(model.parse(sentences), "Parsing", len(sentences))
    ]
    if output is not None and to_format:
        write_trees((result.tree for result in parses), Path(output), to_format, tree_scheme)
    if logprobs is not None:
        with replacing(Path(logprobs)) as scratch:
            scratch.write_text("".join(f"{result.logprob!r}\n" for result in parses), "utf-8")
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    failures = sum(result.is_failed for result in parses)
    logger.info(f"{counted(len(parses), 'sentence')}, of which {failures:,} got no parse.")
    return parses
