"""Section 2.2's decoder: Transformer-XL's relative positions and segment memory, with attention to the encoder."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.nn.attention import fused_attention


class Memory(NamedTuple):
    keys_values: list[Tensor]  # of the source, for each layer: (2, batch, heads, S, size)
    real: Tensor  # (batch, S)

    def rows(self, index: Tensor) -> "Memory":
        return Memory([pair[:, index] for pair in self.keys_values], self.real[index])


class RelativeAttention(nn.Module):
    """A score is (q + u)·k + (q + v)·W r, where r encodes the distance from the query back to the key."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        size = width // heads
        self.projection, self.output = nn.Linear(width, 3 * width, bias=False), nn.Linear(width, width)
        self.u, self.v = nn.Parameter(torch.zeros(heads, 1, size)), nn.Parameter(torch.zeros(heads, 1, size))
        self.of_distance = nn.Parameter(torch.randn(heads, size, width) / width**0.5)

    def forward(
        self, hidden: Tensor, past: Tensor, distances: Tensor, in_past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """(batch, T, width) after `past` (2, batch, heads, M, size) -> the update, and its own keys and values.

        `in_past` (batch, M) is false where the past is padded on its left.
        """
        qkv = self.projection(hidden).unflatten(-1, (3, len(self.u), -1)).permute(2, 0, 3, 1, 4)
        (keys, values), length = torch.cat([past.to(qkv.dtype), qkv[1:]], dim=3), hidden.shape[1]
        span, query = keys.shape[2], qkv[0] + self.v
        r = distances[:span].T
        if length == 1:  # the cheaper order
            by_distance = (query[:, :, 0].transpose(0, 1).bmm(self.of_distance) @ r).transpose(0, 1)[:, :, None]
        else:
            by_distance = query @ (self.of_distance @ r)
        back = torch.arange(span - length, span, device=r.device)[:, None] - torch.arange(span, device=r.device)
        scores = (qkv[0] + self.u) @ keys.mT + by_distance.gather(-1, back.clamp(min=0).expand_as(by_distance))
        unseen = back < 0 if in_past is None else (back < 0) | F.pad(~in_past, (0, length))[:, None, None]
        weights = (scores.float() / keys.shape[-1] ** 0.5).masked_fill(unseen, -math.inf).softmax(dim=-1)
        return self.output((weights @ values).transpose(1, 2).flatten(2)), qkv[1:]


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, source_width: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, nn.Dropout(dropout)
        self.norms, self.attention = (
            nn.ModuleList(nn.LayerNorm(width) for _ in range(3)),
            RelativeAttention(width, heads),
        )
        self.of_source = nn.Linear(source_width, 2 * width, bias=False)
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.feed_forward = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def read(self, source: Tensor) -> Tensor:
        return self.of_source(source).unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)

    def forward(
        self, hidden: Tensor, past: Tensor, distances: Tensor, source: Tensor, real: Tensor, in_past: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        update, own = self.attention(self.norms[0](hidden), past, distances, in_past)
        hidden = hidden + self.dropout(update)
        query = self.query(self.norms[1](hidden)).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        keys, values = source
        context = fused_attention(query, keys, values, real[:, None, None])
        hidden = hidden + self.dropout(self.output(context.transpose(1, 2).flatten(2)))
        return hidden + self.dropout(self.feed_forward(self.norms[2](hidden))), own


class TransformerXl(nn.Module):
    """A token sees its own segment so far, and the `memory` tokens before that segment."""

    distances: Tensor

    def __init__(
        self, width: int, layers: int, heads: int, source_width: int, dropout: float, segment: int, memory: int
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(DecoderLayer(width, heads, source_width, dropout) for _ in range(layers))
        self.norm, self.heads, self.segment, self.memory = nn.LayerNorm(width), heads, segment, memory
        angles = torch.arange(segment + memory)[:, None] * 10_000 ** -(torch.arange(0, width, 2) / width)
        self.register_buffer("distances", torch.cat([angles.sin(), angles.cos()], dim=1)[:, :width], persistent=False)

    def read(self, source: Tensor, real: Tensor) -> Memory:
        return Memory([layer.read(source) for layer in self.layers], real)  # type: ignore[operator]

    def first_seen(self, position: int) -> int:
        return max(position - position % self.segment - self.memory, 0)

    def nothing(self, hidden: Tensor) -> Tensor:
        """The past of a first token."""
        return hidden.new_zeros(len(self.layers), 2, len(hidden), self.heads, 0, hidden.shape[-1] // self.heads)

    def continued(
        self, hidden: Tensor, past: Tensor, memory: Memory, in_past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Tokens of one segment, after the keys and values that they see: (layers, 2, batch, heads, M, size)."""
        kept = []
        for layer, before, source in zip(self.layers, past, memory.keys_values, strict=True):
            hidden, own = layer(hidden, before, self.distances, source, memory.real, in_past)
            kept.append(own)
        return self.norm(hidden), torch.stack(kept)

    def forward(self, hidden: Tensor, memory: Memory) -> Tensor:
        """(batch, T, width), a segment at a time. No gradient flows into an earlier segment."""
        past, outputs = self.nothing(hidden), []
        for number, segment in enumerate(hidden.split(self.segment, dim=1)):
            output, own = self.continued(segment, past[..., self.first_seen(number * self.segment) :, :], memory)
            past = torch.cat([past, own.detach()], dim=-2)
            outputs.append(output)
        return torch.cat(outputs, dim=1)
