"""The organisers' baseline: linear heads for the span, the answer's type and each sentence, on the encoder."""

import math
from typing import Any

from torch import nn

from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import span_log_probs
from legal_nlp.papers.transformer_g.decoding import Output
from legal_nlp.papers.transformer_g.features import GraphBatch
from legal_nlp.papers.transformer_g.layers import max_pool, packing_of
from legal_nlp.papers.transformer_g.reader import SupportReader, in_float32
from legal_nlp.papers.transformer_g.windows import KINDS


class OfficialNetwork(SupportReader):
    def __init__(self, encoder: Encoder, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.kind = nn.Linear(self.width, len(KINDS))
        self.boundaries = nn.Linear(self.width, 2, bias=False)
        self.support = nn.Linear(self.width, 1)

    def forward(self, batch: GraphBatch) -> Output:
        """With logits for the support."""
        text = self.text(batch).float()
        packing = packing_of(batch.lengths, text.device)
        whole = packing.pad(text).masked_fill(~packing.mask[..., None], -math.inf).max(dim=1).values
        sentences = max_pool(text, batch.members, batch.offsets)[batch.sentence_nodes]
        with in_float32(text):
            start, end = span_log_probs(packing.pad(self.boundaries(text)), batch.in_passage)
            return Output(self.kind(whole).log_softmax(dim=-1), start, end, self.support(sentences)[:, 0])

    def probabilities(self, batch: GraphBatch) -> Output:
        output = self(batch)
        return output._replace(support=output.support.sigmoid())
