"""Section 2.4: beam search, and the best-first search that finds the same with fewer calls (Meister et al., 2020).

Both keep a finished hypothesis in the beam until better ones push it out, and break ties by the tokens. They agree
as long as no score rises when a hypothesis grows.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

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


def beam(scorer: Scorer, width: int, longest: int, end: int) -> Hypothesis:
    """Equations 12 and 13: all the hypotheses of one length, and then the next."""
    kept = [Hypothesis(0.0, ())]
    while not _finished(kept[0], longest, end):
        done = [each for each in kept if _finished(each, longest, end)]
        kept = heapq.nsmallest(width, done + _children([each for each in kept if each not in done], scorer))
    return kept[0]


def best_first(scorer: Scorer, width: int, longest: int, end: int) -> Hypothesis:
    """Equations 14 and 15: the best hypothesis of any length, until that is a finished one."""
    queue, taken, full = [Hypothesis(0.0, ())], Counter[int](), -1
    while True:
        best = heapq.heappop(queue)
        length = len(best.tokens)
        if length <= full:  # `width` better ones are at least as long, so it has no place in the beam
            continue
        if _finished(best, longest, end):
            return best
        taken[length] += 1
        if taken[length] == width:
            full = length
        for child in _children([best], scorer):
            heapq.heappush(queue, child)
