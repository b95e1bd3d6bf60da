"""Attention within each sequence of a packed batch, and across the sequences of two."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, cast

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from legal_nlp.nn.dropout import keep_mask


def without_cudnn_attention() -> AbstractContextManager[Any]:
    """Turn off cuDNN's attention, which makes a plan for each new shape. Nearly every batch here has a new one."""
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])


def _plain_attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, rate: float) -> Tensor:
    scores = (query * query.shape[-1] ** -0.5) @ key.mT
    if mask is not None:
        scores = scores.masked_fill_(~mask, -math.inf) if mask.dtype == torch.bool else scores.add_(mask)
    weights = scores.softmax(dim=-1)
    if rate:
        return (weights * keep_mask(weights, rate)) @ value / (1 - rate)
    return weights @ value


def fused_attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, rate: float = 0.0) -> Tensor:
    """Compute `scaled_dot_product_attention` in the fastest way for the device. Each query must see a key."""
    if query.is_cpu and (query.dtype == torch.bfloat16 or query.shape[-2] == 1):  # the kernel is slow at these
        return _plain_attention(query, key, value, mask, rate)
    with without_cudnn_attention():
        return F.scaled_dot_product_attention(query, key, value, mask, rate)


@dataclass(frozen=True)
class Packing:
    """Converts between a padded batch and a packed one, whose real tokens are the rows of one matrix."""

    lengths: list[int]
    mask: Tensor  # (batch, length), false at padding
    indices: Tensor  # (tokens,): indices into the flattened batch

    @classmethod
    def of(cls, lengths: list[int], ids: Tensor) -> "Packing":
        mask = torch.arange(ids.shape[1]) < torch.tensor(lengths)[:, None]  # on the host, to avoid a GPU sync
        indices = mask.flatten().nonzero()[:, 0]
        return cls(lengths, mask.to(ids.device, non_blocking=True), indices.to(ids.device, non_blocking=True))

    @property
    def full(self) -> bool:
        return len(self.indices) == self.mask.numel()

    @cached_property
    def bounds(self) -> Tensor:
        """The row at which each sequence starts, and then the number of rows: (batch + 1,), in int32."""
        return torch.tensor([0, *accumulate(self.lengths)], dtype=torch.int32).to(self.mask.device, non_blocking=True)

    def pack(self, padded: Tensor) -> Tensor:
        """Pack (batch, length, ...) into (tokens, ...)."""
        rows = padded.flatten(0, 1)
        return rows if self.full else rows.index_select(0, self.indices)

    def pad(self, packed: Tensor) -> Tensor:
        """Pad (tokens, ...) with zeros into (batch, length, ...)."""
        if not self.full:
            packed = packed.new_zeros(self.mask.numel(), *packed.shape[1:]).index_copy_(0, self.indices, packed)
        return packed.unflatten(0, self.mask.shape)


def _by_head(packed: Tensor, lengths: list[int]) -> list[Tensor]:
    """Split (tokens, ..., size) into a view of (..., length, size) for each sequence."""
    return [sequence.movedim(0, -2) for sequence in packed.split(lengths)]


def _product(first: Tensor, second: Tensor, scale: float) -> Tensor:
    return torch.baddbmm(first.new_empty(()), first, second, beta=0, alpha=scale)


