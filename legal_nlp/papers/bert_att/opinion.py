"""Classify whether an answer says yes, no, or that it depends."""

import zlib
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from legal_nlp.data.dureader import OPINIONS, Question
from legal_nlp.text.spans import grams

BUCKETS = 2**13
OPENING = 16  # characters: an answer gives its verdict first


def _features(answer: str) -> list[int]:
    return sorted({zlib.crc32(gram.encode()) % BUCKETS for gram in grams(answer[:OPENING])})


class OpinionClassifier(nn.Module):
    """Multinomial naive Bayes over the characters and the pairs of them in an answer's opening."""

    labels: Tensor
    features: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("labels", torch.zeros(len(OPINIONS)))
        self.register_buffer("features", torch.zeros(len(OPINIONS), BUCKETS))

    def fit(self, questions: Iterable[Question]) -> None:
        labels, features = np.zeros(self.labels.shape), np.zeros(self.features.shape)
        for question in questions:
            for answer, opinion in zip(question.answers, question.opinions, strict=False):
                if opinion in OPINIONS:
                    labels[OPINIONS.index(opinion)] += 1
                    features[OPINIONS.index(opinion), _features(answer)] += 1
        self.labels.copy_(torch.from_numpy(labels))
        self.features.copy_(torch.from_numpy(features))

    @property
    def majority(self) -> str:
        return OPINIONS[int(self.labels.argmax())]

    def forward(self, answer: str) -> str:
        seen = self.features.any(dim=0)
        known = [feature for feature in _features(answer) if seen[feature]]
        likelihood = (self.features[:, known] + 1) / (self.features.sum(dim=1, keepdim=True) + seen.sum())
        return OPINIONS[int((self.labels.log() + likelihood.log().sum(dim=1)).argmax())]
