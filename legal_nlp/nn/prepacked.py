"""Linear layers for predicting on a CPU, in bf16 or int8, with their weights laid out once for oneDNN."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch
import torch.nn.functional as F
from torch import Tensor, nn

ROWS_HINT = 1024  # the rows that oneDNN lays weights out for. Any number can then be multiplied
INT8_LIMIT = 126  # one under int8's own, since a quotient in bf16 may round up by a half
ZERO_POINT = 128
SAMPLE_STEP = 4099  # a prime, so that a sample of a matrix has values from all over it

Product = Callable[[Tensor], Tensor]  # from (rows, inputs) to (rows, outputs), with the bias added


class _Prepacked(NamedTuple):
    product: Product
    state: tuple[object, ...]  # what it was made for, and the weights' versions
    sample: Tensor  # of the weights, since a write through `.data` changes no version


@dataclass
class _Block:
    int8: bool
    products: dict[tuple[nn.Linear, ...], Product] = field(default_factory=dict)  # known to be up to date


_block: ContextVar[_Block | None] = ContextVar("fixed_weights", default=None)
_prepacked: WeakKeyDictionary[nn.Linear, _Prepacked] = WeakKeyDictionary()  # by the first of the joined layers


@contextmanager
def fixed_weights(int8: bool = False) -> Iterator[None]:
    """Let `linear` use prepacked copies of the weights, which no one may change within the block.

    The copies are kept for later blocks, until the weights change. With `int8`, a CPU that `has_int8` multiplies in it.
    """
    token = _block.set(_Block(int8 and has_int8()))
    try:
        yield
    finally:
        _block.reset(token)


def has_int8() -> bool:
    """Return whether the CPU has VNNI. Without it, sums of int8 products can overflow."""
    return bool(torch.cpu._is_vnni_supported())


def _concatenate(layers: tuple[nn.Linear, ...]) -> tuple[Tensor, Tensor]:
    biases: list[Tensor] = [
        layer.weight.new_zeros(layer.out_features) if layer.bias is None else layer.bias for layer in layers
    ]
    return torch.cat([layer.weight for layer in layers]), torch.cat(biases)


def quantize_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Return the matrix in int8, and the (rows, 1) scales that restore it. No row depends on another."""
    scales = matrix.abs().amax(dim=1, keepdim=True).clamp_min_(1e-12).div_(INT8_LIMIT)
    return (matrix / scales).round_().to(torch.int8), scales


def _bf16_product(weight: Tensor, bias: Tensor) -> Product:
    packed, bias = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16(), ROWS_HINT), bias.bfloat16()
    return lambda hidden: torch.ops.mkldnn._linear_pointwise(hidden, packed, bias, "none", [], "")


def _int8_product(weight: Tensor, bias: Tensor, dtype: torch.dtype) -> Product:
    integers, scales = quantize_rows(weight)
    packed = torch.ops.onednn.qlinear_prepack(integers, [ROWS_HINT, weight.shape[1]])
    scales, zeros, bias = scales.flatten(), torch.zeros(len(weight), dtype=torch.long), bias.to(dtype)

    def product(hidden: Tensor) -> Tensor:
        rows, row_scales = quantize_rows(hidden)
        unsigned = rows.view(torch.uint8).bitwise_xor_(ZERO_POINT)  # oneDNN has a fast kernel only for these
        sums = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, ZERO_POINT, packed, scales, zeros, None, 1.0, 0, dtype, "none", [], ""
        )
        return torch.addcmul(bias, sums, row_scales, out=sums)

    return product


def _up_to_date(layers: tuple[nn.Linear, ...], int8: bool, dtype: torch.dtype) -> Product:
    """Return the layers' prepacked product, which is made anew if their weights have changed."""
    weights = [weight for layer in layers for weight in layer.parameters()]
    state = (int8, dtype, *((weight.data_ptr(), weight.is_inference() or weight._version) for weight in weights))
    sample = torch.cat([weight.flatten()[:: SAMPLE_STEP if weight.ndim > 1 else 1] for weight in weights])
    kept = _prepacked.get(layers[0])
    if kept is None or kept.state != state or not torch.equal(kept.sample, sample):
        weight, bias = _concatenate(layers)
        product = _int8_product(weight, bias, dtype) if int8 else _bf16_product(weight, bias)
        kept = _prepacked[layers[0]] = _Prepacked(product, state, sample)
    return kept.product


def _can_prepack(hidden: Tensor, int8: bool) -> bool:
    if not hidden.is_cpu or hidden.ndim != 2 or torch.is_grad_enabled():
        return False
    if hidden.dtype == torch.bfloat16:
        return bool(torch.cpu._is_avx512_bf16_supported())
    return int8 and hidden.dtype == torch.float32


def linear(hidden: Tensor, *layers: nn.Linear) -> Tensor:
    """Return the layers' outputs side by side, from one product. The layers must be plain ones, with no hooks."""
    block = _block.get()
    if block is None or not _can_prepack(hidden, block.int8):
        return layers[0](hidden) if len(layers) == 1 else F.linear(hidden, *_concatenate(layers))
    if layers not in block.products:
        block.products[layers] = _up_to_date(layers, block.int8, hidden.dtype)
    return block.products[layers](hidden)
