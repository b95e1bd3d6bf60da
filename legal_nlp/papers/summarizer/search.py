"""Section 2.4: beam search, and the best-first search that finds the same with fewer calls (Meister et al., 2020).

Both keep a finished hypothesis in the beam until better ones push it out, and break ties by the tokens. They agree
as long as no score rises when a hypothesis grows.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from legal_nlp.nn.beam import beam_search

Prefix = tuple[int, ...]
# Prefixes of one length -> for each, at least its `width` best next tokens with their log-probabilities
Scorer = Callable[[Sequence[Prefix]], Sequence[Sequence[tuple[int, float]]]]


class Hypothesis(NamedTuple):
    cost: float  # minus its log-probability
    tokens: Prefix


def _children(parents: Sequence[Hypothesis], scorer: Scorer) -> list[Hypothesis]:
    scored = zip(parents, scorer([parent.tokens for parent in parents]), strict=True)
    return [Hypothesis(cost - gain, (*tokens, token)) for (cost, tokens), nexts in scored for token, gain in nexts]


def _finished(hypothesis: Hypothesis, longest: int, end: int) -> bool:
    return len(hypothesis.tokens) == longest or hypothesis.tokens[-1:] == (end,)


def beam(scorer: Scorer, width: int, longest: int, end: int) -> Prefix:
    """Equations 12 and 13: all the hypotheses of one length, and then the next."""
    prefixes: list[Prefix | None] = [()]  # None: finished, or a place in the beam that nothing could fill

    def scored() -> Tensor:
        growing = {row: prefix for row, prefix in enumerate(prefixes) if prefix is not None}
        nexts = dict(zip(growing, scorer(list(growing.values())), strict=True))
        size = 1 + max(end, width, *(token for own in nexts.values() for token, _ in own))
        rows = torch.full((len(prefixes), size), -math.inf, dtype=torch.float64)
        for row, own in nexts.items():
            for token, gain in own:
                rows[row, token] = gain
        return rows

    rows = scored()

    def advance(parents: Tensor, tokens: Tensor) -> Tensor:
        nonlocal prefixes, rows
        grown = zip([prefixes[at] for at in parents], tokens.tolist(), rows[parents, tokens].isfinite(), strict=True)
        prefixes = [(*own, token) if own is not None and real and token != end else None for own, token, real in grown]
        return (rows := scored())

    return tuple(beam_search(rows, advance, width, longest, end, stable=True)[0])


def best_first(scorer: Scorer, width: int, longest: int, end: int) -> Prefix:
    """Equations 14 and 15: the best hypothesis of any length, until that is a finished one."""
    queue, taken, full = [Hypothesis(0.0, ())], Counter[int](), -1
    while True:
        best = heapq.heappop(queue)
        length = len(best.tokens)
        if length <= full:  # `width` better ones are at least as long, so it has no place in the beam
            continue
        if _finished(best, longest, end):
            return tuple(token for token in best.tokens if token != end)
        taken[length] += 1
        if taken[length] == width:
            full = length
        for child in _children([best], scorer):
            heapq.heappush(queue, child)
