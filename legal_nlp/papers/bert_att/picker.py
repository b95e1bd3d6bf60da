"""Not in the paper: a light model, with no encoder, that answers with a run of whole sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from rapidfuzz import process
from rapidfuzz.distance import LCSseq
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from legal_nlp.bounds import Count, NonNegative, Positive
from legal_nlp.data.dureader import Question
from legal_nlp.data.task import Corpus
from legal_nlp.metrics.dureader import BETA, rouge_l
from legal_nlp.nn.optimization import Optimization
from legal_nlp.nn.spans import OUTSIDE
from legal_nlp.papers.batching import Batch
from legal_nlp.papers.bert_att.answers import Found, WebReader
from legal_nlp.papers.bert_att.opinion import OpinionClassifier
from legal_nlp.papers.bert_att.runs import RUN_FEATURES, SENTENCE_FEATURES, Runs, find_runs
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import TrainedModule

_WIDE = str.maketrans(",;:?!", "，；：？！")


def tidied(answer: str) -> str:
    """Punctuated as people write Chinese. Search's pages have had their marks made narrow."""
    wide = re.sub(r"(?<![ -~])[,;:?!]|[,;:?!](?![ -~])", lambda mark: mark[0].translate(_WIDE), answer)
    return wide if not wide or wide[-1] in "。？！" else wide.rstrip("，；：、.") + "。"


@dataclass
class RunBatch(Batch):
    examples: Sequence[Runs]
    features: Tensor  # (runs, features): the examples' runs, one after another
    worth: Tensor | None  # (examples, runs)


def _run_features(runs: Runs) -> np.ndarray:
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


class RunPicker(WebReader, TrainedModule):
    def __init__(
        self,
        optimization: Optimization | None = None,
        longest: Count = 400,
        temperature: Positive = 0.05,
        penalty: NonNegative = 0.0,
        consensus: Count = 1,
        tidy: bool = False,
    ) -> None:
        super().__init__(optimization)
        self.save_hyperparameters(ignore=["optimization"], logger=False)
        self.longest, self.temperature, self.penalty = longest, temperature, penalty
        self.consensus, self.tidy, self.opinions = consensus, tidy, OpinionClassifier()
        self.scorer = nn.Linear(4 * SENTENCE_FEATURES + RUN_FEATURES, 1, bias=False)

    def prepare(self, records: Sequence[Question]) -> list[Runs]:
        return [runs for record in records if len(runs := find_runs(record, self.longest))]

    def collate(self, examples: Sequence[Runs]) -> RunBatch:
        features = torch.from_numpy(np.concatenate([_run_features(runs) for runs in examples]))
        worths = [torch.from_numpy(runs.worth) for runs in examples if runs.worth is not None]
        worth = pad_sequence(worths, batch_first=True, padding_value=OUTSIDE) if worths else None
        return RunBatch([len(runs) for runs in examples], examples, features, worth)

    def forward(self, batch: RunBatch) -> Tensor:
        """(examples, runs) log-probabilities"""
        with torch.autocast(self.device.type, enabled=False):
            scores = self.scorer(batch.features)[:, 0]
        return pad_sequence(list(scores.split(batch.lengths)), batch_first=True, padding_value=OUTSIDE).log_softmax(-1)

    def loss(self, batch: RunBatch) -> Tensor:
        """The cross-entropy against a distribution that favours runs by their ROUGE-L."""
        assert batch.worth is not None
        size = self.scorer.weight.square().sum()
        return -((batch.worth / self.temperature).softmax(dim=-1) * self(batch)).sum(-1).mean() + self.penalty * size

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


class RunDataModule(PaperDataModule):
    def __init__(
        self, corpus: Corpus, model: RunPicker, seed: int, batch_size: Count = 16, most_questions: Count = 5000
    ) -> None:
        """So few weights gain little from more than `most_questions`, which are held in memory."""
        super().__init__(corpus, model, seed, batch_size)
        self.picker, self.most_questions = model, most_questions

    def training_examples(self) -> list[Runs]:
        examples = []
        for question in islice((q for q in self.corpus.split("train") if q.answers), self.most_questions):
            for runs in self.picker.prepare([question]):
                worth = [rouge_l(runs.text(run), question.answers) for run in range(len(runs))]
                examples.append(replace(runs, worth=np.array(worth, np.float32)))
        self.counts = {"examples": len(examples), "runs": sum(map(len, examples))}
        return examples
