"""BERT as a generator, under UniLM's sequence-to-sequence attention mask."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor

from legal_nlp.errors import UserError
from legal_nlp.nn.attention import fused_attention, without_cudnn_attention
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.fast_bert import after_attention, dropout_rate, queries_keys_values


class Cache(NamedTuple):
    """The keys and values of the tokens so far, which later tokens attend to."""

    real: Tensor  # (batch, length), false at padding
    keys_values: list[Tensor]  # for each layer: (2, batch, heads, length, size)

    def rows(self, index: Tensor) -> "Cache":
        """Select or reorder the sequences, as beam search does."""
        return Cache(self.real[index], [pair[:, index] for pair in self.keys_values])


def mask(segments: Tensor, real: Tensor) -> Tensor:
    """Return (batch, query, key). The source, segment 0, sees itself. The target sees the source and its own past."""
    order = segments.cumsum(dim=1)
    return (order[:, None, :] <= order[:, :, None]) & real[:, None, :]


def _fast_forward(
    bert: Any, inputs: dict[str, Tensor], visible: Tensor, past: list[Tensor]
) -> tuple[Tensor, list[Tensor]]:
    hidden, keys_values = bert.embeddings(**inputs), []
    for index, layer in enumerate(bert.encoder.layer):
        qkv = queries_keys_values(layer, hidden).permute(2, 0, 3, 1, 4)  # (3, batch, heads, length, size)
        pair = torch.cat([past[index], qkv[1:]], dim=3) if past else qkv[1:].contiguous()
        context = fused_attention(qkv[0], pair[0], pair[1], visible, dropout_rate(layer.attention.self.dropout))
        hidden = after_attention(layer, hidden, context.transpose(1, 2).flatten(2))
        keys_values.append(pair)
    return hidden, keys_values


def _stock_forward(
    bert: Any, inputs: dict[str, Tensor], visible: Tensor, past: list[Tensor]
) -> tuple[Tensor, list[Tensor]]:
    if bert.is_activation_checkpointing and bert.training and torch.is_grad_enabled():
        raise UserError("Activation checkpointing drops the keys and values that a BERT generator needs. Turn it off.")
    cache: Any = transformers.DynamicCache()
    for index, (keys, values) in enumerate(past):
        cache.update(keys, values, index)
    # The mask must be additive. Under eager attention, any other kind would show a token its future.
    dtype = bert.get_input_embeddings().weight.dtype
    additive = torch.zeros_like(visible, dtype=dtype).masked_fill(~visible, torch.finfo(dtype).min)
    with without_cudnn_attention():
        hidden = bert(**inputs, attention_mask=additive, cache=cache).last_hidden_state
    return hidden, [torch.stack([layer.keys, layer.values]) for layer in cache.layers]


def encode(
    encoder: Encoder,
    ids: Tensor,
    segments: Tensor,
    real: Tensor,
    cache: Cache | None = None,
    position: int | Tensor | None = None,
) -> tuple[Tensor, Cache]:
    """Return the hidden states, (batch, length, width), and the cache with these tokens added.

    `ids`, `segments` and `real` are (batch, length). With a `cache`, the tokens continue its sequences, and `position`
    is the first token's position if that is not simply the next one.
    """
    visible, positions = mask(segments, real), torch.arange(ids.shape[1], device=ids.device)[None]
    if cache is not None:
        visible = torch.cat([cache.real[:, None].expand(-1, ids.shape[1], -1), visible], dim=2)
        positions = positions + (cache.real.sum(dim=1, keepdim=True) if position is None else position)
        real = torch.cat([cache.real, real], dim=1)
    inputs = {"input_ids": ids, "token_type_ids": segments, "position_ids": positions}
    forward = _fast_forward if encoder.uses_fast_path() else _stock_forward
    hidden, keys_values = forward(encoder.transformer, inputs, visible[:, None], cache.keys_values if cache else [])
    return hidden, Cache(real, keys_values)


def _attend_to_parts(query: Tensor, pairs: Sequence[Tensor], real: Tensor) -> Tensor:
    """Attend from (batch, heads, 1, size) to keys and values that are kept in several parts."""
    scores = torch.cat([query @ keys.mT for keys, _ in pairs], dim=-1) * query.shape[-1] ** -0.5
    weights = scores.masked_fill(~real[:, None, None], -math.inf).softmax(dim=-1)
    by_part = zip(weights.split([pair.shape[3] for pair in pairs], dim=-1), pairs, strict=True)
    return torch.stack([part @ values for part, (_, values) in by_part]).sum(dim=0)


def step(encoder: Encoder, ids: Tensor, positions: Tensor, caches: Sequence[Cache]) -> tuple[Tensor, Tensor]:
    """Generate one token after the caches' tokens, in eval mode.

    `ids` and `positions` are (batch, 1). It returns the tokens' hidden states, (batch, width), and their own keys and
    values, (batch, layers, 2, heads, size).
    """
    bert, ones = encoder.transformer, torch.ones_like(ids)
    real = torch.cat([*(cache.real for cache in caches), ones.bool()], dim=1)
    by_layer = list(zip(*(cache.keys_values for cache in caches), strict=True))
    if ids.is_cpu and encoder.uses_fast_path():  # joining would take most of the time. On a GPU it takes fewer launches
        hidden, pairs = bert.embeddings(input_ids=ids, token_type_ids=ones, position_ids=positions), []
        for layer, past in zip(bert.encoder.layer, by_layer, strict=True):
            qkv = queries_keys_values(layer, hidden).permute(2, 0, 3, 1, 4)
            context = _attend_to_parts(qkv[0], [*past, qkv[1:]], real)
            hidden = after_attention(layer, hidden, context.transpose(1, 2).flatten(2))
            pairs.append(qkv[1:])
    else:
        joined = Cache(real[:, :-1], [torch.cat(past, dim=3) for past in by_layer])
        hidden, (_, pairs) = encode(encoder, ids, ones, ones.bool(), joined, positions)
    return hidden[:, 0], torch.stack([pair[..., -1, :] for pair in pairs]).permute(2, 0, 1, 3, 4)
