"""LSTMs on which padding has no effect."""

import torch
from torch import Tensor, nn


def reverse_padded(sequences: Tensor, real: Tensor) -> Tensor:
    """Each row's real positions in reverse, with its padding still on the right."""
    positions = torch.arange(real.shape[1], device=real.device)
    order = torch.where(real, real.sum(dim=1, keepdim=True) - 1 - positions, positions)
    return sequences.gather(1, order[..., None].expand_as(sequences))


class Lstm(nn.Module):
    """One layer that reads forwards alone."""

    def __init__(self, inputs: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.ahead = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, sequences: Tensor, real: Tensor) -> Tensor:
        """(batch, length, inputs), padded on the right -> (batch, length, width), zero at padding."""
        with torch.autocast(sequences.device.type, enabled=False):
            return self.ahead(self.dropout(sequences.float()))[0] * real[..., None]


class BiLstm(nn.Module):
    """One layer, as two one-way LSTMs: a PackedSequence would take the CPU off its fused kernel."""

    def __init__(self, inputs: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.ahead = nn.LSTM(inputs, width, batch_first=True)
        self.back = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, sequences: Tensor, real: Tensor) -> Tensor:
        """(batch, length, inputs), padded on the right -> (batch, length, 2 * width), zero at padding."""
        sequences = self.dropout(sequences.float())
        with torch.autocast(sequences.device.type, enabled=False):  # not every CPU has a 16-bit LSTM
            ahead, back = self.ahead(sequences)[0], self.back(reverse_padded(sequences, real))[0]
        return torch.cat([ahead, reverse_padded(back, real)], dim=-1) * real[..., None]
