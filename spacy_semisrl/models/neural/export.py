"""Turning a fine-tuned reader into ONNX graphs that compute in int8.

Each layer's input is rounded to a fixed range. ONNX Runtime's own dynamic quantization takes that
range from the batch, so that a sentence's scores would depend on its neighbours.
"""

import warnings
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
import onnx
import torch
from onnx.utils import Extractor
from torch import Tensor, nn

from ...util.errors import SemisrlError
from .answering import AnsweringNetwork
from .passages import Pieces
from .reader import session_for

_OPSET = 17
# With all 8 bits of a weight, the sums overflow on processors that lack VNNI.
_LARGEST_WEIGHT, _LARGEST_EMBEDDING, _LARGEST_INPUT = 63, 127, 255
_TINY = 1e-6
# A layer stays in float32 if int8 would change its output by more than this share. ModernBERT has
# some whose inputs are thousands of times larger for a few pieces than for the rest.
_MAX_ERROR = 0.15
# The exported network may differ from torch's by this much, as a share of its outputs' size.
_TOLERANCE = 0.1


def exported(network: AnsweringNetwork, sample: Sequence[Pieces]) -> dict[str, bytes]:
    """Return the graphs of a Reader. `sample` has typical inputs, and the network is used up."""
    network.cpu().eval().requires_grad_(False)
    _quantize(network, sample)
    axes = {name: {0: "batch", 1: "length"} for name in ("pieces", "types", "answers", "vectors")}
    with warnings.catch_warnings():
        # They warn of what a trace cannot follow. `_check` tells if it matters.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            _made_up(network, 2, 8),
            buffer := BytesIO(),
            input_names=["pieces", "types"],
            output_names=["answers", "vectors"],
            dynamo=False,
            dynamic_axes=axes,
            opset_version=_OPSET,
        )
    whole = onnx.load_from_string(buffer.getvalue())
    inputs, extractor = [given.name for given in whole.graph.input], Extractor(whole)
    graphs = {
        "vectors": extractor.extract_model(inputs, ["vectors"]).SerializeToString(),
        "answers": extractor.extract_model([*inputs, "vectors"], ["answers"]).SerializeToString(),
    }
    _check(network, graphs)
    return graphs


class _Int8Product(torch.autograd.Function):
    """Rounds its input to bytes, and multiplies those with a table of int8."""

    @staticmethod
    def forward(_: Any, inputs: Tensor, *constants: Tensor) -> Tensor:
        step, zero, table, scales, bias = constants
        rounded = ((inputs / step).round() + zero).clamp(0, _LARGEST_INPUT) - zero
        return rounded @ table.float() * step * scales + bias

    @staticmethod
    def symbolic(graph: Any, inputs: Any, *constants: Any) -> Any:
        step, zero, table, scales, bias = constants
        rounded = graph.op("QuantizeLinear", inputs, step, zero)
        no_offset = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        arguments = rounded, table, step, scales, zero, no_offset, bias
        product = graph.op("com.microsoft::MatMulIntegerToFloat", *arguments)
        return product.setType(inputs.type().with_sizes([None, None, None]))


class _Int8Linear(nn.Module):
    """A linear layer in int8. `lows` and `highs` are the range of each of its inputs."""

    def __init__(self, linear: nn.Linear, lows: Tensor, highs: Tensor) -> None:
        super().__init__()
        # A few inputs are far larger than the rest, which they would leave with few levels. So half
        # of that spread moves into the weights (SmoothQuant: Xiao et al. 2023).
        sizes = torch.maximum(highs, -lows).clamp(min=_TINY)
        factors = sizes.clamp(min=sizes.median()).rsqrt()
        low, high = (factors * lows).min().clamp(max=0), (factors * highs).max().clamp(min=_TINY)
        step = (high - low) / _LARGEST_INPUT
        table, scales = _rounded(linear.weight / factors, _LARGEST_WEIGHT)
        bias = torch.zeros(len(table)) if linear.bias is None else linear.bias.data
        self.factors = factors
        self.constants = step, (-low / step).round().byte(), table.T.contiguous(), scales, bias

    def forward(self, inputs: Tensor) -> Tensor:
        return _Int8Product.apply(inputs * self.factors, *self.constants)


class _Int8Embedding(nn.Module):
    def __init__(self, embedding: Any) -> None:
        super().__init__()
        self.table, self.scales = _rounded(embedding.weight, _LARGEST_EMBEDDING)

    def forward(self, pieces: Tensor) -> Tensor:
        embed = nn.functional.embedding
        return embed(pieces, self.table).float() * embed(pieces, self.scales[:, None])


def _rounded(weights: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """Return a table in int8, and the scale of each of its rows."""
    scales = torch.maximum(weights.amax(dim=1), -weights.amin(dim=1)).clamp(min=_TINY) / largest
    return (weights / scales[:, None]).round_().to(torch.int8), scales


def _quantize(network: AnsweringNetwork, sample: Sequence[Pieces]) -> None:
    """Replace the encoder's linear layers and its table of pieces by those in int8."""
    encoder = network.model.base_model
    ranges: dict[str, tuple[Tensor, Tensor]] = {}
    examples: dict[str, Tensor] = {}

    def measure(name: str, _: nn.Module, inputs: Sequence[Tensor]) -> None:
        examples[name] = inputs[0].flatten(0, -2)
        rows = torch.vstack([examples[name], *ranges.get(name, ())])
        ranges[name] = rows.amin(dim=0), rows.amax(dim=0)

    layers = {name: m for name, m in encoder.named_modules() if isinstance(m, nn.Linear)}
    hooks = [m.register_forward_pre_hook(partial(measure, name)) for name, m in layers.items()]
    for pieces in sample:
        network.read([pieces])
    for hook in hooks:
        hook.remove()
    for name, (lows, highs) in ranges.items():
        rounded, exact = _Int8Linear(layers[name], lows, highs), layers.pop(name)(examples[name])
        errors = (rounded(examples[name]) - exact).norm(dim=1) / exact.norm(dim=1)
        if errors.median() <= _MAX_ERROR:
            encoder.set_submodule(name, rounded)
    encoder.set_input_embeddings(_Int8Embedding(encoder.get_input_embeddings()))


def _made_up(network: AnsweringNetwork, batch: int, length: int) -> tuple[Tensor, Tensor]:
    ids = torch.tensor([network.tokenizer.encode("a " * length).ids] * batch)
    return ids, torch.zeros_like(ids)


def _check(network: AnsweringNetwork, graphs: dict[str, bytes]) -> None:
    """Raise an error unless the graphs agree with torch on an input of another shape."""
    pieces, types = _made_up(network, 1, network.tokenizer.truncation["max_length"])
    known: dict[str, Any] = {"pieces": pieces.numpy(), "types": types.numpy()}
    for name, graph in graphs.items():
        session = session_for(graph)
        [known[name]] = session.run([name], {i.name: known[i.name] for i in session.get_inputs()})
    for name, expected in zip(("answers", "vectors"), network(pieces, types), strict=True):
        if np.abs(known[name] - expected.numpy()).mean() > _TOLERANCE * expected.abs().mean():
            raise SemisrlError(
                f"{network.model.name_or_path}: a model of this kind gives other results in ONNX; "
                "take one of the kinds BERT, RoBERTa, XLM-RoBERTa, DistilBERT or ModernBERT"
            )
