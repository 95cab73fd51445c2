"""The command `semisrl treebank train`."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ...files import Pathish, check_not_read, check_output_folder, keep_other_files, replacing
from ...util.diagnostics import logger
from ...util.errors import SemisrlError
from ..benepar.settings import is_model, make_settings
from ..corpus import TreebankReader
from ..formats.registry import TreeSource
from ..parsing import check_workers, checkpoint_path, training_trees
from ..scheme import AUTO, SchemeChoice
from ..transforms import TransformChain


def train(
    source: TreeSource,
    output: Pathish,
    *,
    dev: TreeSource | None = None,
    input: str | None = None,
    encoder: Pathish | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    gpu_id: int | None = None,
    apply: str | Iterable[str] = (),
    scheme: SchemeChoice = AUTO,
    encoding: str = "utf-8",
    workers: int | None = None,
    skip_invalid: bool = False,
) -> None:
    """Train a benepar model and save it, resuming from the checkpoint of an earlier run if any.

    Args:
        source: The training trees: a file, a folder, a Tree or a list of these.
        output: The folder for the model. The checkpoint is the file ``OUTPUT.checkpoint``.
        dev: The trees for early stopping. By default, some training trees are held out.
        input: What benepar reads: "tags", "characters" or "encoder". By default "characters", or
            "encoder" if one is named.
        encoder: The name or folder of a pretrained Hugging Face encoder.
        minutes: The time limit of training. By default 15, unless `steps` is given.
        steps: The maximum number of training batches.
        seed: The random seed of training.
        gpu_id: The GPU for benepar, or -1 for the CPU. By default the first GPU, if there is one.
        apply: The transforms to apply in order, as a list of names or as names joined by commas.
            Grammar annotations, such as `markovize`, are refused.
        scheme: The annotation scheme: a built-in one's name, a .toml file, a Scheme, or "auto" to
            detect it from the labels.
        encoding: The encoding of the input files.
        workers: The number of threads. By default, all cores are used.
        skip_invalid: Whether a flawed tree is left out and listed, instead of being an error.
    """
    settings, transforms = (
        make_settings(input, encoder, minutes, steps, seed, gpu_id),
        TransformChain(apply),
    )
    if names := transforms.split()[1].names:
        raise SemisrlError(f"{names[0]} is a grammar annotation, which a saved model cannot undo")
    check_workers(workers)
    check_output_folder(output, source, dev, encoder)
    check_not_read(checkpoint_path(output), source, dev, scheme)
    folder, checkpoint = Path(output), checkpoint_path(output)
    if folder.exists() and not (
        is_model(folder) or (folder.is_dir() and not any(folder.iterdir()))
    ):
        raise SemisrlError(f"{output}: exists and is not a benepar model, so it is not replaced")
    reader = partial(TreebankReader, encoding=encoding, skip_invalid=skip_invalid)
    corpus = reader(source, scheme=scheme)
    held_out = reader(dev, scheme=corpus.scheme) if dev else None

    from ..benepar import folder as storage
    from ..benepar import training

    model = training.train(
        list(training_trees(corpus, transforms)),
        settings,
        corpus.scheme,
        dev=list(training_trees(held_out, transforms)) if held_out else (),
        checkpoint=checkpoint,
        workers=workers,
    )
    with replacing(folder) as scratch:
        storage.save(model, scratch)
        keep_other_files(folder, scratch, storage.MODEL_FILES)
    logger.info(f"Saved the model to {output}")
    if checkpoint.exists():
        logger.info(f"To train further, rerun with a larger budget; otherwise delete {checkpoint}")
