"""The fast path: BERT's forward pass over a batch's real tokens alone, on a Hugging Face BertModel's weights."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from legal_nlp.nn.attention import Packing, attend
from legal_nlp.nn.dropout import dropout_add
from legal_nlp.nn.prepacked import linear


def knows(config: Any) -> bool:
    return config.model_type == "bert" and not config.is_decoder


def dropout_rate(dropout: nn.Dropout) -> float:
    return dropout.p if dropout.training else 0.0


def _autocast(hidden: Tensor) -> Tensor:
    """Once, and not before and after every product."""
    cast = hidden.is_cpu and torch.is_autocast_enabled("cpu")
    return hidden.to(torch.get_autocast_dtype("cpu")) if cast else hidden


def _embed(embeddings: Any, ids: Tensor, segments: Tensor, extra: Tensor | None, packing: Packing) -> Tensor:
    hidden = embeddings.word_embeddings(packing.pack(ids))
    if extra is not None:
        hidden = hidden + packing.pack(extra)
    hidden = hidden + embeddings.token_type_embeddings(packing.pack(segments))
    hidden = _autocast(embeddings.LayerNorm(hidden + embeddings.position_embeddings(packing.indices % ids.shape[1])))
    return dropout_add(hidden.new_zeros(()), hidden, dropout_rate(embeddings.dropout))


def _add_and_norm(block: Any, hidden: Tensor, update: Tensor) -> Tensor:
    return block.LayerNorm(dropout_add(hidden, linear(update, block.dense), dropout_rate(block.dropout)))


def queries_keys_values(layer: Any, hidden: Tensor) -> Tensor:
    """(..., tokens, width) -> (..., tokens, 3, heads, size)"""
    attention = layer.attention.self
    parts = attention.query, attention.key, attention.value
    alone = hidden.shape[-2] == 1  # joining the weights into one product would cost more than the three
    qkv = torch.cat([part(hidden) for part in parts], dim=-1) if alone else linear(hidden, *parts)
    return qkv.unflatten(-1, (3, attention.num_attention_heads, -1))


def after_attention(layer: Any, hidden: Tensor, context: Tensor) -> Tensor:
    hidden = _add_and_norm(layer.attention.output, hidden, context)
    inner = layer.intermediate.intermediate_act_fn(linear(hidden, layer.intermediate.dense))
    return _add_and_norm(layer.output, hidden, inner)


def _through(layers: Iterable[Any], hidden: Tensor, packing: Packing) -> Tensor:
    for layer in layers:
        context = attend(queries_keys_values(layer, hidden), packing, dropout_rate(layer.attention.self.dropout))
        hidden = after_attention(layer, hidden, context)
    return hidden


def below(bert: Any, ids: Tensor, segments: Tensor, packing: Packing, layer: int) -> Tensor:
    """The input of that layer: (tokens, width)."""
    return _through(bert.encoder.layer[:layer], _embed(bert.embeddings, ids, segments, None, packing), packing)


def above(bert: Any, hidden: Tensor, extra: Tensor | None, packing: Packing, layer: int) -> Tensor:
    """From the input of that layer, which `extra` joins, to the padded states."""
    hidden = _autocast(hidden)
    if extra is not None:
        hidden = hidden + packing.pack(extra).to(hidden.dtype)
    return packing.pad(_through(bert.encoder.layer[layer:], hidden, packing).float())


def encode(
    bert: Any, ids: Tensor, segments: Tensor, lengths: list[int], extra: Tensor | None, extra_layer: int = 0
) -> Tensor:
    """As `Encoder.forward`. `extra` joins the word embeddings, or else the input of layer `extra_layer`."""
    packing = Packing.of(lengths, ids)
    if extra_layer:
        return above(bert, below(bert, ids, segments, packing, extra_layer), extra, packing, extra_layer)
    return above(bert, _embed(bert.embeddings, ids, segments, extra, packing), None, packing, 0)
