"""Section 2.2 and figure 6: the TransformerG network above its encoder. Text and nodes are packed, with no padding."""

from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import GATConv, TransformerConv

from legal_nlp.nn.attention import Packing, attend, attend_across
from legal_nlp.nn.dropout import dropout_add
from legal_nlp.papers.transformer_g.features import GraphBatch
from legal_nlp.papers.transformer_g.graph import NodeType
from legal_nlp.papers.transformer_g.windows import MARKS

Fusion = Literal["G", "GO", "GC"]
Scoring = Literal["dot_product", "additive"]


class SupportOutput(NamedTuple):
    kind: Tensor  # (batch, 4), log-probabilities
    start: Tensor  # (batch, length), log-probabilities over the passage
    end: Tensor
    support: Tensor  # (sentences,), logits


class InputEmbeddings(nn.Module):
    """The vectors that are added to the word embeddings. They start at zero, and so with no effect."""

    def __init__(self, width: int, match_embedding: bool) -> None:
        super().__init__()
        self.marks = nn.Parameter(torch.zeros(MARKS, width))  # they make [Unknown], [YES] and [NO] of three [CLS]
        self.match = nn.Parameter(torch.zeros(width)) if match_embedding else None  # not in the paper

    def forward(self, shared: Tensor) -> Tensor:
        """Return the (batch, length, width) vectors. `shared` is 1 at the tokens that question and passage share."""
        extra = F.pad(self.marks, (0, 0, 0, shared.shape[1] - MARKS)).expand(len(shared), -1, -1)
        return extra if self.match is None else extra + shared[..., None] * self.match


def max_pool(text: Tensor, members: Tensor, offsets: Tensor) -> Tensor:
    """Return the paper's G_f, the maximum over each node's tokens: (tokens, width) -> (nodes, width)."""
    text = text.float()
    if not torch.are_deterministic_algorithms_enabled():
        return F.embedding_bag(members, text, offsets, mode="max")
    # That has no deterministic backward pass on CUDA, so find each maximum's first token, and gather it.
    with torch.no_grad():
        maxima = F.embedding_bag(members, text.detach(), offsets, mode="max")
        nodes = torch.searchsorted(offsets, torch.arange(len(members), device=members.device), right=True) - 1
        tokens = torch.where(text[members] == maxima[nodes], members[:, None], len(text) - 1)
        first = tokens.new_zeros(maxima.shape)
        first.scatter_reduce_(0, nodes[:, None].expand_as(tokens), tokens, "amin", include_self=False)
    return text.gather(0, first)


def projection(encoder_width: int, width: int | None) -> nn.Module:
    """Return the layer that narrows the encoder's states to `width`. The paper has none."""
    return nn.Sequential(nn.Linear(encoder_width, width), nn.LayerNorm(width)) if width else nn.Identity()


def packing_of(counts: list[int], device: torch.device) -> Packing:
    return Packing.of(counts, torch.empty(0, max(counts), device=device))


def _output(width: int) -> nn.Linear:
    """Return an output layer that starts small, so that a new layer passes on what the encoder has learnt."""
    linear = nn.Linear(width, width)
    nn.init.normal_(linear.weight, std=0.2 / width**0.5)
    nn.init.zeros_(linear.bias)
    return linear


