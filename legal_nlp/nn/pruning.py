"""Make a smaller BERT from a trained one, with fewer layers and fewer neurons in each feed-forward block.

The neurons are chosen as in Optimal Brain Surgeon: those go that the others can best stand in for. The weights of the
rest are then fitted by least squares, so that each layer gives what the large model has at that depth.
"""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from legal_nlp.errors import UserError
from legal_nlp.nn import fast_bert
from legal_nlp.nn.attention import Packing, attend
from legal_nlp.nn.encoder import FROZEN_LAYERS, HIDDEN_SCALE, Encoder

ROUNDS = 8  # in which neurons are removed. The fit is made anew after each
RIDGE = 1e-2  # as a share of the neurons' mean variance. It draws the fitted weights towards the trained ones


class EncoderInput(NamedTuple):
    """The arguments of `Encoder.forward`."""

    ids: Tensor
    segments: Tensor
    lengths: list[int]
    extra: Tensor | None


def smaller_encoder(large: Encoder, kept_layers: Sequence[int], intermediate_size: int) -> Encoder:
    """Return an encoder of the smaller shape, with random weights until `prune_into` sets them."""
    config = copy.deepcopy(large.transformer.config)
    if not large.is_bert or large.modification():
        raise UserError("Only a BERT with no hooks or added modules can be pruned. Give the teacher such an encoder.")
    if max(kept_layers) >= config.num_hidden_layers or intermediate_size > config.intermediate_size:
        raise UserError(
            f"The teacher has the layers 0 to {config.num_hidden_layers - 1}, with {config.intermediate_size} neurons "
            "in each. Give encoder.kept_layers and encoder.intermediate_size within those."
        )
    frozen = sum(number < large.frozen for number in kept_layers)
    config.update(
        {"num_hidden_layers": len(kept_layers), "intermediate_size": intermediate_size, FROZEN_LAYERS: frozen}
    )
    return Encoder.from_config(config, large.tokenizer)


def select_neurons(activations: Tensor, targets: Tensor, weight: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Choose `count` neurons, and fit a linear layer from them to the targets.

    Args:
        activations: (tokens, neurons).
        targets: (tokens, width).
        weight: The trained layer's, (width, neurons).

    Returns:
        The neurons' indices, the fitted weight, (width, count), and its bias.
    """
    mean = activations.mean(dim=0)
    centred = activations - mean
    gram = centred.T @ centred
    ridge = RIDGE * gram.diagonal().mean() + 1e-6
    gram.diagonal().add_(ridge)
    moments, kept = centred.T @ targets + ridge * weight.T, torch.arange(len(gram))
    for size in torch.linspace(len(gram), count, ROUNDS + 1)[1:].round().long().tolist():
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram[kept][:, kept]))
        costs = (inverse @ moments[kept]).square().sum(dim=1) / inverse.diagonal()  # of removing each neuron alone
        kept = kept[costs.topk(size).indices.sort().values]
    fitted = torch.linalg.solve(gram[kept][:, kept], moments[kept]).T
    return kept, fitted, targets.mean(dim=0) - fitted @ mean[kept]


def _attended(layer: Any, hidden: Tensor, packing: Packing) -> Tensor:
    """Return the input of a BertLayer's feed-forward block."""
    return layer.attention.output(attend(fast_bert.queries_keys_values(layer, hidden), packing, 0.0), hidden)


@torch.no_grad()
def prune_into(small: Encoder, large: Encoder, kept_layers: Sequence[int], sample: EncoderInput) -> None:
    """Set the weights of a `smaller_encoder`, so that it gives nearly the large one's states on the sample.

    `large` must be in eval mode. A kept layer also stands in for the dropped ones that follow it.
    """
    packing, layers = Packing.of(sample.lengths, sample.ids), large.transformer.encoder.layer
    embeddings = large.transformer.embeddings
    small.transformer.embeddings.load_state_dict(embeddings.state_dict())
    at_input = None if large.frozen else sample.extra
    hidden = expected = fast_bert.embed(embeddings, sample.ids, sample.segments * large.has_segments, at_input, packing)
    added = 0.0 if sample.extra is None else packing.pack(sample.extra * HIDDEN_SCALE)
    stops = [*kept_layers[1:], len(layers)]
    for number, (first, stop) in enumerate(zip(kept_layers, stops, strict=True)):
        for depth in range(first, stop):
            attended = _attended(layers[depth], expected + added if depth == large.frozen > 0 else expected, packing)
            before_norm = attended + layers[depth].output.dense(layers[depth].intermediate(attended))
            expected = layers[depth].output.LayerNorm(before_norm)

        layer, source = small.transformer.encoder.layer[number], layers[first]
        attended = _attended(source, hidden + added if number == small.frozen > 0 else hidden, packing)
        activations, count = source.intermediate(attended), layer.output.dense.in_features
        kept, weight, bias = select_neurons(activations, before_norm - attended, source.output.dense.weight, count)
        layer.attention.load_state_dict(source.attention.state_dict())
        layer.intermediate.load_state_dict({k: v[kept] for k, v in source.intermediate.state_dict().items()})
        layer.output.dense.load_state_dict({"weight": weight, "bias": bias})
        layer.output.LayerNorm.load_state_dict(layers[stop - 1].output.LayerNorm.state_dict())
        hidden = layer.output.LayerNorm(attended + layer.output.dense(activations[:, kept]))
