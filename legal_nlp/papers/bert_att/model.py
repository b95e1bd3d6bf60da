"""BERT_Att: sections 1.2 to 1.5, above the embeddings of section 1.1."""

import torch
from torch import Tensor, nn

from legal_nlp.nn.bidaf import AttentionFlow
from legal_nlp.nn.recurrent import BiLstm, Lstm
from legal_nlp.nn.spans import MASKED_LOGIT


class Interaction(nn.Module):
    """Equations 7 to 13: G = [H; Ũ; H ∘ Ũ; H ∘ H̃], less the parts of a direction that is off."""

    def __init__(self, width: int, passage_to_question: bool, question_to_passage: bool) -> None:
        super().__init__()
        self.parts = [0]
        if passage_to_question:
            self.parts += [1, 2]
        if question_to_passage:
            self.parts += [3]
        self.attention = AttentionFlow(width) if len(self.parts) > 1 else None
        self.outputs = width * len(self.parts)

    def forward(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> Tensor:
        if self.attention is None:
            return passage
        parts = self.attention(passage, question, in_passage, in_question).chunk(4, dim=-1)
        return torch.cat([parts[part] for part in self.parts], dim=-1)


class SelfAttention(nn.Module):
    """Equations 14 to 16. The weights are scaled to average one, so that G′ does not shrink as a passage grows."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, width)  # W_w and b_w
        self.context = nn.Linear(width, 1, bias=False)  # u_w

    def forward(self, flow: Tensor, mask: Tensor) -> Tensor:
        """G (batch, T, width) -> G′, of the same shape"""
        scores = self.context(self.hidden(flow).tanh()).float().masked_fill(~mask[..., None], MASKED_LOGIT)
        return flow * scores.softmax(dim=1) * mask.sum(dim=1)[:, None, None]


class BertAttNetwork(nn.Module):
    """From the embeddings E_p and E_q to the (passages, T, 2) logits of the start and the end."""

    def __init__(
        self,
        inputs: int,
        width: int,
        dropout: float,
        bidirectional: bool,
        interaction: Interaction,
        self_attention: bool,
    ) -> None:
        super().__init__()
        self.context = BiLstm(inputs, width, dropout) if bidirectional else Lstm(inputs, 2 * width, dropout)
        self.interaction = interaction
        self.self_attention = SelfAttention(interaction.outputs) if self_attention else None
        self.first, self.second = BiLstm(interaction.outputs, width, dropout), BiLstm(2 * width, width, dropout)
        self.start, self.end = (nn.Linear(interaction.outputs + 2 * width, 1, bias=False) for _ in range(2))

    def forward(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> Tensor:
        passage, question = self.context(passage, in_passage), self.context(question, in_question)  # H and U
        flow = self.interaction(passage, question, in_passage, in_question).float()  # G
        if self.self_attention is not None:
            flow = self.self_attention(flow, in_passage)  # G′
        first = self.first(flow, in_passage)  # M¹
        second = self.second(first, in_passage)  # M²
        with torch.autocast(flow.device.type, enabled=False):  # equations 17 and 18, before their softmax
            start, end = self.start(torch.cat([flow, first], dim=-1)), self.end(torch.cat([flow, second], dim=-1))
        return torch.cat([start, end], dim=-1)