class _AddAndNorm(nn.Module):
    """Equation 3: a residual connection with dropout, and then layer normalisation."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(width), dropout

    def forward(self, base: Tensor, update: Tensor) -> Tensor:
        return self.norm(dropout_add(base, update.to(base.dtype), self.dropout if self.training else 0.0))


class GraphAttention(nn.Module):
    """Computes G1 by graph attention, with dot-product scores (equation 2) or GAT's additive ones (equation 1)."""

    def __init__(self, width: int, heads: int, dropout: float, scoring: Scoring) -> None:
        super().__init__()
        if scoring == "dot_product":
            self.conv = TransformerConv(width, width // heads, heads, root_weight=False)
            del self.conv.lin_skip  # unused without the root weight, so it would get no gradient
        else:
            self.conv = GATConv(width, width // heads, heads, add_self_loops=False)  # the graph has them
        self.add_and_norm = _AddAndNorm(width, dropout)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        return self.add_and_norm(nodes, self.conv(nodes, edges))


class SelfAttention(nn.Module):
    """C1: self-attention over the text."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.qkv, self.output = heads, nn.Linear(width, 3 * width), _output(width)
        self.add_and_norm = _AddAndNorm(width, dropout)

    def forward(self, text: Tensor, packing: Packing) -> Tensor:
        context = attend(self.qkv(text).unflatten(-1, (3, self.heads, -1)), packing, 0.0)
        return self.add_and_norm(text, self.output(context))


class CrossAttention(nn.Module):
    """Cross-attention from `own` to `other`, with add and norm. From the text to the graph, it gives C2 and C3."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.query, self.key_value = heads, nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.output, self.add_and_norm = _output(width), _AddAndNorm(width, dropout)

    def forward(self, own: Tensor, own_packing: Packing, other: Tensor, other_packing: Packing) -> Tensor:
        query = self.query(own).unflatten(-1, (self.heads, -1))
        key_value = self.key_value(other).unflatten(-1, (2, self.heads, -1))
        return self.add_and_norm(own, self.output(attend_across(query, own_packing, key_value, other_packing)))


class TransformerGLayer(nn.Module):
    """Section 4.1: in G the text queries the graph, in GO the graph queries the text, and in GC both do."""

    def __init__(self, width: int, heads: int, dropout: float, fusion: Fusion, scoring: Scoring) -> None:
        super().__init__()
        self.graph_attention = GraphAttention(width, heads, dropout, scoring)
        self.self_attention = SelfAttention(width, heads, dropout)
        self.text_from_graph = CrossAttention(width, heads, dropout) if fusion != "GO" else None
        self.graph_from_text = CrossAttention(width, heads, dropout) if fusion != "G" else None

    def forward(
        self, text: Tensor, text_packing: Packing, nodes: Tensor, node_packing: Packing, edges: Tensor
    ) -> tuple[Tensor, Tensor]:
        c1, g1 = self.self_attention(text, text_packing), self.graph_attention(nodes, edges)
        return (
            c1 if self.text_from_graph is None else self.text_from_graph(c1, text_packing, g1, node_packing),
            g1 if self.graph_from_text is None else self.graph_from_text(g1, node_packing, c1, text_packing),
        )


class Logits(NamedTuple):
    boundaries: Tensor  # (batch, length, 2): of the start and the end
    nodes: Tensor  # (nodes, 5): of each NodeType


class TransformerGNetwork(nn.Module):
    """Node pooling, a stack of TransformerG layers, and the heads of equations 4 and 5."""

    def __init__(
        self,
        encoder_width: int,
        width: int | None,
        layers: int,
        heads: int,
        dropout: float,
        fusion: Fusion,
        scoring: Scoring,
    ) -> None:
        super().__init__()
        self.narrow = projection(encoder_width, width)
        width = width or encoder_width
        self.layers = nn.ModuleList(TransformerGLayer(width, heads, dropout, fusion, scoring) for _ in range(layers))
        self.boundaries = nn.Linear(width, 2, bias=False)  # a bias would cancel in the softmax
        self.node_classes = nn.Linear(width, len(NodeType))

    def forward(self, states: Tensor, batch: GraphBatch) -> Logits:
        """Take the encoder's packed states, the paper's C: (tokens, width)."""
        text = self.narrow(states)
        nodes = max_pool(text, batch.members, batch.offsets)
        text_packing, node_packing = packing_of(batch.lengths, text.device), packing_of(batch.node_counts, text.device)
        for layer in self.layers:
            text, nodes = layer(text, text_packing, nodes, node_packing, batch.edges)
        with torch.autocast(text.device.type, enabled=False):  # 16-bit logits would tie
            return Logits(text_packing.pad(self.boundaries(text.float())), self.node_classes(nodes.float()))
