"""The encoder, and a small network above it that scores candidates."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
import torch
from thinc.api import get_torch_default_device
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from ....data.definitions import FrameDefinition
from ....util.devices import has_fast_bfloat16
from ...arrays import Ints, hashes
from ...batch import CandidateBatch
from ...loglinear.features import GIVEN
from ...loglinear.inventory import ROLESET_FEATURES
from ...neural.pretrained import description_of, encoder_from, load_pretrained, word_vectors
from ...text import TextBatch
from ..frames import FRAME_FEATURES
from ..roles import ROLE_FEATURES
from ..tag_features import TAG_FEATURES
from .glosses import Glosses
from .heads import CandidateHead, TagHead, padded

# For each task: the names of its features, and those that are embedded.
_TASKS = {
    "targets": (FRAME_FEATURES, ("frame", "class", "tag", "label")),
    "frames": (FRAME_FEATURES, ("class", "domain", "tag", "label")),
    "roles": (
        ROLE_FEATURES,
        ("frame", "class", "voice", "domain", "kind", "types", "slot", "side", "length", "cut"),
    ),
    "tags": (
        (*TAG_FEATURES, *ROLESET_FEATURES),
        tuple(name for name in TAG_FEATURES if name != "lemma"),
    ),
}
# The further features that `rich_features` embeds
_RICH = {
    "targets": ("shape", "rival", "domain"),
    "frames": ("shape",),
    "roles": (
        *("label", "marker", "rank", "blocked", "core", "target_label", "next_label", "distance"),
        *("arg_zero_tag", "arg_one_tag", "arg_two_tag", "arg_three_tag", "arg_four_tag"),
    ),
    "tags": ROLESET_FEATURES,
}
_FEATURE_ROWS, _TAG_FEATURE_ROWS, _LABEL_ROWS = 2**12, 2**13, 2**14
_DECISIONS_AT_ONCE = 1_000
_FRAME, _LEMMA = GIVEN.index("frame"), GIVEN.index("lemma")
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
        sizes = built.config.hidden_size, description["width"]
        self.heads = nn.ModuleDict(
            {
                task: TagHead(*sizes, _TAG_FEATURE_ROWS)
                if task == "tags"
                else CandidateHead(*sizes)
                for task in description["tasks"]
            }
        )
        # The embeddings of features. Stored weights are found by this attribute's name.
        self.facts = nn.Embedding(_FEATURE_ROWS, description["width"])
        self.labels = nn.Embedding(_LABEL_ROWS, description["width"])
        nn.init.normal_(self.facts.weight, std=0.05)
        nn.init.normal_(self.labels.weight, std=0.02)
        count = description["glosses"]
        self.glosses = Glosses(count, built.config.hidden_size) if count else None

    @classmethod
    def pretrained(
        cls,
        name: str,
        window: int,
        width: int,
        *,
        tasks: Collection[str],
        rich_features: bool,
        bfloat16: bool,
        definitions: Mapping[str, FrameDefinition],
    ) -> "Network":
        """Load a Hugging Face encoder by name or folder, and put a new head on it for each task."""
        loaded = load_pretrained(name, window)
        description = description_of(loaded)
        description |= {"width": width, "tasks": sorted(tasks), "glosses": 0}
        description |= {"rich_features": rich_features, "bfloat16": bfloat16}
        network = cls(description, loaded.model).to(get_torch_default_device())
        if definitions:
            network.glosses = Glosses.of(definitions, network.encode)
            network.description["glosses"] = len(network.glosses.keys)
        return network.to(get_torch_default_device())

    def encode(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return a vector for each word."""
        device = self.encoder.device
        with ExitStack() as stack:
            if self.description["bfloat16"] and has_fast_bfloat16(device):
                stack.enter_context(torch.autocast(device.type, torch.bfloat16))
                if device.type == "cpu" and torch.is_grad_enabled():
                    # The fused kernel's backward pass is several times slower in bfloat16.
                    stack.enter_context(sdpa_kernel(SDPBackend.MATH))
            return word_vectors(self.encoder, self.tokenizer, sentences, self.description["window"])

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
            new = self.encode([part for _, part in sentences])
            vectors = new if vectors is None else torch.cat([vectors, new])
        encoded[1] = vectors
        return [self._scores(batch, rows, vectors) for batch in batches]

    def _scores(self, batch: CandidateBatch, rows: Ints, vectors: Any) -> Tensor:
        """Return the logit of each cell. `rows` maps each word to its row of `vectors`."""
        hidden = self._hidden(batch, rows, vectors)
        scores = self._matches(batch, hidden)
        if batch.task == "frames" and self.glosses:
            decisions, of_cell, labels = batch.cells()
            frames = batch.labels[labels + batch.label_ranges[decisions, 0]]
            targets = vectors[self._tensor(rows[batch.positions[of_cell, 0]])]
            scores = scores + self.glosses(targets, frames, batch.features[of_cell, _LEMMA])
        return scores

    def _hidden(self, batch: CandidateBatch, rows: Ints, vectors: Any) -> Tensor:
        """Return what the task's head makes of each row."""
        task = batch.task
        names, embedded = _TASKS[task]
        if self.description["rich_features"]:
            present = names[: batch.features.shape[1]]  # Only PropBank has the last ones.
            embedded = (*embedded, *(name for name in _RICH[task] if name in present))
        distinct = slice(None, None, 2 if task == "tags" else 1)  # A word's two rows are alike.
        features = batch.features[distinct, [names.index(name) for name in embedded]]
        salts = hashes(f"{task} {name}" for name in embedded)
        used, positions = np.unique(rows[batch.positions[distinct]], return_inverse=True)
        words = vectors[self._tensor(used)], self._tensor(positions.reshape(len(features), -1))
        if task == "tags":
            feature_rows = self._rows(_TAG_FEATURE_ROWS, features, salts)
            return self.heads[task](*words, feature_rows, batch.row_starts // 2)
        embeddings = self.facts(self._rows(_FEATURE_ROWS, features, salts))
        return self.heads[task](*words, embeddings.sum(dim=1))

    def _matches(self, batch: CandidateBatch, hidden: Tensor) -> Tensor:
        """Return, for each cell, its row's logit plus its product with the label's vector."""
        salts = hashes(f"{batch.task} {name}" for name in _TASKS[batch.task][1][:2])
        matches, is_of_roles = [], batch.task in ("roles", "tags")
        for start in range(0, len(batch.label_ranges), _DECISIONS_AT_ONCE):
            firsts = batch.row_starts[start : start + _DECISIONS_AT_ONCE + 1]
            ranges = batch.label_ranges[start : start + _DECISIONS_AT_ONCE]
            # Each decision is padded to a matrix of one size, so that one product serves all.
            rows, has_row = padded(firsts[:-1], firsts[1:])
            labels, has_label = padded(ranges[:, 0], ranges[:, 1])
            keys = batch.labels[labels]
            # A role is known by its name, which frames share, and by its name within its frame.
            within = batch.features[rows[:, :1], _FRAME] if is_of_roles else salts[0]
            label_vectors = self.labels(self._rows(_LABEL_ROWS, keys, salts[1]))
            label_vectors = label_vectors + self.labels(self._rows(_LABEL_ROWS, keys, within))
            own = hidden.index_select(0, self._tensor(rows.ravel())).view(*rows.shape, -1)
            products = own[..., :1] + own[..., 1:] @ label_vectors.mT
            cells = np.flatnonzero(has_row[:, :, None] & has_label[:, None, :])
            matches.append(products.flatten().index_select(0, self._tensor(cells)))
        return torch.cat(matches)

    def _rows(self, count: int, keys: Any, salts: Any) -> Tensor:
        """Hash keys to rows of an embedding table."""
        mixed = (keys.astype(np.uint64) << np.uint64(32) | salts.astype(np.uint64)) * _SPREAD
        mixed = (mixed ^ (mixed >> np.uint64(32))) * _SPREAD
        return self._tensor((mixed >> np.uint64(40)).astype(np.int64) % count)

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.facts.weight.device)
