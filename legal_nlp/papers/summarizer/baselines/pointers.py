"""Table 5's recurrent baselines, which copy by pointing. Of the encoder they use the word embeddings alone."""

from abc import abstractmethod
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.nn.recurrent import BiLstm
from legal_nlp.nn.spans import MASKED_LOGIT
from legal_nlp.papers.summarizer.baselines.step_matrix import StepMatrix
from legal_nlp.papers.summarizer.features import SourceBatch
from legal_nlp.papers.summarizer.generation import DecoderCache, GeneratorNetwork, TokenEmbedding

TINY = 1e-12


class RecurrentMemory(NamedTuple):
    tokens: Tensor  # (batch, S)
    padding: Tensor  # (batch, S): added to scores
    attend: StepMatrix  # the source's states, which take (batch, S) weights to a (batch, 2 * width) context
    scorers: list[StepMatrix]  # the source's keys, each of which takes a (batch, width) query to (batch, S) scores
    first: Tensor  # (batch, state): the decoder's state before its first token

    def rows(self, index: Tensor) -> "RecurrentMemory":
        attend, scorers = self.attend.rows(index), [scorer.rows(index) for scorer in self.scorers]
        return RecurrentMemory(self.tokens[index], self.padding[index], attend, scorers, self.first[index])


class RecurrentNetwork(GeneratorNetwork):
    """A Bi-LSTM over the source, and an LSTM cell that generates. Attention is bilinear."""

    def __init__(self, embedding: TokenEmbedding, width: int, dropout: float) -> None:
        super().__init__(embedding)
        self.width, self.inputs, self.dropout = width, embedding.width, nn.Dropout(dropout)
        self.reader, self.bridge = BiLstm(self.inputs, width, dropout), nn.Linear(2 * width, 2 * width)
        self.attention = nn.Linear(2 * width, width, bias=False)
        self.vocabulary = nn.Sequential(nn.Linear(3 * width, width), nn.Linear(width, self.embedding.size))

    @abstractmethod
    def step(self, memory: RecurrentMemory, tokens: Tensor, words: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Return the features, which end with a value for each source position, and the next state."""

    def keys(self, states: Tensor) -> list[Tensor]:
        """Return the source's (batch, S, width) keys for each attention."""
        return [self.attention(states)]

    def encode_source(self, batch: SourceBatch, cache: Path | None) -> RecurrentMemory:
        states = self.reader(self.embedding(batch.tokens), batch.mask)
        with torch.autocast(states.device.type, enabled=False):
            first = self.bridge(states.sum(dim=1) / batch.mask.sum(dim=1, keepdim=True)).tanh()
            scorers = [StepMatrix(keys.mT) for keys in self.keys(states)]
        return RecurrentMemory(batch.tokens, ~batch.mask * MASKED_LOGIT, StepMatrix(states), scorers, first)

    def decode_teacher_forced(self, memory: RecurrentMemory, inputs: Tensor) -> Tensor:
        state, features = memory.first, []
        with torch.autocast(inputs.device.type, enabled=False):  # small products gain nothing from 16 bits
            for tokens, words in zip(inputs.unbind(1), self.dropout(self.embedding(inputs)).unbind(1), strict=True):
                step_features, state = self.step(memory, tokens, words, state)
                features.append(step_features)
        return torch.stack(features, dim=1)

    def decode_step(self, memory: RecurrentMemory, tokens: Tensor, past: DecoderCache) -> tuple[Tensor, Tensor]:
        state = past.latest() if any(past.lengths) else memory.first  # all begin together
        with torch.autocast(tokens.device.type, enabled=False):
            return self.step(memory, tokens, self.embedding(tokens), state)

    def mix(self, generated: Tensor, copied: Tensor, batch: SourceBatch) -> Tensor:
        """Return the log of each token's probability of being generated plus that of its being copied."""
        positions = batch.tokens[:, None].expand_as(copied)
        return (F.pad(generated, (0, batch.extended_ids)).scatter_add(-1, positions, copied) + TINY).log()


class PointerGeneratorNetwork(RecurrentNetwork):
    """As in "Get To The Point: Summarization with Pointer-Generator Networks", without coverage."""

    def __init__(self, embedding: TokenEmbedding, width: int, dropout: float) -> None:
        super().__init__(embedding, width, dropout)
        self.cell = nn.LSTMCell(self.inputs + 2 * self.width, self.width)
        self.switch = nn.Linear(self.inputs + 3 * self.width, 1)  # p_gen

    def step(self, memory: RecurrentMemory, tokens: Tensor, words: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        state = F.pad(state, (0, 4 * self.width - state.shape[1]))  # the first has no context yet
        hidden, cell, context = state.split([self.width, self.width, 2 * self.width], dim=1)
        hidden, cell = self.cell(torch.cat([words, context], dim=1), (hidden, cell))
        (attention_scores,) = memory.scorers
        attention = (attention_scores(hidden) + memory.padding).softmax(dim=-1)
        context = memory.attend(attention)
        p_gen = self.switch(torch.cat([words, hidden, context], dim=1))
        return torch.cat([hidden, context, p_gen, attention], dim=1), torch.cat([hidden, cell, context], dim=1)

    def log_probs(self, features: Tensor, batch: SourceBatch) -> Tensor:
        state, p_gen, attention = features.split([3 * self.width, 1, batch.tokens.shape[1]], dim=-1)
        generated = self.vocabulary(self.dropout(state)).softmax(dim=-1)
        return self.mix(p_gen.sigmoid() * generated, (-p_gen).sigmoid() * attention, batch)


class CopyNetNetwork(RecurrentNetwork):
    """As in "Incorporating Copying Mechanism in Sequence-to-Sequence Learning": one softmax, and a selective read."""

    def __init__(self, embedding: TokenEmbedding, width: int, dropout: float) -> None:
        super().__init__(embedding, width, dropout)
        self.cell = nn.LSTMCell(self.inputs + 4 * self.width, self.width)
        self.copying = nn.Linear(2 * self.width, self.width)  # W_c

    def keys(self, states: Tensor) -> list[Tensor]:
        return [self.attention(states), self.copying(states).tanh()]

    def step(self, memory: RecurrentMemory, tokens: Tensor, words: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        (hidden, cell), (attention_scores, copy_scores) = state.chunk(2, dim=1), memory.scorers
        same = (memory.tokens == tokens[:, None]) & (memory.padding == 0)
        selected = memory.attend((copy_scores(hidden) + ~same * MASKED_LOGIT).softmax(dim=-1) * same)  # ζ
        context = memory.attend((attention_scores(hidden) + memory.padding).softmax(dim=-1))
        hidden, cell = self.cell(torch.cat([words, selected, context], dim=1), (hidden, cell))
        copies = copy_scores(hidden) + memory.padding  # ψ_c
        return torch.cat([hidden, context, copies], dim=1), torch.cat([hidden, cell], dim=1)

    def log_probs(self, features: Tensor, batch: SourceBatch) -> Tensor:
        state, copies = features.split([3 * self.width, batch.tokens.shape[1]], dim=-1)
        probs = torch.cat([self.vocabulary(self.dropout(state)), copies], dim=-1).softmax(dim=-1)
        return self.mix(probs[..., : self.embedding.size], probs[..., self.embedding.size :], batch)
