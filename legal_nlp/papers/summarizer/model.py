"""The paper's two networks: BERTSUM's sentence scorer (section 2.1), and XNTL (sections 2.2 to 2.4)."""

from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from legal_nlp.nn.states import EncoderStates
from legal_nlp.papers.summarizer.features import SourceBatch
from legal_nlp.papers.summarizer.generation import DecoderCache, GeneratorNetwork, TokenEmbedding
from legal_nlp.papers.summarizer.softmax import FlatSoftmax, HierarchicalSoftmax
from legal_nlp.papers.summarizer.transformer_xl import SourceMemory, TransformerXl


class LayerNormLstm(nn.Module):
    """Equations 1 to 3: an LSTM with layer normalisation on its input, its state and its memory cell."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.of_input = nn.Sequential(nn.Linear(inputs, 4 * width, bias=False), nn.LayerNorm(4 * width))
        self.of_state = nn.Sequential(nn.Linear(width, 4 * width, bias=False), nn.LayerNorm(4 * width, bias=False))
        self.of_memory, self.width = nn.LayerNorm(width), width

    def forward(self, vectors: Tensor) -> Tensor:
        """T (batch, sentences, inputs) -> H (batch, sentences, width)"""
        state = memory = vectors.new_zeros(len(vectors), self.width)
        states = []
        for inputs in self.of_input(vectors).unbind(1):
            forget, admit, emit, update = (self.of_state(state) + inputs).chunk(4, dim=-1)
            memory = forget.sigmoid() * memory + admit.sigmoid() * update.tanh()
            state = emit.sigmoid() * self.of_memory(memory).tanh()
            states.append(state)
        return torch.stack(states, dim=1)


class BertsumNetwork(nn.Module):
    """Scores a judgment's sentences from their vectors. The LSTM reads only forwards, so padding has no effect."""

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout, self.lstm = nn.Dropout(dropout), LayerNormLstm(inputs, width)
        self.classifier = nn.Linear(width, 1)  # equation 4

    def forward(self, vectors: Tensor) -> Tensor:
        """T (batch, sentences, inputs) -> (batch, sentences) logits"""
        with torch.autocast(vectors.device.type, enabled=False):
            return self.classifier(self.lstm(self.dropout(vectors)))[..., 0]


class XntlNetwork(GeneratorNetwork):
    """A Transformer-XL decoder on the encoder's states, with the YCN tagger and a hierarchical softmax."""

    def __init__(
        self,
        embedding: TokenEmbedding,
        states: EncoderStates,
        decoder_width: int,
        layers: int,
        heads: int,
        dropout: float,
        segment: int,
        memory: int,
        ycn: bool,
        softmax: Literal["hierarchical", "flat"],
    ) -> None:
        super().__init__(embedding)
        self.states, self.words = states, nn.Linear(embedding.width, decoder_width)
        self.decoder = TransformerXl(decoder_width, layers, heads, states.encoder.width, dropout, segment, memory)
        output_layer = FlatSoftmax if softmax == "flat" else HierarchicalSoftmax
        self.softmax = output_layer(decoder_width, embedding.size)
        self.tagger = nn.Linear(decoder_width, 3) if ycn else None  # equations 9 and 10

    def encode_source(self, batch: SourceBatch, cache: Path | None) -> SourceMemory:
        tokens = self.embedding.in_vocabulary(batch.tokens)
        states = self.states(tokens, torch.zeros_like(tokens), batch.lengths, cache).split(batch.lengths)
        return self.decoder.project_source(pad_sequence(states, batch_first=True), batch.mask)

    def decode_teacher_forced(self, memory: SourceMemory, inputs: Tensor) -> Tensor:
        return self.decoder(self.words(self.embedding(inputs)).float(), memory)

    def decode_step(self, memory: SourceMemory, tokens: Tensor, past: DecoderCache) -> tuple[Tensor, Tensor]:
        hidden = self.words(self.embedding(tokens[:, None])).float()
        visible = [length - self.decoder.first_visible(length) for length in past.lengths]
        if any(visible):
            keys_values, in_past = past.keys_values(visible)
        else:
            keys_values, in_past = self.decoder.empty_past(hidden), hidden.new_ones(len(hidden), 0, dtype=torch.bool)
        features, new = self.decoder.forward_segment(hidden, keys_values, in_past, memory)
        return features[:, 0], new[..., 0, :].permute(2, 0, 1, 3, 4)

    def log_probs(self, features: Tensor, batch: SourceBatch) -> Tensor:
        return self.embedding.with_extended_ids(self.softmax(features), batch)

    def tag_log_probs(self, features: Tensor) -> Tensor | None:
        return None if self.tagger is None else self.tagger(features).log_softmax(dim=-1)
