"""The organisers' baseline: linear heads for the span, the answer's type and each sentence, on the encoder."""

import math

import torch
from torch import Tensor, nn

from legal_nlp.nn.spans import span_log_probs
from legal_nlp.papers.transformer_g.features import GraphBatch
from legal_nlp.papers.transformer_g.model import SupportOutput, max_pool, packing_of, projection
from legal_nlp.papers.transformer_g.windows import KINDS


class OfficialNetwork(nn.Module):
    def __init__(self, encoder_width: int, width: int | None) -> None:
        super().__init__()
        self.narrow = projection(encoder_width, width)
        width = width or encoder_width
        self.kind = nn.Linear(width, len(KINDS))
        self.boundaries = nn.Linear(width, 2, bias=False)
        self.support = nn.Linear(width, 1)

    def forward(self, states: Tensor, batch: GraphBatch) -> SupportOutput:
        """Take the encoder's packed states: (tokens, width)."""
        text = self.narrow(states).float()
        packing = packing_of(batch.lengths, text.device)
        pooled = packing.pad(text).masked_fill(~packing.mask[..., None], -math.inf).max(dim=1).values
        sentences = max_pool(text, batch.members, batch.offsets)[batch.sentence_nodes]
        with torch.autocast(text.device.type, enabled=False):  # 16-bit logits would tie
            start, end = span_log_probs(packing.pad(self.boundaries(text)), batch.in_passage)
            return SupportOutput(self.kind(pooled).log_softmax(dim=-1), start, end, self.support(sentences)[:, 0])
