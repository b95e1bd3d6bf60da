"""The two-way attention of "Bidirectional Attention Flow for Machine Comprehension" (BiDAF)."""

import torch
from torch import Tensor, nn


def _masked(scores: Tensor, real: Tensor) -> Tensor:
    return scores.masked_fill(~real, torch.finfo(scores.dtype).min)


class AttentionFlow(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.similarity = nn.Parameter(torch.empty(3, width).uniform_(-(width**-0.5), width**-0.5))  # w

    def forward(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> Tensor:
        """H (batch, T, width) and U (batch, J, width), with their masks -> G (batch, T, 4 * width)"""
        of_passage, of_question, of_both = self.similarity
        # S_tj = w · [h; u; h ∘ u], without building the (batch, T, J, 3 * width) tensor
        similarity = (passage @ of_passage)[..., None] + (question @ of_question)[:, None]
        similarity = _masked(similarity + (passage * of_both) @ question.mT, in_question[:, None])
        attended_question = similarity.softmax(dim=-1) @ (question * in_question[..., None])  # Ũ
        attended_passage = _masked(similarity.amax(dim=-1), in_passage).softmax(dim=-1)[:, None] @ passage  # H̃
        parts = [passage, attended_question, passage * attended_question, passage * attended_passage]
        return torch.cat(parts, dim=-1) * in_passage[..., None]
