"""Section 1.1: the answer type head, and the start and end heads, on the encoder's output."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from legal_nlp.data.cjrc import Kind
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import span_log_probs
from legal_nlp.papers.cjrc.features import KINDS, WindowBatch

SPAN_BIAS = 4.0  # a logit, by which a span has 95%


class ReaderOutput(NamedTuple):
    """The reader's log-probabilities."""

    kind: Tensor  # (batch, 4): the paper's a, in the order of KINDS
    start: Tensor  # (batch, length): U_s
    end: Tensor  # (batch, length): U_e


def match_vector(width: int, wanted: bool) -> nn.Parameter | None:
    """Return the embedding of tokens that question and passage share. It is not in the paper, and starts at zero."""
    return nn.Parameter(torch.zeros(width)) if wanted else None


def match_embeddings(shared: Tensor, match: Tensor | None) -> Tensor | None:
    """Return what the encoder adds at each token: the match vector where question and passage share it."""
    return None if match is None else shared[..., None] * match


def encode(encoder: Encoder, batch: WindowBatch, match: Tensor | None) -> Tensor:
    """Return the paper's O, the encoder's last hidden states: (batch, length, width)."""
    return encoder(batch.ids, batch.segments, batch.lengths, match_embeddings(batch.shared, match)).float()


class ReaderHeads(nn.Module):
    """Every parameter of the reader outside its encoder."""

    def __init__(self, width: int, embedding_size: int, match_embedding: bool) -> None:
        super().__init__()
        self.kind = nn.Linear(width, len(KINDS))
        self.boundaries = nn.Linear(width, 2, bias=False)  # a bias would cancel in the softmax
        self.match = match_vector(embedding_size, match_embedding)

    def type_logits(self, cls_state: Tensor, features: Tensor | None) -> Tensor:
        return self.kind(cls_state)

    def forward(self, hidden: Tensor, in_passage: Tensor, type_features: Tensor | None = None) -> ReaderOutput:
        with torch.autocast(hidden.device.type, enabled=False):  # 16-bit logits would tie
            # a = Softmax(D(h_CLS))
            kind = self.type_logits(hidden[:, 0], type_features).log_softmax(dim=-1)
            # U_s, U_e = Softmax(D({h_p1, ..., h_pm})): over the passage alone
            start, end = span_log_probs(self.boundaries(hidden), in_passage)
        return ReaderOutput(kind, start, end)

    def init_from_pointers(self, weight: Tensor) -> None:
        """Take the start and end weights of a reader with no type head. Until it is trained, it answers with a span."""
        self.boundaries.load_state_dict({"weight": weight})
        bias = torch.tensor([SPAN_BIAS * (kind is Kind.SPAN) for kind in KINDS])
        self.kind.load_state_dict({"weight": torch.zeros_like(self.kind.weight), "bias": bias})
