"""Not in the paper: a light model, with no encoder, that picks reworded clauses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from legal_nlp.bounds import Count, Positive, Rate, Share
from legal_nlp.data.sfzy import Judgment
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.summary.composition import compose
from legal_nlp.judgments.summary.selection import Draft
from legal_nlp.nn.recurrent import BiLstm
from legal_nlp.papers.batching import Batch, pad
from legal_nlp.papers.network import Network
from legal_nlp.papers.summarizer.best.clause_features import (
    BUCKETS,
    FEATURES,
    ngram_rows,
    place_features,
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
    ruling: list[int]  # the numbers of its clauses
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
        in_parts: bool = False,
    ) -> None:
        """With `in_parts`, a prediction is the text that `summarize` makes of its summary."""
        super().__init__()
        self.penalty, self.threshold, self.target_length = penalty, threshold, target_length
        self.in_parts = in_parts
        self.register_buffer("ngram_weights", torch.zeros(BUCKETS, TARGETS))
        self.inputs = nn.Sequential(nn.Linear(FEATURES + TARGETS, 2 * width), nn.GELU())
        self.context, self.output = BiLstm(2 * width, width, dropout), nn.Linear(4 * width, TARGETS)

    def prepare(self, records: Sequence[Judgment]) -> list[Clauses]:
        examples = []
        for record in records:
            if clauses := condensed(judgment := ParsedJudgment(record.text)):
                texts = [clause.text for clause in clauses]
                start, end = judgment.doc.locate(judgment.ruling) if judgment.ruling else (0, 0)
                ruling = [n for n, (place, _) in enumerate(clauses) if place.stop > start and place.start < end]
                examples.append(Clauses(record.id, clauses, ngram_rows(texts), place_features(texts), ruling))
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

    def _choose(self, example: Clauses, worth: np.ndarray) -> list[int]:
        """The ruling, and then the best first. The bar rises with the length, to `threshold` at `target_length`."""
        chosen, said = set(example.ruling), set[str]()
        # A long ruling must leave room for the rest.
        length = min(sum(len(example.clauses[number].text) for number in chosen), self.target_length // 2)
        for number in np.argsort(-worth, kind="stable").tolist():
            text = example.clauses[number].text
            bar = self.threshold * (length + len(text) / 2) / self.target_length
            if number not in chosen and text not in said and (not said or worth[number] >= bar):
                chosen.add(number)
                said.add(text)
                length += len(text)
        return sorted(chosen)

    def predict_step(self, batch: ClauseBatch) -> list[Written]:
        written = []
        for logits, example in zip(self(batch), batch.examples, strict=True):
            chosen = self._choose(example, logits[:, 0].sigmoid().detach().cpu().numpy())
            places = [example.clauses[number].place for number in chosen]
            written.append(Written(example.id, _joined(example.clauses, chosen), places))
        return written

    def decode(self, records: Sequence[Judgment], outputs: Sequence[Written]) -> dict[str, str]:
        if not self.in_parts:
            return super().decode(records, outputs)
        drafts = {name: Draft(own.text, own.evidence) for name, own in self.written(records, outputs).items()}
        return {record.id: compose(ParsedJudgment(record.text), drafts[record.id]).text for record in records}
