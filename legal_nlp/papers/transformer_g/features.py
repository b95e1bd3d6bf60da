"""Windows with their graphs, and batches of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from legal_nlp.nn.spans import IGNORE_INDEX
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.batching import Batch, pad
from legal_nlp.papers.transformer_g.graph import Graph, Node
from legal_nlp.papers.transformer_g.windows import MARKS, Ints, Window


class Target(NamedTuple):
    kind: int = IGNORE_INDEX
    start: int = IGNORE_INDEX  # a span's positions in the window's input; the end is inclusive
    end: int = IGNORE_INDEX
    support: NDArray[np.bool_] | None = None  # for each sentence that the window holds; None if unlabelled


UNLABELLED = Target()


@dataclass(frozen=True, slots=True)
class Example:
    window: Window
    graph: Graph
    target: Target = UNLABELLED

    def __len__(self) -> int:
        return len(self.window)


@dataclass
class GraphBatch(Batch):
    """Its graphs are joined into one, whose nodes are numbered through the batch."""

    examples: Sequence[Example]
    ids: Tensor  # (batch, length)
    segments: Tensor  # (batch, length): 0 for the marks and the question, 1 for the passage
    shared: Tensor  # (batch, length): 1 where the token stands in both the question and the passage
    in_passage: Tensor  # (batch, length), bool
    node_counts: list[int]
    members: Tensor  # the packed tokens that the nodes pool, node after node
    offsets: Tensor  # (nodes,): where each node's begin among `members`
    edges: Tensor  # (2, edges)
    sentence_nodes: Tensor  # (sentences,)
    # Only losses read the rest.
    targets: Tensor  # (batch, 3): kind, start, end
    node_targets: Tensor  # (nodes,)
    node_weights: Tensor  # (nodes,): one over the number of sentences in the node's window


def input_ids(window: Window, tokenizer: Tokenizer) -> Ints:
    """The three marks are [CLS] tokens here. `Inputs` adds each one's own vector."""
    marks, sep = [tokenizer.cls_id] * MARKS, [tokenizer.sep_id]
    return np.concatenate([marks, window.asked.question.ids, tokenizer.separator_ids, window.passage_ids, sep])


def _shared(window: Window) -> Ints:
    same = window.asked.question.ids[:, None] == window.passage_ids[None]
    return np.concatenate([[0] * MARKS, same.any(axis=1), [0] * window.separators, same.any(axis=0), [0]])


def _node_targets(example: Example) -> Ints:
    classes, support = example.graph.classes.copy(), example.target.support
    classes[classes == Node.SENTENCE] = (
        IGNORE_INDEX if support is None else np.where(support, Node.SUPPORT, Node.SENTENCE)
    )
    return classes


def _joined(arrays: Sequence[NDArray[np.generic]], axis: int = 0) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays, axis))


def collate(examples: Sequence[Example], tokenizer: Tokenizer) -> GraphBatch:
    windows, graphs = [example.window for example in examples], [example.graph for example in examples]
    lengths, counts = [len(window) for window in windows], [len(graph.classes) for graph in graphs]
    positions, ends = torch.arange(max(lengths)), torch.tensor(lengths)[:, None]
    second = (positions >= torch.tensor([window.lead for window in windows])[:, None]) & (positions < ends)
    first_tokens, first_nodes = np.cumsum([0, *lengths[:-1]]), np.cumsum([0, *counts[:-1]])
    starts, stops = np.concatenate([graph.spans + first for graph, first in zip(graphs, first_tokens, strict=True)]).T
    sizes = stops - starts
    offsets = sizes.cumsum() - sizes
    return GraphBatch(
        lengths=lengths,
        examples=examples,
        ids=pad([input_ids(window, tokenizer) for window in windows], tokenizer.pad_id),
        segments=second.long(),
        shared=pad([_shared(window) for window in windows]),
        in_passage=second & (positions < ends - 1),
        node_counts=counts,
        members=torch.from_numpy(np.repeat(starts - offsets, sizes) + np.arange(sizes.sum())),
        offsets=torch.from_numpy(offsets),
        edges=_joined([graph.edges + first for graph, first in zip(graphs, first_nodes, strict=True)], axis=1),
        sentence_nodes=_joined([graph.classes == Node.SENTENCE for graph in graphs]).nonzero()[:, 0],
        targets=torch.tensor([example.target[:3] for example in examples]),
        node_targets=_joined([_node_targets(example) for example in examples]),
        node_weights=torch.from_numpy(np.repeat([1 / max(len(g.sentences), 1) for g in graphs], counts)).float(),
    )
