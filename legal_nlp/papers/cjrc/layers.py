"""Section 1.1: the encoder, the answer type head, and the start and end heads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import span_log_probs
from legal_nlp.papers.cjrc.best.cues import CUES
from legal_nlp.papers.cjrc.features import KINDS, WindowBatch

CUE_SCALE = 8  # so that a few weights can go as far in one epoch as the encoder's many


class LogProbabilities(NamedTuple):
    kind: Tensor  # (batch, 4): the paper's a
    start: Tensor  # (batch, length): U_s
    end: Tensor  # (batch, length): U_e


def match_vector(width: int, wanted: bool) -> nn.Parameter | None:
    """Marks the tokens that question and passage share. Not in the paper; at zero, it starts with no effect."""
    return nn.Parameter(torch.zeros(width)) if wanted else None


def encode(encoder: Encoder, batch: WindowBatch, match: Tensor | None) -> Tensor:
    """The paper's O: (batch, length, width)."""
    extra = None if match is None else batch.shared[..., None] * match
    return encoder(batch.ids, batch.segments, batch.lengths, extra).float()


class ReaderHeads(nn.Module):
    """Every parameter of the reader outside its encoder."""

    def __init__(self, encoder: Encoder, match_embedding: bool, cues: bool = False) -> None:
        super().__init__()
        width = encoder.width
        self.kind = nn.Linear(width, len(KINDS))
        self.boundaries = nn.Linear(width, 2, bias=False)  # a bias would cancel in the softmax
        self.match = match_vector(encoder.embedding_size, match_embedding)
        self.cues = nn.Parameter(torch.zeros(CUES, len(KINDS))) if cues else None  # not in the paper

    def forward(self, encoder: Encoder, batch: WindowBatch) -> LogProbabilities:
        return self.on(encode(encoder, batch, self.match), batch.in_passage, batch.cues)

    def on(self, hidden: Tensor, in_passage: Tensor, cues: Tensor | None = None) -> LogProbabilities:
        with torch.autocast(hidden.device.type, enabled=False):  # 16-bit logits would tie
            # a = Softmax(D(h_CLS))
            logits = self.kind(hidden[:, 0])
            if self.cues is not None and cues is not None:
                logits = logits + CUE_SCALE * cues @ self.cues
            kind = logits.log_softmax(dim=-1)
            # U_s, U_e = Softmax(D({h_p1, ..., h_pm})): over the passage alone
            return LogProbabilities(kind, *span_log_probs(self.boundaries(hidden), in_passage))
