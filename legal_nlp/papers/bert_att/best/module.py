"""Not in the paper: a light model, with no encoder, that answers with a run of whole sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from legal_nlp.bounds import Count, NonNegative, Positive
from legal_nlp.data.dureader import Question
from legal_nlp.data.task import Corpus
from legal_nlp.metrics.dureader import rouge_l
from legal_nlp.nn.spans import MASKED_LOGIT
from legal_nlp.papers.batching import Batch, Featurizer
from legal_nlp.papers.bert_att.best.candidates import RUN_FEATURES, SENTENCE_FEATURES, Candidates, find_candidates
from legal_nlp.papers.bert_att.consensus import most_agreed
from legal_nlp.papers.bert_att.decoding import SpanOutput, WebDecoder
from legal_nlp.papers.bert_att.module import WebReader
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import TrainedModule

_FULL_WIDTH = str.maketrans(",;:?!", "，；：？！")


def tidied(answer: str) -> str:
    """Punctuate an answer as people write Chinese. Search's pages have had their marks made half-width."""
    wide = re.sub(r"(?<![ -~])[,;:?!]|[,;:?!](?![ -~])", lambda mark: mark[0].translate(_FULL_WIDTH), answer)
    return wide if not wide or wide[-1] in "。？！" else wide.rstrip("，；：、.") + "。"


class TidyDecoder(WebDecoder):
    def submission_text(self, answer: str) -> str:
        return tidied(answer)


@dataclass
class RunBatch(Batch):
    examples: Sequence[Candidates]
    features: Tensor  # (runs, features): the examples' runs, one after another
    scores: Tensor | None  # (examples, runs): each run's ROUGE-L, in training


def _run_features(runs: Candidates) -> np.ndarray:
    """Return each run's features: its sentences' mean, its first, its last, the one before it, and its length."""
    first, last = runs.bounds.T
    lengths = np.array([[sentence.end - sentence.start] for sentence in runs.sentences])
    cumulative = np.cumsum(np.pad(np.hstack([runs.features * lengths, lengths]), ((1, 0), (0, 0))), axis=0)
    sums = cumulative[last + 1] - cumulative[first]
    has_previous = np.array([[sentence.start > 0] for sentence in runs.sentences])
    previous = np.roll(runs.features, 1, axis=0) * has_previous
    mean = sums[:, :-1] / sums[:, -1:]
    parts = [mean, runs.features[first], runs.features[last], previous[first], runs.length_features]
    return np.hstack(parts, dtype=np.float32)


@dataclass(frozen=True)
class RunFeaturizer(Featurizer):
    longest: int  # characters in a run

    def prepare(self, records: Sequence[Question]) -> list[Candidates]:
        candidates = (find_candidates(record, self.longest) for record in records)
        return [runs for runs in candidates if len(runs)]

    def collate(self, examples: Sequence[Candidates]) -> RunBatch:
        features = torch.from_numpy(np.concatenate([_run_features(runs) for runs in examples]))
        scores = [torch.from_numpy(runs.scores) for runs in examples if runs.scores is not None]
        padded = pad_sequence(scores, batch_first=True, padding_value=MASKED_LOGIT) if scores else None
        return RunBatch([len(runs) for runs in examples], examples, features, padded)


class RunPicker(WebReader):
    """A log-linear model over every run of sentences. It answers with the consensus of its most probable runs."""

    def __init__(
        self,
        longest: Count = 400,
        temperature: Positive = 0.05,
        penalty: NonNegative = 0.0,
        consensus: Count = 1,
        tidy: bool = False,
    ) -> None:
        super().__init__()
        self.temperature, self.penalty, self.consensus = temperature, penalty, consensus
        self.featurizer = RunFeaturizer(longest)
        self.scorer = nn.Linear(4 * SENTENCE_FEATURES + RUN_FEATURES, 1, bias=False)
        if tidy:
            self.decoder = TidyDecoder(self.opinions)

    def forward(self, batch: RunBatch) -> Tensor:
        """Return the runs' log-probabilities: (examples, runs)."""
        with torch.autocast(self.device.type, enabled=False):
            logits = self.scorer(batch.features)[:, 0].split(batch.lengths)
        return pad_sequence(list(logits), batch_first=True, padding_value=MASKED_LOGIT).log_softmax(dim=-1)

    def loss(self, batch: RunBatch) -> Tensor:
        """Return the cross-entropy against a softmax of the runs' ROUGE-L, plus an L2 penalty."""
        assert batch.scores is not None
        l2 = self.scorer.weight.square().sum()
        targets = (batch.scores / self.temperature).softmax(dim=-1)
        return -(targets * self(batch)).sum(dim=-1).mean() + self.penalty * l2

    def predict_step(self, batch: RunBatch) -> list[SpanOutput]:
        outputs = []
        for runs, probs in zip(batch.examples, self(batch).exp().cpu().detach().numpy(), strict=True):
            likely = np.argsort(-probs[: len(runs)], kind="stable")[: self.consensus]
            run = likely[most_agreed([runs.text(run) for run in likely], probs[likely])]
            span, text = runs.span(run), runs.text(run)
            lines = [range(span.start + line.start(), span.start + line.end()) for line in re.finditer(".+", text)]
            outputs.append(SpanOutput(runs.question_id, text, span.document, lines, float(probs[run])))
        return outputs


class RunDataModule(PaperDataModule):
    """Each question's runs with their ROUGE-L. So few weights gain little from more than `most_questions`."""

    def __init__(
        self,
        corpus: Corpus,
        model: TrainedModule,
        seed: int,
        batch_size: Count = 16,
        most_questions: Count | None = 5000,
    ) -> None:
        super().__init__(corpus, model, seed, batch_size)
        self.most_questions = most_questions

    def training_examples(self) -> list[Candidates]:
        examples = []
        for question in islice((q for q in self.corpus.split("train") if q.answers), self.most_questions):
            for runs in self.model.prepare([question]):
                scores = [rouge_l(runs.text(run), question.answers) for run in range(len(runs))]
                examples.append(replace(runs, scores=np.array(scores, np.float32)))
        self.counts = {"examples": len(examples), "runs": sum(map(len, examples))}
        return examples
