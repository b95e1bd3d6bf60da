"""Table 2's first baseline: "Machine Comprehension Using Match-LSTM and Answer Pointer", the boundary model."""

from typing import Any

import torch
from torch import Tensor, nn

from legal_nlp.bounds import Count, Rate
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.recurrent import Lstm, reversed_rows
from legal_nlp.nn.spans import OUTSIDE
from legal_nlp.papers.bert_att.features import PassageBatch
from legal_nlp.papers.bert_att.reader import PointerReader


class MatchLayer(nn.Module):
    """At each word of the passage, attention to the question that depends on what has been matched so far."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_question, self.of_passage = nn.Linear(width, width, bias=False), nn.Linear(width, width)  # W^q, W^p
        self.of_state, self.score = nn.Linear(width, width, bias=False), nn.Linear(width, 1, bias=False)  # W^r, w
        self.ahead, self.back = nn.LSTMCell(2 * width, width), nn.LSTMCell(2 * width, width)

    def _read(self, cell: nn.LSTMCell, passage: Tensor, question: Tensor, in_question: Tensor) -> Tensor:
        keys, padding = self.of_question(question), ~in_question[:, None] * OUTSIDE
        state = memory = torch.zeros_like(passage[:, 0])
        states = []
        for word, query in zip(passage.unbind(1), self.of_passage(passage).unbind(1), strict=True):
            scores = self.score((keys + (query + self.of_state(state))[:, None]).tanh()).mT + padding
            attended = (scores.softmax(dim=-1) @ question)[:, 0]
            state, memory = cell(torch.cat([word, attended], dim=-1), (state, memory))
            states.append(state)
        return torch.stack(states, dim=1)

    def forward(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> Tensor:
        """H^p (batch, T, width) and H^q (batch, J, width) -> H^r (batch, T, 2 * width)"""
        ahead = self._read(self.ahead, passage, question, in_question)
        back = self._read(self.back, reversed_rows(passage, in_passage), question, in_question)
        return torch.cat([ahead, reversed_rows(back, in_passage)], dim=-1)


class AnswerPointer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_match, self.of_state = nn.Linear(2 * width, width, bias=False), nn.Linear(width, width)  # V, W^a
        self.score, self.cell = nn.Linear(width, 1, bias=False), nn.LSTMCell(2 * width, width)  # v
        # Only the state tells the two steps apart. If it starts small, both learn to point at the same two places.
        self.initial = nn.Parameter(3 * torch.randn(2, width))

    def forward(self, matched: Tensor, real: Tensor) -> Tensor:
        """H^r -> (batch, T, 2). The end is chosen in the light of the start."""
        keys = self.of_match(matched)
        state, memory = self.initial[:, None].expand(-1, len(matched), -1)
        start = self.score((keys + self.of_state(state)[:, None]).tanh())
        chances = start.masked_fill(~real[..., None], OUTSIDE).softmax(dim=1)  # β
        state, _ = self.cell((chances * matched).sum(dim=1), (state, memory))
        return torch.cat([start, self.score((keys + self.of_state(state)[:, None]).tanh())], dim=-1)


class MatchLstmNetwork(PointerReader):
    def __init__(self, encoder: Encoder, width: Count = 150, dropout: Rate = 0.1, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.of_passage, self.of_question = (Lstm(encoder.width, width, dropout) for _ in range(2))
        self.match, self.pointer = MatchLayer(width), AnswerPointer(width)

    def forward(self, batch: PassageBatch) -> Tensor:
        passage, question = self.embed(batch)
        passage, question = self.of_passage(passage, batch.in_passage), self.of_question(question, batch.in_question)
        with torch.autocast(passage.device.type, enabled=False):  # small products gain nothing from 16 bits
            return self.pointer(self.match(passage, question, batch.in_passage, batch.in_question), batch.in_passage)
