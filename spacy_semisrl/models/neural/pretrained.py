"""Loading a Hugging Face encoder, and running it over sentences of words."""

import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.training.batchers import minibatch_by_padded_size
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import ByteLevel
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from ...util import devices  # noqa: F401  It makes torch safe to fork.
from ...util.errors import SemisrlError
from .windows import windows_of

# Windows are batched in order of length, and a small buffer keeps the padding short.
_PIECES_AT_ONCE, _BUFFER = 2048, 32


class Pretrained(NamedTuple):
    """A model as it comes from the hub or a folder.

    Attributes:
        model: The network.
        tokenizer: Its tokenizer, of the library tokenizers.
        window: The most pieces to encode at once.
        missing: The names of the weights that it came without, which are random.
    """

    model: Any
    tokenizer: Any
    window: int
    missing: Collection[str]


def load_pretrained(name: str, window: int, kind: Any = AutoModel) -> Pretrained:
    """Load an encoder with the head that `kind`, one of transformers' auto classes, gives it."""
    logging.disable_progress_bar()
    verbosity = logging.get_verbosity()
    # It would list the weights of the heads that are left out or new.
    logging.set_verbosity_error()
    try:
        tokenizer, config = AutoTokenizer.from_pretrained(name), AutoConfig.from_pretrained(name)
        if config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
            raise SemisrlError(f"{name}: this must be an encoder alone, with a fast tokenizer")
        model, report = kind.from_pretrained(name, dtype=torch.float32, output_loading_info=True)
    except SemisrlError:
        raise
    except (OSError, ValueError) as error:
        raise SemisrlError(f"{name}: the encoder does not load: {error}") from None
    finally:
        logging.set_verbosity(verbosity)
    # RoBERTa keeps two positions for padding.
    most = getattr(config, "max_position_embeddings", window + 2) - 2
    return Pretrained(model, tokenizer.backend_tokenizer, min(window, most), report["missing_keys"])


def description_of(loaded: Pretrained) -> dict[str, Any]:
    """Return what `encoder_from` rebuilds an encoder from, for sentences that come as words."""
    if isinstance(loaded.tokenizer.pre_tokenizer, ByteLevel):
        # Otherwise each word would be read as the continuation of the one before.
        loaded.tokenizer.pre_tokenizer.add_prefix_space = True
    return {
        "config": loaded.model.config.to_json_string(use_diff=False),
        "tokenizer": loaded.tokenizer.to_str(),
        "window": loaded.window,
    }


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
