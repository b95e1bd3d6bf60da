"""Linear layers for predicting on a CPU in bf16, with their weights laid out once as oneDNN multiplies them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

FEWEST_ROWS = 256  # with fewer, laying the weights out costs more than it saves
_kept: ContextVar[dict[tuple[nn.Module, ...], tuple[Tensor, Tensor]] | None] = ContextVar("kept", default=None)


@contextmanager
def fixed_weights() -> Iterator[None]:
    """A promise that no weight changes within it."""
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def _joined(*parts: Any) -> tuple[Tensor, Tensor]:
    return torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts])


def _serves(hidden: Tensor, parts: tuple[Any, ...]) -> bool:
    plain = all(type(part) is nn.Linear and not (part._forward_hooks or part._forward_pre_hooks) for part in parts)
    large = hidden.is_cpu and hidden.dtype == torch.bfloat16 and hidden.ndim == 2 and len(hidden) >= FEWEST_ROWS
    return plain and large and not torch.is_grad_enabled() and torch.cpu._is_avx512_bf16_supported()


def linear(hidden: Tensor, *parts: Any) -> Tensor:
    """The layers' outputs side by side, from one product."""
    if (kept := _kept.get()) is None or not _serves(hidden, parts):
        return parts[0](hidden) if len(parts) == 1 else F.linear(hidden, *_joined(*parts))
    if parts not in kept:
        weight, bias = (each.bfloat16() for each in _joined(*parts))
        kept[parts] = torch.ops.mkldnn._reorder_linear_weight(weight, len(hidden)), bias
    return torch.ops.mkldnn._linear_pointwise(hidden, *kept[parts], "none", [], "")
