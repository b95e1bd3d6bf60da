"""Match-LSTM's loop over a passage's words, with its backward pass written out.

A word's operations are so small that their number decides the time. Autograd would take thirty for each word. Here
all that does not depend on the next word's gradient is computed for all words at once, which leaves eight.

A row is one passage in one direction, so there are 2 * batch rows.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class _Step(NamedTuple):
    """What one word leaves for the backward pass."""

    attention: Tensor  # α: (rows, 1, J)
    gates: Tensor  # (rows, 1, 4 * width): the sigmoid of each gate's input, in nn.LSTMCell's order
    update: Tensor  # (rows, 1, width): the tanh of the third, whose sigmoid is not used
    cell: Tensor  # (rows, 1, width)


def _slopes(steps: _Step) -> tuple[Tensor, Tensor, Tensor]:
    """Return the derivatives of the state by the cell and by the output gate's input, and of the cell by the rest."""
    input_gate, forget_gate, _, output_gate = steps.gates.chunk(4, dim=-1)
    earlier_cell, squashed = torch.cat([torch.zeros_like(steps.cell[:1]), steps.cell[:-1]]), steps.cell.tanh()
    cell_by_gates = [
        steps.update * input_gate * (1 - input_gate),
        earlier_cell * forget_gate * (1 - forget_gate),
        input_gate * (1 - steps.update.square()),
    ]
    state_by_cell, state_by_gate = output_gate * (1 - squashed.square()), squashed * output_gate * (1 - output_gate)
    return state_by_cell, state_by_gate, torch.cat(cell_by_gates, dim=2)


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        of_state: Tensor,
        keys: Tensor,
        values: Tensor,
        score: Tensor,
        padding: Tensor,
        needs_grad: bool,
    ) -> Tensor:
        rows, _, width = keys.shape
        states, cell, steps = [inputs.new_zeros(2, rows // 2, width)], inputs.new_zeros(rows, 1, width), []
        matches = keys.new_empty(len(inputs) if needs_grad else 1, *keys.shape)  # G, which is too large to stack
        for word, match in zip(inputs, matches.expand(len(inputs), *keys.shape), strict=True):
            gates, query = torch.baddbmm(word, states[-1], of_state).view(rows, 1, -1).split(4 * width, dim=-1)
            torch.add(keys, query, out=match).tanh_()
            attention = torch.addmv(padding.flatten(), match.flatten(0, 1), score).view(rows, 1, -1).softmax(dim=-1)
            gates = torch.baddbmm(gates, attention, values)
            update, gates = gates[..., 2 * width : 3 * width].tanh(), gates.sigmoid()
            input_gate, forget_gate, _, output_gate = gates.chunk(4, dim=-1)
            cell = torch.addcmul(forget_gate * cell, input_gate, update)
            states.append((output_gate * cell.tanh()).view_as(states[0]))
            if needs_grad:
                steps.append(_Step(attention, gates, update, cell))
        stacked_steps = map(torch.stack, zip(*steps, strict=True))
        ctx.save_for_backward(torch.stack(states[:-1]), of_state, values, score, matches, *stacked_steps)
        return torch.stack(states[1:])

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor, None, None]:
        earlier_states, of_state, values, score, matches, *saved = ctx.saved_tensors
        steps = _Step(*saved)  # each with a first dimension of T
        length, rows, _, width = steps.cell.shape
        with torch.autocast(d_states.device.type, enabled=False):
            state_by_cell, state_by_gate, cell_by_gates = _slopes(steps)
            forget_gate = steps.gates[..., width : 2 * width]
            score_by_query = matches.square().sub_(1).mul_(-score)  # w (1 - G²)

            d_inputs = d_states.new_zeros(length + 1, rows, 5, width)  # the word after the last has no gradient
            by_direction = d_inputs.view(length + 1, 2, -1, 5 * width)
            d_gates = d_inputs.view(length + 1, rows, 1, 5 * width)[..., : 4 * width]
            d_cell, d_scores_by_word = d_states.new_zeros(rows, 1, width), []
            for t in reversed(range(length)):
                d_state = torch.baddbmm(d_states[t], by_direction[t + 1], of_state.mT).view_as(d_cell)
                d_cell.addcmul_(d_state, state_by_cell[t])
                torch.mul(d_cell, cell_by_gates[t], out=d_inputs[t, :, :3])
                torch.mul(d_state, state_by_gate[t], out=d_inputs[t, :, 3:4])
                d_scores = torch._softmax_backward_data(d_gates[t] @ values.mT, steps.attention[t], -1, d_cell.dtype)
                torch.bmm(d_scores, score_by_query[t], out=d_inputs[t, :, 4:])
                d_cell *= forget_gate[t]
                d_scores_by_word.append(d_scores)

            d_scores = torch.stack(d_scores_by_word[::-1])
            d_of_state = torch.einsum("tdbw,tdbg->dwg", earlier_states, by_direction[:-1])
            d_keys = score_by_query.mul_(d_scores.mT).sum(dim=0)
            d_values = torch.einsum("trij,trig->rjg", steps.attention, d_gates[:-1])
            d_score = d_scores.flatten() @ matches.flatten(0, 2)
        return by_direction[:-1], d_of_state, d_keys, d_values, d_score, None, None


def match_states(
    inputs: Tensor, of_state: Tensor, keys: Tensor, values: Tensor, score: Tensor, padding: Tensor
) -> Tensor:
    """Return the state after each word in both directions: (T, 2, batch, width).

    Args:
        inputs: Each word's part of the four gates' inputs and of the attention's query, (T, 2, batch, 5 * width).
        of_state: The weights that give the state's part of the same, (2, width, 5 * width).
        keys: W^q H^q, (rows, J, width).
        values: Each question word's part of the gates' inputs, (rows, J, 4 * width).
        score: w, (width,).
        padding: What is added to the question words' scores, (rows, J).
    """
    tensors = inputs, of_state, keys, values, score
    needs_grad = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)
    return _Recurrence.apply(*tensors, padding.to(keys.dtype), needs_grad)
