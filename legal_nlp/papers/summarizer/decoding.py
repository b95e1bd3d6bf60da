"""A generator as the scorer that a search calls, with its caches and its constraints."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.batching import Ids
from legal_nlp.papers.summarizer.features import SourceBatch
from legal_nlp.papers.summarizer.search import Asked, Prefix
from legal_nlp.papers.summarizer.ycn import constrain

_NOWHERE = np.zeros(0, np.int64)


class Past:
    """What a generator has kept of each token. Hypotheses share the entries of their common prefix."""

    def __init__(self) -> None:
        self.histories: Sequence[Ids] = ()  # for each hypothesis of this call, the numbers of its entries
        self._entries, self._count = torch.zeros(0), 0

    @property
    def lengths(self) -> list[int]:
        return [len(history) for history in self.histories]

    def last(self, counts: Sequence[int]) -> tuple[Tensor, Tensor]:
        """So many entries of each, padded on the left: (hypotheses, most, ...), and which of them are real."""
        numbers = np.full((len(counts), max(counts)), -1)
        for row, history, count in zip(numbers, self.histories, counts, strict=True):
            row[len(row) - count :] = history[len(history) - count :]
        index = torch.from_numpy(numbers).to(self._entries.device)
        return self._entries.index_select(0, index.clamp(min=0).flatten()).unflatten(0, index.shape), index >= 0

    def extended(self, entries: Tensor) -> list[Ids]:
        """The histories, each with its new entry."""
        first, self._count = self._count, self._count + len(entries)
        if self._count > len(self._entries):
            earlier, self._entries = self._entries, entries.new_empty(self._count * 3 // 2, *entries.shape[1:])
            if first:
                self._entries[:first] = earlier[:first]
        self._entries[first : self._count] = entries
        return [np.append(history, first + row) for row, history in enumerate(self.histories)]


class Writes(Protocol):
    """What writing needs of a generator, which documents each of them."""

    encoder: Encoder
    size: int
    beam_width: int
    min_length: int
    no_repeat: int | None

    @property
    def unwritable(self) -> list[int]: ...

    def read_source(self, batch: SourceBatch) -> Any: ...

    def advance(self, memory: Any, tokens: Tensor, past: Past) -> tuple[Tensor, Tensor]: ...

    def distribution(self, features: Tensor, batch: SourceBatch) -> Tensor: ...

    def tag_distribution(self, features: Tensor) -> Tensor | None: ...


class _Node(NamedTuple):
    history: Ids
    places: Ids  # in the source, from which its next token had to come


def repeating(prefix: Prefix, size: int) -> list[int]:
    """The next tokens that would repeat a run of `size` tokens."""
    tail = prefix[len(prefix) - size + 1 :]
    return [prefix[at + size - 1] for at in range(len(prefix) - size + 1) if prefix[at : at + size - 1] == tail]


class Writer:
    """For a batch of sources. The hypotheses of one call may be about different ones, and of different lengths."""

    def __init__(self, model: Writes, batch: SourceBatch) -> None:
        self.model, self.batch, self.calls = model, batch, [0] * len(batch.examples)
        self.memory, self.past = model.read_source(batch), Past()
        self.nodes: dict[Asked, _Node] = {}
        self.writable = np.arange(model.size + batch.further) < [[model.size + len(e.unknown)] for e in batch.examples]
        self.writable[:, model.unwritable] = False
        self._rows = (list(range(len(batch.examples))), self.memory, batch)

    def _about(self, sources: list[int]) -> tuple[Any, SourceBatch]:
        """The memory and the batch, with a row for each hypothesis. They seldom change from one call to the next."""
        if sources != self._rows[0]:
            index = self.batch.tokens.new_tensor(sources)
            self._rows = (sources, self.memory.rows(index), self.batch.rows(index))
        return self._rows[1:]

    def _constrain(self, asked: Asked, allowed: np.ndarray, tags: list[float] | None) -> tuple[Ids, float]:
        """Narrow `allowed`. Returns the places that the tag allows, and the tag's log-probability."""
        (source, prefix), end = asked, self.model.encoder.tokenizer.sep_id
        if self.model.no_repeat:
            allowed[repeating(prefix, self.model.no_repeat)] = False
        allowed[end] = False
        allowed[end] = len(prefix) >= self.model.min_length or not allowed.any()
        if tags is None:
            return _NOWHERE, 0.0
        tokens, before = self.batch.examples[source].tokens, self._parent(asked).places
        copying = before[tokens[before] == prefix[-1]] if prefix else before
        tag, places = constrain(tags, np.flatnonzero(allowed[tokens[:-1]]), copying)
        if places is None:
            return _NOWHERE, tags[tag]
        allowed[:] = False
        allowed[tokens[places]] = True
        return places, tags[tag]

    def _parent(self, asked: Asked) -> _Node:
        return self.nodes[asked[0], asked[1][:-1]] if asked[1] else _Node(_NOWHERE, _NOWHERE)

    def __call__(self, asked: Sequence[Asked]) -> list[list[tuple[int, float]]]:
        model, sources = self.model, [source for source, _ in asked]
        (memory, batch), start = self._about(sources), model.encoder.tokenizer.cls_id
        last = batch.tokens.new_tensor([prefix[-1] if prefix else start for _, prefix in asked])
        self.past.histories = [self._parent(each).history for each in asked]
        features, entries = model.advance(memory, last, self.past)
        with torch.autocast(last.device.type, enabled=False):
            chances = model.distribution(features.float()[:, None], batch)[:, 0]
            tags = model.tag_distribution(features.float())
        allowed, of_tags = self.writable[sources], []
        of_each = [None] * len(asked) if tags is None else tags.tolist()
        for each, own, own_tags, history in zip(asked, allowed, of_each, self.past.extended(entries), strict=True):
            places, of_tag = self._constrain(each, own, own_tags)
            self.nodes[each] = _Node(history, places)
            self.calls[each[0]] += 1
            of_tags.append([of_tag])
        chances = chances.masked_fill(~torch.from_numpy(allowed).to(last.device), -math.inf)
        if tags is not None:
            chances = chances.log_softmax(dim=1) + chances.new_tensor(of_tags)
        values, tokens = chances.clamp(max=0).topk(min(model.beam_width, chances.shape[1]))
        best = zip(tokens.tolist(), values.tolist(), strict=True)
        return [[(token, value) for token, value in zip(*own, strict=True) if value > -math.inf] for own in best]
