"""Generating a summary: what a search needs of a network, and the cache and the constraints that it runs under."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import MASKED_LOGIT
from legal_nlp.papers.batching import Ids
from legal_nlp.papers.summarizer.decoding import SummaryDecoder
from legal_nlp.papers.summarizer.features import SourceBatch, to_device
from legal_nlp.papers.summarizer.search import Prefix, Query, beam, best_first
from legal_nlp.papers.summarizer.ycn import constrain

_EMPTY = np.zeros(0, np.int64)
MAX_RESERVED_BYTES = 2**31  # for a decoder's cache. Past this, it grows as it fills


class TokenEmbedding:
    """The encoder's word embedding, for ids that may be extended. It is no nn.Module, since the encoder owns them."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder, self.tokenizer = encoder, encoder.tokenizer
        self.size, self.width = len(encoder.tokenizer), encoder.embedding_size

    @cached_property
    def banned(self) -> list[int]:
        """The tokens that are never generated."""
        special = {*self.tokenizer.non_text_ids(), *self.tokenizer.pretrained.all_special_ids}
        return [token for token in special if token != self.tokenizer.sep_id]

    def in_vocabulary(self, tokens: Tensor) -> Tensor:
        """Replace each extended id by [UNK]."""
        return tokens.masked_fill(tokens >= self.size, self.tokenizer.unknown_id)

    def __call__(self, tokens: Tensor) -> Tensor:
        vectors = self.encoder.get_input_embeddings()(self.in_vocabulary(tokens))
        return F.layer_norm(vectors, vectors.shape[-1:])

    def with_extended_ids(self, log_probs: Tensor, batch: SourceBatch) -> Tensor:
        """Append a source's extended ids, each as probable as [UNK], for a network that has no pointer."""
        if not batch.extended_ids:
            return log_probs
        counts = np.array([len(example.extended) for example in batch.examples])
        absent = to_device(np.arange(batch.extended_ids) >= counts[:, None, None], log_probs.device)
        return torch.cat([log_probs, log_probs[..., self.tokenizer.unknown_id, None] + MASKED_LOGIT * absent], dim=-1)


