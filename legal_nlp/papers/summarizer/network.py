"""Sections 2.2 to 2.4: XNTL, an encoder under a Transformer-XL decoder, with YCN copy and a hierarchical softmax."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from legal_nlp.bounds import Count, Natural, Rate
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.states import EncoderStates
from legal_nlp.papers.network import check_length
from legal_nlp.papers.summarizer.decoding import Past
from legal_nlp.papers.summarizer.features import SourceBatch
from legal_nlp.papers.summarizer.generator import Generator
from legal_nlp.papers.summarizer.softmax import FlatSoftmax, HierarchicalSoftmax
from legal_nlp.papers.summarizer.transformer_xl import Memory, TransformerXl


class XntlNetwork(Generator):
    def __init__(
        self,
        encoder: Encoder,
        freeze_encoder: bool = False,
        width: Count = 768,
        layers: Count = 12,
        heads: Count = 12,
        dropout: Rate = 0.1,
        segment: Count = 128,
        memory: Natural = 256,
        ycn: bool = True,
        softmax: Literal["hierarchical", "flat"] = "hierarchical",
        **settings: Any,
    ) -> None:
        super().__init__(encoder, **settings)
        if width % heads:
            raise UserError(f"model.width={width} must be a multiple of model.heads={heads}.")
        check_length("source_length", self.source_length, encoder)
        self.states = EncoderStates(encoder, freeze_encoder)
        self.words = nn.Linear(encoder.get_input_embeddings().embedding_dim, width)
        self.decoder = TransformerXl(width, layers, heads, encoder.width, dropout, segment, memory)
        self.softmax = HierarchicalSoftmax(width, self.size) if softmax != "flat" else FlatSoftmax(width, self.size)
        self.tagger = nn.Linear(width, 3) if ycn else None  # equations 9 and 10

    def read_source(self, batch: SourceBatch) -> Memory:
        tokens = self.known(batch.tokens)
        states = self.states(tokens, torch.zeros_like(tokens), batch.lengths, self.cache).split(batch.lengths)
        return self.decoder.read(pad_sequence(states, batch_first=True), batch.real)

    def teach(self, memory: Memory, inputs: Tensor) -> Tensor:
        return self.decoder(self.words(self.embed(inputs)).float(), memory)

    def advance(self, memory: Memory, tokens: Tensor, past: Past) -> tuple[Tensor, Tensor]:
        hidden = self.words(self.embed(tokens[:, None])).float()
        if any(counts := [length - self.decoder.first_seen(length) for length in past.lengths]):
            entries, real = past.last(counts)
            features, own = self.decoder.continued(hidden, entries.permute(2, 3, 0, 4, 1, 5), memory, real)
        else:
            features, own = self.decoder.continued(hidden, self.decoder.nothing(hidden), memory)
        return features[:, 0], own[..., 0, :].permute(2, 0, 1, 3, 4)

    def distribution(self, features: Tensor, batch: SourceBatch) -> Tensor:
        return self.with_further(self.softmax(features), batch)

    def tag_distribution(self, features: Tensor) -> Tensor | None:
        return None if self.tagger is None else self.tagger(features).log_softmax(dim=-1)
