"""Beam search over a batch."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

# (the row that each hypothesis grew from, its new token) -> (hypotheses, vocabulary) log-probabilities
Advance = Callable[[Tensor, Tensor], Tensor]


def beam_search(first: Tensor, advance: Advance, width: int, max_length: int, end: int) -> list[list[int]]:
    """Each row's most probable sequence found, without its `end`. `first` is (batch, vocabulary) log-probabilities.

    A finished hypothesis keeps its score and its place in the beam, until better ones push it out.
    """
    batch, vocabulary = first.shape
    scores, log_probabilities = first.new_zeros(batch, 1), first[:, None]
    tokens = first.new_zeros(batch, 0, dtype=torch.long)
    only_end = first.new_full((vocabulary,), -math.inf).index_fill(0, tokens.new_tensor([end]), 0)
    while True:
        beams = scores.shape[1]
        scores, best = (scores[..., None] + log_probabilities).flatten(1).topk(min(width, beams * vocabulary))
        parents = (best // vocabulary + beams * torch.arange(batch, device=best.device)[:, None]).flatten()
        tokens = torch.cat([tokens[parents], (best % vocabulary).view(-1, 1)], dim=1)
        finished = (tokens[:, -1] == end).view_as(scores)
        if tokens.shape[1] == max_length or finished[:, 0].all():  # scores only fall, so no other can overtake
            break
        log_probabilities = advance(parents, tokens[:, -1]).unflatten(0, scores.shape)
        log_probabilities = torch.where(finished[..., None], only_end, log_probabilities)
    return [[token for token in row if token != end] for row in tokens[:: scores.shape[1]].tolist()]
