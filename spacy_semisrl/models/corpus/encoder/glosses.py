"""The definitions of frames and lexical units as vectors, for senses with few examples or none."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from ....data.definitions import FrameDefinition
from ....util.progress import track
from ...arrays import Hashes, Ints, hashes
from ..lexicon import predicate_of

_MAX_WORDS = 32
_TEXTS_AT_ONCE = 500


class Glosses(nn.Module):
    """Scores a frame by how well the vector of the target in its sentence matches its definition.

    It has `count` vectors: one for each frame, and one for each lexical unit with its frame.
    """

    keys: Tensor
    vectors: Tensor

    def __init__(self, count: int, width: int) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(count, dtype=torch.int64))
        self.register_buffer("vectors", torch.zeros(count, width, dtype=torch.float16))
        # At first the match is the encoder's own similarity.
        self.projection = nn.Linear(width, width, bias=False)
        nn.init.eye_(self.projection.weight)

    @classmethod
    def of(cls, definitions: Mapping[str, FrameDefinition], encode: Any) -> "Glosses":
        """Encode the definitions. `encode` returns a vector for each word of some sentences."""
        frames = list(definitions.values())
        units = [(at, unit) for at, frame in enumerate(frames) for unit in frame.glosses]
        lemmas = [str(predicate_of(unit)) for _, unit in units]
        owners = torch.tensor([at for at, _ in units], dtype=torch.int64)
        texts = [_frame_text(frame) for frame in frames]
        texts += [
            f"{lemma}: {frames[at].glosses[unit]}"
            for lemma, (at, unit) in zip(lemmas, units, strict=True)
        ]
        of_frames, of_units = _mean_vectors(texts, encode).split([len(frames), len(units)])
        of_frames = normalize(
            of_frames + normalize(torch.zeros_like(of_frames).index_add(0, owners, of_units))
        )
        vectors = torch.cat([of_frames, normalize(of_frames[owners] + 2 * of_units)])
        names = hashes(frame.name for frame in frames)
        keys = [_keys(names, np.zeros_like(names)), _keys(names[owners.numpy()], hashes(lemmas))]
        distinct, firsts = np.unique(np.concatenate(keys), return_index=True)
        glosses = cls(len(distinct), vectors.shape[1])
        glosses.keys.copy_(torch.as_tensor(distinct))
        glosses.vectors.copy_(vectors[firsts])
        return glosses

    def forward(self, targets: Tensor, frames: Hashes, lemmas: Hashes) -> Tensor:
        """Return a logit for each target's vector with a frame, which is 0 if it is not defined."""
        known = self.keys.cpu().numpy()

        def rows(keys: Ints) -> tuple[Ints, Any]:
            found = known.searchsorted(keys).clip(max=len(known) - 1)
            return found, known[found] == keys

        (of_unit, has_unit), (of_frame, has_frame) = (
            rows(_keys(frames, lemmas)),
            rows(_keys(frames, np.zeros_like(lemmas))),
        )
        chosen = torch.as_tensor(np.where(has_unit, of_unit, of_frame), device=targets.device)
        matches = (self.projection(targets) * self.vectors[chosen].float()).sum(dim=1)
        return matches * torch.as_tensor(has_frame, device=targets.device)


def _keys(frames: Hashes, lemmas: Hashes) -> Ints:
    return (frames.astype(np.uint64) << np.uint64(32) | lemmas).view(np.int64)


def _frame_text(frame: FrameDefinition) -> str:
    """Return a frame's name and definition. PropBank's is so short that its roles follow."""
    name = re.sub(r"\.\w+$", "", frame.name)
    return f"{name}: {frame.definition}; {', '.join(frame.descriptions.values())}".replace("_", " ")


def _mean_vectors(texts: list[str], encode: Any) -> Tensor:
    """Return a unit vector for each text: the mean of its first words, less that of all texts."""
    means = []
    for start in track(range(0, len(texts), _TEXTS_AT_ONCE), "Encoding the definitions"):
        sentences = [text.split()[:_MAX_WORDS] for text in texts[start : start + _TEXTS_AT_ONCE]]
        with torch.no_grad():
            parts = encode(sentences).cpu().split(list(map(len, sentences)))
        means += [part.mean(dim=0) for part in parts]
    vectors = normalize(torch.stack(means))
    return normalize(vectors - vectors.mean(dim=0))
