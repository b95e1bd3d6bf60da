"""Section 2.2's decoder: Transformer-XL's relative positions and segment memory, with attention to the encoder."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.nn.attention import fused_attention


def _additive(masked: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.zeros_like(masked, dtype=dtype).masked_fill_(masked, -math.inf)


class SourceMemory(NamedTuple):
    keys_values: list[Tensor]  # of the source, for each layer: (2, batch, heads, S, size)
    padding: Tensor  # (batch, 1, 1, S): added to scores

    def rows(self, index: Tensor) -> "SourceMemory":
        return SourceMemory([pair[:, index] for pair in self.keys_values], self.padding[index])


class Positions(NamedTuple):
    """How far back each key lies from each query, and which keys a query sees. All layers share them."""

    encodings: Tensor  # r: (width, keys), from the farthest distance down to zero if there is one query, else up
    back: Tensor | None  # (queries, keys): each pair's distance. One query needs none, since r is in its keys' order
    mask: Tensor  # (batch, 1, queries, keys): added to scores

    @classmethod
    def of(cls, distances: Tensor, queries: int, in_past: Tensor) -> "Positions":
        """`distances` (keys or more, width) encodes each distance. `in_past` (batch, M) is false at padding."""
        keys = in_past.shape[1] + queries
        padding = F.pad(~in_past, (0, queries))[:, None, None]
        if queries == 1:
            return cls(distances[:keys].flip(0).T, None, _additive(padding, torch.float32))
        positions = torch.arange(keys, device=distances.device)
        back = positions[-queries:, None] - positions
        return cls(distances[:keys].T, back.clamp(min=0), _additive(padding | (back < 0), torch.float32))


class RelativeAttention(nn.Module):
    """A score is (q + u)·k + (q + v)·W r, where r encodes the distance from the query back to the key."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        size = width // heads
        self.projection, self.output = nn.Linear(width, 3 * width, bias=False), nn.Linear(width, width)
        self.u, self.v = nn.Parameter(torch.zeros(heads, 1, size)), nn.Parameter(torch.zeros(heads, 1, size))
        self.of_distance = nn.Parameter(torch.randn(heads, size, width) / width**0.5)

    def forward(self, hidden: Tensor, past: Tensor, positions: Positions) -> tuple[Tensor, Tensor]:
        """(batch, T, width) after `past` (2, batch, heads, M, size) -> the update, and its own keys and values."""
        qkv = self.projection(hidden).unflatten(-1, (3, len(self.u), -1)).permute(2, 0, 3, 1, 4)
        keys, values = torch.cat([past.to(qkv.dtype), qkv[1:]], dim=3)
        query, r = qkv[0] + self.v, positions.encodings
        if positions.back is None:  # the cheaper order for one query
            by_distance = (query[:, :, 0].transpose(0, 1).bmm(self.of_distance) @ r).transpose(0, 1)[:, :, None]
        else:
            by_distance = query @ (self.of_distance @ r)
            by_distance = by_distance.gather(-1, positions.back.expand_as(by_distance))
        scores = (qkv[0] + self.u) @ keys.mT + by_distance
        weights = positions.mask.add(scores, alpha=keys.shape[-1] ** -0.5).softmax(dim=-1)  # in the mask's fp32
        return self.output((weights @ values).transpose(1, 2).flatten(2)), qkv[1:]


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, source_width: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, nn.Dropout(dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.attention = RelativeAttention(width, heads)
        self.of_source = nn.Linear(source_width, 2 * width, bias=False)
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.feed_forward = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def project_source(self, source: Tensor) -> Tensor:
        return self.of_source(source).unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4).contiguous()

    def forward(
        self, hidden: Tensor, past: Tensor, positions: Positions, source: Tensor, padding: Tensor
    ) -> tuple[Tensor, Tensor]:
        update, new = self.attention(self.norms[0](hidden), past, positions)
        hidden = hidden + self.dropout(update)
        query = self.query(self.norms[1](hidden)).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        keys, values = source
        context = fused_attention(query, keys, values, padding)
        hidden = hidden + self.dropout(self.output(context.transpose(1, 2).flatten(2)))
        return hidden + self.dropout(self.feed_forward(self.norms[2](hidden))), new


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

    def project_source(self, source: Tensor, mask: Tensor) -> SourceMemory:
        keys_values = [layer.project_source(source) for layer in self.layers]  # type: ignore[operator]
        return SourceMemory(keys_values, _additive(~mask[:, None, None], keys_values[0].dtype))

    def first_visible(self, position: int) -> int:
        return max(position - position % self.segment - self.memory, 0)

    def empty_past(self, hidden: Tensor) -> Tensor:
        """Return the keys and values that a first token sees, which are none."""
        return hidden.new_zeros(len(self.layers), 2, len(hidden), self.heads, 0, hidden.shape[-1] // self.heads)

    def forward_segment(
        self, hidden: Tensor, past: Iterable[Tensor], in_past: Tensor, memory: SourceMemory
    ) -> tuple[Tensor, Tensor]:
        """Run tokens of one segment, given the keys and values that they see in each layer: (2, batch, heads, M, size).

        `in_past` (batch, M) is false where the past is padded on its left.
        """
        positions = Positions.of(self.distances.to(memory.padding.dtype), hidden.shape[1], in_past)
        new_keys_values = []
        for layer, before, source in zip(self.layers, past, memory.keys_values, strict=True):
            hidden, new = layer(hidden, before, positions, source, memory.padding)
            new_keys_values.append(new)
        return self.norm(hidden), torch.stack(new_keys_values)

    def forward(self, hidden: Tensor, memory: SourceMemory) -> Tensor:
        """(batch, T, width), a segment at a time. No gradient flows into an earlier segment."""
        past, outputs = self.empty_past(hidden), []
        for number, segment in enumerate(hidden.split(self.segment, dim=1)):
            visible = past[..., self.first_visible(number * self.segment) :, :]
            in_past = hidden.new_ones(len(hidden), visible.shape[-2], dtype=torch.bool)
            output, new = self.forward_segment(segment, visible, in_past, memory)
            past = torch.cat([past, new.detach()], dim=-2)
            outputs.append(output)
        return torch.cat(outputs, dim=1)
