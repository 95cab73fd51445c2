"""`semisrl treebank train`."""

from collections.abc import Iterable
from pathlib import Path

from ...diagnostics import logger
from ...errors import SemisrlError
from ...files import Pathish, check_not_read, keep_other_files, replacing
from ...treebank.benepar.settings import is_model, settings_of
from ...treebank.corpus import Corpus
from ...treebank.formats.table import Source
from ...treebank.parsing import check_workers, checkpoint_of, for_training
from ...treebank.scheme import AUTO
from ...treebank.transforms import Chain


def train(
    source: Source,
    output: Pathish,
    *,
    dev: Source | None = None,
    input: str | None = None,
    encoder: Pathish | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    gpu_id: int | None = None,
    apply: str | Iterable[str] = (),
    scheme: str = AUTO,
    encoding: str = "utf-8",
    workers: int | None = None,
) -> None:
    """Train a benepar model, or go on with the training of the one that is to lie in `output`."""
    settings, transforms = settings_of(input, encoder, minutes, steps, seed, gpu_id), Chain(apply)
    if names := transforms.split()[1].names:
        raise SemisrlError(f"{names[0]} only serves a grammar, and would stay in the model's trees")
    check_workers(workers)
    check_not_read(output, source, dev)
    folder, checkpoint = Path(output), checkpoint_of(output)
    if folder.exists() and not (
        is_model(folder) or (folder.is_dir() and not any(folder.iterdir()))
    ):
        raise SemisrlError(f"{output}: exists and is no benepar model, so it is not replaced")
    corpus = Corpus(source, scheme=scheme, encoding=encoding)
    held_out = Corpus(dev, scheme=corpus.scheme.name, encoding=encoding) if dev else None

    from ...treebank.benepar import folder as storage
    from ...treebank.benepar import training

    model = training.train(
        list(for_training(corpus, transforms)),
        settings,
        corpus.scheme,
        dev=list(for_training(held_out, transforms)) if held_out else (),
        checkpoint=checkpoint,
        workers=workers,
    )
    with replacing(folder) as scratch:
        storage.save(model, scratch)
        keep_other_files(folder, scratch, storage.OWN_FILES)
    logger.info(f"Saved the model to {output}")
    if checkpoint.exists():
        logger.info(f"A larger budget goes on from {checkpoint}; delete that if you need none.")
