"""The organisers' baseline: linear heads for the span, the answer's type and each sentence, on the encoder."""

import math
from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.optimization import Optimization
from legal_nlp.nn.spans import IGNORED, pointers
from legal_nlp.papers.transformer_g.batch import GraphBatch
from legal_nlp.papers.transformer_g.decoding import Output
from legal_nlp.papers.transformer_g.graph import Node
from legal_nlp.papers.transformer_g.layers import max_pool, packing_of
from legal_nlp.papers.transformer_g.module import SupportReader, in_float32
from legal_nlp.papers.transformer_g.windows import KINDS


class OfficialBaseline(SupportReader):
    def __init__(self, encoder: Encoder, optimization: Optimization | None = None, **settings: Any) -> None:
        super().__init__(encoder, optimization, **settings)
        self.kind = nn.Linear(self.width, len(KINDS))
        self.boundaries = nn.Linear(self.width, 2, bias=False)
        self.support = nn.Linear(self.width, 1)

    def forward(self, batch: GraphBatch) -> Output:
        """With logits for the support."""
        text = self.text(batch).float()
        packing = packing_of(batch.lengths, text.device)
        whole = packing.pad(text).masked_fill(~packing.real[..., None], -math.inf).max(dim=1).values
        sentences = max_pool(text, batch.members, batch.offsets)[batch.sentence_nodes]
        with in_float32(text):
            start, end = pointers(packing.pad(self.boundaries(text)), batch.in_passage)
            return Output(self.kind(whole).log_softmax(dim=-1), start, end, self.support(sentences)[:, 0])

    def loss(self, batch: GraphBatch) -> Tensor:
        *answer, logits = self(batch)
        kind, start, end = (F.nll_loss(*pair, reduction="sum") for pair in zip(answer, batch.targets.T, strict=True))
        targets, weights = batch.node_targets[batch.sentence_nodes], batch.node_weights[batch.sentence_nodes]
        support = F.binary_cross_entropy_with_logits(
            logits, (targets == Node.SUPPORT).float(), weights * (targets != IGNORED), reduction="sum"
        )
        return (kind + start + end + self.support_weight * support) / len(batch)

    def probabilities(self, batch: GraphBatch) -> Output:
        output = self(batch)
        return output._replace(support=output.support.sigmoid())