class _PerSequenceAttention(torch.autograd.Function):
    """Attention for one sequence at a time, whose weights fit in the CPU's cache where a batch's would not.

    The backward pass is written out so that the weights are kept once, and not before and after dropout.
    """

    @staticmethod
    def forward(ctx: Any, qkv: Tensor, lengths: list[int], rate: float, needs_grad: bool) -> Tensor:
        context, saved_weights = torch.empty_like(qkv[:, 0]), []
        ctx.lengths, ctx.masks = lengths, []
        ctx.scale, ctx.gain = qkv.shape[-1] ** -0.5, 1 / (1 - rate)
        for sequence, result in zip(_by_head(qkv, lengths), _by_head(context, lengths), strict=True):
            query, key, value = sequence.contiguous()
            scores = _product(query, key.mT, ctx.scale)
            weights = scores.softmax(dim=-1)
            mask = keep_mask(weights, rate) if rate else None
            dropped = weights if mask is None else torch.mul(weights, mask, out=scores)
            result.copy_(_product(dropped, value, ctx.gain))
            if needs_grad:
                saved_weights.append(weights)
                ctx.masks.append(mask)
        ctx.save_for_backward(qkv, *saved_weights)
        return context

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_context: Tensor) -> tuple[Tensor, None, None, None]:
        qkv, *saved_weights = ctx.saved_tensors
        d_qkv = torch.empty_like(qkv)
        views = (_by_head(packed, ctx.lengths) for packed in (qkv, d_qkv, d_context))
        for sequence, d_sequence, d_result, weights, mask in zip(*views, saved_weights, ctx.masks, strict=True):
            (query, key, value), d_result = sequence.contiguous(), d_result.contiguous()
            d_sequence[2] = _product((weights if mask is None else weights * mask).mT, d_result, ctx.gain)
            d_weights = _product(d_result, value.mT, ctx.gain)
            if mask is not None:
                d_weights *= mask
            d_scores = torch._softmax_backward_data(d_weights, weights, -1, weights.dtype)
            d_sequence[0] = _product(d_scores, key, ctx.scale)
            d_sequence[1] = _product(d_scores.mT, query, ctx.scale)
        return d_qkv, None, None, None


def _suits_varlen(qkv: Tensor, packing: Packing, rate: float) -> bool:
    """Return whether FlashAttention's variable-length kernel can take these rows. It checks little itself."""
    if rate or packing.full or not all(packing.lengths):  # it has no dropout, and an unpadded batch needs no mask
        return False
    if torch.are_deterministic_algorithms_enabled() or torch.compiler.is_compiling() or torch.version.hip:
        return False
    if qkv.dtype not in (torch.float16, torch.bfloat16) or qkv.shape[-1] % 8 or not qkv.is_contiguous():
        return False
    # torch knows what its build, this card and the user's switches allow, with and without gradients.
    query, key, value = qkv.permute(1, 2, 0, 3)[:, None]
    parameters = torch.backends.cuda.SDPAParams(query, key, value, None, 0.0, False, False)
    return torch.backends.cuda.can_use_flash_attention(parameters)


def _varlen_attention(qkv: Tensor, packing: Packing) -> Tensor:
    from torch.nn.attention.varlen import varlen_attn  # this imports torch's compiler, which is slow

    (query, key, value), longest = qkv.unbind(dim=1), max(packing.lengths)
    return cast(Tensor, varlen_attn(query, key, value, packing.bounds, packing.bounds, longest, longest))


def attend(qkv: Tensor, packing: Packing, rate: float) -> Tensor:
    """Attend from (tokens, 3, heads, size) to (tokens, heads * size), with dropout at `rate` on the weights."""
    if qkv.is_cpu:  # where the fused kernel has no dropout, and in bf16 is several times slower even without
        return _PerSequenceAttention.apply(qkv, packing.lengths, rate, qkv.requires_grad).flatten(1)
    if _suits_varlen(qkv, packing, rate):
        return _varlen_attention(qkv, packing).flatten(1)
    query, key, value = (part.transpose(1, 2) for part in packing.pad(qkv).unbind(dim=2))
    mask = None if packing.full else packing.mask[:, None, None]
    return packing.pack(fused_attention(query, key, value, mask, rate).transpose(1, 2)).flatten(1)


def attend_across(query: Tensor, packing: Packing, key_value: Tensor, other_packing: Packing) -> Tensor:
    """Attend from (tokens, heads, size) to another batch's (its tokens, 2, heads, size), sequence by sequence."""
    if query.is_cpu:  # where padding and its mask cost more than a call for each sequence
        pairs = zip(_by_head(query, packing.lengths), _by_head(key_value, other_packing.lengths), strict=True)
        contexts = []
        for own, other in pairs:
            key, value = other.contiguous()
            contexts.append(_plain_attention(own, key, value, None, 0.0).transpose(0, 1))
        return torch.cat(contexts).flatten(1)
    key, value = other_packing.pad(key_value).permute(2, 0, 3, 1, 4)
    context = fused_attention(packing.pad(query).transpose(1, 2), key, value, other_packing.mask[:, None, None])
    return packing.pack(context.transpose(1, 2)).flatten(1)
