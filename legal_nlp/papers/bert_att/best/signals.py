"""Not in the paper: what BERT_Att's embeddings cannot tell it, since question and passage are encoded apart."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.papers.batching import Ids, pad
from legal_nlp.papers.bert_att.features import PassageBatch

RANKS = 5  # later documents share the last one's vector
SCALE = 8  # so that vectors that start at zero count beside the encoder's states within a hundred steps


def match_levels(question: Ids, passage: Ids) -> Ids:
    """Return 2 for each passage token that is in a pair of the question's, 1 if it is there alone, and else 0."""
    same = passage[:, None] == question[None]
    starts_pair = (same[:-1, :-1] & same[1:, 1:]).any(axis=1)
    return same.any(axis=1).astype(np.int64) + (np.r_[starts_pair, False] | np.r_[False, starts_pair])


class PassageSignals(nn.Module):
    """Vectors for the rank of a passage's document, and for the words that the passage shares with its question."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ranks, self.matches = nn.Parameter(torch.zeros(RANKS, width)), nn.Parameter(torch.zeros(3, width))

    def forward(self, batch: PassageBatch) -> Tensor:
        """Return what is added to E_p: (passages, T, width)."""
        ranks = torch.tensor([min(passage.document, RANKS - 1) for e in batch.examples for passage in e.passages])
        levels = pad([match_levels(e.question, tokens.ids) for e in batch.examples for tokens in e.tokens])
        ranks, levels = (indices.to(self.ranks.device, non_blocking=True) for indices in (ranks, levels))
        return SCALE * (F.embedding(ranks, self.ranks)[:, None] + F.embedding(levels, self.matches))
