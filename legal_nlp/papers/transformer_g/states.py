"""The paper's C: the encoder's states for a batch."""

import torch
from torch import Tensor, nn

from legal_nlp.nn.attention import Packing
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.transformer_g.batch import GraphBatch
from legal_nlp.papers.transformer_g.windows import MARKS


class Inputs(nn.Module):
    """What is added to the word embeddings. At zero, it starts with no effect."""

    def __init__(self, width: int, match_embedding: bool) -> None:
        super().__init__()
        self.marks = nn.Parameter(torch.zeros(MARKS, width))  # they make [Unknown], [YES] and [NO] of three [CLS]
        self.match = nn.Parameter(torch.zeros(width)) if match_embedding else None  # not in the paper

    def forward(self, encoder: Encoder, batch: GraphBatch, lower: Tensor | None = None) -> Tensor:
        """(batch, length, width). `lower` is the frozen layers' output, if it is already known."""
        extra = nn.functional.pad(self.marks, (0, 0, 0, batch.ids.shape[1] - MARKS)).expand(len(batch), -1, -1)
        if self.match is not None:
            extra = extra + batch.shared[..., None] * self.match
        if lower is not None:
            return encoder.upper(lower, Packing.of(batch.lengths, batch.ids), extra)
        return encoder(batch.ids, batch.segments, batch.lengths, extra).float()
