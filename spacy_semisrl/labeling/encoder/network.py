"""The encoder, and a small network above it that scores candidates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Ints, hashes
from ..batch import CandidateBatch
from ..loglinear.features import CANDIDATE_FEATURES, TARGET_FEATURES
from ..text import TextBatch
from .pretrained import encoder_from, load_pretrained, word_vectors

# For each task: the names of its features, and those that are embedded.
_TASKS = {
    "targets": (TARGET_FEATURES, ("frame", "class", "tag", "label")),
    "frames": (TARGET_FEATURES, ("class", "domain", "tag", "label")),
    "roles": (
        CANDIDATE_FEATURES,
        ("frame", "class", "voice", "domain", "kind", "types", "slot", "side", "length", "cut"),
    ),
}
_FEATURE_ROWS, _LABEL_ROWS = 2**12, 2**14
_CELLS_AT_ONCE = 50_000
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class Network(nn.Module):
    """An encoder with a head for each task. `description` rebuilds it without a model hub."""

    def __init__(self, description: dict[str, Any], encoder: nn.Module | None = None) -> None:
        super().__init__()
        self.description = description
        built, self.tokenizer = encoder_from(description, encoder)
        # Most of a small encoder's weights, and a few annotations would only distort them.
        built.get_input_embeddings().requires_grad_(False)
        self.encoder = built
        self.heads = nn.ModuleDict(
            {task: _Head(built.config.hidden_size, description["width"]) for task in _TASKS}
        )
        # The embeddings of features. Stored weights are found by this attribute's name.
        self.facts = nn.Embedding(_FEATURE_ROWS, description["width"])
        self.labels = nn.Embedding(_LABEL_ROWS, description["width"])
        nn.init.normal_(self.facts.weight, std=0.05)
        nn.init.normal_(self.labels.weight, std=0.02)

    @classmethod
    def pretrained(cls, name: str, window: int, width: int) -> "Network":
        """Load a Hugging Face encoder by name or folder, and put new heads on it."""
        description, encoder = load_pretrained(name, window)
        return cls(description | {"width": width}, encoder)

    def forward(self, text: TextBatch, batches: Sequence[CandidateBatch]) -> list[Tensor]:
        """Return the logits of each batch. A sentence of `text` is encoded at most once."""
        needed = np.concatenate([batch.positions.ravel() for batch in batches])
        encoded: list[Any] = text.cached(self, lambda: [np.full(text.size, -1), None])
        rows, vectors = encoded
        if sentences := text.sentences_with(needed[rows[needed] < 0]):
            words = np.concatenate(
                [np.arange(start, start + len(part)) for start, part in sentences]
            )
            rows[words] = np.arange(len(words)) + (0 if vectors is None else len(vectors))
            tokens = [part for _, part in sentences]
            new = word_vectors(self.encoder, self.tokenizer, tokens, self.description["window"])
            vectors = new if vectors is None else torch.cat([vectors, new])
        encoded[1] = vectors
        return [self._scores(batch, rows, vectors) for batch in batches]

    def _scores(self, batch: CandidateBatch, rows: Ints, vectors: Any) -> Tensor:
        """Return the logit of each cell. `rows` maps each word to its row of `vectors`."""
        task = batch.task
        names, embedded = _TASKS[task]
        features = batch.features[:, [names.index(name) for name in embedded]]
        salts = hashes(f"{task} {name}" for name in embedded)
        embedded_features = self.facts(self._rows(_FEATURE_ROWS, features, salts)).sum(dim=1)
        used, positions = np.unique(rows[batch.positions], return_inverse=True)
        positions = positions.reshape(batch.positions.shape)
        hidden = self.heads[task](
            vectors[self._tensor(used)], self._tensor(positions), embedded_features
        )

        decisions, of_cell, labels = batch.cells()
        keys = batch.labels[labels + batch.label_ranges[decisions, 0]]
        # A role is known by its name, which frames share, and by its name within its frame.
        within = batch.features[of_cell, 0] if task == "roles" else salts[0]
        named, framed = (
            self._rows(_LABEL_ROWS, keys, salts[1]),
            self._rows(_LABEL_ROWS, keys, within),
        )
        scores = []
        for cells in zip(
            *(part.split(_CELLS_AT_ONCE) for part in (self._tensor(of_cell), named, framed)),
            strict=True,
        ):
            hidden_rows, label_vectors = (
                hidden[cells[0]],
                self.labels(cells[1]) + self.labels(cells[2]),
            )
            scores.append((hidden_rows[:, 1:] * label_vectors).sum(dim=1) + hidden_rows[:, 0])
        return torch.cat(scores)

    def _rows(self, count: int, keys: Any, salts: Any) -> Tensor:
        """Hash keys to rows of an embedding table."""
        mixed = (keys.astype(np.uint64) << np.uint64(32) | salts.astype(np.uint64)) * _SPREAD
        mixed = (mixed ^ (mixed >> np.uint64(32))) * _SPREAD
        return self._tensor((mixed >> np.uint64(40)).astype(np.int64) % count)

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.facts.weight.device)


class _Head(nn.Module):
    """Maps a row's four words and its features to a shared logit, and a vector to match labels."""

    def __init__(self, encoded: int, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.15)
        self.words = nn.Linear(encoded, 4 * width)
        self.hidden = nn.Sequential(
            nn.LayerNorm(5 * width), nn.Linear(5 * width, 2 * width), nn.GELU(), nn.Dropout(0.15)
        )
        self.out = nn.Linear(2 * width, 1 + width)

    def forward(self, vectors: Tensor, positions: Tensor, features: Tensor) -> Tensor:
        projected = self.words(self.dropout(vectors)).chunk(4, dim=1)
        target, head, first, last = (
            part[at] for part, at in zip(projected, positions.T, strict=True)
        )
        parts = [target, head, first + last, target * head, features]
        return self.out(self.hidden(torch.cat(parts, dim=1)))
