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
Query = tuple[int, Prefix]  # a source's index, and the tokens generated for it so far
# For each query, it gives at least its `width` best next tokens with their log-probabilities
Scorer = Callable[[Sequence[Query]], Sequence[Sequence[tuple[int, float]]]]


class Hypothesis(NamedTuple):
    cost: float  # minus its log-probability
    tokens: Prefix


class _BeamAdapter:
    """Adapts a scorer to the form that `beam_search` takes.

    A row's columns are not the vocabulary, but a hypothesis's best tokens in their order, with `end` in the middle.
    """

    def __init__(self, scorer: Scorer, count: int, width: int, end: int) -> None:
        self.scorer, self.count, self.width, self.end = scorer, count, width, end
        self.columns: dict[Query, dict[int, tuple[int, float]]] = {}
        self.beams = [Hypothesis(0.0, ())] * count

    def _ended(self, hypothesis: Hypothesis) -> bool:
        return hypothesis.tokens[-1:] == (self.end,)

    def _column(self, rank: int, token: int) -> int:
        return self.width if token == self.end else rank if token < self.end else self.width + 1 + rank

    def log_probs(self) -> Tensor:
        size, growing = len(self.beams) // self.count, dict[int, Query]()
        for source in range(self.count):
            rows = dict(enumerate(self.beams[source * size : (source + 1) * size], start=source * size))
            if not self._ended(min(rows.values())):
                growing |= {
                    row: (source, h.tokens) for row, h in rows.items() if h.cost < math.inf and not self._ended(h)
                }
        table = [[-math.inf] * (2 * self.width + 1) for _ in self.beams]
        for (row, query), candidates in zip(growing.items(), self.scorer(list(growing.values())), strict=True):
            best = sorted(sorted(candidates, key=lambda candidate: (-candidate[1], candidate[0]))[: self.width])
            self.columns[query] = {
                self._column(at, token): (token, log_prob) for at, (token, log_prob) in enumerate(best)
            }
            for column, (_, log_prob) in self.columns[query].items():
                table[row][column] = log_prob
        return torch.tensor(table, dtype=torch.float64)

    def _extend(self, row: int, column: int) -> Hypothesis:
        parent, source = self.beams[row], row * self.count // len(self.beams)
        if self._ended(parent) and column == self.width:
            return parent
        token, log_prob = self.columns.get((source, parent.tokens), {}).get(column, (-1, -math.inf))
        return Hypothesis(parent.cost - log_prob, (*parent.tokens, token))

    def decode_step(self, parents: Tensor, columns: Tensor) -> Tensor:
        self.beams = list(map(self._extend, parents.tolist(), columns.tolist()))
        return self.log_probs()

    def tokens(self, source: int, columns: Sequence[int]) -> Prefix:
        prefix: Prefix = ()
        for column in columns:
            prefix = (*prefix, self.columns[source, prefix][column][0])
        return prefix


def beam(scorer: Scorer, count: int, width: int, max_length: int, end: int) -> list[Prefix]:
    """Equations 12 and 13: extend all the hypotheses of one length, then of the next, for `count` sources at once."""
    beams = _BeamAdapter(scorer, count, width, end)
    results = beam_search(beams.log_probs(), beams.decode_step, width, max_length, end=width, stable=True)
    return [beams.tokens(source, columns) for source, columns in enumerate(results)]


class _Queue:
    """One source's hypotheses of every length."""

    def __init__(self, width: int) -> None:
        self.heap, self.taken, self.full, self.width = [Hypothesis(0.0, ())], Counter[int](), -1, width

    def pop(self) -> Hypothesis:
        """Return the best hypothesis that `width` better ones, at least as long, have not pushed out of the beam."""
        best = heapq.heappop(self.heap)
        while len(best.tokens) <= self.full:
            best = heapq.heappop(self.heap)
        length = len(best.tokens)
        self.taken[length] += 1
        if self.taken[length] == self.width:
            self.full = length
        return best


def best_first(scorer: Scorer, count: int, width: int, max_length: int, end: int) -> list[Prefix]:
    """Equations 14 and 15: extend the best hypothesis of any length, until that is a finished one."""
    queues, results = {source: _Queue(width) for source in range(count)}, dict[int, Prefix]()
    while True:
        best = {source: queue.pop() for source, queue in queues.items() if source not in results}
        results |= {
            source: h.tokens for source, h in best.items() if len(h.tokens) == max_length or end in h.tokens[-1:]
        }
        growing = [(source, h.tokens) for source, h in best.items() if source not in results]
        if not growing:
            return [tuple(token for token in results[source] if token != end) for source in range(count)]
        for (source, tokens), candidates in zip(growing, scorer(growing), strict=True):
            for token, log_prob in candidates:
                heapq.heappush(queues[source].heap, Hypothesis(best[source].cost - log_prob, (*tokens, token)))
