"""The encoder, and a small network above it that scores Choices."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ...errors import SemisrlError
from ..batch import CandidateBatch
from ..loglinear.features import OF_CANDIDATE, OF_TARGET
from ..loglinear.words import Ints, TextBatch, hashes
from .windows import Window, windows_of

# For each task: its facts' columns, and the facts that it embeds.
_TASKS = {
    "targets": (OF_TARGET, ("frame", "class", "tag", "label")),
    "frames": (OF_TARGET, ("class", "domain", "tag", "label")),
    "roles": (
        OF_CANDIDATE,
        ("frame", "class", "voice", "domain", "kind", "types", "slot", "side", "length", "cut"),
    ),
}
_FACT_ROWS, _LABEL_ROWS = 2**12, 2**14
_PIECES_AT_ONCE = 2048
_CELLS_AT_ONCE = 50_000
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class Network(nn.Module):
    """`description` is all that is needed to build it again with no model hub."""

    def __init__(self, description: dict[str, Any], encoder: nn.Module | None = None) -> None:
        super().__init__()
        self.description = description
        config = AutoConfig.for_model(**json.loads(description["config"]))
        built: Any = encoder or AutoModel.from_config(config, dtype=torch.float32)
        # Most of a small encoder's weights, and a few annotations would only distort them.
        built.get_input_embeddings().requires_grad_(False)
        self.encoder = built
        self.tokenizer = Tokenizer.from_str(description["tokenizer"])
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self._padding = config.pad_token_id or 0
        self.heads = nn.ModuleDict(
            {task: _Head(config.hidden_size, description["width"]) for task in _TASKS}
        )
        self.facts = nn.Embedding(_FACT_ROWS, description["width"])
        self.labels = nn.Embedding(_LABEL_ROWS, description["width"])
        nn.init.normal_(self.facts.weight, std=0.05)
        nn.init.normal_(self.labels.weight, std=0.02)

    @classmethod
    def pretrained(cls, name: str, window: int, width: int) -> "Network":
        try:
            tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
            encoder = AutoModel.from_pretrained(name, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise SemisrlError(f"{name}: the encoder does not load: {error}") from None
        if encoder.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
            raise SemisrlError(f"{name}: this must be an encoder alone, with a fast tokenizer")
        # RoBERTa keeps two positions for padding.
        most = getattr(encoder.config, "max_position_embeddings", window + 2) - 2
        description = {
            "config": encoder.config.to_json_string(use_diff=False),
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "window": min(window, most),
            "width": width,
        }
        return cls(description, encoder)

    def forward(
        self, text: TextBatch, questions: Sequence[tuple[str, CandidateBatch]]
    ) -> list[Tensor]:
        """The scores of each. A sentence of a Text is encoded once, however often it is asked."""
        needed = np.concatenate([choices.places.ravel() for _, choices in questions])
        rows, vectors = text.encoded or (np.full(len(text.words.heads), -1), None)
        if sentences := text.sentences_with(needed[rows[needed] < 0]):
            words = np.concatenate([np.arange(start, start + len(its)) for start, its in sentences])
            rows[words] = np.arange(len(words)) + (0 if vectors is None else len(vectors))
            new = self._encoded([its for _, its in sentences], len(words))
            vectors = new if vectors is None else torch.cat([vectors, new])
        text.encoded = rows, vectors
        return [self._scores(task, choices, rows, vectors) for task, choices in questions]

    def _encoded(self, sentences: list[list[str]], count: int) -> Tensor:
        """For each word, the mean of its pieces."""
        windows = windows_of(self.tokenizer, sentences, self.description["window"])
        sums = self.facts.weight.new_zeros(count + 1, self.encoder.config.hidden_size)
        sizes = np.zeros(count + 1, np.float32)
        for batch in _batches(sorted(windows, key=lambda window: len(window.pieces))):
            pieces = np.full((len(batch), len(batch[-1].pieces)), self._padding)
            words, mask = np.full(pieces.shape, -1), np.zeros(pieces.shape, np.int64)
            for row, window in enumerate(batch):
                pieces[row, : len(window.pieces)], words[row, : len(window.words)] = window
                mask[row, : len(window.pieces)] = 1
            # The first row takes the pieces that are only context.
            places = words.ravel() + 1
            states = self.encoder(input_ids=self._tensor(pieces), attention_mask=self._tensor(mask))
            sums.index_add_(0, self._tensor(places), states.last_hidden_state.flatten(0, 1))
            np.add.at(sizes, places, 1)
        return (sums / self._tensor(np.maximum(sizes, 1))[:, None])[1:]

    def _scores(self, task: str, choices: CandidateBatch, rows: Ints, vectors: Any) -> Tensor:
        names, embedded = _TASKS[task]
        facts = choices.facts[:, [names.index(name) for name in embedded]]
        salts = hashes(f"{task} {name}" for name in embedded)
        known = self.facts(self._rows(_FACT_ROWS, facts, salts)).sum(dim=1)
        used, places = np.unique(rows[choices.places], return_inverse=True)
        places = places.reshape(choices.places.shape)
        hidden = self.heads[task](vectors[self._tensor(used)], self._tensor(places), known)

        decisions, of_cell, labels = choices.cells()
        keys = choices.labels[labels + choices.label_ranges[decisions, 0]]
        # A role is known by its name, which frames share, and by its name within its frame.
        within = choices.facts[of_cell, 0] if task == "roles" else salts[0]
        named, framed = (
            self._rows(_LABEL_ROWS, keys, salts[1]),
            self._rows(_LABEL_ROWS, keys, within),
        )
        scores = []
        for cells in zip(
            *(its.split(_CELLS_AT_ONCE) for its in (self._tensor(of_cell), named, framed)),
            strict=True,
        ):
            own, wanted = hidden[cells[0]], self.labels(cells[1]) + self.labels(cells[2])
            scores.append((own[:, 1:] * wanted).sum(dim=1) + own[:, 0])
        return torch.cat(scores)

    def _rows(self, count: int, keys: Any, salts: Any) -> Tensor:
        mixed = (keys.astype(np.uint64) << np.uint64(32) | salts.astype(np.uint64)) * _SPREAD
        mixed = (mixed ^ (mixed >> np.uint64(32))) * _SPREAD
        return self._tensor((mixed >> np.uint64(40)).astype(np.int64) % count)

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.facts.weight.device)


class _Head(nn.Module):
    """From a row's four words and its facts to a score for any label, and a vector to match one."""

    def __init__(self, encoded: int, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.15)
        self.words = nn.Linear(encoded, 4 * width)
        self.hidden = nn.Sequential(
            nn.LayerNorm(5 * width), nn.Linear(5 * width, 2 * width), nn.GELU(), nn.Dropout(0.15)
        )
        self.out = nn.Linear(2 * width, 1 + width)

    def forward(self, vectors: Tensor, places: Tensor, facts: Tensor) -> Tensor:
        projected = self.words(self.dropout(vectors)).chunk(4, dim=1)
        target, head, first, last = (its[at] for its, at in zip(projected, places.T, strict=True))
        parts = [target, head, first + last, target * head, facts]
        return self.out(self.hidden(torch.cat(parts, dim=1)))


def _batches(windows: list[Window]) -> list[list[Window]]:
    """Of windows in order of length, so that little is padding."""
    batches: list[list[Window]] = []
    for window in windows:
        is_full = not batches or (len(batches[-1]) + 1) * len(window.pieces) > _PIECES_AT_ONCE
        if is_full or len(window.pieces) > 1.3 * len(batches[-1][0].pieces) + 8:
            batches.append([])
        batches[-1].append(window)
    return batches
