"""The paper's LightningModules: each is a network with its loss."""

from collections.abc import Mapping

import torch
import torch.nn.functional as F
from torch import Tensor

from legal_nlp.nn.spans import IGNORE_INDEX
from legal_nlp.papers.module import TrainedModule
from legal_nlp.papers.transformer_g.baselines.official import OfficialNetwork
from legal_nlp.papers.transformer_g.features import GraphBatch
from legal_nlp.papers.transformer_g.graph import Node
from legal_nlp.papers.transformer_g.network import TransformerGNetwork, pointed
from legal_nlp.papers.transformer_g.windows import SPAN


class SupportModule(TrainedModule):
    inherit_heads: bool

    def copy_pretrained_weights(self, weights: Mapping[str, Tensor]) -> None:
        """The input vectors, which belong with the encoder. With `inherit_heads`, all that fit."""
        self.load_what_fits({k: v for k, v in weights.items() if self.inherit_heads or k.startswith("inputs.")})


class TransformerG(TransformerGNetwork, SupportModule):
    def loss(self, batch: GraphBatch) -> Tensor:
        logits, kind = self(batch), batch.targets[:, :1]
        positions = torch.where(kind == SPAN, batch.targets[:, 1:], kind)
        start, end = pointed(logits, batch)
        # Equation 4, equation 5, and their sum, equation 6.
        nodes = (F.cross_entropy(logits.nodes, batch.node_targets, reduction="none") * batch.node_weights).sum()
        answer = F.nll_loss(start, positions[:, 0]) + F.nll_loss(end, positions[:, 1])
        return answer + self.support_weight * nodes / len(batch)


class OfficialBaseline(OfficialNetwork, SupportModule):
    def loss(self, batch: GraphBatch) -> Tensor:
        *answer, logits = self(batch)
        kind, start, end = (F.nll_loss(*pair, reduction="sum") for pair in zip(answer, batch.targets.T, strict=True))
        targets, weights = batch.node_targets[batch.sentence_nodes], batch.node_weights[batch.sentence_nodes]
        support = F.binary_cross_entropy_with_logits(
            logits, (targets == Node.SUPPORT).float(), weights * (targets != IGNORE_INDEX), reduction="sum"
        )
        return (kind + start + end + self.support_weight * support) / len(batch)
