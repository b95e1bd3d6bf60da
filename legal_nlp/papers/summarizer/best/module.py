"""Not in the paper: a light model, with no encoder, that picks reworded clauses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor, nn

from legal_nlp.bounds import Count, Positive, Rate, Share
from legal_nlp.data.sfzy import Judgment, unabridged
from legal_nlp.data.task import Corpus
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.summary.composition import compose
from legal_nlp.judgments.summary.selection import Draft
from legal_nlp.nn.recurrent import BiLstm
from legal_nlp.papers.batching import Batch, Featurizer, padding_mask
from legal_nlp.papers.datamodule import HELD_OUT_RECORDS, PaperDataModule
from legal_nlp.papers.summarizer.best.clause_features import BUCKETS, FEATURES, ngram_rows, position_features, ridge
from legal_nlp.papers.summarizer.best.condensing import Clause, condensed
from legal_nlp.papers.summarizer.decoding import SummaryDecoder, SummaryOutput
from legal_nlp.papers.summarizer.module import Summarizer
from legal_nlp.papers.summarizer.units import greedy_labels
from legal_nlp.text.spans import grams

TARGETS = 2  # whether the greedy search picks a clause, and, as an auxiliary task, how much of it the reference has
REGRESSION_FOLDS = 5


@dataclass(frozen=True)
class ClauseExample:
    id: str
    clauses: list[Clause]
    ngrams: sparse.csr_array
    features: np.ndarray
    ruling: list[int]  # the indices of its clauses
    guesses: np.ndarray | None = None  # (clauses, TARGETS), from a regression that has not seen the judgment
    targets: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.clauses)


@dataclass
class ClauseBatch(Batch):
    examples: Sequence[ClauseExample]
    features: Tensor  # (batch, clauses, features)
    mask: Tensor


class ClauseNetwork(nn.Module):
    """Ridge regressions on a clause's n-grams, and then a Bi-LSTM over their guesses and the clauses' positions."""

    ngram_weights: Tensor

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("ngram_weights", torch.zeros(BUCKETS, TARGETS))
        self.inputs = nn.Sequential(nn.Linear(FEATURES + TARGETS, 2 * width), nn.GELU())
        self.context, self.output = BiLstm(2 * width, width, dropout), nn.Linear(4 * width, TARGETS)

    def forward(self, features: Tensor, mask: Tensor) -> Tensor:
        """(batch, clauses, features) -> (batch, clauses, TARGETS) logits"""
        with torch.autocast(features.device.type, enabled=False):
            hidden = self.inputs(features)
            return self.output(torch.cat([hidden, self.context(hidden, mask)], dim=-1))


@dataclass(frozen=True)
class ClauseFeaturizer(Featurizer):
    network: ClauseNetwork  # whose regressions' guesses are features

    def prepare(self, records: Sequence[Judgment]) -> list[ClauseExample]:
        examples = []
        for record in records:
            judgment = ParsedJudgment(record.text)
            if clauses := condensed(judgment):
                texts = [clause.text for clause in clauses]
                start, end = judgment.doc.locate(judgment.ruling) if judgment.ruling else (0, 0)
                ruling = [n for n, (span, _) in enumerate(clauses) if span.stop > start and span.start < end]
                examples.append(ClauseExample(record.id, clauses, ngram_rows(texts), position_features(texts), ruling))
        return examples

    def with_targets(self, records: Sequence[Judgment]) -> list[ClauseExample]:
        summaries, examples = {record.id: record.summary for record in records}, []
        for example in self.prepare(unabridged(records)):
            texts, summary = [clause.text for clause in example.clauses], summaries[example.id]
            reference = grams(summary)
            coverage = [(len(grams(text) & reference) / len(grams(text))) ** 2 for text in texts]
            examples.append(replace(example, targets=np.array([greedy_labels(texts, summary), coverage], np.float32).T))
        return examples

    def collate(self, examples: Sequence[ClauseExample]) -> ClauseBatch:
        weights, rows = self.network.ngram_weights.cpu().numpy(), []
        for example in examples:
            guesses = example.ngrams @ weights if example.guesses is None else example.guesses
            rows.append(torch.from_numpy(np.hstack([example.features, 6 * guesses - 1])))
        lengths = [len(example) for example in examples]
        return ClauseBatch(lengths, examples, nn.utils.rnn.pad_sequence(rows, batch_first=True), padding_mask(lengths))


def _join(clauses: Sequence[Clause], chosen: Sequence[int]) -> str:
    """Join the chosen clauses. If the rest of a clause's sentence was not chosen, the clause ends that sentence."""
    parts, picked = [], set(chosen)
    for number, following in zip(chosen, [*chosen[1:], len(clauses)], strict=True):
        ends = any(clause.text.endswith("。") for clause in clauses[number + 1 : following]) or following not in picked
        text = clauses[number].text
        parts.append(text[:-1] + "。" if ends and text[-1] in "，,；;" else text)
    return "".join(parts)


