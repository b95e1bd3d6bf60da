"""Table 2's BiDAF."""

from typing import Any

from torch import Tensor

from legal_nlp.bounds import Count, Rate
from legal_nlp.nn.bidaf import BidafLayers
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.bert_att.features import PassageBatch
from legal_nlp.papers.bert_att.reader import PointerReader


class PassageBidafNetwork(PointerReader):
    def __init__(self, encoder: Encoder, width: Count = 150, dropout: Rate = 0.1, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.network = BidafLayers(encoder.width, width, dropout)

    def forward(self, batch: PassageBatch) -> Tensor:
        passage, question = (self.network.highways(self.network.projection(words)) for words in self.embed(batch))
        return self.network.flow(passage, question, batch.in_passage, batch.in_question).logits
