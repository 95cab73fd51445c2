"""The Thinc architecture `semisrl.Encoder.v1`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import srsly
import torch
from safetensors.torch import load, save
from thinc.api import Model, Optimizer, Shim, get_torch_default_device, torch2xp, xp2torch

from ...util.errors import SemisrlError
from ..arrays import Floats
from ..batch import CandidateBatch
from ..text import TextBatch
from .network import Network

EncoderInputs = tuple[TextBatch, Sequence[CandidateBatch]]
EncoderModel = Model[EncoderInputs, list[Floats]]

_SMALLEST_WINDOW = 16
_LARGEST_NORM = 1.0


def build(name: str, window: int, width: int, head_rate: float) -> EncoderModel:
    """Return an empty model. It fetches the encoder when initialized; a stored one needs no hub."""
    if window < _SMALLEST_WINDOW or width < 1:
        raise SemisrlError(f"window must be at least {_SMALLEST_WINDOW}, and width at least 1")

    initialize = partial(_initialize, name, window, width)
    shims: list[Shim] = [_NetworkShim(head_rate)]
    return Model("semisrl_encoder", _forward, init=initialize, shims=shims, attrs={"can_tag": True})


def _initialize(
    name: str, window: int, width: int, model: EncoderModel, X: Any = None, Y: Any = None
) -> None:
    """Fetch the encoder. Thinc hands on the sample `X`, which is the training set or None."""
    _shim(model).network = Network.pretrained(name, window, width, X)


def _forward(
    model: EncoderModel, inputs: EncoderInputs, is_train: bool
) -> tuple[list[Floats], Callable[[list[Floats]], Any]]:
    network = _shim(model).network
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


class _NetworkShim(Shim):
    """Wraps the network for Thinc. PyTorchShim needs its module at once and has a single rate."""

    def __init__(self, head_rate: float) -> None:
        super().__init__(None)
        self.network: Network | None = None
        self._head_rate = head_rate

    def finish_update(self, optimizer: Optimizer) -> None:
        assert self.network is not None
        # All together: the optimizer would clip each by itself, and wait for a GPU each time.
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_NORM)
        for name, parameter in self.network.named_parameters():
            if parameter.grad is not None:
                scale = 1.0 if name.startswith("encoder.") else self._head_rate
                weights: Any = torch2xp(parameter.data)
                gradient: Any = torch2xp(parameter.grad)
                # The key holds no id of this process, so an optimizer's state can be stored.
                updated: Any = optimizer((-1, name), weights, gradient, lr_scale=scale)[0]
                # On Apple's GPU, `weights` is a copy on the host.
                parameter.data.copy_(xp2torch(updated))
                parameter.grad = None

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

    def from_bytes(self, data: bytes) -> "_NetworkShim":
        if data:
            state = srsly.msgpack_loads(data)
            self.network = Network(state["description"])
            self.network.load_state_dict(load(state["weights"]))
            self.network.to(get_torch_default_device()).eval()
        return self


def _shim(model: EncoderModel) -> _NetworkShim:
    shim = model.shims[0]
    assert isinstance(shim, _NetworkShim)
    return shim
