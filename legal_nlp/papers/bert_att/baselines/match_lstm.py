"""Table 2's first baseline: "Machine Comprehension Using Match-LSTM and Answer Pointer", the boundary model."""

from typing import Any

import torch
from torch import Tensor, nn

from legal_nlp.bounds import Count, Rate
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.recurrent import Lstm, reverse_padded
from legal_nlp.nn.spans import MASKED_LOGIT
from legal_nlp.papers.bert_att.features import PassageBatch
from legal_nlp.papers.bert_att.reader import PointerReader


class MatchLayer(nn.Module):
    """At each word of the passage, attention to the question that depends on what has been matched so far."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_question, self.of_passage = nn.Linear(width, width, bias=False), nn.Linear(width, width)  # W^q, W^p
        self.of_state, self.score = nn.Linear(width, width, bias=False), nn.Linear(width, 1, bias=False)  # W^r, w
        self.ahead, self.back = nn.LSTMCell(2 * width, width), nn.LSTMCell(2 * width, width)

    def forward(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> Tensor:
        """H^p (batch, T, width) and H^q (batch, J, width) -> H^r (batch, T, 2 * width)

        The two directions are one batch, and all that does not depend on the state is computed before the loop.
        """
        cells, (batch, _, width) = (self.ahead, self.back), passage.shape
        words = torch.stack([passage, reverse_padded(passage, in_passage)]).flatten(1, 2)
        of_word, of_attended = torch.stack([cell.weight_ih.T for cell in cells]).chunk(2, dim=1)
        biases = torch.stack([cell.bias_ih + cell.bias_hh for cell in cells])[:, None]
        # Side by side: the four gates' inputs, and the attention's query.
        given = torch.cat([torch.baddbmm(biases, words, of_word), self.of_passage(words)], dim=-1)
        of_state = torch.stack([torch.cat([cell.weight_hh, self.of_state.weight]).T for cell in cells])
        values = (question.flatten(0, 1) @ of_attended).view(2 * batch, -1, 4 * width)
        keys, padding = self.of_question(question).repeat(2, 1, 1), (~in_question * MASKED_LOGIT).repeat(2, 1)[:, None]
        score, states = self.score.weight.expand(2 * batch, 1, -1), []
        state, memory = passage.new_zeros(2, batch, width), passage.new_zeros(2 * batch, 1, width)
        for own in given.unflatten(1, (batch, -1)).unbind(2):
            gates, query = torch.baddbmm(own, state, of_state).view(2 * batch, 1, -1).split(4 * width, dim=-1)
            attention = torch.baddbmm(padding, score, (keys + query).tanh().mT).softmax(dim=-1)
            write, keep, new, show = torch.baddbmm(gates, attention, values).chunk(4, dim=-1)
            memory = torch.addcmul(keep.sigmoid() * memory, write.sigmoid(), new.tanh())
            states.append(state := (show.sigmoid() * memory.tanh()).view(2, batch, width))
        ahead, back = torch.stack(states, dim=2)
        return torch.cat([ahead, reverse_padded(back, in_passage)], dim=-1)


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
        chances = start.masked_fill(~real[..., None], MASKED_LOGIT).softmax(dim=1)  # β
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
