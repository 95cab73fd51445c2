"""Building benepar's `ChartParser` network, and scoring spans with its layers."""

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

from ...util import devices  # noqa: F401  It makes torch safe to fork.
from ...util.errors import SemisrlError
from .settings import CHARACTERS, ENCODER, TAGS, Settings

# Far smaller than the published models, so as to train in minutes on a CPU. Tuned on dev data.
_HPARAMS = {
    "use_encoder": True,
    "num_layers": 4,
    "d_model": 256,
    "num_heads": 4,
    "d_kv": 64,
    "d_ff": 512,
    "d_char_emb": 32,
    "d_label_hidden": 128,
    "d_tag_hidden": 128,
    "encoder_max_len": 512,
    "tag_loss_scale": 1.0,
    "char_lstm_input_dropout": 0.0,
    "morpho_emb_dropout": 0.0,
    "attention_dropout": 0.0,
    "relu_dropout": 0.1,
    "residual_dropout": 0.1,
}
_HPARAMS_BY_INPUT: dict[str, dict[str, Any]] = {
    TAGS: {"d_model": 128, "d_ff": 256},
    CHARACTERS: {},
    ENCODER: {"use_encoder": False, "d_model": 512, "d_label_hidden": 256},
}
_LOCAL_ATTENTION_WEIGHT = 1.5


class ParserInput(NamedTuple):
    """One sentence as the network reads it: words or tags, and whether a space follows each."""

    words: Sequence[str]
    spaces: Sequence[bool]


def patch_benepar() -> None:
    """Make stock benepar able to load models with a pretrained encoder on transformers 5.

    This adds `build_inputs_with_special_tokens`, which benepar calls and transformers 5 removed, to
    all tokenizers. It does nothing if the method exists.
    """
    if not hasattr(PreTrainedTokenizerBase, "build_inputs_with_special_tokens"):
        PreTrainedTokenizerBase.build_inputs_with_special_tokens = _with_special_tokens


def _with_special_tokens(tokenizer: Any, token_ids: list[int]) -> list[int]:
    """Surround token ids with the special tokens that the tokenizer puts around a text."""
    example = tokenizer("a", return_special_tokens_mask=True)
    ids = example["input_ids"]
    word_positions = np.flatnonzero(np.equal(example["special_tokens_mask"], 0))
    return [*ids[: word_positions[0]], *token_ids, *ids[word_positions[-1] + 1 :]]


def build_network(config: dict[str, Any], folder: str | None = None) -> ChartParser:
    """Build a network from benepar's config.

    With `folder`, the encoder is built from the config there, and its weights are not loaded.
    """
    patch_benepar()
    logging.disable_progress_bar()
    hparams = HParams(**{"force_root_constituent": True} | config["hparams"])
    return ChartParser(**config | {"hparams": hparams, "pretrained_model_path": folder}).float()


def new_network(
    settings: Settings,
    words: Iterable[str],
    tags: Iterable[str],
    labels: dict[str, int],
    has_root: bool,
) -> ChartParser:
    """Build and initialise a network for training, with the given vocabularies."""
    has_encoder = settings.input == ENCODER
    hparams = {
        "use_pretrained": has_encoder,
        "use_chars_lstm": not has_encoder,
        "pretrained_model": settings.encoder,
        "predict_tags": settings.input != TAGS,
        "force_root_constituent": has_root,
    }
    config = {
        "hparams": _HPARAMS | _HPARAMS_BY_INPUT[settings.input] | hparams,
        "label_vocab": labels,
        "tag_vocab": {tag: number for number, tag in enumerate(sorted(set(tags)))},
        "char_vocab": None if has_encoder else RetokenizerForCharLSTM.build_vocab([list(words)]),
    }
    try:
        network = build_network(config)
    except (OSError, ValueError, NotImplementedError) as error:
        raise SemisrlError(f"{settings.encoder}: the encoder does not load: {error}") from None
    with torch.no_grad():
        # Few spans are phrases, so start with a low score for every label.
        network.f_label[-1].bias.fill_(-np.log(len(labels)) - 1)
        if network.encoder is not None:
            _initialize_local_attention(network)
    return network


