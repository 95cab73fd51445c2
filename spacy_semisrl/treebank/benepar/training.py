"""The training loop for benepar, with a budget, early stopping and resumable checkpoints."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor

from ...files import replacing
from ...util.devices import has_fast_bfloat16
from ...util.diagnostics import logger
from ...util.errors import SemisrlError
from ...util.progress import track
from ..parameters import default_parameters
from ..parseval import count_brackets, total_scores
from ..scheme import Scheme
from ..splits import held_out_folds
from ..tree import Tree
from .examples import (
    WORDS_PER_STEP,
    ParserExample,
    compute_loss,
    initialize_model,
    training_batches,
)
from .folder import DAMAGED_FILE_ERRORS, write_tensors
from .parser import Benepar, choose_device, torch_threads
from .settings import CHARACTERS, ENCODER, TAGS, Settings

_LEARNING_RATES = {TAGS: 3e-3, CHARACTERS: 2e-3, ENCODER: 2e-3}
_PRETRAINED_LEARNING_RATE = 2e-4
_WARMUP_STEPS, _STEPS_TO_HALF_RATE = 50, 1500
_MAX_GRADIENT_NORM = 1.0
_WEIGHT_DECAY = 0.01
_AVERAGED_SHARE_OF_STEPS = 0.1
_EVAL_INTERVAL_RANGE = 50, 250
_PATIENCE = 5
_DEV_WORDS = 5_000


@dataclass
class _Progress:
    """How far training has come. Checkpoints store these fields by name."""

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
    """Train a model, and return it with the weights that scored best on `dev`.

    Without `dev`, some of the trees are held out. If `checkpoint` is from the same training, the
    run resumes from it.
    """
    started = time.monotonic()
    device = choose_device(settings.gpu_id)
    if checkpoint and checkpoint.is_dir():
        raise SemisrlError(
            f"{checkpoint}: the checkpoint file cannot be written, as this is a folder"
        )
    if not trees:
        raise SemisrlError("there are no trees to train on")
    if not dev:
        trees, dev = _split_off_dev(trees, settings.seed)
    with torch_threads(workers), torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(settings.seed)
        model, examples = initialize_model(trees, settings)
        model.network.to(device)
        _Trainer(model, examples, dev, settings, scheme, checkpoint).run(started)
    model.workers = workers
    return model


def _split_off_dev(trees: Sequence[Tree], seed: int) -> tuple[Sequence[Tree], Sequence[Tree]]:
    """Split the trees into training and dev trees: about `_DEV_WORDS` words, at most a tenth."""
    words = sum(len(tree.words()) for tree in trees)
    held_out = set(held_out_folds(trees, max(10, words // _DEV_WORDS), seed)[0])
    rest = [tree for index, tree in enumerate(trees) if index not in held_out]
    return rest or trees, [trees[index] for index in sorted(held_out)]


class _Trainer:
    """One training run. It evaluates and keeps a moving average of the weights.

    Averaging has the effect of decaying the learning rate to 0, without needing to know the number
    of steps in advance. So a run with a small budget can be continued with a larger one.
    """

    def __init__(
        self,
        model: Benepar,
        examples: list[ParserExample],
        dev: Sequence[Tree],
        settings: Settings,
        scheme: Scheme,
        checkpoint: Path | None,
    ) -> None:
        self.model, self.examples, self.dev = model, examples, dev
        self.settings, self.checkpoint = settings, checkpoint
        self.parameters = default_parameters(scheme)
        network = model.network
        if network.pretrained_model is not None:
            # The embeddings are most of a small encoder's weights, and a treebank updates few rows.
            network.pretrained_model.get_input_embeddings().requires_grad_(False)
            # Fused attention is slow to train on a CPU.
            network.pretrained_model.set_attn_implementation("eager")
        # bfloat16 halves the time of a pretrained encoder, but does not speed up the small models.
        self.uses_bfloat16 = bool(settings.encoder) and has_fast_bfloat16(network.device)
        named = [
            (name, tensor) for name, tensor in network.named_parameters() if tensor.requires_grad
        ]
        self.weights = [tensor for _, tensor in named]
        pretrained = [tensor for name, tensor in named if name.startswith("pretrained_")]
        others = [tensor for name, tensor in named if not name.startswith("pretrained_")]
        groups = [{"params": others}, {"params": pretrained}]
        self.optimizer = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
        )
        self.average, self.best = _copies(self.weights), _copies(self.weights)
        self.progress = _Progress()
        steps_per_epoch = sum(len(example.tags) for example in examples) // WORDS_PER_STEP
        self.eval_interval = sorted([steps_per_epoch, *_EVAL_INTERVAL_RANGE])[1]
        self.fingerprint = self._fingerprint() if checkpoint else ""

    def run(self, started: float) -> None:
        """Train until the budget is used up or F1 stops improving, then load the best weights."""
        self._resume()
        progress, budget = self.progress, self.settings
        started -= progress.seconds
        remaining_batches = islice(
            training_batches(self.examples, budget.seed), progress.steps, None
        )
        eval_seconds = 0.0

        def budget_used() -> float:
            """Return the share of the budget that is used, or 1 to stop early."""
            progress.seconds = time.monotonic() - started
            if progress.checks_since_best >= _PATIENCE:
                return 1.0
            # Reserve time for two evaluations: a regular one may come just before the final one.
            minutes = (progress.seconds + 2 * eval_seconds) / 60
            return max(minutes / budget.minutes, progress.steps / budget.steps)

        for percent in track(range(1, 101), "Training benepar, per cent of the budget"):
            while budget_used() < percent / 100 or not progress.steps:
                self._step(next(remaining_batches))
                if progress.steps % self.eval_interval == 0:
                    eval_start = time.monotonic()
                    self._evaluate()
                    self._save_checkpoint()
                    eval_seconds = time.monotonic() - eval_start
        if progress.steps % self.eval_interval:
            # Save before evaluating: a run with a larger budget would not evaluate at this step.
            self._save_checkpoint()
            self._evaluate()
        _assign(self.weights, self.best)
        is_early = progress.checks_since_best >= _PATIENCE
        if is_early and self.checkpoint:
            self.checkpoint.unlink(missing_ok=True)
        logger.info(
            f"Stopped after {progress.steps:,} steps and {progress.seconds / 60:.1f} minutes, as "
            f"{'it no longer improves' if is_early else 'the budget is used up'}. "
            f"The best F1 on the dev trees is {progress.best_f1:.2f}."
        )

    def _step(self, batch: list[ParserExample]) -> None:
        """Update the weights on one batch, and update their moving average."""
        network, step = self.model.network, self.progress.steps + 1
        network.train()
        if network.pretrained_model is not None:
            # Its dropout costs time on a CPU, and a run this short has no need of it.
            network.pretrained_model.eval()
        # Seeding each step lets a resumed run repeat the dropout without a stored random state.
        torch.manual_seed(self.settings.seed << 31 | step)
        rate_factor = min(step / _WARMUP_STEPS, 1) / (1 + step / _STEPS_TO_HALF_RATE)
        rates = _LEARNING_RATES[self.settings.input], _PRETRAINED_LEARNING_RATE
        for group, rate in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = rate_factor * rate
        with torch.autocast(network.device.type, torch.bfloat16, enabled=self.uses_bfloat16):
            loss = compute_loss(self.model, batch)
        (loss / WORDS_PER_STEP).backward()
        torch.nn.utils.clip_grad_norm_(self.weights, _MAX_GRADIENT_NORM, foreach=True)
        self.optimizer.step()
        self.optimizer.zero_grad()
        with torch.no_grad():
            for average, weights in zip(self.average, self.weights, strict=True):
                average.lerp_(weights, 1 / max(1, _AVERAGED_SHARE_OF_STEPS * step))
        self.progress.steps = step

    def _evaluate(self) -> None:
        """Score the averaged weights on the dev trees, and keep them if they are the best yet."""
        current = _copies(self.weights)
        _assign(self.weights, self.average)
        pairs = zip(self.dev, self.model.parse(self.dev), strict=True)
        scores = total_scores(
            [count_brackets(gold, parse.tree, self.parameters, False) for gold, parse in pairs]
        )
        _assign(self.weights, current)
        f1, progress = scores["with_functions"]["f1"], self.progress
        logger.info(f"Step {progress.steps:,}: F1 {f1:.2f} on {len(self.dev):,} dev trees")
        progress.checks_since_best += 1
        if f1 > progress.best_f1:
            progress.best_f1, progress.checks_since_best = f1, 0
            _assign(self.best, self.average)

    def _fingerprint(self) -> str:
        """Hash the seed, network config and data, to recognise this run's checkpoint."""
        digest = sha256(repr((self.settings.seed, self.model.network.config)).encode())
        for (words, spaces), spans, tags in self.examples:
            # Stored checkpoints have the hash of exactly this text.
            text = f"(Sentence(words={words!r}, spaces={spaces!r}), {tags!r})"
            digest.update(text.encode() + spans.tobytes())
        for tree in self.dev:
            digest.update(repr(tree.root.walk()).encode())
        return digest.hexdigest()

    def _save_checkpoint(self) -> None:
        """Write the weights, the optimizer's state and the progress to the checkpoint, if any."""
        if self.checkpoint:
            state = {
                "fingerprint": self.fingerprint,
                "progress": asdict(self.progress),
                "optimizer": self.optimizer.state_dict(),
                "weights": [[tensor.detach() for tensor in self.weights], self.average, self.best],
            }
            with replacing(self.checkpoint, private=True) as scratch:
                write_tensors(state, scratch)

    def _resume(self) -> None:
        """Restore the state from the checkpoint, if there is one from the same training."""
        if not (self.checkpoint and self.checkpoint.is_file()):
            return
        try:
            state = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
            is_same_training = state["fingerprint"] == self.fingerprint
        except DAMAGED_FILE_ERRORS:
            is_same_training = False
        if not is_same_training:
            logger.warning(
                f"{self.checkpoint} is damaged or from other data or settings, "
                "so training starts anew"
            )
            return
        if (steps := state["progress"]["steps"]) > self.settings.steps:
            raise SemisrlError(f"{self.checkpoint} is at step {steps:,}; delete it to train less")
        for tensors, stored in zip(
            (self.weights, self.average, self.best), state["weights"], strict=True
        ):
            _assign(tensors, stored)
        self.optimizer.load_state_dict(state["optimizer"])
        self.progress = _Progress(**state["progress"])
        logger.info(f"Resuming from step {self.progress.steps:,} of {self.checkpoint}")


def _copies(weights: Sequence[Tensor]) -> list[Tensor]:
    return [tensor.detach().clone() for tensor in weights]


def _assign(weights: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    """Copy `values` into `weights`, in place."""
    for tensor, value in zip(weights, values, strict=True):
        tensor.detach().copy_(value)
