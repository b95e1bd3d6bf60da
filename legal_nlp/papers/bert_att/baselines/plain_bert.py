"""Table 2's BERT."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.bert_att.features import PassageBatch
from legal_nlp.papers.bert_att.reader import PointerReader


class PlainBertNetwork(PointerReader):
    """Two pointers on `[CLS] question [SEP] passage [SEP]`."""

    def __init__(self, encoder: Encoder, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.pointers = nn.Linear(encoder.width, 2, bias=False)

    def forward(self, batch: PassageBatch) -> Tensor:
        marks = self.encoder.tokenizer
        leads = [
            np.r_[marks.cls_id, each.question, marks.separator_ids] for each in batch.examples for _ in each.passages
        ]
        states = self.encode(leads, batch.passages, paired=True)
        with torch.autocast(states.device.type, enabled=False):
            return self.pointers(states)