def _initialize_local_attention(network: ChartParser) -> None:
    """Initialise position embeddings as sinusoids, and each head to attend to a nearby word.

    With random position embeddings, the first minutes of training go into learning word order.
    """
    embeddings = network.add_timing.timing_table
    first_weights = network.encoder.layers[0].self_attn.w_qkv_p
    frequencies, per_head = embeddings.shape[1] // 2, first_weights.shape[-1] // 2
    rates = 2.0 * 0.005 ** (
        torch.arange(frequencies) % per_head / per_head
        + torch.arange(frequencies) // per_head / frequencies
    )
    angles = torch.arange(len(embeddings))[:, None] * rates
    embeddings.copy_(torch.stack([angles.cos(), angles.sin()], -1).flatten(1))
    for layer in network.encoder.layers:
        for head, offset in zip(layer.self_attn.w_qkv_p, (-1, 1, -2, 2), strict=False):
            rotations = [
                [[a.cos(), a.sin()], [-a.sin(), a.cos()]] for a in offset * rates[:per_head]
            ]
            head[: 2 * per_head, 0] += _LOCAL_ATTENTION_WEIGHT * torch.block_diag(
                *torch.tensor(rotations)
            )
            head[: 2 * per_head, 1] += _LOCAL_ATTENTION_WEIGHT * torch.eye(2 * per_head)


def encode(network: ChartParser, sentences: Sequence[ParserInput]) -> Tensor:
    """Return a padded batch of contextual word vectors, as `ChartParser.forward` computes them.

    Each sentence also has a vector for its start and one for its end.
    """
    lengths = torch.tensor([len(sentence.words) + 2 for sentence in sentences])
    mask = (torch.arange(int(lengths.max())) < lengths[:, None]).to(network.device)
    embed = _character_vectors if network.pretrained_model is None else _transformer_vectors
    embedded = embed(network, sentences) * mask[..., None]
    if network.encoder is None:
        return embedded
    encoded = network.encoder(network.add_timing(network.morpho_emb_dropout(embedded)), mask)
    return encoded.unflatten(-1, (-1, 2)).transpose(-1, -2).flatten(-2)


def _character_vectors(network: ChartParser, sentences: Sequence[ParserInput]) -> Tensor:
    """Embed the words with the character LSTM, running it once for each distinct word."""
    distinct_words = dict.fromkeys(word for sentence in sentences for word in sentence.words)
    row_of = {word: row for row, word in enumerate(distinct_words, 1)}
    characters = network.retokenizer(list(distinct_words), return_tensors="np")
    batch = network.retokenizer.pad([characters], return_tensors="pt")
    inputs = batch["char_ids"].to(network.device), batch["valid_token_mask"].to(network.device)
    vectors = network.char_encoder(*inputs)[0]
    rows = [
        torch.tensor([0, *map(row_of.get, sentence.words), len(row_of) + 1])
        for sentence in sentences
    ]
    padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    return torch.embedding(vectors, padded.to(network.device))


def _transformer_vectors(network: ChartParser, sentences: Sequence[ParserInput]) -> Tensor:
    """Embed each word as the pretrained encoder's projected state at its last word piece."""
    pieces = [network.retokenizer(*sentence) for sentence in sentences]
    padded = network.retokenizer.pad(pieces, return_tensors="pt")
    batch = {name: column.to(network.device) for name, column in padded.items()}
    del batch["valid_token_mask"]
    last_pieces = batch.pop("words_from_tokens").clamp(min=0)
    states = network.pretrained_model(**batch).last_hidden_state
    return network.project_pretrained(states.take_along_dim(last_pieces[..., None], 1))


def span_scores(network: ChartParser, vectors: Tensor, lengths: Sequence[int]) -> Tensor:
    """Return the scores with a row for each span, in `chart`'s order, and a column for each label.

    benepar's empty label has no column. `ChartParser.forward` scores all (start, end) pairs. For
    speed, this scores only those with start < end, and applies the first layer, which is linear, to
    the fenceposts before subtracting them.
    """
    forward, backward = vectors.chunk(2, -1)
    fenceposts = torch.cat([forward[:, :-1], backward[:, 1:]], -1)
    first_layer, later_layers = network.f_label[0], network.f_label[1:]
    projected = torch.nn.functional.linear(fenceposts, first_layer.weight).flatten(0, 1).float()
    bounds = np.hstack(
        [_span_bounds(length) + index * fenceposts.shape[1] for index, length in enumerate(lengths)]
    )
    left, right = torch.from_numpy(bounds).to(projected.device)
    return later_layers(
        (projected + first_layer.bias).index_select(0, right) - projected.index_select(0, left)
    ).float()


@lru_cache(128)
def _span_bounds(length: int) -> Any:
    """Return the starts and the ends of all spans of a sentence, as two rows."""
    return np.stack(np.triu_indices(length + 1, 1))
