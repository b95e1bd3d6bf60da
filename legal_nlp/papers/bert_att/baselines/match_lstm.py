"""Table 2's first baseline: "Machine Comprehension Using Match-LSTM and Answer Pointer", the boundary model."""

import torch
from torch import Tensor, nn

from legal_nlp.nn.recurrent import Lstm, reverse_padded
from legal_nlp.nn.spans import MASKED_LOGIT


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
        cells, (batch, _, width) = (self.ahead, self.back), passage.shape
        words = torch.stack([passage, reverse_padded(passage, in_passage)]).flatten(1, 2)
        of_word, of_attended = torch.stack([cell.weight_ih.T for cell in cells]).chunk(2, dim=1)
        biases = torch.stack([cell.bias_ih + cell.bias_hh for cell in cells])[:, None]
        # Side by side: the four gates' inputs, and the attention's query.
        inputs = torch.cat([torch.baddbmm(biases, words, of_word), self.of_passage(words)], dim=-1)
        of_state = torch.stack([torch.cat([cell.weight_hh, self.of_state.weight]).T for cell in cells])
        values = (question.flatten(0, 1) @ of_attended).view(2 * batch, -1, 4 * width)
        keys, padding = self.of_question(question).repeat(2, 1, 1), (~in_question * MASKED_LOGIT).repeat(2, 1)[:, None]
        score, states = self.score.weight.expand(2 * batch, 1, -1), []
        state, cell_state = passage.new_zeros(2, batch, width), passage.new_zeros(2 * batch, 1, width)
        for step_inputs in inputs.unflatten(1, (batch, -1)).unbind(2):
            gates, query = torch.baddbmm(step_inputs, state, of_state).view(2 * batch, 1, -1).split(4 * width, dim=-1)
            attention = torch.baddbmm(padding, score, (keys + query).tanh().mT).softmax(dim=-1)
            input_gate, forget_gate, update, output_gate = torch.baddbmm(gates, attention, values).chunk(4, dim=-1)
            cell_state = torch.addcmul(forget_gate.sigmoid() * cell_state, input_gate.sigmoid(), update.tanh())
            state = (output_gate.sigmoid() * cell_state.tanh()).view(2, batch, width)
            states.append(state)
        ahead, back = torch.stack(states, dim=2)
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
