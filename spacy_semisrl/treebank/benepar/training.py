"""The training loop: a budget, early stopping, and going on after a stop."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor

from ...diagnostics import logger
from ...errors import SemisrlError
from ...files import replacing
from ...progress import track
from ..parameters import default_parameters
from ..parseval import compare_trees, summary
from ..scheme import Scheme
from ..splits import held_out_folds
from ..tree import Tree
from .folder import DAMAGE
from .lessons import WORDS_PER_STEP, Lesson, batches, loss_of, prepared
from .parser import Benepar, device_of, threads
from .settings import CHARACTERS, ENCODER, TAGS, Settings

_RATES = {TAGS: 3e-3, CHARACTERS: 2e-3, ENCODER: 2e-3}
_PRETRAINED_RATE = 2e-4
_WARM_UP, _HALVED_AFTER = 50, 1500
_LARGEST_NORM = 1.0
_DECAY = 0.01
_AVERAGED = 0.1
_STEPS_PER_CHECK = 50, 250
_PATIENCE = 5
_DEV_WORDS = 5_000


@dataclass
class _Progress:
    steps: int = 0
    seconds: float = 0.0
    best_f1: float = -1.0
    checks_since_best: int = 0


def train(
    trees: Sequence[Tree],
    settings: Settings,
    scheme: Scheme,
    *,
    dev: Sequence[Tree] = (),
    checkpoint: Path | None = None,
    workers: int | None = None,
) -> Benepar:
    """The model at its best on `dev`, which is by default a part of the trees."""
    started = time.monotonic()
    device = device_of(settings.gpu_id)
    if checkpoint and checkpoint.is_dir():
        raise SemisrlError(f"{checkpoint}: this name is needed for a file, and is a folder's")
    if not trees:
        raise SemisrlError("there are no trees to train on")
    if not dev:
        trees, dev = _with_dev(trees, settings.seed)
    with threads(workers), torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(settings.seed)
        model, lessons = prepared(trees, settings)
        model.network.to(device)
        _Training(model, lessons, dev, settings, scheme, checkpoint).run(started)
    model.workers = workers
    return model


def _with_dev(trees: Sequence[Tree], seed: int) -> tuple[Sequence[Tree], Sequence[Tree]]:
    words = sum(len(tree.words()) for tree in trees)
    held_out = set(held_out_folds(trees, max(10, words // _DEV_WORDS), seed)[0])
    rest = [tree for at, tree in enumerate(trees) if at not in held_out]
    return rest or trees, [trees[at] for at in sorted(held_out)]


class _Training:
    """The weights that are tried and kept are a running average of the latest.

    That does the work of a rate that falls to 0, and needs no end in sight. So a run with a
    small budget is the beginning of one with a larger.
    """

    def __init__(
        self,
        model: Benepar,
        lessons: list[Lesson],
        dev: Sequence[Tree],
        settings: Settings,
        scheme: Scheme,
        checkpoint: Path | None,
    ) -> None:
        self.model, self.lessons, self.dev = model, lessons, dev
        self.settings, self.checkpoint = settings, checkpoint
        self.parameters = default_parameters(scheme)
        network = model.network
        if network.pretrained_model is not None:
            # Most of a small encoder's weights, and a treebank would move only a few of them.
            network.pretrained_model.get_input_embeddings().requires_grad_(False)
            # The fused kind learns slowly on a CPU.
            network.pretrained_model.set_attn_implementation("eager")
        # That halves an encoder's time, and gains the small networks nothing.
        self.is_rounded = bool(settings.encoder) and _is_quick_in_bfloat16(network.device)
        named = [(name, its) for name, its in network.named_parameters() if its.requires_grad]
        self.weights = [its for _, its in named]
        groups = [
            {"params": [its for name, its in named if name.startswith("pretrained_") == is_its]}
            for is_its in (False, True)
        ]
        self.optimizer = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True
        )
        self.average, self.best = _copies(self.weights), _copies(self.weights)
        self.progress = _Progress()
        epoch = sum(len(lesson.tags) for lesson in lessons) // WORDS_PER_STEP
        self.steps_per_check = sorted([epoch, *_STEPS_PER_CHECK])[1]
        self.fingerprint = self._fingerprint() if checkpoint else ""

    def run(self, started: float) -> None:
        self._resume()
        progress, budget = self.progress, self.settings
        started -= progress.seconds
        waiting = islice(batches(self.lessons, budget.seed), progress.steps, None)
        check_seconds = 0.0

        def used() -> float:
            progress.seconds = time.monotonic() - started
            if progress.checks_since_best >= _PATIENCE:
                return 1.0
            # The last check is to fit into the budget too, even after another.
            minutes = (progress.seconds + 2 * check_seconds) / 60
            return max(minutes / budget.minutes, progress.steps / budget.steps)

        for percent in track(range(1, 101), "Training benepar, per cent of the budget"):
            while used() < percent / 100 or not progress.steps:
                self._step(next(waiting))
                if progress.steps % self.steps_per_check == 0:
                    before = time.monotonic()
                    self._check()
                    self._save()
                    check_seconds = time.monotonic() - before
        if progress.steps % self.steps_per_check:
            # First, as a run with a larger budget would make no check here.
            self._save()
            self._check()
        _assign(self.weights, self.best)
        is_early = progress.checks_since_best >= _PATIENCE
        if is_early and self.checkpoint:
            self.checkpoint.unlink(missing_ok=True)
        logger.info(
            f"Stopped after {progress.steps:,} steps and {progress.seconds / 60:.1f} minutes, as "
            f"{'it no longer improves' if is_early else 'the budget is used up'}. "
            f"The best F1 on the dev trees is {progress.best_f1:.2f}."
        )

    def _step(self, batch: list[Lesson]) -> None:
        network, step = self.model.network, self.progress.steps + 1
        network.train()
        if network.pretrained_model is not None:
            # Its dropout costs time on a CPU, and a run this short has no need of it.
            network.pretrained_model.eval()
        # Dropout then needs no state to go on from.
        torch.manual_seed(self.settings.seed << 31 | step)
        share = min(step / _WARM_UP, 1) / (1 + step / _HALVED_AFTER)
        rates = _RATES[self.settings.input], _PRETRAINED_RATE
        for group, rate in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = share * rate
        with torch.autocast(network.device.type, torch.bfloat16, enabled=self.is_rounded):
            loss = loss_of(self.model, batch)
        (loss / WORDS_PER_STEP).backward()
        torch.nn.utils.clip_grad_norm_(self.weights, _LARGEST_NORM, foreach=True)
        self.optimizer.step()
        self.optimizer.zero_grad()
        with torch.no_grad():
            for average, weights in zip(self.average, self.weights, strict=True):
                average.lerp_(weights, 1 / max(1, _AVERAGED * step))
        self.progress.steps = step

    def _check(self) -> None:
        with _in_place_of(self.weights, self.average):
            pairs = zip(self.dev, self.model.parse(self.dev), strict=True)
            scores = summary([compare_trees(a, b.tree, self.parameters, False) for a, b in pairs])
        f1, progress = scores["with_functions"]["f1"], self.progress
        logger.info(f"Step {progress.steps:,}: F1 {f1:.2f} on {len(self.dev):,} dev trees")
        progress.checks_since_best += 1
        if f1 > progress.best_f1:
            progress.best_f1, progress.checks_since_best = f1, 0
            _assign(self.best, self.average)

    def _fingerprint(self) -> str:
        digest = sha256(repr((self.settings.seed, self.model.network.config)).encode())
        for sentence, spans, tags in self.lessons:
            digest.update(repr((sentence, tags)).encode() + spans.tobytes())
        for tree in self.dev:
            digest.update(repr(tree.root.walk()).encode())
        return digest.hexdigest()

    def _save(self) -> None:
        if self.checkpoint:
            state = {
                "fingerprint": self.fingerprint,
                "progress": asdict(self.progress),
                "optimizer": self.optimizer.state_dict(),
                "weights": [[its.detach() for its in self.weights], self.average, self.best],
            }
            with replacing(self.checkpoint) as scratch:
                torch.save(state, scratch)

    def _resume(self) -> None:
        if not (self.checkpoint and self.checkpoint.is_file()):
            return
        try:
            state = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
            is_ours = state["fingerprint"] == self.fingerprint
        except DAMAGE:
            is_ours = False
        if not is_ours:
            logger.warning(
                f"{self.checkpoint} is damaged or of other training, so this starts anew"
            )
            return
        if (steps := state["progress"]["steps"]) > self.settings.steps:
            raise SemisrlError(f"{self.checkpoint} is at step {steps:,}; delete it to train less")
        for own, stored in zip(
            (self.weights, self.average, self.best), state["weights"], strict=True
        ):
            _assign(own, stored)
        self.optimizer.load_state_dict(state["optimizer"])
        self.progress = _Progress(**state["progress"])
        logger.info(f"Going on from step {self.progress.steps:,} of {self.checkpoint}")


def _is_quick_in_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def _copies(weights: Sequence[Tensor]) -> list[Tensor]:
    return [its.detach().clone() for its in weights]


def _assign(weights: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for its, value in zip(weights, values, strict=True):
        its.detach().copy_(value)


@contextmanager
def _in_place_of(weights: Sequence[Tensor], values: Sequence[Tensor]) -> Iterator[None]:
    own = _copies(weights)
    _assign(weights, values)
    yield
    _assign(weights, own)
