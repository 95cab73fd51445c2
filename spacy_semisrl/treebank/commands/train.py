"""The command `semisrl treebank train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from ...files import Pathish, check_not_read, check_output_folder, keep_other_files, replacing
from ...util.diagnostics import logger
from ...util.errors import SemisrlError
from ...util.options import those_of, with_options
from ..benepar.settings import Settings, is_model, make_settings
from ..corpus import TreebankReader
from ..formats.registry import TreeSource
from ..parsing import check_workers, checkpoint_path, training_trees
from ..transforms import TransformChain
from .options import Reading, TrainOptions

if TYPE_CHECKING:
    from ..benepar.parser import Benepar


@with_options
def train(source: TreeSource, output: Pathish, **options: Unpack[TrainOptions]) -> None:
    """Train a benepar model and save it, resuming from the checkpoint of an earlier run if any.

    Args:
        source: The training trees: a file, a folder, a Tree or a list of these.
        output: The folder for the model. The checkpoint is the file ``OUTPUT.checkpoint``.
    """
    settings = make_settings(**those_of(Settings, options))
    transforms = TransformChain(options["apply"])
    dev, scheme = options["dev"], options["scheme"]
    _, grammar_annotations, _ = transforms.split()
    if names := grammar_annotations.names:
        raise SemisrlError(f"{names[0]} is a grammar annotation, which a saved model cannot undo")
    check_workers(options["workers"])
    check_output_folder(output, source, dev, options["encoder"])
    check_not_read(checkpoint_path(output), source, dev, scheme)
    folder, checkpoint = Path(output), checkpoint_path(output)
    if folder.exists() and not (
        is_model(folder) or (folder.is_dir() and not any(folder.iterdir()))
    ):
        raise SemisrlError(f"{output}: exists and is not a benepar model, so it is not replaced")
    corpus = TreebankReader(source, **those_of(Reading, options))
    model = trained_benepar(corpus, transforms, settings, checkpoint, options)

    from ..benepar import folder as storage

    with replacing(folder) as scratch:
        storage.save(model, scratch)
        keep_other_files(folder, scratch, storage.MODEL_FILES)
    logger.info(f"Saved the model to {output}")
    if checkpoint.exists():
        logger.info(f"To train further, rerun with a larger budget; otherwise delete {checkpoint}")


def trained_benepar(
    corpus: TreebankReader,
    transforms: TransformChain,
    settings: Settings,
    checkpoint: Path | None,
    options: TrainOptions,
) -> "Benepar":
    """Train a benepar parser on a corpus, and stop early by the trees of the option `dev`."""
    held_out = corpus.alike(options["dev"]) if options["dev"] else None

    from ..benepar import training

    return training.train(
        list(training_trees(corpus, transforms)),
        settings,
        corpus.scheme,
        dev=list(training_trees(held_out, transforms)) if held_out else (),
        checkpoint=checkpoint,
        workers=options["workers"],
    )
