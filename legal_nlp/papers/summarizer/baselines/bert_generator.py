"""Table 5's BERT: the encoder itself generates, under UniLM's mask."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from legal_nlp.nn import unilm
from legal_nlp.papers.summarizer.features import SourceBatch, to_device
from legal_nlp.papers.summarizer.generation import DecoderCache, GeneratorNetwork, TokenEmbedding


class BertGeneratorNetwork(GeneratorNetwork):
    """BERT as a generator. The summary's positions start from zero, so that it takes none of the source's room."""

    def __init__(self, embedding: TokenEmbedding, output_layer: Callable[[Tensor], Tensor]) -> None:
        super().__init__(embedding)
        self.output_layer, width = output_layer, embedding.encoder.width
        self.head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width))

    def encode_source(self, batch: SourceBatch, cache: Path | None) -> unilm.Cache:
        tokens = self.embedding.in_vocabulary(batch.tokens)
        return unilm.encode(self.embedding.encoder, tokens, torch.zeros_like(tokens), batch.mask)[1]

    def decode_teacher_forced(self, memory: unilm.Cache, inputs: Tensor) -> Tensor:
        tokens, ones = self.embedding.in_vocabulary(inputs), torch.ones_like(inputs)
        return unilm.encode(self.embedding.encoder, tokens, ones, ones.bool(), memory, 0)[0]

    def decode_step(self, memory: unilm.Cache, tokens: Tensor, past: DecoderCache) -> tuple[Tensor, Tensor]:
        caches = [memory]
        if any(lengths := past.lengths):
            generated, mask = past.keys_values(lengths)
            caches.append(unilm.Cache(mask, list(generated)))
        ids, positions = self.embedding.in_vocabulary(tokens)[:, None], to_device(lengths, tokens.device)[:, None]
        return unilm.step(self.embedding.encoder, ids, positions, caches)

    def logits(self, features: Tensor) -> Tensor:
        return self.output_layer(self.head(features))

    def log_probs(self, features: Tensor, batch: SourceBatch) -> Tensor:
        return self.embedding.with_extended_ids(self.logits(features).log_softmax(dim=-1), batch)
