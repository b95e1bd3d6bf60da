"""Dropout for the CPU, where drawing a random number for each element costs more than the layer around it."""

import math
from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor

_MIN_OFFSETS = 2**21


@lru_cache(maxsize=8)
def _pool(size: int, rate: float, dtype: torch.dtype) -> Tensor:
    with torch.inference_mode(False):  # it outlives the call
        return torch.empty(size, dtype=dtype).bernoulli_(1 - rate, generator=torch.Generator().manual_seed(0))


def keep_mask(like: Tensor, rate: float) -> Tensor:
    """Return a read-only mask in the shape of `like`, of independent ones and a share `rate` of zeros.

    A mask is a view of a fixed pool of draws, at one of millions of offsets. The offset comes from torch's
    generator and the pool depends on the arguments alone, so a seed decides a mask as it does with F.dropout.
    """
    count = like.numel()
    pool = _pool(2 ** math.ceil(math.log2(count + _MIN_OFFSETS)), rate, like.dtype)
    offset = int(torch.randint(len(pool) - count, ()))
    return pool[offset : offset + count].view(like.shape)


def dropout_add(base: Tensor, update: Tensor, rate: float) -> Tensor:
    """Return base + dropout(update)."""
    if rate and update.is_cpu:
        return torch.addcmul(base, update, keep_mask(update, rate), value=1 / (1 - rate))
    return base + F.dropout(update, rate)
