"""Not in the paper: a light model, with no encoder, that answers with a run of whole sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from rapidfuzz import process
from rapidfuzz.distance import LCSseq
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from legal_nlp.bounds import Count, NonNegative, Positive
from legal_nlp.data.dureader import Question
from legal_nlp.metrics.dureader import BETA
from legal_nlp.nn.spans import MASKED_LOGIT
from legal_nlp.papers.batching import Batch
from legal_nlp.papers.bert_att.best.candidates import RUN_FEATURES, SENTENCE_FEATURES, Candidates, find_candidates
from legal_nlp.papers.bert_att.decoding import Found, WebReader
from legal_nlp.papers.bert_att.opinion import OpinionClassifier
from legal_nlp.papers.network import Network

_WIDE = str.maketrans(",;:?!", "，；：？！")


def tidied(answer: str) -> str:
    """Punctuated as people write Chinese. Search's pages have had their marks made narrow."""
    wide = re.sub(r"(?<![ -~])[,;:?!]|[,;:?!](?![ -~])", lambda mark: mark[0].translate(_WIDE), answer)
    return wide if not wide or wide[-1] in "。？！" else wide.rstrip("，；：、.") + "。"


@dataclass
class RunBatch(Batch):
    examples: Sequence[Candidates]
    features: Tensor  # (runs, features): the examples' runs, one after another
    worth: Tensor | None  # (examples, runs)


def _run_features(runs: Candidates) -> np.ndarray:
    """Of a run's sentences: their mean by length, the first, the last, and the one before. Then its shape."""
    first, last = runs.bounds.T
    lengths = np.array([[sentence.end - sentence.start] for sentence in runs.sentences])
    totals = np.cumsum(np.pad(np.hstack([runs.features * lengths, lengths]), ((1, 0), (0, 0))), axis=0)
    held = totals[last + 1] - totals[first]
    follows = np.array([[sentence.start > 0] for sentence in runs.sentences])
    before = np.roll(runs.features, 1, axis=0) * follows
    parts = [held[:, :-1] / held[:, -1:], runs.features[first], runs.features[last], before[first], runs.shapes]
    return np.hstack(parts, dtype=np.float32)


def _most_agreed(texts: list[str], chances: np.ndarray) -> int:
    """The text with the highest expected ROUGE-L, if the answer is drawn from them all."""
    common, lengths = process.cdist(texts, texts, scorer=LCSseq.similarity), np.array([len(text) for text in texts])
    return int(((1 + BETA**2) * common / (lengths[:, None] + BETA**2 * lengths) @ chances).argmax())


class RunNetwork(WebReader, Network):
    def __init__(
        self,
        longest: Count = 400,
        temperature: Positive = 0.05,
        penalty: NonNegative = 0.0,
        consensus: Count = 1,
        tidy: bool = False,
    ) -> None:
        super().__init__()
        self.longest, self.temperature, self.penalty = longest, temperature, penalty
        self.consensus, self.tidy, self.opinions = consensus, tidy, OpinionClassifier()
        self.scorer = nn.Linear(4 * SENTENCE_FEATURES + RUN_FEATURES, 1, bias=False)

    def prepare(self, records: Sequence[Question]) -> list[Candidates]:
        return [runs for record in records if len(runs := find_candidates(record, self.longest))]

    def collate(self, examples: Sequence[Candidates]) -> RunBatch:
        features = torch.from_numpy(np.concatenate([_run_features(runs) for runs in examples]))
        worths = [torch.from_numpy(runs.worth) for runs in examples if runs.worth is not None]
        worth = pad_sequence(worths, batch_first=True, padding_value=MASKED_LOGIT) if worths else None
        return RunBatch([len(runs) for runs in examples], examples, features, worth)

    def forward(self, batch: RunBatch) -> Tensor:
        """(examples, runs) log-probabilities"""
        with torch.autocast(self.device.type, enabled=False):
            scores = self.scorer(batch.features)[:, 0]
        return pad_sequence(
            list(scores.split(batch.lengths)), batch_first=True, padding_value=MASKED_LOGIT
        ).log_softmax(-1)

    def predict_step(self, batch: RunBatch) -> list[Found]:
        answers = []
        for runs, row in zip(batch.examples, self(batch).exp().cpu().detach().numpy(), strict=True):
            likely = np.argsort(-row[: len(runs)], kind="stable")[: self.consensus]
            run = likely[_most_agreed([runs.text(run) for run in likely], row[likely])]
            (document, start, _), text = runs.place(run), runs.text(run)
            places = [range(start + line.start(), start + line.end()) for line in re.finditer(".+", text)]
            answers.append(Found(runs.question_id, text, document, places, float(row[run])))
        return answers

    def written(self, answer: str) -> str:
        return tidied(answer) if self.tidy else answer
