"""Making a `ChartParser`, and scoring spans with its layers."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from benepar.char_lstm import RetokenizerForCharLSTM
from benepar.nkutil import HParams
from benepar.parse_chart import ChartParser
from torch import Tensor
from transformers import PreTrainedTokenizerBase
from transformers.utils import logging

from ...errors import SemisrlError
from .settings import CHARACTERS, ENCODER, TAGS, Settings

# Far smaller than the published models, for minutes on a CPU. Chosen on dev data.
_SHAPE = {
    **{"use_encoder": True, "num_layers": 4, "d_model": 256, "num_heads": 4, "d_kv": 64},
    **{"d_ff": 512, "d_char_emb": 32, "d_label_hidden": 128, "d_tag_hidden": 128},
    **{"encoder_max_len": 512, "tag_loss_scale": 1.0, "char_lstm_input_dropout": 0.0},
    **{"morpho_emb_dropout": 0.0, "attention_dropout": 0.0},
    **{"relu_dropout": 0.1, "residual_dropout": 0.1},
}
_SHAPE_OF: dict[str, dict[str, Any]] = {
    TAGS: {"d_model": 128, "d_ff": 256},
    CHARACTERS: {},
    ENCODER: {"use_encoder": False, "d_model": 512, "d_label_hidden": 256},
}
_FOCUS = 1.5

# The threads of torch do not survive a fork, and a child that waits for them never ends.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class Sentence(NamedTuple):
    """What the network reads: words or tags, and whether a space follows each."""

    words: Sequence[str]
    spaces: Sequence[bool]


def patch_benepar() -> None:
    """Give tokenizers the one method that benepar needs and transformers 5 lacks."""
    if not hasattr(PreTrainedTokenizerBase, "build_inputs_with_special_tokens"):
        PreTrainedTokenizerBase.build_inputs_with_special_tokens = _with_special_tokens


def _with_special_tokens(tokenizer: Any, token_ids: list[int]) -> list[int]:
    example = tokenizer("a", return_special_tokens_mask=True)
    ids, own = example["input_ids"], np.flatnonzero(np.equal(example["special_tokens_mask"], 0))
    return [*ids[: own[0]], *token_ids, *ids[own[-1] + 1 :]]


def built(config: dict[str, Any], folder: str | None = None) -> ChartParser:
    """With a folder, the encoder is made from its files and has no weights yet."""
    patch_benepar()
    logging.disable_progress_bar()
    hparams = HParams(**{"force_root_constituent": True} | config["hparams"])
    return ChartParser(**config | {"hparams": hparams, "pretrained_model_path": folder}).float()


def untrained(
    settings: Settings,
    words: Iterable[str],
    tags: Iterable[str],
    labels: dict[str, int],
    has_root: bool,
) -> ChartParser:
    has_encoder = settings.input == ENCODER
    hparams = {
        "use_pretrained": has_encoder,
        "use_chars_lstm": not has_encoder,
        "pretrained_model": settings.encoder,
        "predict_tags": settings.input != TAGS,
        "force_root_constituent": has_root,
    }
    config = {
        "hparams": _SHAPE | _SHAPE_OF[settings.input] | hparams,
        "label_vocab": labels,
        "tag_vocab": {tag: number for number, tag in enumerate(sorted(set(tags)))},
        "char_vocab": None if has_encoder else RetokenizerForCharLSTM.build_vocab([list(words)]),
    }
    try:
        network = built(config)
    except (OSError, ValueError, NotImplementedError) as error:
        raise SemisrlError(f"{settings.encoder}: the encoder does not load: {error}") from None
    with torch.no_grad():
        # Few spans are phrases.
        network.f_label[-1].bias.fill_(-np.log(len(labels)) - 1)
        if network.encoder is not None:
            _attend_to_neighbours(network)
    return network


def _attend_to_neighbours(network: ChartParser) -> None:
    """Start with positions as waves, and each head looking at a near word.

    From random positions, the first minutes go into learning which words are neighbours.
    """
    table = network.add_timing.timing_table
    first = network.encoder.layers[0].self_attn.w_qkv_p
    waves, seen = table.shape[1] // 2, first.shape[-1] // 2
    rates = 2.0 * 0.005 ** (torch.arange(waves) % seen / seen + torch.arange(waves) // seen / waves)
    angles = torch.arange(len(table))[:, None] * rates
    table.copy_(torch.stack([angles.cos(), angles.sin()], -1).flatten(1))
    for layer in network.encoder.layers:
        for head, offset in zip(layer.self_attn.w_qkv_p, (-1, 1, -2, 2), strict=False):
            turns = [[[a.cos(), a.sin()], [-a.sin(), a.cos()]] for a in offset * rates[:seen]]
            head[: 2 * seen, 0] += _FOCUS * torch.block_diag(*torch.tensor(turns))
            head[: 2 * seen, 1] += _FOCUS * torch.eye(2 * seen)


def read(network: ChartParser, sentences: Sequence[Sentence]) -> Tensor:
    """A vector for each word, and for each sentence's start and end, as `forward` makes them."""
    lengths = torch.tensor([len(its.words) + 2 for its in sentences])
    is_there = (torch.arange(int(lengths.max())) < lengths[:, None]).to(network.device)
    vectors = _spelled if network.pretrained_model is None else _encoded
    words = vectors(network, sentences) * is_there[..., None]
    if network.encoder is None:
        return words
    mixed = network.encoder(network.add_timing(network.morpho_emb_dropout(words)), is_there)
    return mixed.unflatten(-1, (-1, 2)).transpose(-1, -2).flatten(-2)


