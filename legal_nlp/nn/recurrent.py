"""LSTMs on which padding has no effect."""

import torch
from torch import Tensor, nn


def reverse_padded(sequences: Tensor, mask: Tensor) -> Tensor:
    """Reverse each row's real positions, and leave its padding on the right."""
    positions = torch.arange(mask.shape[1], device=mask.device)
    order = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)
    return sequences.gather(1, order[..., None].expand_as(sequences))


class Lstm(nn.Module):
    """A unidirectional LSTM of one layer."""

    def __init__(self, inputs: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.ahead = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, sequences: Tensor, mask: Tensor) -> Tensor:
        """Map (batch, length, inputs), padded on the right, to (batch, length, width), zero at padding."""
        with torch.autocast(sequences.device.type, enabled=False):
            return self.ahead(self.dropout(sequences.float()))[0] * mask[..., None]


class BiLstm(nn.Module):
    """A bidirectional layer made of two LSTMs, since a PackedSequence would take the CPU off its fused kernel."""

    def __init__(self, inputs: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.ahead = nn.LSTM(inputs, width, batch_first=True)
        self.back = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, sequences: Tensor, mask: Tensor) -> Tensor:
        """Map (batch, length, inputs), padded on the right, to (batch, length, 2 * width), zero at padding."""
        sequences = self.dropout(sequences.float())
        with torch.autocast(sequences.device.type, enabled=False):  # not every CPU has a 16-bit LSTM
            ahead, back = self.ahead(sequences)[0], self.back(reverse_padded(sequences, mask))[0]
        return torch.cat([ahead, reverse_padded(back, mask)], dim=-1) * mask[..., None]
