"""Linear layers for predicting on a CPU in bf16, with their weights laid out once as oneDNN multiplies them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

MIN_ROWS = 256  # with fewer, laying the weights out costs more than it saves
_prepacked: ContextVar[dict[tuple[nn.Linear, ...], tuple[Tensor, Tensor]] | None] = ContextVar("packed", default=None)


@contextmanager
def fixed_weights() -> Iterator[None]:
    """Let `linear` keep prepacked copies of the weights. No weight may change within the block."""
    token = _prepacked.set({})
    try:
        yield
    finally:
        _prepacked.reset(token)


def _concatenate(layers: tuple[nn.Linear, ...]) -> tuple[Tensor, Tensor]:
    biases: list[Tensor] = [
        layer.weight.new_zeros(layer.out_features) if layer.bias is None else layer.bias for layer in layers
    ]
    return torch.cat([layer.weight for layer in layers]), torch.cat(biases)


def _worth_prepacking(hidden: Tensor) -> bool:
    large = hidden.is_cpu and hidden.dtype == torch.bfloat16 and hidden.ndim == 2 and len(hidden) >= MIN_ROWS
    return large and not torch.is_grad_enabled() and torch.cpu._is_avx512_bf16_supported()


def linear(hidden: Tensor, *layers: nn.Linear) -> Tensor:
    """Return the layers' outputs side by side, from one product. The layers must be plain ones, with no hooks."""
    prepacked = _prepacked.get()
    if prepacked is None or not _worth_prepacking(hidden):
        return layers[0](hidden) if len(layers) == 1 else F.linear(hidden, *_concatenate(layers))
    if layers not in prepacked:
        weight, bias = _concatenate(layers)
        prepacked[layers] = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16(), len(hidden)), bias.bfloat16()
    return torch.ops.mkldnn._linear_pointwise(hidden, *prepacked[layers], "none", [], "")
