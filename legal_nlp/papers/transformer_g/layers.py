"""Section 2.2 and figure 6: node pooling and the TransformerG layer. Text and nodes are packed, with no padding."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import GATConv, TransformerConv

from legal_nlp.nn.attention import Packing, attend, fused_attention
from legal_nlp.nn.dropout import dropout_add
from legal_nlp.papers.transformer_g.windows import MARKS

Fusion = Literal["G", "GO", "GC"]
Scoring = Literal["dot_product", "additive"]


class Inputs(nn.Module):
    """What is added to the word embeddings. At zero, it starts with no effect."""

    def __init__(self, width: int, match_embedding: bool) -> None:
        super().__init__()
        self.marks = nn.Parameter(torch.zeros(MARKS, width))  # they make [Unknown], [YES] and [NO] of three [CLS]
        self.match = nn.Parameter(torch.zeros(width)) if match_embedding else None  # not in the paper

    def forward(self, shared: Tensor) -> Tensor:
        """(batch, length) marks of the tokens that question and passage share -> (batch, length, width)"""
        extra = F.pad(self.marks, (0, 0, 0, shared.shape[1] - MARKS)).expand(len(shared), -1, -1)
        return extra if self.match is None else extra + shared[..., None] * self.match


def max_pool(text: Tensor, members: Tensor, offsets: Tensor) -> Tensor:
    """The paper's G_f: (tokens, width) -> (nodes, width)."""
    return F.embedding_bag(members, text.float(), offsets, mode="max")


def _output(width: int) -> nn.Linear:
    """Small at first, so that a new layer passes on what the encoder has learnt."""
    linear = nn.Linear(width, width)
    nn.init.normal_(linear.weight, std=0.2 / width**0.5)
    nn.init.zeros_(linear.bias)
    return linear


class _AddAndNorm(nn.Module):
    """Equation 3."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(width), dropout

    def forward(self, base: Tensor, update: Tensor) -> Tensor:
        return self.norm(dropout_add(base, update.to(base.dtype), self.dropout if self.training else 0.0))


class GraphAttention(nn.Module):
    """G1. Equation 2 scores a neighbour by a dot product, and equation 1, the classic GAT, by a sum."""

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
    """C1."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.qkv, self.output = heads, nn.Linear(width, 3 * width), _output(width)
        self.add_and_norm = _AddAndNorm(width, dropout)

    def forward(self, text: Tensor, packing: Packing) -> Tensor:
        context = attend(self.qkv(text).unflatten(-1, (3, self.heads, -1)), packing, 0.0)
        return self.add_and_norm(text, self.output(context))


class CrossAttention(nn.Module):
    """C2 and C3, where the text is `own` and the graph `other`."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.query, self.key_value = heads, nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.output, self.add_and_norm = _output(width), _AddAndNorm(width, dropout)

    def forward(self, own: Tensor, own_packing: Packing, other: Tensor, other_packing: Packing) -> Tensor:
        query = own_packing.pad(self.query(own)).unflatten(-1, (self.heads, -1)).transpose(1, 2)
        key, value = other_packing.pad(self.key_value(other)).unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        with torch.autocast("cpu", enabled=False):  # there the fused kernel is slower in bf16
            query, key, value = (part.float() if part.is_cpu else part for part in (query, key, value))
            context = fused_attention(query, key, value, other_packing.mask[:, None, None])
        return self.add_and_norm(own, self.output(own_packing.pack(context.transpose(1, 2)).flatten(1)))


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


def packing_of(counts: list[int], device: torch.device) -> Packing:
    return Packing.of(counts, torch.empty(0, max(counts), device=device))
