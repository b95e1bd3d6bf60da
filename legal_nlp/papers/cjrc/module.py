"""The paper's LightningModules: each is a network with its loss."""

from collections.abc import Mapping

import torch.nn.functional as F
from torch import Tensor

from legal_nlp.nn.spans import IGNORE_INDEX
from legal_nlp.papers.cjrc.baselines.bidaf import BidafNetwork
from legal_nlp.papers.cjrc.baselines.span_reader import SpanNetwork, taught_positions
from legal_nlp.papers.cjrc.features import WindowBatch
from legal_nlp.papers.cjrc.layers import LogProbabilities
from legal_nlp.papers.cjrc.network import ReaderNetwork
from legal_nlp.papers.cjrc.upstream.generator import PromptBatch, QuestionNetwork
from legal_nlp.papers.module import TrainedModule

_OPTIONAL = ("locator.", "heads.cues")


def typed_loss(output: LogProbabilities, batch: WindowBatch) -> Tensor:
    """The type's cross-entropy plus the mean of the two boundaries', which only span windows have."""
    kind, start, end = (
        F.nll_loss(log_probabilities, target, reduction="sum")
        for log_probabilities, target in zip(output, batch.targets.unbind(dim=1), strict=True)
    )
    return (kind + (start + end) / 2) / len(batch)


class CjrcReader(ReaderNetwork, TrainedModule):
    def load_starting_weights(self, weights: Mapping[str, Tensor]) -> None:
        """Either reader may lack a locator or cues. Cues that the other lacks start with no effect."""
        own = {name: weight for name, weight in self.state_dict().items() if name.startswith(_OPTIONAL)}
        own |= {"heads.cues": 0 * own["heads.cues"]} if "heads.cues" in own else {}
        self.load_state_dict(own | {k: v for k, v in weights.items() if k in own or not k.startswith(_OPTIONAL)})

    def loss(self, batch: WindowBatch) -> Tensor:
        return typed_loss(self(batch), batch)


class Bidaf(BidafNetwork, TrainedModule):
    def loss(self, batch: WindowBatch) -> Tensor:
        return typed_loss(self(batch), batch)


class SpanReader(SpanNetwork, TrainedModule):
    def loss(self, batch: WindowBatch) -> Tensor:
        (start, end), targets = self(batch), batch.ids.new_tensor(list(map(taught_positions, batch.windows)))
        return (F.nll_loss(start, targets[:, 0]) + F.nll_loss(end, targets[:, 1])) / 2


class QuestionGenerator(QuestionNetwork, TrainedModule):
    def loss(self, batch: PromptBatch) -> Tensor:
        """The target is the input moved by one, over the question alone. Each question weighs the same."""
        targets = batch.ids.masked_fill(batch.segments == 0, IGNORE_INDEX)[:, 1:]
        asked = targets != IGNORE_INDEX
        losses = F.cross_entropy(self.logits(self(batch)[0][:, :-1][asked]), targets[asked], reduction="none")
        return (losses * (asked / asked.sum(dim=1, keepdim=True))[asked]).sum() / len(batch)
