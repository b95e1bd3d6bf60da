from legal_nlp.bounds import Positive
from legal_nlp.papers.cjrc.module import CjrcReader

from . import scaling


class Weighted(CjrcReader):
    def __init__(self, encoder, weight: Positive = 1.0, **settings):
        super().__init__(encoder, **settings)
        self.weight = weight

    def loss(self, batch):
        return scaling.scaled(super().loss(batch), self.weight)
