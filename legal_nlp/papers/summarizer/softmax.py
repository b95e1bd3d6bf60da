"""Section 2.4: the output layer, as a hierarchical softmax over a Huffman tree, or flat."""

import heapq
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

CPU_ROWS = 32  # that are scored at a time on a CPU, so that their scores stay in its cache


def huffman_paths(counts: list[float]) -> Tensor:
    """Return the branches from each token to the root: (tokens, depth). Inner node n has the branches 2n and 2n + 1.

    A short path is padded with the branches of one more node.
    """
    size = len(counts)
    heap, root = sorted((count, node) for node, count in enumerate(counts)), 2 * size - 2
    branches = np.full(root + 1, root)
    for inner in range(size - 1):
        (first, left), (second, right) = heapq.heappop(heap), heapq.heappop(heap)
        branches[[left, right]] = 2 * inner, 2 * inner + 1
        heapq.heappush(heap, (first + second, size + inner))
    nodes, steps = np.arange(size), []
    while (nodes < root).any():
        steps.append(branches[nodes])
        nodes = np.minimum(size + steps[-1] // 2, root)
    return torch.from_numpy(np.stack(steps, axis=1))


class HierarchicalSoftmax(nn.Module):
    """A token's probability is the product of the binary choices on its path. Common tokens have short paths."""

    counts: Tensor
    paths: Tensor

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.choices = nn.Linear(width, size - 1)
        self.register_buffer("counts", torch.zeros(size))
        self.register_buffer("paths", None, persistent=False)
        self.register_load_state_dict_post_hook(HierarchicalSoftmax._build_tree)
        self._build_tree()

    def _build_tree(self, *_: Any) -> None:
        self.paths = huffman_paths((self.counts + 1).tolist()).to(self.counts.device)

    def set_counts(self, counts: Tensor) -> None:
        self.counts.copy_(counts)
        self._build_tree()

    def forward(self, states: Tensor) -> Tensor:
        """(..., width) -> (..., size) log-probabilities"""
        rows = states.flatten(0, -2)
        parts = [self._all_log_probs(part) for part in rows.split(CPU_ROWS if rows.is_cpu else len(rows))]
        return torch.cat(parts).unflatten(0, states.shape[:-1])

    def _all_log_probs(self, rows: Tensor) -> Tensor:
        logits = self.choices(rows).T.contiguous()
        left = F.logsigmoid(logits)
        branches = torch.stack([left, left - logits], dim=1).flatten(0, 1)  # log σ(−x) = log σ(x) − x
        return F.embedding_bag(self.paths, F.pad(branches, (0, 0, 0, 1)), mode="sum").T.contiguous()

    def log_prob(self, states: Tensor, tokens: Tensor) -> Tensor:
        """Return only the given tokens' log-probabilities. This is fast, since it reads only their paths."""
        paths = self.paths[tokens]
        nodes = (paths // 2).clamp(max=self.choices.out_features - 1)
        logits = (F.embedding(nodes, self.choices.weight) * states[..., None, :]).sum(dim=-1) + self.choices.bias[nodes]
        return (F.logsigmoid(logits * (1 - 2 * (paths % 2))) * (paths // 2 == nodes)).sum(dim=-1)


class FlatSoftmax(nn.Module):
    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.logits = nn.Linear(width, size)

    def forward(self, states: Tensor) -> Tensor:
        return self.logits(states).log_softmax(dim=-1)

    def log_prob(self, states: Tensor, tokens: Tensor) -> Tensor:
        return self(states).gather(-1, tokens[..., None])[..., 0]
