"""BERT as a generator, under UniLM's sequence-to-sequence mask."""

from typing import NamedTuple

import torch
from torch import Tensor

from legal_nlp.nn.attention import fused_attention
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.fast_bert import after_attention, dropout_rate, queries_keys_values


class Cache(NamedTuple):
    """What later tokens need of earlier ones."""

    real: Tensor  # (batch, length), bool
    keys_values: list[Tensor]  # for each layer: (2, batch, heads, length, size)

    def rows(self, index: Tensor) -> "Cache":
        return Cache(self.real[index], [pair[:, index] for pair in self.keys_values])


def mask(segments: Tensor, real: Tensor) -> Tensor:
    """(batch, query, key): the source, segment 0, sees itself; the target sees the source and its own past."""
    order = segments.cumsum(dim=1)
    return (order[:, None, :] <= order[:, :, None]) & real[:, None, :]


def encode(
    encoder: Encoder,
    ids: Tensor,
    segments: Tensor,
    real: Tensor,
    cache: Cache | None = None,
    position: int | Tensor | None = None,
) -> tuple[Tensor, Cache]:
    """(batch, length) -> (batch, length, width). With a `cache`, the tokens continue its sequences.

    `position` is then the first token's, if it is not to be the next one.
    """
    bert = encoder.transformer
    visible, positions = mask(segments, real), torch.arange(ids.shape[1], device=ids.device)[None]
    if cache is not None:
        visible = torch.cat([cache.real[:, None].expand(-1, ids.shape[1], -1), visible], dim=2)
        positions = positions + (cache.real.sum(dim=1, keepdim=True) if position is None else position)
        real = torch.cat([cache.real, real], dim=1)
    hidden, kept = bert.embeddings(input_ids=ids, token_type_ids=segments, position_ids=positions), []
    for index, layer in enumerate(bert.encoder.layer):
        qkv = queries_keys_values(layer, hidden).permute(2, 0, 3, 1, 4)  # (3, batch, heads, length, size)
        kept.append(qkv[1:] if cache is None else torch.cat([cache.keys_values[index], qkv[1:]], dim=3))
        rate = dropout_rate(layer.attention.self.dropout)
        context = fused_attention(qkv[0], kept[-1][0], kept[-1][1], visible[:, None], rate)
        hidden = after_attention(layer, hidden, context.transpose(1, 2).flatten(2))
    return hidden, Cache(real, kept)
