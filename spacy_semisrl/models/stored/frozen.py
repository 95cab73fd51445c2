"""`semisrl.FrozenEncoder.v1`: the word vectors of preset accurate in release 0.1."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from safetensors.torch import load, save
from thinc.api import get_torch_default_device

from ...corpus.vectors import unit_rows
from ...syntax.tree import DependencyTree
from ..arrays import Floats, Ints
from ..neural.pretrained import encoder_from, word_vectors
from ..protocols import ContextualEncoder
from ..text import TextBatch

_MAX_CHARACTERS = 100


class FrozenEncoder(ContextualEncoder):
    """The lower layers of a pretrained encoder. It can only be loaded from a stored state."""

    def __init__(self) -> None:
        self._description: dict[str, Any] = {}
        self._moments = np.zeros((2, 0), np.float32)
        # The vectors of each sentence by its start, so that both models share them
        self._encoded: WeakKeyDictionary[DependencyTree, dict[int, Floats]] = WeakKeyDictionary()

    def encode(self, text: TextBatch, words: Ints) -> Floats:
        mean, deviation = self._moments
        return unit_rows((self._raw(text, words) - mean) / deviation)

    def embed(self, words: Sequence[str]) -> Floats:
        """Return the mean of the input embeddings of each word's pieces."""
        vectors = np.zeros((len(words), self._embeddings.shape[1]), np.float32)
        # A space marks the start of a word for tokenizers such as RoBERTa's.
        spaced = [" " + word[:_MAX_CHARACTERS] for word in words]
        for vector, encoding in zip(
            vectors, self._tokenizer.encode_batch(spaced, add_special_tokens=False), strict=True
        ):
            vector += self._embeddings[encoding.ids].sum(axis=0)
        return unit_rows(vectors)

    @cached_property
    def _embeddings(self) -> Floats:
        """The standardised input embeddings."""
        table = self._encoder.get_input_embeddings().weight.detach().cpu().numpy()
        return unit_rows((table - table.mean(axis=0)) / table.std(axis=0).clip(1e-6))

    def _raw(self, text: TextBatch, words: Ints) -> Floats:
        """Return the vectors of some words in ascending order, encoding each new sentence."""
        tree_starts = np.array(list(text.starts.values()))
        places = []
        new: dict[tuple[DependencyTree, int], Sequence[str]] = {}
        for start, tokens in text.sentences_with(words):
            tree = text.trees[tree_starts.searchsorted(start, "right") - 1]
            places.append((start, tree, offset := start - text.starts[tree]))
            if offset not in self._encoded.setdefault(tree, {}):
                new[tree, offset] = tokens
        if new:
            with torch.inference_mode():
                window = self._description["window"]
                tensor = word_vectors(self._encoder, self._tokenizer, list(new.values()), window)
            vectors = tensor.cpu().numpy()
            bounds = pairwise(accumulate(map(len, new.values()), initial=0))
            for (tree, offset), (first, stop) in zip(new, bounds, strict=True):
                self._encoded[tree][offset] = vectors[first:stop]
        found = np.empty((len(words), self._encoder.config.hidden_size), np.float32)
        for start, tree, offset in places:
            sentence = self._encoded[tree][offset]
            rows = slice(*words.searchsorted([start, start + len(sentence)]))
            found[rows] = sentence[words[rows] - start]
        return found

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_encoded": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _encoded=WeakKeyDictionary())

    def to_state(self) -> dict[str, Any]:
        weights = {k: tensor.cpu().contiguous() for k, tensor in self._encoder.state_dict().items()}
        return {
            "description": self._description,
            "weights": save(weights),
            "moments": self._moments,
        }

    def from_state(self, state: dict[str, Any]) -> None:
        self._description = state["description"]
        vars(self).pop("_embeddings", None)
        built, self._tokenizer = encoder_from(self._description)
        self._encoder = built.to(get_torch_default_device()).eval()
        self._encoder.load_state_dict(load(state["weights"]))
        self._moments = state["moments"]
        self._encoded.clear()
