"""Not in the paper: a light model, with no encoder, that picks reworded clauses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor, nn

from legal_nlp.bounds import Count, Positive, Rate, Share
from legal_nlp.data.sfzy import Judgment
from legal_nlp.data.task import Corpus
from legal_nlp.nn.optimization import Optimization
from legal_nlp.nn.recurrent import BiLstm
from legal_nlp.papers.batching import Batch, pad
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import TrainedModule
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.summarizer.clause_features import BUCKETS, FEATURES, ngram_rows, place_features, ridge, ruling_of
from legal_nlp.papers.summarizer.condensing import Clause, condensed
from legal_nlp.papers.summarizer.summaries import Summarizer, Written
from legal_nlp.papers.summarizer.units import greedy_labels
from legal_nlp.text.spans import grams

FOLDS = 5
TARGETS = 2  # whether the greedy search picks a clause, and, as a help to that, how much of it the reference has


@dataclass(frozen=True)
class Clauses:
    id: str
    clauses: list[Clause]
    ngrams: sparse.csr_array
    features: np.ndarray
    guesses: np.ndarray | None = None  # (clauses, TARGETS), from a regression that has not seen the judgment
    targets: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.clauses)


@dataclass
class ClauseBatch(Batch):
    examples: Sequence[Clauses]
    features: Tensor  # (batch, clauses, features)
    real: Tensor


def _joined(clauses: Sequence[Clause], chosen: Sequence[int]) -> str:
    """A clause whose sentence goes on unpicked ends that sentence."""
    parts, picked = [], set(chosen)
    for number, following in zip(chosen, [*chosen[1:], len(clauses)], strict=True):
        ends = any(clause.text.endswith("。") for clause in clauses[number + 1 : following]) or following not in picked
        text = clauses[number].text
        parts.append(text[:-1] + "。" if ends and text[-1] in "，,；;" else text)
    return "".join(parts)


class ClausePicker(Summarizer, TrainedModule):
    """Ridge regressions on a clause's n-grams, and then a Bi-LSTM over their guesses and the clauses' places."""

    ngram_weights: Tensor

    def __init__(
        self,
        optimization: Optimization | None = None,
        penalty: Positive = 3.0,
        width: Count = 24,
        dropout: Rate = 0.1,
        threshold: Share = 0.33,
        target_length: Count = 270,
    ) -> None:
        super().__init__(optimization)
        self.save_hyperparameters(ignore=["optimization"], logger=False)
        self.penalty, self.threshold, self.target_length = penalty, threshold, target_length
        self.register_buffer("ngram_weights", torch.zeros(BUCKETS, TARGETS))
        self.inputs = nn.Sequential(nn.Linear(FEATURES + TARGETS, 2 * width), nn.GELU())
        self.context, self.output = BiLstm(2 * width, width, dropout), nn.Linear(4 * width, TARGETS)

    def prepare(self, records: Sequence[Judgment]) -> list[Clauses]:
        examples = []
        for record in records:
            if clauses := condensed(record.text):
                texts = [clause.text for clause in clauses]
                examples.append(Clauses(record.id, clauses, ngram_rows(texts), place_features(texts)))
        return examples

    def labelled(self, records: Sequence[Judgment]) -> list[Clauses]:
        summaries, examples = {record.id: record.summary for record in records}, []
        for example in self.prepare(records):
            texts, wanted = [clause.text for clause in example.clauses], grams(summaries[example.id])
            held = [(len(grams(text) & wanted) / len(grams(text))) ** 2 for text in texts]
            targets = np.array([greedy_labels(texts, summaries[example.id]), held], np.float32).T
            examples.append(replace(example, targets=targets))
        return examples

    def regression(self, examples: Sequence[Clauses]) -> np.ndarray:
        return ridge([e.ngrams for e in examples], [e.targets for e in examples if e.targets is not None], self.penalty)

    def study(self, corpus: Corpus) -> None:
        self.ngram_weights.copy_(torch.from_numpy(self.regression(self.labelled(corpus.split("train")))))

    def start_from(self, saved: Predictor) -> None:
        """The regressions stay those of the new data, whose out-of-fold guesses the rest is trained on."""
        self.load_state_dict(saved.state_dict() | {"ngram_weights": self.ngram_weights})

    def collate(self, examples: Sequence[Clauses]) -> ClauseBatch:
        weights = self.ngram_weights.cpu().numpy()
        guesses = [each.ngrams @ weights if each.guesses is None else each.guesses for each in examples]
        rows = [
            torch.from_numpy(np.hstack([e.features, 6 * own - 1])) for e, own in zip(examples, guesses, strict=True)
        ]
        real = pad([np.full(len(example), True) for example in examples])
        return ClauseBatch([len(each) for each in examples], examples, nn.utils.rnn.pad_sequence(rows, True), real)

    def forward(self, batch: ClauseBatch) -> list[Tensor]:
        """Each judgment's (clauses, TARGETS) logits."""
        with torch.autocast(self.device.type, enabled=False):
            own = self.inputs(batch.features)
            logits = self.output(torch.cat([own, self.context(own, batch.real)], dim=-1))
        return [row[:count] for row, count in zip(logits, batch.lengths, strict=True)]

    def loss(self, batch: ClauseBatch) -> Tensor:
        pairs = zip(self(batch), batch.examples, strict=True)
        return torch.stack([F.binary_cross_entropy_with_logits(y, y.new_tensor(e.targets)) for y, e in pairs]).mean()

    def _choose(self, clauses: Sequence[Clause], worth: np.ndarray) -> list[int]:
        """The best first. The bar rises as the summary grows, and is `threshold` at `target_length`."""
        chosen: list[int] = []
        length = 0
        for number in np.argsort(-worth, kind="stable").tolist():
            grown = length + len(clauses[number].text)
            if chosen and worth[number] < self.threshold * ((length + grown) / 2 / self.target_length):
                continue
            if clauses[number].text not in (clauses[other].text for other in chosen):
                chosen, length = [*chosen, number], grown
        # On a kind of judgment that it has not seen, every clause may score low. The outcome is still owed.
        if set(chosen).isdisjoint(ruling := ruling_of([clause.text for clause in clauses])):
            before = accumulate((len(clauses[number].text) for number in ruling), initial=0)
            chosen += [number for number, at in zip(ruling, before, strict=False) if at < self.target_length]
        return sorted(chosen)

    def predict_step(self, batch: ClauseBatch) -> list[Written]:
        written = []
        for logits, example in zip(self(batch), batch.examples, strict=True):
            chosen = self._choose(example.clauses, logits[:, 0].sigmoid().detach().cpu().numpy())
            places = [example.clauses[number].place for number in chosen]
            written.append(Written(example.id, _joined(example.clauses, chosen), places))
        return written


class ClauseDataModule(PaperDataModule):
    def __init__(self, corpus: Corpus, model: ClausePicker, seed: int, batch_size: Count = 8) -> None:
        super().__init__(corpus, model, seed, batch_size)
        self.picker = model

    def training_examples(self) -> list[Clauses]:
        """With out-of-fold guesses, which are no better than those that a new judgment gets."""
        examples = self.picker.labelled(self.corpus.split("train"))
        others = ([e for i, e in enumerate(examples) if i % FOLDS != fold] or examples for fold in range(FOLDS))
        weights = [self.picker.regression(each) for each in others]
        self.counts = {"judgments": len(examples), "clauses": sum(map(len, examples))}
        return [replace(each, guesses=each.ngrams @ weights[i % FOLDS]) for i, each in enumerate(examples)]
