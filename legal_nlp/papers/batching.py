"""The base classes of a batch and a featuriser, and the order in which examples go into batches."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Ids = NDArray[np.int64]


@dataclass
class Batch:
    """A batch of examples. A subclass adds its tensors as fields, and only those move between devices."""

    lengths: list[int]
    # The DataModule sets these two for scoring.
    completes: Sequence[Any] = field(default=(), kw_only=True)  # the records whose last examples are in this batch
    is_filler: bool = field(default=False, kw_only=True)  # it repeats another rank's batch, and is not scored

    def __len__(self) -> int:
        return len(self.lengths)

    def _map(self, function: Callable[[Tensor], Tensor]) -> Self:
        batch = copy.copy(self)
        vars(batch).update({k: function(v) for k, v in vars(self).items() if isinstance(v, Tensor)})
        return batch

    def to(self, device: torch.device, non_blocking: bool = True) -> Self:
        return self._map(lambda tensor: tensor.to(device, non_blocking=non_blocking))

    def pin_memory(self) -> Self:
        return self._map(Tensor.pin_memory)


class Featurizer(ABC):
    """Turns records into examples, and examples into batches. A model and its DataModule share one."""

    @abstractmethod
    def prepare(self, records: Sequence[Any]) -> Sequence[Any]:
        """Return the examples to predict on. They depend on no label, and `len` gives each one's tokens."""

    @abstractmethod
    def collate(self, examples: Sequence[Any]) -> Batch:
        """Return the examples as one batch."""


def pad(rows: Sequence[NDArray[np.generic]], value: int = 0) -> Tensor:
    """Stack rows of different lengths into a (rows, longest) tensor, padded on the right."""
    padded = np.full((len(rows), max(map(len, rows))), value, dtype=rows[0].dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)


def padding_mask(lengths: Sequence[int]) -> Tensor:
    """Return a (rows, longest) mask that is false at padding."""
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


def shuffled(count: int, batch_size: int, seed: int, epoch: int) -> list[list[int]]:
    """Return an epoch's batches of indices. They depend on the seed and the epoch alone, so a fit can resume."""
    order = np.random.default_rng([seed, epoch]).permutation(count).tolist()
    return [order[start : start + batch_size] for start in range(0, count, batch_size)]


def in_order(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Return batches of consecutive indices, each with at most `max_tokens` tokens once padded."""
    batches: list[list[int]] = []
    widest = 0
    for index, length in enumerate(lengths):
        widest = max(widest, length)
        if not batches or (len(batches[-1]) + 1) * widest > max_tokens:
            batches.append([])
            widest = length
        batches[-1].append(index)
    return batches


def by_length(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Return batches of indices for prediction: longest first, each with at most `max_tokens` tokens once padded."""
    order = sorted(range(len(lengths)), key=lambda i: -lengths[i])
    batches = in_order([lengths[index] for index in order], max_tokens)
    return [[order[position] for position in batch] for batch in batches]


def halved(examples: list[Any], fits: Callable[[list[Any]], bool]) -> list[list[Any]]:
    """Halve the examples again and again, until each part fits or is a single example."""
    if len(examples) < 2 or fits(examples):
        return [examples]
    middle = len(examples) // 2
    return halved(examples[:middle], fits) + halved(examples[middle:], fits)