@dataclass(frozen=True)
class ClauseDecoder(SummaryDecoder):
    threshold: float
    target_length: int
    in_parts: bool  # predict the text in labelled parts that `summarize` makes of the summary

    def choose(self, example: ClauseExample, probs: np.ndarray) -> SummaryOutput:
        """Take the ruling, then the most probable clauses. The bar rises to `threshold` at `target_length`."""
        chosen, texts = set(example.ruling), set[str]()
        # A long ruling must leave room for the rest.
        length = min(sum(len(example.clauses[number].text) for number in chosen), self.target_length // 2)
        for number in np.argsort(-probs, kind="stable").tolist():
            text = example.clauses[number].text
            bar = self.threshold * (length + len(text) / 2) / self.target_length
            if number not in chosen and text not in texts and (not texts or probs[number] >= bar):
                chosen.add(number)
                texts.add(text)
                length += len(text)
        in_order = sorted(chosen)
        return SummaryOutput(example.id, _join(example.clauses, in_order), [example.clauses[n].span for n in in_order])

    def decode(self, records: Sequence[Judgment], outputs: Sequence[SummaryOutput]) -> dict[str, str]:
        if not self.in_parts:
            return super().decode(records, outputs)
        drafts = {name: Draft(out.text, out.evidence) for name, out in self.summaries(records, outputs).items()}
        return {record.id: compose(ParsedJudgment(record.text), drafts[record.id]).text for record in records}


class ClausePicker(Summarizer):
    """Scores each clause of a judgment, and joins the best into a summary."""

    version = 2
    featurizer: ClauseFeaturizer
    decoder: ClauseDecoder

    def __init__(
        self,
        penalty: Positive = 3.0,
        width: Count = 24,
        dropout: Rate = 0.1,
        threshold: Share = 0.33,
        target_length: Count = 270,
        in_parts: bool = False,
    ) -> None:
        super().__init__()
        self.penalty, self.network = penalty, ClauseNetwork(width, dropout)
        self.featurizer = ClauseFeaturizer(self.network)
        self.decoder = ClauseDecoder(threshold, target_length, in_parts)
        self._starting_weights = np.zeros((BUCKETS, TARGETS), np.float32)  # the regressions of `start_from`
        self._training_examples: Sequence[ClauseExample] = ()

    def forward(self, batch: ClauseBatch) -> list[Tensor]:
        """Return each judgment's (clauses, TARGETS) logits."""
        return [row[:count] for row, count in zip(self.network(batch.features, batch.mask), batch.lengths, strict=True)]

    def loss(self, batch: ClauseBatch) -> Tensor:
        pairs = zip(self(batch), batch.examples, strict=True)
        return torch.stack([F.binary_cross_entropy_with_logits(y, y.new_tensor(e.targets)) for y, e in pairs]).mean()

    def predict_step(self, batch: ClauseBatch) -> list[SummaryOutput]:
        pairs = zip(self(batch), batch.examples, strict=True)
        return [
            self.decoder.choose(example, logits[:, 0].sigmoid().detach().cpu().numpy()) for logits, example in pairs
        ]

    def fit_regression(self, examples: Sequence[ClauseExample]) -> np.ndarray:
        """Return the n-grams' weights. Those of `start_from` are kept, and only their residuals are fitted."""
        residuals = [e.targets - e.ngrams @ self._starting_weights for e in examples if e.targets is not None]
        return self._starting_weights + ridge([example.ngrams for example in examples], residuals, self.penalty)

    def fit_auxiliary(self, corpus: Corpus) -> None:
        self._training_examples = self.featurizer.with_targets(corpus.split("train"))
        self.network.ngram_weights.copy_(torch.from_numpy(self.fit_regression(self._training_examples)))

    def load_starting_weights(self, weights: Mapping[str, Tensor]) -> None:
        self.load_state_dict(weights)
        self._starting_weights = self.network.ngram_weights.numpy().copy()
        self.network.ngram_weights.copy_(torch.from_numpy(self.fit_regression(self._training_examples)))


class ClauseDataModule(PaperDataModule):
    """Each judgment's clauses, with their targets and the regressions' guesses."""

    model: ClausePicker
    featurizer: ClauseFeaturizer

    def __init__(self, corpus: Corpus, model: ClausePicker, seed: int, batch_size: Count = 8) -> None:
        super().__init__(corpus, model, seed, batch_size)

    def held_out_examples(self) -> list[ClauseExample]:
        """Return validation examples that get the guesses of the model's own regressions, which have not seen them."""
        return self.featurizer.with_targets(self.corpus.split("validation")[:HELD_OUT_RECORDS])

    def training_examples(self) -> list[ClauseExample]:
        """Return examples with out-of-fold guesses, which are no better than those that a new judgment gets."""
        examples, weights = self.featurizer.with_targets(self.corpus.split("train")), []
        for fold in range(REGRESSION_FOLDS):
            others = [example for i, example in enumerate(examples) if i % REGRESSION_FOLDS != fold]
            weights.append(self.model.fit_regression(others or examples))
        self.counts = {"judgments": len(examples), "clauses": sum(map(len, examples))}
        return [replace(e, guesses=e.ngrams @ weights[i % REGRESSION_FOLDS]) for i, e in enumerate(examples)]