class DecoderCache:
    """An entry for each generated token, such as its keys and values. Hypotheses share those of a common prefix.

    Room for `capacity` entries is reserved at once. A cache that grew would leave each outgrown block in the heap,
    where it is too small for the next. On a CPU, room that is never written takes no memory.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.histories: Sequence[Ids] = ()  # for each hypothesis of this step, the indices of its entries
        self._entries, self._count = torch.zeros(0), 0

    @property
    def lengths(self) -> list[int]:
        return [len(history) for history in self.histories]

    def latest(self) -> Tensor:
        """Return each hypothesis's last entry: (hypotheses, ...)."""
        return self._entries[to_device([history[-1] for history in self.histories], self._entries.device)]

    def keys_values(self, counts: Sequence[int]) -> tuple[Iterable[Tensor], Tensor]:
        """Return each hypothesis's last `counts` entries, if an entry is (layers, 2, heads, size), and their mask.

        They come as (2, hypotheses, heads, most, size) for each layer, padded on the left. A layer's are gathered only
        when they are asked for, so that all layers' are not in memory at once.
        """
        indices = np.full((len(counts), max(counts)), -1)
        for row, history, count in zip(indices, self.histories, counts, strict=True):
            row[len(row) - count :] = history[len(history) - count :]
        index = to_device(indices.clip(min=0).ravel(), self._entries.device)
        layers = (layer.index_select(0, index).unflatten(0, indices.shape) for layer in self._entries.unbind(1))
        return (layer.permute(2, 0, 3, 1, 4) for layer in layers), to_device(indices >= 0, index.device)

    def append(self, entries: Tensor) -> list[Ids]:
        """Store a new entry for each hypothesis, and return the histories that end with them."""
        first, self._count = self._count, self._count + len(entries)
        if self._count > len(self._entries):
            reserved = min(self.capacity, MAX_RESERVED_BYTES // entries[0].nbytes)
            size = reserved if self._count <= reserved else self._count * 3 // 2
            earlier, self._entries = self._entries, entries.new_empty(size, *entries.shape[1:])
            if first:
                self._entries[:first] = earlier[:first]
        self._entries[first : self._count] = entries
        return [np.append(history, first + row) for row, history in enumerate(self.histories)]


class GeneratorNetwork(nn.Module, ABC):
    """A network that generates a summary token by token."""

    def __init__(self, embedding: TokenEmbedding) -> None:
        super().__init__()
        self.embedding = embedding

    @abstractmethod
    def encode_source(self, batch: SourceBatch, cache: Path | None) -> Any:
        """Return the memory that decoding attends to, whose `rows(index)` selects sources. `cache` keeps states."""

    @abstractmethod
    def decode_teacher_forced(self, memory: Any, inputs: Tensor) -> Tensor:
        """(batch, T) tokens -> (batch, T, features)"""

    @abstractmethod
    def decode_step(self, memory: Any, tokens: Tensor, past: DecoderCache) -> tuple[Tensor, Tensor]:
        """Take one token for each hypothesis, and return their features and their new cache entries."""

    @abstractmethod
    def log_probs(self, features: Tensor, batch: SourceBatch) -> Tensor:
        """(batch, T, features) -> log-probabilities over the vocabulary and the extended ids"""

    def tag_log_probs(self, features: Tensor) -> Tensor | None:
        """Return the log-probabilities of Y, C and N, if the network predicts them."""
        return None


@dataclass(frozen=True)
class SearchDecoder(SummaryDecoder):
    """Section 2.4: generates summaries by beam search or by best-first beam search."""

    search: Literal["best_first", "beam"]
    beam_width: int
    max_length: int
    min_length: int
    no_repeat: int | None  # no n-gram of this size is repeated, unless the source repeats it

    def generate(self, network: GeneratorNetwork, memory: Any, batch: SourceBatch) -> list[tuple[Prefix, int]]:
        """Return each source's tokens, with the number of hypotheses that were scored for it."""
        scorer, search = StepScorer(network, self, memory, batch), beam if self.search == "beam" else best_first
        end = network.embedding.tokenizer.sep_id
        return list(zip(search(scorer, len(batch), self.beam_width, self.max_length, end), scorer.calls, strict=True))


class _HypothesisState(NamedTuple):
    history: Ids
    positions: Ids  # in the source, from which its next token had to come


class RepeatLimit:
    """Lets a summary repeat an n-gram of `size` tokens only as often as its source does.

    A ban on every repeat would break off the second 《中华人民共和国, and so give an article to the wrong statute.
    """

    def __init__(self, source: Sequence[int], size: int) -> None:
        self.size = size
        self.in_source = Counter(tuple(source[at : at + size]) for at in range(len(source) - size + 1))

    def banned_after(self, prefix: Prefix) -> list[int]:
        """Return the next tokens that would exceed the limit."""
        tail, starts = prefix[len(prefix) - self.size + 1 :], range(len(prefix) - self.size + 1)
        written = Counter(prefix[at + len(tail)] for at in starts if prefix[at : at + len(tail)] == tail)
        return [token for token, count in written.items() if count >= self.in_source[*tail, token]]


class StepScorer:
    """Scores hypotheses' next tokens for a search. Those of one call may differ in their source and their length."""

    def __init__(self, network: GeneratorNetwork, decoder: SearchDecoder, memory: Any, batch: SourceBatch) -> None:
        self.network, self.decoder, self.memory, self.batch = network, decoder, memory, batch
        self.tokenizer, size = network.embedding.tokenizer, network.embedding.size
        self.calls = [0] * len(batch)
        self.past = DecoderCache(len(batch) * decoder.beam_width * decoder.max_length)  # no search scores more
        self.states: dict[Query, _HypothesisState] = {}
        self.allowed = np.arange(size + batch.extended_ids) < [[size + len(e.extended)] for e in batch.examples]
        self.allowed[:, network.embedding.banned] = False
        gram_size = decoder.no_repeat
        self.repeat_limits = [RepeatLimit(e.tokens.tolist(), gram_size) for e in batch.examples] if gram_size else []
        self._selected = (list(range(len(batch))), memory, batch)

    def _select(self, sources: list[int]) -> tuple[Any, SourceBatch]:
        """Return the memory and the batch with a row for each hypothesis. They seldom change between calls."""
        if sources != self._selected[0]:
            del self._selected  # or the old rows and the new would be in memory together
            index = to_device(sources, self.batch.tokens.device)
            self._selected = (sources, self.memory.rows(index), self.batch.rows(sources))
        return self._selected[1:]

    def _parent(self, query: Query) -> _HypothesisState:
        source, prefix = query
        return self.states[source, prefix[:-1]] if prefix else _HypothesisState(_EMPTY, _EMPTY)

    def _constrain(self, query: Query, allowed: np.ndarray, tags: list[float] | None) -> tuple[Ids, float]:
        """Narrow `allowed` in place. Return the positions that the chosen tag allows, and its log-probability."""
        (source, prefix), end = query, self.tokenizer.sep_id
        if self.repeat_limits:
            allowed[self.repeat_limits[source].banned_after(prefix)] = False
        allowed[end] = False
        allowed[end] = len(prefix) >= self.decoder.min_length or not allowed.any()
        if tags is None:
            return _EMPTY, 0.0
        tokens, previous = self.batch.examples[source].tokens, self._parent(query).positions
        copying = previous[tokens[previous] == prefix[-1]] if prefix else previous
        tag, positions = constrain(tags, np.flatnonzero(allowed[tokens[:-1]]), copying)
        if positions is None:
            return _EMPTY, tags[tag]
        allowed[:] = False
        allowed[tokens[positions]] = True
        return positions, tags[tag]

    def __call__(self, queries: Sequence[Query]) -> list[list[tuple[int, float]]]:
        sources = [source for source, _ in queries]
        memory, batch = self._select(sources)
        device = batch.tokens.device
        last = to_device([prefix[-1] if prefix else self.tokenizer.cls_id for _, prefix in queries], device)
        self.past.histories = [self._parent(query).history for query in queries]
        features, entries = self.network.decode_step(memory, last, self.past)
        with torch.autocast(device.type, enabled=False):
            log_probs = self.network.log_probs(features.float()[:, None], batch)[:, 0]
            tags = self.network.tag_log_probs(features.float())

        allowed, tag_scores = self.allowed[sources], []
        tag_rows = [None] * len(queries) if tags is None else tags.tolist()
        for query, row, tag_row, history in zip(queries, allowed, tag_rows, self.past.append(entries), strict=True):
            positions, tag_score = self._constrain(query, row, tag_row)
            self.states[query] = _HypothesisState(history, positions)
            self.calls[query[0]] += 1
            tag_scores.append([tag_score])
        log_probs = log_probs.masked_fill(to_device(~allowed, device), -math.inf)
        if tags is not None:
            log_probs = log_probs.log_softmax(dim=1) + to_device(tag_scores, device)

        values, tokens = log_probs.clamp(max=0).topk(min(self.decoder.beam_width, log_probs.shape[1]))
        rows = torch.stack([tokens.double(), values.double()], dim=-1).tolist()  # in one transfer
        return [[(int(token), value) for token, value in row if value > -math.inf] for row in rows]
