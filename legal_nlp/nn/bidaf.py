"""The network of "Bidirectional Attention Flow for Machine Comprehension", above its word vectors."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from legal_nlp.nn.recurrent import BiLstm


def _masked(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min)


class AttentionFlow(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.similarity = nn.Parameter(torch.empty(3, width).uniform_(-(width**-0.5), width**-0.5))  # w

    def forward(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> Tensor:
        """Return G, (batch, T, 4 * width), from H, (batch, T, width), U, (batch, J, width), and their masks."""
        w_passage, w_question, w_product = self.similarity
        # S_tj = w · [h; u; h ∘ u], without building the (batch, T, J, 3 * width) tensor
        similarity = (passage @ w_passage)[..., None] + (question @ w_question)[:, None]
        similarity = _masked(similarity + (passage * w_product) @ question.mT, in_question[:, None])
        attended_question = similarity.softmax(dim=-1) @ (question * in_question[..., None])  # Ũ = a U
        attended_passage = _masked(similarity.amax(dim=-1), in_passage).softmax(dim=-1)[:, None] @ passage  # H̃ = b H
        parts = [passage, attended_question, passage * attended_question, passage * attended_passage]
        return torch.cat(parts, dim=-1) * in_passage[..., None]


class Highway(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, 2 * width)

    def forward(self, vectors: Tensor) -> Tensor:
        gate, update = self.linear(vectors).chunk(2, dim=-1)
        return vectors + gate.sigmoid() * (update.relu() - vectors)


class BidafOutput(NamedTuple):
    logits: Tensor  # (batch, T, 2): of the start and the end
    modelled: Tensor  # M: (batch, T, 2 * width)
    question: Tensor  # U: (batch, J, 2 * width)


class BidafLayers(nn.Module):
    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.projection = nn.Sequential(nn.LayerNorm(inputs), nn.Linear(inputs, width))
        self.highways = nn.Sequential(Highway(width), Highway(width))
        self.context = BiLstm(width, width, dropout)
        self.attention = AttentionFlow(2 * width)
        self.modelling = nn.ModuleList([BiLstm(8 * width, width, dropout), BiLstm(2 * width, width, dropout)])
        self.end_modelling = BiLstm(2 * width, width, dropout)
        self.start, self.end = (nn.Linear(10 * width, 1, bias=False) for _ in range(2))

    def flow(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> BidafOutput:
        """Run the layers above the highways, on vectors that have been through `projection` and `highways`."""
        question = self.context(question, in_question)  # U
        passage = self.context(passage, in_passage)  # H
        modelled = flow = self.attention(passage, question, in_passage, in_question).float()  # G
        for layer in self.modelling:
            modelled = layer(modelled, in_passage)  # M
        second = self.end_modelling(modelled, in_passage)  # M²
        with torch.autocast(flow.device.type, enabled=False):
            start, end = self.start(torch.cat([flow, modelled], dim=-1)), self.end(torch.cat([flow, second], dim=-1))
        return BidafOutput(torch.cat([start, end], dim=-1), modelled, question)
