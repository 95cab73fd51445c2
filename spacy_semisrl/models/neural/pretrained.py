"""Loading a Hugging Face encoder, and running it over sentences of words."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from spacy.training.batchers import minibatch_by_padded_size
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from ...util import devices  # noqa: F401  It makes torch safe to fork.
from ...util.errors import SemisrlError
from .windows import windows_of

# Windows are batched in order of length, and a small buffer keeps the padding short.
_PIECES_AT_ONCE, _BUFFER = 2048, 32


def load_pretrained(name: str, window: int, depth: float = 1.0) -> tuple[dict[str, Any], Any]:
    """Return a description that `encoder_from` takes, and the lowest `depth` of an encoder."""
    logging.disable_progress_bar()
    verbosity = logging.get_verbosity()
    # It would list the weights of the layers that are left out.
    logging.set_verbosity_error()
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        config = AutoConfig.from_pretrained(name)
        if config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
            raise SemisrlError(f"{name}: this must be an encoder alone, with a fast tokenizer")
        config.num_hidden_layers = max(1, round(depth * config.num_hidden_layers))
        encoder = AutoModel.from_pretrained(name, config=config, dtype=torch.float32)
    except SemisrlError:
        raise
    except (OSError, ValueError) as error:
        raise SemisrlError(f"{name}: the encoder does not load: {error}") from None
    finally:
        logging.set_verbosity(verbosity)
    # RoBERTa keeps two positions for padding.
    most = getattr(encoder.config, "max_position_embeddings", window + 2) - 2
    description = {
        "config": encoder.config.to_json_string(use_diff=False),
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "window": min(window, most),
    }
    return description, encoder


def encoder_from(description: dict[str, Any], encoder: Any = None) -> tuple[Any, Any]:
    """Return the encoder, or a new one with random weights, and its tokenizer."""
    config = AutoConfig.for_model(**json.loads(description["config"]))
    tokenizer = Tokenizer.from_str(description["tokenizer"])
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return encoder or AutoModel.from_config(config, dtype=torch.float32), tokenizer


def word_vectors(
    encoder: Any, tokenizer: Any, sentences: Sequence[Sequence[str]], window: int
) -> Tensor:
    """Return a vector for each word of the sentences: the mean of its pieces."""

    def tensor(array: Any) -> Tensor:
        return torch.as_tensor(array, device=encoder.device)

    count = sum(map(len, sentences))
    sums = torch.zeros(count + 1, encoder.config.hidden_size, device=encoder.device)
    sizes = np.zeros(count + 1, np.float32)
    by_length = sorted(windows_of(tokenizer, sentences, window), key=len)
    for batch in minibatch_by_padded_size(by_length, _PIECES_AT_ONCE, buffer=_BUFFER):
        pieces = np.full((len(batch), max(map(len, batch))), encoder.config.pad_token_id or 0)
        words, mask = np.full(pieces.shape, -1), np.zeros(pieces.shape, np.int64)
        for row, part in enumerate(batch):
            pieces[row, : len(part)], words[row, : len(part)] = part.pieces, part.words
            mask[row, : len(part)] = 1
        # The first row takes the pieces that are only context.
        positions = words.ravel() + 1
        states = encoder(input_ids=tensor(pieces), attention_mask=tensor(mask))
        sums.index_add_(0, tensor(positions), states.last_hidden_state.flatten(0, 1).float())
        np.add.at(sizes, positions, 1)
    return (sums / tensor(np.maximum(sizes, 1))[:, None])[1:]
