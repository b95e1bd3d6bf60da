"""Section 1.1: the encoder, the answer type head, and the start and end heads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.cjrc.windows import KINDS, WindowBatch

OUTSIDE = -1e4  # finite, so that a window with no passage has a softmax too


class LogProbabilities(NamedTuple):
    kind: Tensor  # (batch, 4): the paper's a
    start: Tensor  # (batch, length): U_s
    end: Tensor  # (batch, length): U_e


class ReaderHeads(nn.Module):
    """Every parameter of the reader outside its encoder."""

    def __init__(self, width: int, match_embedding: bool) -> None:
        super().__init__()
        self.kind = nn.Linear(width, len(KINDS))
        self.boundaries = nn.Linear(width, 2, bias=False)  # a bias would cancel in the softmax
        # Not in the paper. It starts at zero, so the encoder starts as it was pre-trained.
        self.match = nn.Parameter(torch.zeros(width)) if match_embedding else None

    def forward(self, encoder: Encoder, batch: WindowBatch) -> LogProbabilities:
        extra = None if self.match is None else batch.shared[..., None] * self.match
        hidden = encoder(batch.ids, batch.segments, batch.lengths, extra).float()  # the paper's O
        with torch.autocast(hidden.device.type, enabled=False):  # 16-bit logits would tie
            # a = Softmax(D(h_CLS))
            kind = self.kind(hidden[:, 0]).log_softmax(dim=-1)
            # U_s, U_e = Softmax(D({h_p1, ..., h_pm})): over the passage alone
            logits = self.boundaries(hidden).masked_fill(~batch.in_passage[..., None], OUTSIDE)
            start, end = logits.log_softmax(dim=1).unbind(dim=-1)
        return LogProbabilities(kind, start, end)
