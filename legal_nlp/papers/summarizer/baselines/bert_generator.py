"""Table 5's BERT: the encoder itself writes, under UniLM's mask."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.errors import UserError
from legal_nlp.nn import unilm
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.network import check_length
from legal_nlp.papers.summarizer.decoding import Past
from legal_nlp.papers.summarizer.features import SourceBatch
from legal_nlp.papers.summarizer.generator import Generator


class BertGeneratorNetwork(Generator):
    """The summary's positions start again from zero, so that it takes none of the source's room."""

    def __init__(self, encoder: Encoder, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        if not encoder.is_bert or encoder.is_static:
            raise UserError(
                "baseline=bert_generator needs a BERT with layers. "
                f"Choose another encoder than this {type(encoder.transformer).__name__}."
            )
        check_length("source_length", self.source_length, encoder)
        check_length("max_length", self.max_length, encoder)
        self.head = nn.Sequential(nn.Linear(encoder.width, encoder.width), nn.GELU(), nn.LayerNorm(encoder.width))
        self.bias = nn.Parameter(torch.zeros(self.size))

    def _continued(self, cache: unilm.Cache, tokens: Tensor, position: int | Tensor) -> tuple[Tensor, unilm.Cache]:
        ones = torch.ones_like(tokens)
        return unilm.encode(self.encoder, self.known(tokens), ones, ones.bool(), cache, position)

    def read_source(self, batch: SourceBatch) -> unilm.Cache:
        tokens = self.known(batch.tokens)
        return unilm.encode(self.encoder, tokens, torch.zeros_like(tokens), batch.real)[1]

    def teach(self, memory: unilm.Cache, inputs: Tensor) -> Tensor:
        return self._continued(memory, inputs, 0)[0]

    def advance(self, memory: unilm.Cache, tokens: Tensor, past: Past) -> tuple[Tensor, Tensor]:
        if any(lengths := past.lengths):
            entries, real = past.last(lengths)
            pairs = zip(memory.keys_values, entries.permute(2, 3, 0, 4, 1, 5), strict=True)
            memory = unilm.Cache(torch.cat([memory.real, real], dim=1), [torch.cat(pair, dim=3) for pair in pairs])
        features, cache = self._continued(memory, tokens[:, None], tokens.new_tensor(lengths)[:, None])
        return features[:, 0], torch.stack([layer[..., -1, :] for layer in cache.keys_values]).permute(2, 0, 1, 3, 4)

    def distribution(self, features: Tensor, batch: SourceBatch) -> Tensor:
        logits = F.linear(self.head(features), self.encoder.get_input_embeddings().weight[: self.size], self.bias)
        return self.with_further(logits.log_softmax(dim=-1), batch)
