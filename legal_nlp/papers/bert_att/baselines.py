"""Two of table 2's baselines: BiDAF, and plain BERT."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from legal_nlp.bounds import Count, Rate
from legal_nlp.nn.bidaf import BidafLayers
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.bert_att.batch import PassageBatch
from legal_nlp.papers.bert_att.module import PointerReader, SeparateReader


class PassageBidaf(SeparateReader):
    def __init__(self, encoder: Encoder, width: Count = 150, dropout: Rate = 0.1, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.network = BidafLayers(encoder.width, width, dropout)

    def forward(self, batch: PassageBatch) -> Tensor:
        passage, question = (self.network.highways(self.network.projection(words)) for words in self.embed(batch))
        return self.network.flow(passage, question, batch.in_passage, batch.in_question).logits


class PlainBert(PointerReader):
    """Two pointers on `[CLS] question [SEP] passage [SEP]`."""

    def __init__(self, encoder: Encoder, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.pointers = nn.Linear(encoder.width, 2, bias=False)

    def forward(self, batch: PassageBatch) -> Tensor:
        marks = self.encoder.tokenizer
        leads = [np.r_[marks.cls_id, each.question, marks.sep_id] for each in batch.examples for _ in each.passages]
        states = self.encode(leads, batch.passages, paired=True)
        with torch.autocast(states.device.type, enabled=False):
            return self.pointers(states)
