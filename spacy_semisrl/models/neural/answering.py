"""A reader while it is trained: the network in torch, its loss, and its export to ONNX."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
import torch
from huggingface_hub import ModelCard
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.quant_utils import add_pre_process_metadata
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForQuestionAnswering

from ...util.errors import SemisrlError
from .passages import Pieces
from .pretrained import load_pretrained

# A word's vector joins the layers at these depths. The last one serves only the answer.
_DEPTHS = 1 / 2, 5 / 6
_OPSET = 17
# The exported network may differ from torch's by this much, as a share of its outputs' size.
_TOLERANCE = 0.01


class Lesson(NamedTuple):
    """A question with its right answers, each as the first and last word in the passage.

    Attributes:
        pieces: The question and the passage.
        answers: The role's fillers. There may be none.
        ignored: Spans that are neither right nor wrong, such as a filler's later pieces.
        weight: How much it counts.
    """

    pieces: Pieces
    answers: Sequence[tuple[int, int]]
    ignored: Sequence[tuple[int, int]]
    weight: float


class AnsweringNetwork(nn.Module):
    """A Hugging Face model for extractive question answering.

    Attributes:
        tokenizer: Its tokenizer, which cuts off what lies beyond `window`.
        has_trained_head: Whether it came with a head for answers, rather than got a new one.
    """

    def __init__(self, name: str, window: int) -> None:
        super().__init__()
        loaded = load_pretrained(name, window, AutoModelForQuestionAnswering)
        self.model, self.tokenizer = loaded.model, loaded.tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(loaded.window)
        self.has_trained_head = not any("qa_outputs" in key for key in loaded.missing)
        self._window = loaded.window
        # Training only the attention is a third quicker, and better with few annotations.
        for key, weights in self.model.named_parameters():
            is_small = weights.ndim == 1 or "qa_outputs" in key
            is_attention = "attention" in key or "attn" in key
            weights.requires_grad_((is_small or is_attention) and "embeddings" not in key)
        # Dropout costs time on a CPU, and a run this short has no need of it.
        self.eval()

    def forward(
        self, pieces: Tensor, types: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return, for each piece, the logits of an answer's start and end, and its vector."""
        has_segments = getattr(self.model.config, "type_vocab_size", 0) > 1
        segments = {"token_type_ids": types} if has_segments else {}
        output = self.model(pieces, attention_mask=mask, output_hidden_states=True, **segments)
        layers = len(output.hidden_states) - 1
        states = [output.hidden_states[max(round(depth * layers), 1)] for depth in _DEPTHS]
        return torch.stack([output.start_logits, output.end_logits], -1), torch.cat(states, -1)

    def losses(self, lessons: Sequence[Lesson]) -> Tensor:
        """Return the weighted loss of each lesson."""

        def padded(rows: Any, value: int = 0) -> Tensor:
            return pad_sequence(list(map(torch.as_tensor, rows)), True, value).to(self.model.device)

        ids = [lesson.pieces.ids for lesson in lessons]
        logits, _ = self(
            padded(ids, self.model.config.pad_token_id or 0),
            padded(lesson.pieces.types for lesson in lessons),
            padded(map(np.ones_like, ids)),
        )
        return torch.stack([_loss(*pair) for pair in zip(logits, lessons, strict=True)])

    def to_onnx(self) -> bytes:
        """Return the network with its weights in int8, for one input at a time."""
        self.cpu().requires_grad_(False)
        names = {"input_names": ["pieces", "types"], "output_names": ["answers", "vectors"]}
        lengths = {name: {1: "length"} for group in names.values() for name in group}
        with TemporaryDirectory() as folder, warnings.catch_warnings():
            # They warn of what a trace cannot follow. The comparison below tells if it matters.
            warnings.simplefilter("ignore")
            exact, quantized = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
            torch.onnx.export(
                self,
                self._made_up(8),
                exact,
                dynamo=False,
                dynamic_axes=lengths,
                opset_version=_OPSET,
                **names,
            )
            self._check(onnxruntime.InferenceSession(exact, providers=["CPUExecutionProvider"]))
            # Unless it is marked, the user is advised to fuse the graph, which loading does.
            add_pre_process_metadata(graph := onnx.load(exact))
            # It logs to the root logger, which would get a handler that repeats all our messages.
            logging.root.addHandler(silent := logging.NullHandler())
            try:
                # With all 8 bits, the sums overflow on processors that lack VNNI.
                quantize_dynamic(graph, quantized, per_channel=True, reduce_range=True)
            finally:
                logging.root.removeHandler(silent)
            return quantized.read_bytes()

    def _made_up(self, length: int) -> tuple[Tensor, Tensor]:
        ids = torch.tensor(self.tokenizer.encode("a " * length).ids)[None]
        return ids, torch.zeros_like(ids)

    def _check(self, session: Any) -> None:
        """Raise an error unless the export agrees with torch on an input of another length."""
        given = dict(zip(("pieces", "types"), self._made_up(self._window), strict=True))
        inputs = {wanted.name: given[wanted.name].numpy() for wanted in session.get_inputs()}
        expected, found = self(*given.values())[1].numpy(), session.run(["vectors"], inputs)[0]
        if abs(found - expected).mean() > _TOLERANCE * abs(expected).mean():
            raise SemisrlError(
                f"{self.model.name_or_path}: a model of this kind gives other results in ONNX; "
                "take one of the kinds BERT, RoBERTa, XLM-RoBERTa, DistilBERT or ModernBERT"
            )


def licence_of(name: str) -> str:
    """Return the licence that a model's card states, or "unknown"."""
    try:
        card = ModelCard.load(Path(name, "README.md") if Path(name).is_dir() else name)
    except (OSError, ValueError):
        return "unknown"
    return str(card.data.get("license") or "unknown")


def _loss(logits: Tensor, lesson: Lesson) -> Tensor:
    """Each answer must beat no answer and all wrong spans. No answer must beat those elsewhere.

    With one answer, the first part is the loss that the model was pretrained on.
    """
    pieces = lesson.pieces
    odds = logits[pieces.firsts, :1] + logits[pieces.lasts, 1] - logits[0].sum()
    firsts, lasts = np.indices(odds.shape)
    is_span = (firsts <= lasts) & pieces.is_read[firsts] & pieces.is_read[lasts]

    def overlapping(first: int, last: int) -> Any:
        return is_span & (firsts <= last) & (lasts >= first)

    def total(spans: Any) -> Tensor:
        return torch.cat([odds.new_zeros(1), odds[torch.as_tensor(spans)]]).logsumexp(0)

    elsewhere = is_span.copy()
    for span in (*lesson.answers, *lesson.ignored):
        elsewhere &= ~overlapping(*span)
    loss = total(elsewhere) / (2 if lesson.answers else 1)
    for span in lesson.answers:
        loss = loss + total(elsewhere | overlapping(*span)) - odds[span]
    return lesson.weight * loss
