"""A generator as the scorer that a search calls, with its caches and its constraints."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.batching import Ids
from legal_nlp.papers.summarizer.features import Source, SourceBatch
from legal_nlp.papers.summarizer.search import Prefix
from legal_nlp.papers.summarizer.ycn import constrain

_NOWHERE = np.zeros(0, np.int64)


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

    def advance(self, memory: Any, tokens: Tensor, histories: Sequence[Sequence[Tensor]]) -> tuple[Tensor, Tensor]: ...

    def distribution(self, features: Tensor, batch: SourceBatch) -> Tensor: ...

    def tag_distribution(self, features: Tensor) -> Tensor | None: ...


class _Node(NamedTuple):
    history: list[Tensor]  # an entry for each token. Hypotheses share those of their common prefix
    places: Ids  # in the source, from which its next token had to come


def repeating(prefix: Prefix, size: int) -> list[int]:
    """The next tokens that would repeat a run of `size` tokens."""
    tail = prefix[len(prefix) - size + 1 :]
    return [prefix[at + size - 1] for at in range(len(prefix) - size + 1) if prefix[at : at + size - 1] == tail]


class Writer:
    def __init__(self, model: Writes, source: Source, batch: SourceBatch) -> None:
        self.model, self.source, self.batch, self.calls = model, source, batch, 0
        self.memory = model.read_source(self.batch)
        self.nodes: dict[Prefix, _Node] = {}
        self.writable = np.full(model.size + len(source.unknown), True)
        self.writable[model.unwritable] = False

    def _allowed(self, prefix: Prefix) -> np.ndarray:
        allowed = self.writable.copy()
        if self.model.no_repeat:
            allowed[repeating(prefix, self.model.no_repeat)] = False
        end = self.model.encoder.tokenizer.sep_id
        allowed[end] = False
        allowed[end] = len(prefix) >= self.model.min_length or not allowed.any()
        return allowed

    def _next(self, prefix: Prefix, chances: Tensor, tags: list[float] | None) -> tuple[Tensor, Ids]:
        """The log-probabilities under the constraints, and the places that the tag allows."""
        allowed, tokens = self._allowed(prefix), self.source.tokens
        if tags is None:
            return chances.masked_fill(~torch.from_numpy(allowed), -math.inf), _NOWHERE
        before = self.nodes[prefix[:-1]].places if prefix else _NOWHERE
        copying = before[tokens[before] == prefix[-1]] if prefix else before
        tag, places = constrain(tags, np.flatnonzero(allowed[tokens[:-1]]), copying)
        if places is not None:
            allowed[:] = False
            allowed[tokens[places]] = True
        chances = chances.masked_fill(~torch.from_numpy(allowed), -math.inf).log_softmax(dim=0) + tags[tag]
        return chances, _NOWHERE if places is None else places

    def __call__(self, prefixes: Sequence[Prefix]) -> list[list[tuple[int, float]]]:
        self.calls += len(prefixes)
        model, start = self.model, self.model.encoder.tokenizer.cls_id
        histories = [self.nodes[prefix[:-1]].history if prefix else [] for prefix in prefixes]
        last = self.batch.tokens.new_tensor([prefix[-1] if prefix else start for prefix in prefixes])
        features, entries = model.advance(self.memory, last, histories)
        with torch.autocast(last.device.type, enabled=False):
            rows = model.distribution(features.float()[None], self.batch)[0].cpu()
            tags = model.tag_distribution(features.float())
        scored = []
        for i, prefix in enumerate(prefixes):
            chances, places = self._next(prefix, rows[i], None if tags is None else tags[i].tolist())
            self.nodes[prefix] = _Node([*histories[i], entries[i]], places)
            values, tokens = chances.clamp(max=0).topk(min(model.beam_width, len(chances)))
            scored.append([(t, v) for t, v in zip(tokens.tolist(), values.tolist(), strict=True) if v > -math.inf])
        return scored
