"""The command `semisrl treebank parse`."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ...files import Pathish, check_not_read, is_stream, replacing
from ...util.diagnostics import counted, logger
from ...util.errors import SemisrlError, check_choice
from ...util.options import those_of, with_options
from ...util.progress import track
from ..benepar.settings import Settings, check_installed, is_model, make_settings
from ..corpus import TreebankReader, discarding, rare_garbage_collection
from ..formats.registry import TreeSource, output_format
from ..parses import Parse, Parser
from ..parsing import PARSERS, check_workers, checkpoint_path, input_trees, training_trees
from ..pcfg.parser import PCFG
from ..transforms import TransformChain
from .convert import write_trees
from .options import ParseOptions, Reading
from .train import trained_benepar

_FOR_TRAINING = "dev", "input", "encoder", "minutes", "steps"


@rare_garbage_collection()
@with_options
def parse(
    train: TreeSource,
    test: TreeSource,
    output: Pathish | None = None,
    **options: Unpack[ParseOptions],
) -> list[Parse]:
    """Train a parser, or load a benepar model, and parse the sentences of test trees.

    The PCFG reads gold tags. Grammar annotations in `apply`, such as `markovize`, are undone in the
    parses. The options from `dev` to `seed` apply only when benepar is trained.

    Args:
        train: The training trees (a file, a folder, a Tree or a list of these), or the folder of a
            benepar model.
        test: The trees whose sentences are parsed. Their phrases are not shown to the parser.
        output: A file to write the parses to.

    Returns:
        A Parse for each test tree that is not left out, in order.
    """
    parser, fallback, workers = options["parser"], options["fallback"], options["workers"]
    to_format, logprobs = options["to_format"], options["logprobs"]
    check_choice("the parser", parser, PARSERS)
    is_trained, trains_benepar = is_model(train), parser == "benepar" and not is_model(train)
    if not trains_benepar and any(options.get(name) is not None for name in _FOR_TRAINING):
        raise SemisrlError(
            "--dev, --input, --encoder, --minutes and --steps are for training benepar"
        )
    if fallback and (is_trained or trains_benepar):
        raise SemisrlError("--fallback is for the PCFG; benepar parses every sentence")
    settings = make_settings(**those_of(Settings, options)) if trains_benepar else None
    transforms = TransformChain(options["apply"])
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
        check_not_read(path, train, test, options["dev"], options["scheme"], options["encoder"])

    corpus = TreebankReader(test if is_trained else train, **those_of(Reading, options))
    tree_scheme = corpus.scheme
    # A user's transform may change tags, so the test trees are transformed too.
    test_trees = corpus if is_trained else corpus.alike(test)
    sentences = list(input_trees(test_trees, scheme_changes))
    model: Parser
    if is_trained:
        check_installed()
        from ..benepar.folder import load

        model = replace(load(str(train), options["gpu_id"]), workers=workers)
    elif settings:
        model = trained_benepar(corpus, transforms, settings, checkpoint, options)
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
    hint = " --fallback gives them a partial one." if failures and not fallback else ""
    logger.info(f"{counted(len(parses), 'sentence')}, of which {failures:,} got {outcome}.{hint}")
    return parses
