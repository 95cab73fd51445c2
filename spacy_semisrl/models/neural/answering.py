"""A reader while it is trained: the network in torch, and its losses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from huggingface_hub import ModelCard
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, layer_norm, pad
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForQuestionAnswering

from ..arrays import Floats, Ints, Mask
from .passages import Pieces
from .pretrained import load_pretrained

# Before training, these are a word's log odds of evoking each frame, and of being a role's edge.
_FRAME_PRIOR, _EDGE_PRIOR = -4.0, -3.5
# The layers at these depths give the words' vectors, and feed the head for roles.
_DEPTHS = 1 / 2, 2 / 3, 1

Spans = Sequence[tuple[int, int]]


class Answer(NamedTuple):
    """What one column should say. Spans are the first and last word in the passage.

    Attributes:
        fillers: The role's fillers. There may be none.
        ignored: Spans that are not wrong: the fillers, and such as their later pieces.
    """

    column: int
    fillers: Spans
    ignored: Spans


class RoleLesson(NamedTuple):
    """A question and its passage, with the right answers and how much they count."""

    pieces: Pieces
    answers: Sequence[Answer]
    weight: float


class TargetLesson(NamedTuple):
    """A passage with each word's frame, counted from 1 with 0 for none, and each word's weight."""

    pieces: Pieces
    frames: Ints
    weights: Floats


class AnsweringNetwork(nn.Module):
    """A Hugging Face model for extractive question answering, with new heads beside its own.

    Attributes:
        tokenizer: Its tokenizer, which cuts off what lies beyond `window`.
        has_trained_head: Whether it came with a head for answers, rather than got a new one.
        frame_head: Tells a word's frame from its vector. It serves only to shape the vectors, as a
            probe that is fitted to them afterwards does better.
        role_head: Scores the edges of all roles at once. If it is None, the model's own head does
            so for the one role that is asked for.
    """

    def __init__(self, name: str, window: int, frames: int) -> None:
        super().__init__()
        loaded = load_pretrained(name, window, AutoModelForQuestionAnswering)
        self.model, self.tokenizer = loaded.model, loaded.tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(loaded.window)
        self.has_trained_head = not any("qa_outputs" in key for key in loaded.missing)
        # Training only the attention is a third quicker, and no worse.
        for key, weights in self.model.named_parameters():
            is_small = weights.ndim == 1 or "qa_outputs" in key
            is_attention = "attention" in key or "attn" in key
            weights.requires_grad_((is_small or is_attention) and "embeddings" not in key)
        self.frame_head = _head(self.model.config.hidden_size, [0, *[_FRAME_PRIOR] * frames])
        self.role_head: nn.Linear | None = None
        self.eval()

    def add_role_head(self, roles: int) -> None:
        """Answer with a column for each of so many roles from now on."""
        head = _head(2 * self.model.config.hidden_size, [_EDGE_PRIOR] * 2 * roles)
        self.role_head = head.to(self.model.device)

    def forward(
        self, pieces: Tensor, types: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the answers and the vectors.

        Returns:
            The logits of an answer's start and end against no answer, as (inputs, pieces, columns,
            2), and the middle layer's output, as (inputs, pieces, width).
        """
        has_segments = getattr(self.model.config, "type_vocab_size", 0) > 1
        segments = {"token_type_ids": types} if has_segments else {}
        output = self.model(pieces, attention_mask=mask, output_hidden_states=True, **segments)
        states = output.hidden_states
        middle, *upper = (states[max(round(depth * (len(states) - 1)), 1)] for depth in _DEPTHS)
        if self.role_head is None:
            logits = torch.stack([output.start_logits, output.end_logits], -1)
            logits = logits - logits[:, :1]
        else:
            logits = self.role_head(torch.cat(list(map(self._scaled, upper)), -1))
        return logits.reshape(pieces.shape[0], pieces.shape[1], -1, 2), middle

    def _scaled(self, states: Tensor) -> Tensor:
        # Some models normalize only after their last layer.
        return layer_norm(states, (self.model.config.hidden_size,))

    def read(self, inputs: Sequence[Pieces]) -> tuple[Tensor, Tensor]:
        """Return what `forward` does, for inputs of any lengths."""

        def padded(rows: Any, value: int = 0) -> Tensor:
            return pad_sequence(list(map(torch.as_tensor, rows)), True, value).to(self.model.device)

        ids = [pieces.ids for pieces in inputs]
        return self(
            padded(ids, self.model.config.pad_token_id or 0),
            padded(pieces.types for pieces in inputs),
            padded(map(np.ones_like, ids)),
        )

    def losses(self, lessons: Sequence[RoleLesson | TargetLesson]) -> Tensor:
        """Return the weighted loss of each lesson."""
        logits, vectors = self.read([lesson.pieces for lesson in lessons])
        return torch.stack(
            [
                _role_loss(logits[row], lesson)
                if isinstance(lesson, RoleLesson)
                else self._frame_loss(vectors[row], lesson)
                for row, lesson in enumerate(lessons)
            ]
        )

    def _frame_loss(self, vectors: Tensor, lesson: TargetLesson) -> Tensor:
        pieces = lesson.pieces
        logits = self.frame_head(self._scaled(vectors[pieces.firsts] + vectors[pieces.lasts]))
        frames = torch.as_tensor(lesson.frames, device=logits.device)
        weights = logits.new_tensor(lesson.weights * pieces.is_read)
        return cross_entropy(logits, frames, reduction="none") @ weights


