"""The Thinc architecture `semisrl.Encoder.v1`."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from io import BytesIO
from typing import Any

import srsly
import torch
from safetensors.torch import load, save
from thinc.api import Model, Optimizer, Shim, get_torch_default_device

from ....util.errors import SemisrlError
from ...arrays import Floats
from ...batch import CandidateBatch
from ...text import TextBatch
from .network import Network

EncoderInputs = tuple[TextBatch, Sequence[CandidateBatch]]
EncoderModel = Model[EncoderInputs, list[Floats]]

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_SMALLEST_WINDOW = 16
_LARGEST_NORM = 1.0


def build(name: str, window: int, width: int, head_rate: float) -> EncoderModel:
    """Return an empty model. It fetches the encoder when initialized; a stored one needs no hub."""
    if window < _SMALLEST_WINDOW or width < 1:
        raise SemisrlError(f"window must be at least {_SMALLEST_WINDOW}, and width at least 1")

    initialize = partial(_initialize, name, window, width)
    shims: list[Shim] = [NetworkShim(head_rate)]
    return Model("semisrl_encoder", _forward, init=initialize, shims=shims)


def _initialize(
    name: str, window: int, width: int, model: EncoderModel, X: Any = None, Y: Any = None
) -> None:
    """Fetch the encoder. `X`, which Thinc hands on, has the keywords of `Network.pretrained`."""
    shim_of(model).use(Network.pretrained(name, window, width, **X))


def _forward(
    model: EncoderModel, inputs: EncoderInputs, is_train: bool
) -> tuple[list[Floats], Callable[[list[Floats]], Any]]:
    network = shim_of(model).network
    if network is None:
        raise SemisrlError("the encoder is not initialized")
    if network.training != is_train:
        network.train(is_train)
    # Its own dropout costs time on a CPU, and a run this short has no need of it.
    if network.encoder.training:
        network.encoder.eval()
    with torch.set_grad_enabled(is_train):
        scores = network(*inputs)

    def backprop(gradients: list[Floats]) -> None:
        tensors = [torch.as_tensor(gradient, device=scores[0].device) for gradient in gradients]
        torch.autograd.backward(scores, tensors)

    return [tensor.detach().cpu().numpy() for tensor in scores], backprop


class NetworkShim(Shim):
    """Wraps the network for Thinc. PyTorchShim needs its module at once and has a single rate."""

    def __init__(self, head_rate: float) -> None:
        super().__init__(None)
        self.network: Network | None = None
        self._head_rate = head_rate

    def use(self, network: Network) -> None:
        """Take a new network, which gets a new optimizer."""
        self.network = network
        vars(self).pop("adam", None)

    @cached_property
    def adam(self) -> torch.optim.AdamW:
        """The optimizer, with a group of weights for the encoder and one for all above it."""
        assert self.network is not None
        named = list(self.network.named_parameters())
        encoder = [weights for name, weights in named if name.startswith("encoder.")]
        heads = [weights for name, weights in named if not name.startswith("encoder.")]
        return torch.optim.AdamW([{"params": encoder}, {"params": heads}], fused=True)

    def finish_update(self, optimizer: Optimizer) -> None:
        """Take a step of torch's AdamW, with the settings that Thinc's optimizer has now."""
        assert self.network is not None
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_NORM)
        for group, scale in zip(self.adam.param_groups, (1.0, self._head_rate), strict=True):
            group["lr"], group["weight_decay"] = scale * optimizer.learn_rate, optimizer.L2
            group["betas"], group["eps"] = (optimizer.b1, optimizer.b2), optimizer.eps
        self.adam.step()
        self.adam.zero_grad()

    def optimizer_bytes(self) -> bytes:
        """Return the optimizer's state, for a checkpoint."""
        buffer = BytesIO()
        torch.save(self.adam.state_dict(), buffer)
        return buffer.getvalue()

    def restore_optimizer(self, content: bytes) -> None:
        """Restore what `optimizer_bytes` returned."""
        self.adam.load_state_dict(torch.load(BytesIO(content), "cpu", weights_only=True))

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.network is not None:
            self.network.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def to_bytes(self) -> bytes:
        if self.network is None:
            return b""
        weights = {
            name: tensor.cpu().contiguous() for name, tensor in self.network.state_dict().items()
        }
        return srsly.msgpack_dumps(
            {"description": self.network.description, "weights": save(weights)}
        )

    def from_bytes(self, data: bytes) -> "NetworkShim":
        if data:
            state = srsly.msgpack_loads(data)
            network = Network(state["description"])
            network.load_state_dict(load(state["weights"]))
            self.use(network.to(get_torch_default_device()).eval())
        return self


def shim_of(model: EncoderModel) -> NetworkShim:
    """Return what holds a model's network and its optimizer."""
    shim = model.shims[0]
    assert isinstance(shim, NetworkShim)
    return shim
