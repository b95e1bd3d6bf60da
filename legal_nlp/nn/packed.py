"""The fast path: BERT's forward pass over a batch's real tokens alone, on a Hugging Face BertModel's weights."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.nn.attention import Packing, attend
from legal_nlp.nn.dropout import add_dropped


def knows(config: Any) -> bool:
    return config.model_type == "bert" and not config.is_decoder


def dropout_rate(dropout: nn.Dropout) -> float:
    return dropout.p if dropout.training else 0.0


def _embed(embeddings: Any, ids: Tensor, segments: Tensor, extra: Tensor | None, packing: Packing) -> Tensor:
    hidden = embeddings.word_embeddings(packing.pack(ids))
    if extra is not None:
        hidden = hidden + packing.pack(extra)
    hidden = hidden + embeddings.token_type_embeddings(packing.pack(segments))
    hidden = embeddings.LayerNorm(hidden + embeddings.position_embeddings(packing.places % ids.shape[1]))
    if hidden.is_cpu and torch.is_autocast_enabled("cpu"):
        hidden = hidden.to(torch.get_autocast_dtype("cpu"))  # once, and not before and after every product
    return add_dropped(hidden.new_zeros(()), hidden, dropout_rate(embeddings.dropout))


def _add_and_norm(block: Any, hidden: Tensor, update: Tensor) -> Tensor:
    return block.LayerNorm(add_dropped(hidden, block.dense(update), dropout_rate(block.dropout)))


def queries_keys_values(layer: Any, hidden: Tensor) -> Tensor:
    """(..., width) -> (..., 3, heads, size), in one product."""
    attention = layer.attention.self
    parts = attention.query, attention.key, attention.value
    qkv = F.linear(hidden, torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts]))
    return qkv.unflatten(-1, (3, attention.num_attention_heads, -1))


def after_attention(layer: Any, hidden: Tensor, context: Tensor) -> Tensor:
    hidden = _add_and_norm(layer.attention.output, hidden, context)
    return _add_and_norm(layer.output, hidden, layer.intermediate(hidden))


def encode(
    bert: Any, ids: Tensor, segments: Tensor, lengths: list[int], extra: Tensor | None, extra_layer: int = 0
) -> Tensor:
    """As `Encoder.forward`. `extra` joins the word embeddings, or else the input of layer `extra_layer`."""
    packing = Packing.of(lengths, ids)
    hidden = _embed(bert.embeddings, ids, segments, None if extra_layer else extra, packing)  # (tokens, width)
    for index, layer in enumerate(bert.encoder.layer):
        if extra is not None and index == extra_layer > 0:
            hidden = hidden + packing.pack(extra).to(hidden.dtype)
        context = attend(queries_keys_values(layer, hidden), packing, dropout_rate(layer.attention.self.dropout))
        hidden = after_attention(layer, hidden, context)
    return packing.pad(hidden.float())