def licence_of(name: str) -> str:
    """Return the licence that a model's card states, or "unknown"."""
    try:
        card = ModelCard.load(Path(name, "README.md") if Path(name).is_dir() else name)
    except (OSError, ValueError):
        return "unknown"
    return str(card.data.get("license") or "unknown")


def _head(width: int, priors: Sequence[float]) -> nn.Linear:
    """Return a layer that gives these logits for any input, until it is trained."""
    head = nn.Linear(width, len(priors))
    nn.init.zeros_(head.weight)
    head.bias.data = torch.tensor(priors, dtype=torch.float32)
    return head


def _role_loss(logits: Tensor, lesson: RoleLesson) -> Tensor:
    """Each filler must beat no answer and all wrong spans. No answer must beat those elsewhere.

    With one filler, the first part is the loss that the model was pretrained on.
    """
    pieces, answers = lesson.pieces, lesson.answers
    firsts, lasts = np.triu_indices(len(pieces.firsts))
    is_span = pieces.is_read[firsts] & pieces.is_read[lasts]
    firsts, lasts = firsts[is_span], lasts[is_span]
    starts, ends = logits[:, [answer.column for answer in answers]].permute(2, 1, 0)
    # A row for each answer, and a column for each span
    odds = starts[:, pieces.firsts[firsts]] + ends[:, pieces.lasts[lasts]]

    def overlapping(first: int, last: int) -> Mask:
        return (firsts <= last) & (lasts >= first)

    def totals(rows: Tensor, is_counted: Mask) -> Tensor:
        counted = rows.masked_fill(~torch.as_tensor(is_counted, device=rows.device), -torch.inf)
        return pad(counted, (1, 0)).logsumexp(-1)

    elsewhere = np.ones(odds.shape, np.bool_)
    for row, answer in enumerate(answers):
        for span in answer.ignored:
            elsewhere[row] &= ~overlapping(*span)
    loss = totals(odds, elsewhere) @ odds.new_tensor([0.5 if a.fillers else 1 for a in answers])
    for row, answer in enumerate(answers):
        for first, last in answer.fillers:
            right = starts[row, pieces.firsts[first]] + ends[row, pieces.lasts[last]]
            loss = loss + totals(odds[row], elsewhere[row] | overlapping(first, last)) - right
    return lesson.weight * loss
