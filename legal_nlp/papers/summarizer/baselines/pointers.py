"""Table 5's recurrent baselines, which copy by pointing. Of the encoder they use the word embeddings alone."""

from abc import abstractmethod
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.bounds import Count, Rate
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.recurrent import BiLstm
from legal_nlp.nn.spans import MASKED_LOGIT
from legal_nlp.papers.summarizer.decoding import Past
from legal_nlp.papers.summarizer.features import SourceBatch
from legal_nlp.papers.summarizer.generator import Generator

TINY = 1e-12


class Memory(NamedTuple):
    tokens: Tensor  # (batch, S)
    padding: Tensor  # (batch, S): added to scores
    states: Tensor  # (batch, S, 2 * width)
    keys: Tensor  # (batch, S, width), or a stack of such
    first: Tensor  # (batch, state): the decoder's state before its first token

    def rows(self, index: Tensor) -> "Memory":
        keys = self.keys.index_select(-3, index)
        return Memory(self.tokens[index], self.padding[index], self.states[index], keys, self.first[index])


def _against(keys: Tensor, query: Tensor) -> Tensor:
    return (keys @ query[..., None])[..., 0]


def _read(weights: Tensor, memory: Memory) -> Tensor:
    return (weights[:, None] @ memory.states)[:, 0]


class Recurrent(Generator):
    """A Bi-LSTM over the source, and an LSTM cell that writes. Attention is bilinear."""

    def __init__(self, encoder: Encoder, width: Count = 256, dropout: Rate = 0.1, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.width, self.dropout = width, nn.Dropout(dropout)
        self.inputs = encoder.requires_grad_(False).get_input_embeddings().requires_grad_(True).embedding_dim
        self.reader, self.bridge = BiLstm(self.inputs, width, dropout), nn.Linear(2 * width, 2 * width)
        self.attention = nn.Linear(2 * width, width, bias=False)
        self.vocabulary = nn.Sequential(nn.Linear(3 * width, width), nn.Linear(width, self.size))

    @abstractmethod
    def step(self, memory: Memory, tokens: Tensor, words: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The features, which end with a value for each place in the source, and the next state."""

    def keys(self, states: Tensor) -> Tensor:
        return self.attention(states)

    def read_source(self, batch: SourceBatch) -> Memory:
        states = self.reader(self.embed(batch.tokens), batch.real)
        with torch.autocast(self.device.type, enabled=False):
            first = self.bridge(states.sum(dim=1) / batch.real.sum(dim=1, keepdim=True)).tanh()
            return Memory(batch.tokens, ~batch.real * MASKED_LOGIT, states, self.keys(states), first)

    def teach(self, memory: Memory, inputs: Tensor) -> Tensor:
        state, features = memory.first, []
        with torch.autocast(self.device.type, enabled=False):  # small products gain nothing from 16 bits
            for tokens, words in zip(inputs.unbind(1), self.dropout(self.embed(inputs)).unbind(1), strict=True):
                own, state = self.step(memory, tokens, words, state)
                features.append(own)
        return torch.stack(features, dim=1)

    def advance(self, memory: Memory, tokens: Tensor, past: Past) -> tuple[Tensor, Tensor]:
        state = past.last([1] * len(tokens))[0][:, 0] if any(past.lengths) else memory.first  # all begin together
        with torch.autocast(self.device.type, enabled=False):
            return self.step(memory, tokens, self.embed(tokens), state)

    def mixed(self, written: Tensor, copied: Tensor, batch: SourceBatch) -> Tensor:
        """The log of each token's probability of being written, plus that of its places being copied."""
        places = batch.tokens[:, None].expand_as(copied)
        return (F.pad(written, (0, batch.further)).scatter_add(-1, places, copied) + TINY).log()


class PointerGeneratorNetwork(Recurrent):
    """As in "Get To The Point: Summarization with Pointer-Generator Networks", without coverage."""

    def __init__(self, encoder: Encoder, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.cell = nn.LSTMCell(self.inputs + 2 * self.width, self.width)
        self.switch = nn.Linear(self.inputs + 3 * self.width, 1)  # p_gen

    def step(self, memory: Memory, tokens: Tensor, words: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        state = F.pad(state, (0, 4 * self.width - state.shape[1]))  # the first has no context yet
        hidden, cell, context = state.split([self.width, self.width, 2 * self.width], dim=1)
        hidden, cell = self.cell(torch.cat([words, context], dim=1), (hidden, cell))
        attention = (_against(memory.keys, hidden) + memory.padding).softmax(dim=-1)
        context = _read(attention, memory)
        writes = self.switch(torch.cat([words, hidden, context], dim=1))
        return torch.cat([hidden, context, writes, attention], dim=1), torch.cat([hidden, cell, context], dim=1)

    def distribution(self, features: Tensor, batch: SourceBatch) -> Tensor:
        read, writes, attention = features.split([3 * self.width, 1, batch.tokens.shape[1]], dim=-1)
        written = self.vocabulary(self.dropout(read)).softmax(dim=-1)
        return self.mixed(writes.sigmoid() * written, (-writes).sigmoid() * attention, batch)


class CopyNetNetwork(Recurrent):
    """As in "Incorporating Copying Mechanism in Sequence-to-Sequence Learning": one softmax, and a selective read."""

    def __init__(self, encoder: Encoder, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.cell = nn.LSTMCell(self.inputs + 4 * self.width, self.width)
        self.copying = nn.Linear(2 * self.width, self.width)  # W_c

    def keys(self, states: Tensor) -> Tensor:
        return torch.stack([self.attention(states), self.copying(states).tanh()])

    def step(self, memory: Memory, tokens: Tensor, words: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        (hidden, cell), (to_attend, to_copy) = state.chunk(2, dim=1), memory.keys
        same = (memory.tokens == tokens[:, None]) & (memory.padding == 0)
        selected = _read((_against(to_copy, hidden) + ~same * MASKED_LOGIT).softmax(dim=-1) * same, memory)  # ζ
        context = _read((_against(to_attend, hidden) + memory.padding).softmax(dim=-1), memory)
        hidden, cell = self.cell(torch.cat([words, selected, context], dim=1), (hidden, cell))
        copies = _against(to_copy, hidden) + memory.padding  # ψ_c
        return torch.cat([hidden, context, copies], dim=1), torch.cat([hidden, cell], dim=1)

    def distribution(self, features: Tensor, batch: SourceBatch) -> Tensor:
        read, copies = features.split([3 * self.width, batch.tokens.shape[1]], dim=-1)
        chances = torch.cat([self.vocabulary(self.dropout(read)), copies], dim=-1).softmax(dim=-1)
        return self.mixed(chances[..., : self.size], chances[..., self.size :], batch)
