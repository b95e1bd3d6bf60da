"""Section 2.1: questions as windows with their graphs, and batches of them."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from legal_nlp.data.cail2020 import Question
from legal_nlp.nn.spans import IGNORE_INDEX
from legal_nlp.papers.batching import Ids
from legal_nlp.papers.transformer_g.graph import Graph, GraphBuilder, NodeType
from legal_nlp.papers.transformer_g.windows import MARKS, SentenceWindow, TokenizedQuestion
from legal_nlp.papers.windows import PairBatch, PairFeaturizer
from legal_nlp.text.sentences import slide_sentences

log = logging.getLogger(__name__)


class GraphTarget(NamedTuple):
    kind: int = IGNORE_INDEX  # an index into KINDS
    start: int = IGNORE_INDEX  # a span's positions in the window; the end is inclusive
    end: int = IGNORE_INDEX
    support: NDArray[np.bool_] | None = None  # for each sentence of the window; None if unlabelled


UNLABELLED = GraphTarget()


@dataclass(frozen=True, slots=True)
class GraphExample:
    window: SentenceWindow
    graph: Graph
    target: GraphTarget = UNLABELLED

    def __len__(self) -> int:
        return len(self.window)


@dataclass
class GraphBatch(PairBatch):
    """A batch whose graphs are joined into one, with the nodes numbered through the batch."""

    examples: Sequence[GraphExample]
    node_counts: list[int]
    members: Tensor  # the packed tokens that the nodes pool, node after node
    offsets: Tensor  # (nodes,): where each node's begin among `members`
    edges: Tensor  # (2, edges)
    sentence_nodes: Tensor  # (sentences,)
    # Only losses read the rest.
    targets: Tensor  # (batch, 3): kind, start, end
    node_targets: Tensor  # (nodes,)
    node_weights: Tensor  # (nodes,): one over the number of sentences in the node's window


def _node_targets(example: GraphExample) -> Ids:
    classes, support = example.graph.classes.copy(), example.target.support
    targets = IGNORE_INDEX if support is None else np.where(support, NodeType.SUPPORT, NodeType.SENTENCE)
    classes[classes == NodeType.SENTENCE] = targets
    return classes


def _concatenate(arrays: Sequence[NDArray[np.generic]], axis: int = 0) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays, axis))


@dataclass(frozen=True)
class GraphFeaturizer(PairFeaturizer):
    """Cuts a context into windows of whole sentences, and builds each one's graph."""

    cls_tokens = MARKS  # `InputEmbeddings` makes [Unknown], [YES] and [NO] of them
    max_sentences: int
    stride: int  # in sentences
    truncate: bool  # keep only the first window
    graphs: GraphBuilder = field(default_factory=GraphBuilder)

    def by_question(self, records: Sequence[Question]) -> Iterator[list[SentenceWindow]]:
        """Yield each question's windows, of which there is at least one."""
        questions = self.tokenize_questions([record.question for record in records])
        passages = self.tokenizer([record.text for record in records])
        truncated = 0
        for record, question, passage in zip(records, questions, passages, strict=True):
            bounds = np.searchsorted(passage.starts, np.cumsum([0, *map(len, record.sentences)]))
            spans = slide_sentences(bounds.tolist(), self.passage_room(len(question)), self.stride, self.max_sentences)
            if self.truncate and len(spans) > 1:
                spans, truncated = spans[:1], truncated + 1
            source, start = TokenizedQuestion(record, question, passage, bounds), self.passage_start(len(question))
            yield [
                SentenceWindow(
                    question_ids=question.ids, passage=passage, token_span=span, passage_start=start, source=source
                )
                for span in spans
            ]
        if truncated:
            log.warning("%d of %d contexts are cut to their first window.", truncated, len(records))

    def with_graphs(
        self, windows: Sequence[SentenceWindow], cache: Path | None = None, device: torch.device | None = None
    ) -> list[GraphExample]:
        """Return the windows as examples. The tagger runs on `device`, and keeps its words in `cache`."""
        graphs = self.graphs(windows, cache, device.index if device and device.type == "cuda" else None)
        if cut := [graph.cut for graph in graphs if graph.cut]:
            log.info("The graphs' limits leave out %d words, in %d of %d windows.", sum(cut), len(cut), len(graphs))
        return [GraphExample(window, graph) for window, graph in zip(windows, graphs, strict=True)]

    def prepare(
        self, records: Sequence[Question], cache: Path | None = None, device: torch.device | None = None
    ) -> list[GraphExample]:
        return self.with_graphs([window for windows in self.by_question(records) for window in windows], cache, device)

    def collate(self, examples: Sequence[GraphExample]) -> GraphBatch:
        graphs = [example.graph for example in examples]
        counts = [len(graph.classes) for graph in graphs]
        first_tokens, first_nodes = np.cumsum([0, *map(len, examples[:-1])]), np.cumsum([0, *counts[:-1]])
        spans = np.concatenate([graph.spans + first for graph, first in zip(graphs, first_tokens, strict=True)])
        sizes = spans[:, 1] - spans[:, 0]
        offsets = sizes.cumsum() - sizes
        return GraphBatch(
            **self.encoder_inputs([example.window for example in examples]),
            examples=examples,
            node_counts=counts,
            members=torch.from_numpy(np.repeat(spans[:, 0] - offsets, sizes) + np.arange(sizes.sum())),
            offsets=torch.from_numpy(offsets),
            edges=_concatenate([graph.edges + first for graph, first in zip(graphs, first_nodes, strict=True)], axis=1),
            sentence_nodes=_concatenate([graph.classes == NodeType.SENTENCE for graph in graphs]).nonzero()[:, 0],
            targets=torch.tensor([example.target[:3] for example in examples]),
            node_targets=_concatenate([_node_targets(example) for example in examples]),
            node_weights=torch.from_numpy(np.repeat([1 / max(len(g.sentences), 1) for g in graphs], counts)).float(),
        )
