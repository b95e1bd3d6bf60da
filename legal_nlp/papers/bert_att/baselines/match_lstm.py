"""Table 2's first baseline: "Machine Comprehension Using Match-LSTM and Answer Pointer", the boundary model."""

import torch
from torch import Tensor, nn

from legal_nlp.nn.recurrent import Lstm, reverse_padded
from legal_nlp.nn.spans import MASKED_LOGIT
from legal_nlp.papers.bert_att.baselines.match_recurrence import match_states


class MatchLayer(nn.Module):
    """Attends to the question at each word of the passage, depending on what has been matched so far."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_question, self.of_passage = nn.Linear(width, width, bias=False), nn.Linear(width, width)  # W^q, W^p
        self.of_state, self.score = nn.Linear(width, width, bias=False), nn.Linear(width, 1, bias=False)  # W^r, w
        self.ahead, self.back = nn.LSTMCell(2 * width, width), nn.LSTMCell(2 * width, width)

    def forward(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> Tensor:
        """H^p (batch, T, width) and H^q (batch, J, width) -> H^r (batch, T, 2 * width)

        The two directions are one batch, and all that does not depend on the state is computed before the loop.
        """
        cells, (batch, length, width) = (self.ahead, self.back), passage.shape
        words = torch.stack([passage, reverse_padded(passage, in_passage)]).transpose(1, 2).flatten(1, 2)
        of_word, of_attended = torch.stack([cell.weight_ih.T for cell in cells]).chunk(2, dim=1)
        biases = torch.stack([cell.bias_ih + cell.bias_hh for cell in cells])[:, None]
        inputs = torch.cat([torch.baddbmm(biases, words, of_word), self.of_passage(words)], dim=-1)
        states = match_states(
            inputs=inputs.unflatten(1, (length, batch)).transpose(0, 1),
            of_state=torch.stack([torch.cat([cell.weight_hh, self.of_state.weight]).T for cell in cells]),
            keys=self.of_question(question).repeat(2, 1, 1),
            values=(question.flatten(0, 1) @ of_attended).view(2 * batch, -1, 4 * width),
            score=self.score.weight[0],
            padding=(~in_question * MASKED_LOGIT).repeat(2, 1),
        )
        ahead, back = states.permute(1, 2, 0, 3)
        return torch.cat([ahead, reverse_padded(back, in_passage)], dim=-1)


class AnswerPointer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_match, self.of_state = nn.Linear(2 * width, width, bias=False), nn.Linear(width, width)  # V, W^a
        self.score, self.cell = nn.Linear(width, 1, bias=False), nn.LSTMCell(2 * width, width)  # v
        # Only the state tells the two steps apart. If it starts small, both learn to point at the same two places.
        self.initial = nn.Parameter(3 * torch.randn(2, width))

    def forward(self, matched: Tensor, mask: Tensor) -> Tensor:
        """H^r -> (batch, T, 2). The end is chosen in the light of the start."""
        keys = self.of_match(matched)
        state, cell_state = self.initial[:, None].expand(-1, len(matched), -1)
        start = self.score((keys + self.of_state(state)[:, None]).tanh())
        probs = start.masked_fill(~mask[..., None], MASKED_LOGIT).softmax(dim=1)  # β
        state, _ = self.cell((probs * matched).sum(dim=1), (state, cell_state))
        return torch.cat([start, self.score((keys + self.of_state(state)[:, None]).tanh())], dim=-1)


class MatchLstmNetwork(nn.Module):
    """From a passage's and a question's embeddings to the (passages, T, 2) logits of the start and the end."""

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.of_passage, self.of_question = Lstm(inputs, width, dropout), Lstm(inputs, width, dropout)
        self.match, self.pointer = MatchLayer(width), AnswerPointer(width)

    def forward(self, passage: Tensor, question: Tensor, in_passage: Tensor, in_question: Tensor) -> Tensor:
        passage, question = self.of_passage(passage, in_passage), self.of_question(question, in_question)
        with torch.autocast(passage.device.type, enabled=False):  # small products gain nothing from 16 bits
            return self.pointer(self.match(passage, question, in_passage, in_question), in_passage)
