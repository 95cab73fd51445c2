"""Fine-tuning an encoder: its batches, its gradients, and a loop that can be resumed."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any, TypeVar

from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from spacy.util import registry
from thinc.api import Config, Model, fix_random_seed

from ..models.corpus.encoder.thinc_scorer import ThincScorer
from ..models.protocols import Annotator
from ..models.text import TextBatch
from ..syntax.examples import TrainingSet, is_running_text
from ..util.diagnostics import counted, logger
from ..util.errors import SemisrlError
from ..util.progress import track
from .checkpoint import Checkpoint
from .references import seed_counts
from .weights import LOGLINEAR_WEIGHTS

Item = TypeVar("Item")

_FEW_WORDS = 100_000


@dataclass(frozen=True)
class Batcher:
    """Makes the batches of an epoch, which has all running text and a sample of the exemplars.

    Attributes:
        words: The number of words in a batch.
        sampled: The words of exemplars in an epoch, as a multiple of those of running text.
        max_share: The largest share of the exemplars in an epoch that has running text too,
            unless that is under 100,000 words.
    """

    words: int
    sampled: float
    max_share: float = 1.0

    def __post_init__(self) -> None:
        if self.words < 1 or self.sampled < 0:
            raise SemisrlError("a batch needs at least 1 word, and `sampled` must not be negative")

    def __call__(self, examples: Iterable[Example]) -> Iterator[list[Example]]:
        listed = list(examples)
        exemplars = are_exemplars([seed_counts(example.reference) for example in listed])
        return self.epoch(listed, list(map(len, listed)), exemplars, random.Random(random.random()))

    def epoch(
        self,
        items: Sequence[Item],
        sizes: Sequence[int],
        is_exemplar: Sequence[bool],
        generator: random.Random,
    ) -> Iterator[list[Item]]:
        """Return one epoch's batches in random order. `sizes` has the words of each item."""
        chosen = [at for at in range(len(items)) if not is_exemplar[at]]
        running, total = sum(sizes[at] for at in chosen), sum(sizes)
        most = max(self.max_share * (total - running), _FEW_WORDS)
        room = min(self.sampled * running, most) if chosen else total
        exemplars = [at for at in range(len(items)) if is_exemplar[at]]
        for at in generator.sample(exemplars, len(exemplars)):
            if (room := room - sizes[at]) < 0:
                break
            chosen.append(at)
        # Sentences of similar length go together, as padding costs as much as words.
        chosen.sort(key=lambda at: sizes[at] * generator.uniform(1, 1.2))
        groups = minibatch_by_words(chosen, self.words, get_length=sizes.__getitem__)
        batches = [[items[at] for at in group] for group in groups]
        return iter(generator.sample(batches, len(batches)))


def are_exemplars(counts: Sequence[tuple[int, bool]]) -> list[bool]:
    """Return which records are exemplars: those with no seed, or incomplete among running text.

    `counts` has, for each record, its number of seeds and whether it is complete.
    """
    in_complete = sum(seeds for seeds, is_complete in counts if is_complete)
    has_running_text = is_running_text(in_complete, sum(seeds for seeds, _ in counts))
    return [not is_complete and (has_running_text or not seeds) for seeds, is_complete in counts]


def backprop(model: Model[Any, Any], annotator: Annotator, batch: TrainingSet) -> float:
    """Add the gradients of one batch of annotations to the model's, and return the loss."""
    text, weighted = TextBatch(batch.trees()), replace(batch, sample_weight=LOGLINEAR_WEIGHTS)
    models = annotator.models if text.trees else ()
    batches = [gold for trained in models for gold in trained.encoder_batches(text, weighted)]
    batches = [gold for gold in batches if gold.cell_starts[-1]]
    return ThincScorer(model).backprop(text, batches) if batches else 0.0


def train_encoder(
    config: Config, component: Any, training_set: TrainingSet, checkpoint: Checkpoint
) -> None:
    """Train a fitted component's model by the config's [training], and record the steps there.

    Training ends after `max_steps` or `max_epochs`, whichever comes first.
    """
    from ..models.corpus.encoder.model import shim_of  # This loads torch.

    records = _by_record(training_set)
    sizes = [len(record.trees()[0]) for record in records]
    exemplars = are_exemplars([(len(record.seeds()), bool(record.complete)) for record in records])
    settings = config.interpolate()["training"]
    batcher: Batcher = registry.resolve({"batcher": settings["batcher"]})["batcher"]
    generator = random.Random(settings["seed"])
    epochs = range(settings["max_epochs"]) if settings["max_epochs"] > 0 else count()
    planned = (
        batch for _ in epochs for batch in batcher.epoch(records, sizes, exemplars, generator)
    )
    batches = list(islice(planned, settings["max_steps"]))
    # The learning rate decays to zero over just these steps.
    config["training"]["max_steps"] = len(batches)
    rate = config["training"]["optimizer"]["learn_rate"]
    rate |= {
        "total_steps": len(batches),
        "warmup_steps": min(rate["warmup_steps"], len(batches) // 4),
    }
    block = config.interpolate()["training"]["optimizer"]
    optimizer = registry.resolve({"optimizer": block})["optimizer"]

    shim, done = shim_of(component.model), 0
    parts = {"component": component.to_bytes, "optimizer": shim.optimizer_bytes}
    logger.info(f"Training the encoder for {counted(len(batches), 'step')}")
    if checkpoint.state:
        shim.restore_optimizer(checkpoint.state["optimizer"])
        done, checkpoint.state = checkpoint.state["step"], None
        logger.info(f"An earlier run made {done:,} of them")
    else:
        checkpoint.save(0, **parts)
    for _ in range(done):
        optimizer.step_schedules()
    for step in track(range(done, len(batches)), "Training the encoder"):
        fix_random_seed(settings["seed"] + step)
        backprop(component.model, component.annotator, _joined(batches[step]))
        component.finish_update(optimizer)
        optimizer.step_schedules()
        if checkpoint.is_due():
            checkpoint.save(step + 1, **parts)


def _by_record(training_set: TrainingSet) -> list[TrainingSet]:
    """Split a training set into one for each tree."""
    scheme = training_set.scheme
    parts = {tree: TrainingSet(scheme, [], [tree]) for tree in training_set.complete}
    for example in (*training_set.examples, *training_set.background):
        part = parts.setdefault(example.tree, TrainingSet(scheme, [], []))
        (part.background if example.is_background else part.examples).append(example)
    return list(parts.values())


def _joined(parts: list[TrainingSet]) -> TrainingSet:
    return TrainingSet(
        parts[0].scheme,
        [example for part in parts for example in part.examples],
        [tree for part in parts for tree in part.complete],
        [example for part in parts for example in part.background],
    )
