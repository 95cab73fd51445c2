"""Training the encoder of preset `accurate`: its batches, and a loop that can be resumed."""

import random
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

import srsly
from spacy.training import Example
from spacy.util import registry
from thinc.api import Config, Optimizer, fix_random_seed, get_current_ops, to_numpy

from ..corpus.annotations import is_sampled, sampled_among
from ..diagnostics import counted, logger
from ..errors import SemisrlError
from ..files import replacing
from ..pipeline.role_labeler import RoleLabeler
from ..progress import track
from ..syntax.examples import TrainingSet
from ..syntax.tree import DependencyTree

Item = TypeVar("Item")

_SAVED_EVERY = 120  # seconds
_MOMENTS = ("mom1", "mom2", "nr_update")
_CHECKPOINT_VERSION = 1


@dataclass(frozen=True)
class Batcher:
    """An epoch has all running text, and `sampled` times as many words of the other sentences."""

    words: int
    sampled: float

    def __post_init__(self) -> None:
        if self.words < 1 or self.sampled < 0:
            raise SemisrlError("a batch needs at least 1 word, and `sampled` must not be negative")

    def __call__(self, examples: Iterable[Example]) -> Iterator[list[Example]]:
        listed = list(examples)
        return self.epoch(
            listed, [len(e) for e in listed], is_sampled(listed), random.Random(random.random())
        )

    def epoch(
        self,
        items: Sequence[Item],
        sizes: Sequence[int],
        sampled: Sequence[bool],
        generator: random.Random,
    ) -> Iterator[list[Item]]:
        own = [at for at in range(len(items)) if not sampled[at]]
        room = self.sampled * sum(sizes[at] for at in own) if own else sum(sizes)
        others = [at for at in range(len(items)) if sampled[at]]
        for at in generator.sample(others, len(others)):
            if (room := room - sizes[at]) < 0:
                break
            own.append(at)
        # Sentences of like length go together, as padding costs as much as words.
        own.sort(key=lambda at: sizes[at] * generator.uniform(1, 1.2))
        batches: list[list[Item]] = []
        filled = self.words
        for at in own:
            if filled >= self.words:
                batches.append([])
                filled = 0
            batches[-1].append(items[at])
            filled += sizes[at]
        return iter(generator.sample(batches, len(batches)))


class Checkpoint:
    """A component and its optimizer as a stopped run left them, if it ran on the same inputs."""

    def __init__(self, path: Path | None, fingerprint: str) -> None:
        self._path, self._fingerprint = path, fingerprint
        self.state: dict[str, Any] | None = None
        if path and path.is_file():
            try:
                state = srsly.read_msgpack(path)
                same = (state["version"], state["fingerprint"]) == (
                    _CHECKPOINT_VERSION,
                    fingerprint,
                )
            except (ValueError, KeyError, TypeError):
                same = False
            self.state = state if same else None
            if not same:
                logger.warning(
                    f"{path}: damaged, or of other data or settings, so training starts anew"
                )

    def save(self, labeler: RoleLabeler, optimizer: Optimizer, step: int) -> None:
        if self._path is None:
            return
        moments = {
            kind: {
                name: its if isinstance(its, int) else to_numpy(its)
                for (_, name), its in getattr(optimizer, kind).items()
            }
            for kind in _MOMENTS
        }
        state = {"version": _CHECKPOINT_VERSION, "fingerprint": self._fingerprint, "step": step}
        with replacing(self._path) as scratch:
            srsly.write_msgpack(scratch, state | {"component": labeler.to_bytes()} | moments)

    def restore(self, optimizer: Optimizer) -> int:
        """The number of steps that are done."""
        if self.state is None:
            return 0
        ops = get_current_ops()
        for kind in _MOMENTS:
            for name, its in self.state[kind].items():
                getattr(optimizer, kind)[-1, name] = (
                    its if isinstance(its, int) else ops.asarray(its.copy())
                )
        for _ in range(self.state["step"]):
            optimizer.step_schedules()
        step, self.state = self.state["step"], None
        return int(step)

    def remove(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)


def train_encoder(
    config: Config, labeler: RoleLabeler, seeds: TrainingSet, checkpoint: Checkpoint | None = None
) -> None:
    """By the config's [training], for its steps or its epochs, whichever end first."""
    checkpoint = checkpoint or Checkpoint(None, "")
    by_tree = _by_tree(seeds)
    items, sizes = list(by_tree.values()), list(map(len, by_tree))
    sampled = sampled_among(
        [(sum(not seed.is_projected for seed in its.examples), bool(its.complete)) for its in items]
    )
    settings = config.interpolate()["training"]
    batcher: Batcher = registry.resolve({"batcher": settings["batcher"]})["batcher"]
    generator = random.Random(settings["seed"])
    epochs = range(settings["max_epochs"]) if settings["max_epochs"] > 0 else count()
    planned = (batch for _ in epochs for batch in batcher.epoch(items, sizes, sampled, generator))
    batches = list(islice(planned, settings["max_steps"]))
    # The learning rate falls to nothing over just these steps.
    config["training"]["max_steps"] = len(batches)
    rate = config["training"]["optimizer"]["learn_rate"]
    rate |= {
        "total_steps": len(batches),
        "warmup_steps": min(rate["warmup_steps"], len(batches) // 4),
    }
    block = config.interpolate()["training"]["optimizer"]
    optimizer = registry.resolve({"optimizer": block})["optimizer"]

    done, saved = checkpoint.restore(optimizer), time.monotonic()
    logger.info(
        f"Training the encoder for {counted(len(batches), 'step')}"
        + f", of which an earlier run made {done:,}" * bool(done)
    )
    if not done:
        checkpoint.save(labeler, optimizer, 0)
    for step in track(range(done, len(batches)), "Training the encoder"):
        fix_random_seed(settings["seed"] + step)
        labeler.learn(_joined(batches[step], seeds))
        labeler.finish_update(optimizer)
        optimizer.step_schedules()
        if time.monotonic() - saved > _SAVED_EVERY:
            checkpoint.save(labeler, optimizer, step + 1)
            saved = time.monotonic()


def _by_tree(seeds: TrainingSet) -> dict[DependencyTree, TrainingSet]:
    found = {tree: TrainingSet(seeds.scheme, [], [tree]) for tree in seeds.complete}
    for seed in (*seeds.examples, *seeds.background):
        own = found.get(seed.tree) or found.setdefault(seed.tree, TrainingSet(seeds.scheme, [], []))
        (own.background if seed.is_background else own.examples).append(seed)
    return found


def _joined(parts: list[TrainingSet], like: TrainingSet) -> TrainingSet:
    return replace(
        like,
        examples=[seed for part in parts for seed in part.examples],
        complete=[tree for part in parts for tree in part.complete],
        background=[seed for part in parts for seed in part.background],
    )
