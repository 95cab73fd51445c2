"""The small networks above the encoder. Each gives a row a logit, and a vector to match labels."""

import numpy as np
import torch
from torch import Tensor, nn

from ...arrays import Ints, Mask

_LSTM_LAYERS = 4
_OUTSIDE_AT_FIRST = 4.0


def padded(starts: Ints, stops: Ints) -> tuple[Ints, Mask]:
    """Return the indexes of some ranges as rows that are padded with 0, and which are real."""
    indexes = starts[:, None] + np.arange(max((stops - starts).max(), 1))
    is_real = indexes < stops[:, None]
    return indexes * is_real, is_real


class CandidateHead(nn.Module):
    """Reads a row's four words and its features."""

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


class TagHead(nn.Module):
    """Reads the words around a target with LSTMs of alternating direction (He et al. 2017).

    The encoder sees a sentence once for all its targets, so only this knows which one is meant.
    """

    def __init__(self, encoded: int, width: int, feature_rows: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.15)
        self.words = nn.Linear(encoded, 4 * width)
        self.features = nn.EmbeddingBag(feature_rows, width, mode="sum")
        self.norm = nn.LayerNorm(width)
        self.lstms = nn.ModuleList(nn.LSTM(width, width) for _ in range(_LSTM_LAYERS))
        self.out = nn.Linear(width, 2 * (1 + width))
        nn.init.normal_(self.features.weight, std=0.05)
        with torch.no_grad():
            self.out.bias[:: 1 + width] = -_OUTSIDE_AT_FIRST

    def forward(self, vectors: Tensor, positions: Tensor, features: Tensor, starts: Ints) -> Tensor:
        """Return the two rows of each word. `starts` has the first word of each decision."""
        of_targets, of_words = self.words(self.dropout(vectors)).chunk(2, dim=1)
        target, target_factor = of_targets.index_select(0, positions[:, 0]).chunk(2, dim=1)
        word, word_factor = of_words.index_select(0, positions[:, 1]).chunk(2, dim=1)
        states = self.norm(target + word + target_factor * word_factor + self.features(features))

        # Padding follows the words in either direction, so that no word sees it.
        forwards, is_real = padded(starts[:-1], starts[1:])
        backwards = (starts[:-1, None] + starts[1:, None] - 1 - forwards) * is_real
        places = np.arange(is_real.size).reshape(is_real.T.shape).T[is_real]
        for layer, lstm in enumerate(self.lstms):
            words = backwards if layer % 2 else forwards
            order, back = (
                torch.as_tensor(indexes, device=states.device)
                for indexes in (words.T.ravel(), places[words[is_real]])
            )
            steps = states.index_select(0, order).view(*words.T.shape, -1)
            states = states + lstm(steps)[0].flatten(0, 1).index_select(0, back)
        return self.out(self.dropout(states)).view(2 * len(states), -1)
