"""Section 2.2: TransformerG."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from legal_nlp.bounds import Count, Natural, Rate
from legal_nlp.data.cail2020 import Question
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import span_log_probs
from legal_nlp.papers.transformer_g.decoding import Output
from legal_nlp.papers.transformer_g.drawing import to_svg
from legal_nlp.papers.transformer_g.features import GraphBatch
from legal_nlp.papers.transformer_g.graph import Edges, GraphBuilder, Node
from legal_nlp.papers.transformer_g.layers import Fusion, Scoring, TransformerGLayer, max_pool, packing_of
from legal_nlp.papers.transformer_g.reader import SupportReader, in_float32
from legal_nlp.papers.transformer_g.tagger import Tagger
from legal_nlp.papers.transformer_g.windows import MARKS

RJIEBA = Tagger()


class Logits(NamedTuple):
    boundaries: Tensor  # (batch, length, 2)
    nodes: Tensor  # (nodes, 5)


def pointed(logits: Logits, batch: GraphBatch) -> tuple[Tensor, Tensor]:
    """The pointers choose among [Unknown], [YES], [NO] and the passage."""
    return span_log_probs(logits.boundaries, F.pad(batch.in_passage[:, MARKS:], (MARKS, 0), value=True))


class TransformerGNetwork(SupportReader):
    def __init__(
        self,
        encoder: Encoder,
        tagger: Tagger = RJIEBA,
        edges: Edges = "same_word",
        max_entities: Natural = 140,
        max_nodes: Count = 200,
        layers: Natural = 2,
        fusion: Fusion = "G",
        graph_attention: Scoring = "dot_product",
        heads: Count = 4,
        dropout: Rate = 0.1,
        **settings: Any,
    ) -> None:
        super().__init__(encoder, **settings)
        if self.width % heads:
            raise UserError(f"The width, {self.width}, must be a multiple of model.heads={heads}.")
        if max_nodes <= self.windowing.max_sentences:
            raise UserError(f"model.max_nodes={max_nodes} must exceed model.max_sentences, for the question's node.")
        self.tagger, self.graphs = tagger, GraphBuilder(tagger, edges, max_entities, max_nodes)
        self.layers = nn.ModuleList(
            TransformerGLayer(self.width, heads, dropout, fusion, graph_attention) for _ in range(layers)
        )
        self.boundaries = nn.Linear(self.width, 2, bias=False)  # a bias would cancel in the softmax
        self.node_classes = nn.Linear(self.width, len(Node))

    def forward(self, batch: GraphBatch) -> Logits:
        text = self.text(batch)
        nodes = max_pool(text, batch.members, batch.offsets)
        text_packing, node_packing = packing_of(batch.lengths, text.device), packing_of(batch.node_counts, text.device)
        for layer in self.layers:
            text, nodes = layer(text, text_packing, nodes, node_packing, batch.edges)
        with in_float32(text):
            return Logits(text_packing.pad(self.boundaries(text.float())), self.node_classes(nodes.float()))

    def probabilities(self, batch: GraphBatch) -> Output:
        logits = self(batch)
        both = torch.stack(pointed(logits, batch))  # (2, batch, length)
        kinds = torch.cat([both[..., :MARKS], both[..., MARKS:].logsumexp(dim=-1, keepdim=True)], dim=-1)
        sentences = logits.nodes[batch.sentence_nodes]
        support = (sentences[:, Node.SUPPORT] - sentences[:, Node.SENTENCE]).sigmoid()
        return Output(
            kinds.mean(dim=0).log_softmax(dim=-1), *span_log_probs(logits.boundaries, batch.in_passage), support
        )

    def picture(self, record: Question) -> str:
        """The graph of the window that holds most of the labelled support."""
        supports = record.supports
        return to_svg(max(self.prepare([record]), key=lambda e: sum(supports[i] for i in e.graph.sentences.tolist())))
