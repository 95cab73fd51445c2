"""The command `semisrl treebank parse`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...files import Pathish, check_not_read, is_stream, replacing
from ...util.diagnostics import counted, logger
from ...util.errors import SemisrlError, check_choice
from ...util.progress import track
from ..benepar.settings import check_installed, is_model, make_settings
from ..corpus import TreebankReader, discarding, rare_garbage_collection
from ..formats.registry import TreeSource, output_format
from ..parses import Parse, Parser
from ..parsing import PARSERS, check_workers, checkpoint_path, input_trees, training_trees
from ..pcfg.parser import PCFG
from ..scheme import AUTO, SchemeChoice
from ..transforms import TransformChain
from .convert import write_trees


@rare_garbage_collection()
def parse(
    train: TreeSource,
    test: TreeSource,
    output: Pathish | None = None,
    *,
    parser: str = "pcfg",
    logprobs: Pathish | None = None,
    apply: str | Iterable[str] = (),
    scheme: SchemeChoice = AUTO,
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
    fallback: bool = False,
    skip_invalid: bool = False,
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
        scheme: The annotation scheme: a built-in one's name, a .toml file, a Scheme, or "auto" to
            detect it from the labels.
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
        fallback: Whether the PCFG gives a sentence that has no parse its best partial one, instead
            of a root directly over its words.
        skip_invalid: Whether a flawed tree is left out and listed, instead of being an error.

    Returns:
        A Parse for each test tree that is not left out, in order.
    """
    check_choice("the parser", parser, PARSERS)
    is_trained, trains_benepar = is_model(train), parser == "benepar" and not is_model(train)
    if not trains_benepar and any(
        option is not None for option in (dev, input, encoder, minutes, steps)
    ):
        raise SemisrlError(
            "--dev, --input, --encoder, --minutes and --steps are for training benepar"
        )
    if fallback and (is_trained or trains_benepar):
        raise SemisrlError("--fallback is for the PCFG; benepar parses every sentence")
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
    has_checkpoint = settings and output is not None and not is_stream(output)
    checkpoint = checkpoint_path(output) if output and has_checkpoint else None
    for path in output, logprobs, checkpoint:
        check_not_read(path, train, test, dev, scheme, encoder)

    reader = partial(TreebankReader, encoding=encoding, skip_invalid=skip_invalid)
    corpus = reader(test if is_trained else train, scheme=scheme)
    tree_scheme = corpus.scheme
    # A user's transform may change tags, so the test trees are transformed too.
    test_trees = corpus if is_trained else reader(test, scheme=tree_scheme)
    sentences = list(input_trees(test_trees, scheme_changes))
    model: Parser
    if is_trained:
        check_installed()
        from ..benepar.folder import load

        model = replace(load(str(train), gpu_id), workers=workers)
    elif settings:
        from ..benepar import training

        held_out = reader(dev, scheme=tree_scheme) if dev else None
        model = training.train(
            list(training_trees(corpus, transforms)),
            settings,
            tree_scheme,
            dev=list(training_trees(held_out, transforms)) if held_out else (),
            checkpoint=checkpoint,
            workers=workers,
        )
    else:
        trees = discarding(training_trees(corpus, transforms))
        model = PCFG(trees, workers=workers, fallback=fallback)
    parses = [
        Parse(undo.undo_in(result.tree, tree_scheme), result.logprob)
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
    outcome = "only a partial parse" if fallback else "no parse"
    hint = " --fallback gives them a partial one." * bool(failures and not fallback)
    logger.info(f"{counted(len(parses), 'sentence')}, of which {failures:,} got {outcome}.{hint}")
    return parses
