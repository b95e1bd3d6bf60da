"""The fast path: BERT's forward pass over a batch's real tokens alone, on a Hugging Face BertModel's weights.

It reads the submodules' weights without calling most of them, so `Encoder.uses_fast_path` must hold first.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from legal_nlp.nn.attention import Packing, attend
from legal_nlp.nn.dropout import dropout_add
from legal_nlp.nn.prepacked import linear


def unsupported_setting(bert: Any) -> str | None:
    """Describe a setting of the BertModel's attention that the fast path would ignore, or return None."""
    if bert.config._attn_implementation not in ("sdpa", "eager"):
        return f"its attention is {bert.config._attn_implementation}"
    for number, layer in enumerate(bert.encoder.layer):
        attention = layer.attention.self
        if attention.is_causal or attention.scaling != attention.attention_head_size**-0.5:
            return f"the attention of layer {number} is causal or scaled in another way"
    return None


def dropout_rate(dropout: nn.Dropout) -> float:
    return dropout.p if dropout.training else 0.0


def autocast(hidden: Tensor) -> Tensor:
    """Cast to the CPU's autocast type once, which saves a cast before and after every product."""
    enabled = hidden.is_cpu and torch.is_autocast_enabled("cpu")
    return hidden.to(torch.get_autocast_dtype("cpu")) if enabled else hidden


def embed(embeddings: Any, ids: Tensor, segments: Tensor, extra: Tensor | None, packing: Packing) -> Tensor:
    """Run BertEmbeddings, with `extra` added to the word embeddings, and return (tokens, width)."""
    hidden = embeddings.word_embeddings(packing.pack(ids))
    if extra is not None:
        hidden = hidden + packing.pack(extra)
    hidden = hidden + embeddings.token_type_embeddings(packing.pack(segments))
    hidden = hidden + embeddings.position_embeddings(packing.indices % ids.shape[1])
    hidden = autocast(embeddings.LayerNorm(hidden))
    return dropout_add(hidden.new_zeros(()), hidden, dropout_rate(embeddings.dropout))


def _add_and_norm(block: Any, hidden: Tensor, update: Tensor) -> Tensor:
    return block.LayerNorm(dropout_add(hidden, linear(update, block.dense), dropout_rate(block.dropout)))


def queries_keys_values(layer: Any, hidden: Tensor) -> Tensor:
    """Project (..., tokens, width) to (..., tokens, 3, heads, size)."""
    attention = layer.attention.self
    projections = attention.query, attention.key, attention.value
    if hidden.shape[-2] == 1:  # joining the weights into one product would cost more than the three products
        qkv = torch.cat([projection(hidden) for projection in projections], dim=-1)
    else:
        qkv = linear(hidden, *projections)
    return qkv.unflatten(-1, (3, attention.num_attention_heads, -1))


def after_attention(layer: Any, hidden: Tensor, context: Tensor) -> Tensor:
    """Run the rest of a BertLayer, given its input and its self-attention's output."""
    hidden = _add_and_norm(layer.attention.output, hidden, context)
    inner = layer.intermediate.intermediate_act_fn(linear(hidden, layer.intermediate.dense))
    return _add_and_norm(layer.output, hidden, inner)


def run_layers(layers: Iterable[Any], hidden: Tensor, packing: Packing) -> Tensor:
    """Run BertLayers on packed states, (tokens, width)."""
    for layer in layers:
        context = attend(queries_keys_values(layer, hidden), packing, dropout_rate(layer.attention.self.dropout))
        hidden = after_attention(layer, hidden, context)
    return hidden