def _spelled(network: ChartParser, sentences: Sequence[Sentence]) -> Tensor:
    """Each word of the batch is spelled out once, however often it occurs."""
    different = dict.fromkeys(word for sentence in sentences for word in sentence.words)
    row_of = {word: row for row, word in enumerate(different, 1)}
    spelling = network.retokenizer(list(different), return_tensors="np")
    batch = network.retokenizer.pad([spelling], return_tensors="pt")
    inputs = batch["char_ids"].to(network.device), batch["valid_token_mask"].to(network.device)
    vectors = network.char_encoder(*inputs)[0]
    rows = [torch.tensor([0, *map(row_of.get, its.words), len(row_of) + 1]) for its in sentences]
    padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    return torch.embedding(vectors, padded.to(network.device))


def _encoded(network: ChartParser, sentences: Sequence[Sentence]) -> Tensor:
    pieces = [network.retokenizer(*sentence) for sentence in sentences]
    padded = network.retokenizer.pad(pieces, return_tensors="pt")
    batch = {name: column.to(network.device) for name, column in padded.items()}
    del batch["valid_token_mask"]
    last_pieces = batch.pop("words_from_tokens").clamp(min=0)
    states = network.pretrained_model(**batch).last_hidden_state
    return network.project_pretrained(states.take_along_dim(last_pieces[..., None], 1))


def span_scores(network: ChartParser, vectors: Tensor, lengths: Sequence[int]) -> Tensor:
    """A row for each span, laid out as `chart` wants, and a column for each label but none.

    `forward` scores a square of spans for each sentence. This scores the half that exist, and
    applies the first layer, which is linear, to their ends before it subtracts them.
    """
    ahead, behind = vectors.chunk(2, -1)
    gaps = torch.cat([ahead[:, :-1], behind[:, 1:]], -1)
    first, rest = network.f_label[0], network.f_label[1:]
    ends = torch.nn.functional.linear(gaps, first.weight).flatten(0, 1).float()
    bounds = np.hstack([_bounds(n) + at * gaps.shape[1] for at, n in enumerate(lengths)])
    left, right = torch.from_numpy(bounds).to(ends.device)
    return rest((ends + first.bias).index_select(0, right) - ends.index_select(0, left)).float()


@lru_cache(128)
def _bounds(length: int) -> Any:
    return np.stack(np.triu_indices(length + 1, 1))
