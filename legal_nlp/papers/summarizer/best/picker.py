"""Not in the paper: a light model, with no encoder, that picks reworded clauses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from legal_nlp.bounds import Count, Positive, Rate, Share
from legal_nlp.data.sfzy import Judgment
from legal_nlp.nn.recurrent import BiLstm
from legal_nlp.papers.batching import Batch, pad
from legal_nlp.papers.network import Network
from legal_nlp.papers.summarizer.best.clause_features import (
    BUCKETS,
    FEATURES,
    ngram_rows,
    place_features,
    ruling_of,
)
from legal_nlp.papers.summarizer.best.condensing import Clause, condensed
from legal_nlp.papers.summarizer.summaries import Summarizer, Written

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


class ClauseNetwork(Summarizer, Network):
    """Ridge regressions on a clause's n-grams, and then a Bi-LSTM over their guesses and the clauses' places."""

    ngram_weights: Tensor

    def __init__(
        self,
        penalty: Positive = 3.0,
        width: Count = 24,
        dropout: Rate = 0.1,
        threshold: Share = 0.33,
        target_length: Count = 270,
    ) -> None:
        super().__init__()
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
