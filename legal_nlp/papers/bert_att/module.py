"""The paper's LightningModules: each is a network with its loss."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from legal_nlp.papers.bert_att.baselines.bidaf import PassageBidafNetwork
from legal_nlp.papers.bert_att.baselines.match_lstm import MatchLstmNetwork
from legal_nlp.papers.bert_att.baselines.plain_bert import PlainBertNetwork
from legal_nlp.papers.bert_att.best.picker import RunBatch, RunNetwork
from legal_nlp.papers.bert_att.features import PassageBatch
from legal_nlp.papers.bert_att.network import BertAttNetwork
from legal_nlp.papers.module import TrainedModule


class PointerModule(TrainedModule):
    log_probabilities: Callable[..., Tensor]

    def loss(self, batch: PassageBatch) -> Tensor:
        passage, start, end = batch.owners.new_tensor([example.target for example in batch.examples]).T
        chances, question = self.log_probabilities(batch), torch.arange(len(batch.examples), device=self.device)
        return -(chances[question, passage, start, 0] + chances[question, passage, end, 1]).mean()

    def copy_pretrained_weights(self, weights: Mapping[str, Tensor]) -> None:
        """All that fit, but not the counts of opinions, which are those of its own data."""
        self.load_what_fits({name: weight for name, weight in weights.items() if not name.startswith("opinions.")})


class BertAtt(BertAttNetwork, PointerModule):
    """The paper's model."""


class MatchLstm(MatchLstmNetwork, PointerModule):
    """Table 2's first baseline."""


class PassageBidaf(PassageBidafNetwork, PointerModule):
    """Table 2's second baseline."""


class PlainBert(PlainBertNetwork, PointerModule):
    """Table 2's third baseline."""


class RunPicker(RunNetwork, TrainedModule):
    def loss(self, batch: RunBatch) -> Tensor:
        """The cross-entropy against a distribution that favours runs by their ROUGE-L."""
        assert batch.worth is not None
        size = self.scorer.weight.square().sum()
        return -((batch.worth / self.temperature).softmax(dim=-1) * self(batch)).sum(-1).mean() + self.penalty * size
