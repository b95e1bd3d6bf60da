"""The start and end probabilities of an extractive reader, and its most probable spans."""

import math
from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor

MASKED_LOGIT = -1e4  # finite, so that a window with no passage has a softmax too
IGNORE_INDEX = -100  # cross_entropy's ignore_index


class Span(NamedTuple):
    start: int
    end: int
    probability: float


def span_log_probs(logits: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
    """Turn (batch, length, 2) logits into log-probabilities of the start and the end, over `allowed` positions."""
    start, end = logits.masked_fill(~allowed[..., None], MASKED_LOGIT).log_softmax(dim=1).unbind(dim=-1)
    return start, end


def best_spans(start: Tensor, end: Tensor, allowed: Tensor, n_best: int, max_length: int) -> list[list[Span]]:
    """Return each row's `n_best` most probable spans of at most `max_length` allowed positions, ends inclusive."""
    start, end = start.masked_fill(~allowed, -math.inf), end.masked_fill(~allowed, -math.inf)
    width = min(max_length, start.shape[1])
    ends = F.pad(end, (0, width - 1), value=-math.inf).unfold(1, width, 1)  # (batch, start, width)
    scores = (start[..., None] + ends).flatten(1)
    values, indices = scores.topk(min(n_best, scores.shape[1]))
    rows = []
    for row_values, row_indices in zip(values.tolist(), indices.tolist(), strict=True):
        spans = []
        for log_probability, index in zip(row_values, row_indices, strict=True):
            if log_probability > -math.inf:
                first, extent = divmod(index, width)
                spans.append(Span(first, first + extent, math.exp(log_probability)))
        rows.append(spans)
    return rows
