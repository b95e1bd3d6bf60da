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
Asked = tuple[int, Prefix]  # a source's number, and what has been written about it
# For each, at least its `width` best next tokens with their log-probabilities
Scorer = Callable[[Sequence[Asked]], Sequence[Sequence[tuple[int, float]]]]


class Hypothesis(NamedTuple):
    cost: float  # minus its log-probability
    tokens: Prefix


class _Beams:
    """A scorer in the form that `beam_search` takes.

    A row's columns are not the vocabulary, but a hypothesis's best tokens in their order, with `end` in the middle.
    """

    def __init__(self, scorer: Scorer, count: int, width: int, end: int) -> None:
        self.scorer, self.count, self.width, self.end = scorer, count, width, end
        self.columns: dict[Asked, dict[int, tuple[int, float]]] = {}
        self.beams = [Hypothesis(0.0, ())] * count

    def _ended(self, hypothesis: Hypothesis) -> bool:
        return hypothesis.tokens[-1:] == (self.end,)

    def _column(self, rank: int, token: int) -> int:
        return self.width if token == self.end else rank if token < self.end else self.width + 1 + rank

    def scored(self) -> Tensor:
        size, growing = len(self.beams) // self.count, dict[int, Asked]()
        for source in range(self.count):
            own = dict(enumerate(self.beams[source * size : (source + 1) * size], start=source * size))
            if not self._ended(min(own.values())):
                growing |= {
                    row: (source, h.tokens) for row, h in own.items() if h.cost < math.inf and not self._ended(h)
                }
        rows = [[-math.inf] * (2 * self.width + 1) for _ in self.beams]
        for (row, asked), nexts in zip(growing.items(), self.scorer(list(growing.values())), strict=True):
            best = sorted(sorted(nexts, key=lambda each: (-each[1], each[0]))[: self.width])
            self.columns[asked] = {self._column(at, token): (token, gain) for at, (token, gain) in enumerate(best)}
            for column, (_, gain) in self.columns[asked].items():
                rows[row][column] = gain
        return torch.tensor(rows, dtype=torch.float64)

    def _grown(self, row: int, column: int) -> Hypothesis:
        parent, source = self.beams[row], row * self.count // len(self.beams)
        if self._ended(parent) and column == self.width:
            return parent
        token, gain = self.columns.get((source, parent.tokens), {}).get(column, (-1, -math.inf))
        return Hypothesis(parent.cost - gain, (*parent.tokens, token))

    def advance(self, parents: Tensor, columns: Tensor) -> Tensor:
        self.beams = list(map(self._grown, parents.tolist(), columns.tolist()))
        return self.scored()

    def tokens(self, source: int, columns: Sequence[int]) -> Prefix:
        prefix: Prefix = ()
        for column in columns:
            prefix = (*prefix, self.columns[source, prefix][column][0])
        return prefix


def beam(scorer: Scorer, count: int, width: int, longest: int, end: int) -> list[Prefix]:
    """Equations 12 and 13: all the hypotheses of one length, and then the next. For `count` sources side by side."""
    beams = _Beams(scorer, count, width, end)
    found = beam_search(beams.scored(), beams.advance, width, longest, end=width, stable=True)
    return [beams.tokens(source, columns) for source, columns in enumerate(found)]


class _Queue:
    """One source's hypotheses of every length."""

    def __init__(self, width: int) -> None:
        self.heap, self.taken, self.full, self.width = [Hypothesis(0.0, ())], Counter[int](), -1, width

    def pop(self) -> Hypothesis:
        """The best, of those that `width` better ones at least as long have not pushed out of the beam."""
        while len((best := heapq.heappop(self.heap)).tokens) <= self.full:
            pass
        self.taken[length := len(best.tokens)] += 1
        if self.taken[length] == self.width:
            self.full = length
        return best


def best_first(scorer: Scorer, count: int, width: int, longest: int, end: int) -> list[Prefix]:
    """Equations 14 and 15: the best hypothesis of any length, until that is a finished one."""
    queues, found = {source: _Queue(width) for source in range(count)}, dict[int, Prefix]()
    while True:
        best = {source: queue.pop() for source, queue in queues.items() if source not in found}
        found |= {source: h.tokens for source, h in best.items() if len(h.tokens) == longest or end in h.tokens[-1:]}
        if not (growing := [(source, h.tokens) for source, h in best.items() if source not in found]):
            return [tuple(token for token in found[source] if token != end) for source in range(count)]
        for (source, tokens), nexts in zip(growing, scorer(growing), strict=True):
            for token, gain in nexts:
                heapq.heappush(queues[source].heap, Hypothesis(best[source].cost - gain, (*tokens, token)))
