"""Beam search over a batch."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

# (the row that each hypothesis grew from, its new token) -> (hypotheses, vocabulary) log-probabilities
DecodeStep = Callable[[Tensor, Tensor], Tensor]


def beam_search(
    first: Tensor, step: DecodeStep, width: int, max_length: int, end: int, stable: bool = False
) -> list[list[int]]:
    """Return the most probable sequence found for each row, without its `end` token.

    `first` holds the first token's log-probabilities, (batch, vocabulary), and `step` gives those of later tokens.
    A finished hypothesis keeps its score and its place in the beam, until better ones push it out. With `stable`,
    a tie goes to the sequence whose tokens sort first.
    """
    batch = len(first)
    scores, log_probabilities = first.new_zeros(batch, 1), first[:, None]
    tokens = first.new_zeros(batch, 0, dtype=torch.long)
    while True:
        _, beams, vocabulary = log_probabilities.shape
        candidates = (scores[..., None] + log_probabilities).flatten(1)
        kept = min(width, beams * vocabulary)
        if stable:  # sorted again, so that the beam stays in the order of its tokens
            best = candidates.argsort(descending=True, stable=True)[:, :kept].sort().values
        else:
            best = candidates.topk(kept).indices
        scores = candidates.gather(1, best)
        parents = (best // vocabulary + beams * torch.arange(batch, device=best.device)[:, None]).flatten()
        tokens = torch.cat([tokens[parents], (best % vocabulary).view(-1, 1)], dim=1)
        finished = (tokens[:, -1] == end).view_as(scores)
        leaders = scores.argmax(dim=1) + kept * torch.arange(batch, device=best.device)
        if tokens.shape[1] == max_length or finished.flatten()[leaders].all():  # scores only fall: none can overtake
            break
        log_probabilities = step(parents, tokens[:, -1]).unflatten(0, scores.shape)
        log_probabilities = log_probabilities.masked_fill(finished[..., None], -math.inf)
        log_probabilities[..., end].masked_fill_(finished, 0)
    return [[token for token in row if token != end] for row in tokens[leaders].tolist()]
