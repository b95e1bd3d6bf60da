"""The paper's LightningModules: each is a network with its loss."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from legal_nlp.data.sfzy import Judgment, unabridged
from legal_nlp.data.task import Corpus
from legal_nlp.metrics.scores import WEIGHT, Item, Scores
from legal_nlp.papers.batching import pad
from legal_nlp.papers.module import TrainedModule
from legal_nlp.papers.summarizer.baselines.bert_generator import BertGeneratorNetwork
from legal_nlp.papers.summarizer.baselines.pointers import CopyNetNetwork, PointerGeneratorNetwork
from legal_nlp.papers.summarizer.best.clause_features import ridge
from legal_nlp.papers.summarizer.best.picker import ClauseBatch, ClauseNetwork, Clauses
from legal_nlp.papers.summarizer.features import SourceBatch
from legal_nlp.papers.summarizer.network import XntlNetwork
from legal_nlp.papers.summarizer.softmax import HierarchicalSoftmax
from legal_nlp.papers.summarizer.units import greedy_labels
from legal_nlp.papers.summarizer.upstream.extractor import BertsumNetwork, SentenceBatch
from legal_nlp.papers.summarizer.ycn import tags
from legal_nlp.text.spans import grams


def _means(values: Tensor, batch: SourceBatch) -> Tensor:
    assert batch.in_target is not None
    return values.masked_fill(~batch.in_target, 0).sum(dim=1) / batch.in_target.sum(dim=1)


class GeneratorModule(TrainedModule):
    """Trained and validated under teacher forcing. A test writes whole summaries."""

    distribution: Callable[..., Tensor]
    monitor = "validation/accuracy"

    def token_losses(self, features: Tensor, batch: SourceBatch) -> Tensor:
        """(batch, T)"""
        assert batch.targets is not None
        return -self.distribution(features, batch).gather(-1, batch.targets[..., None])[..., 0]

    def loss(self, batch: SourceBatch) -> Tensor:
        features = self(batch)
        with torch.autocast(self.device.type, enabled=False):
            return _means(self.token_losses(features, batch), batch).mean()

    def validation_outputs(self, batch: SourceBatch) -> list[Item]:
        """Figures 9 and 10. Writing whole summaries after every epoch would cost more than the training."""
        assert batch.targets is not None
        assert batch.in_target is not None
        features = self(batch)
        with torch.autocast(self.device.type, enabled=False):
            chances = self.distribution(features, batch)
            losses = _means(self.token_losses(features, batch), batch)
        right = _means(chances.argmax(dim=-1).eq(batch.targets) * 100.0, batch)
        figures = zip(right.tolist(), batch.in_target.sum(dim=1).tolist(), losses.tolist(), strict=True)
        return [
            Item(each.id, each.id, (), {"accuracy": accuracy, "accuracy" + WEIGHT: length, "loss": loss})
            for each, (accuracy, length, loss) in zip(batch.examples, figures, strict=True)
        ]

    def score_validation(self, records: Sequence[Judgment], outputs: Sequence[Item]) -> Scores:
        return Scores(("accuracy", "loss"), sorted(outputs, key=lambda item: item.id))


class Xntl(XntlNetwork, GeneratorModule):
    def count_statistics(self, corpus: Corpus) -> None:
        if isinstance(self.softmax, HierarchicalSoftmax):
            summaries = self.encoder.tokenizer([judgment.summary for judgment in corpus.split("train")])
            tokens = np.concatenate([np.r_[summary.ids, self.encoder.tokenizer.sep_id] for summary in summaries])
            self.softmax.set_counts(torch.from_numpy(np.bincount(tokens, minlength=self.size)))

    def token_losses(self, features: Tensor, batch: SourceBatch) -> Tensor:
        losses = -self.softmax.of(features, self.known(batch.targets))
        if (chances := self.tag_distribution(features)) is None:
            return losses
        wanted = [tags(e.tokens[1:-1].tolist(), e.target.tolist()) for e in batch.examples if e.target is not None]
        return losses - chances.gather(-1, pad(wanted).to(self.device)[..., None])[..., 0]


class Bertsum(BertsumNetwork, TrainedModule):
    def loss(self, batch: SentenceBatch) -> Tensor:
        pairs = zip(self(batch), batch.examples, strict=True)
        return torch.stack(
            [F.binary_cross_entropy_with_logits(y, y.new_tensor(each.labels)) for y, each in pairs]
        ).mean()


class PointerGenerator(PointerGeneratorNetwork, GeneratorModule):
    """Table 5's Pointer-Generator, and with a first stage its BERT+SUMOPN."""


class CopyNet(CopyNetNetwork, GeneratorModule):
    """Table 5's CopyNet."""


class BertGenerator(BertGeneratorNetwork, GeneratorModule):
    """Table 5's BERT."""


class ClausePicker(ClauseNetwork, TrainedModule):
    version = 2
    _learnt: np.ndarray | None = None  # the regressions of the model that it starts from
    _training: Sequence[Clauses] = ()

    def labelled(self, records: Sequence[Judgment]) -> list[Clauses]:
        summaries, examples = {record.id: record.summary for record in records}, []
        for example in self.prepare(unabridged(records)):
            texts, wanted = [clause.text for clause in example.clauses], grams(summaries[example.id])
            held = [(len(grams(text) & wanted) / len(grams(text))) ** 2 for text in texts]
            targets = np.array([greedy_labels(texts, summaries[example.id]), held], np.float32).T
            examples.append(replace(example, targets=targets))
        return examples

    def regression(self, examples: Sequence[Clauses]) -> np.ndarray:
        """After `start_from`, what was learnt stays, and only what it gets wrong on the examples is fitted."""
        learnt = np.zeros(self.ngram_weights.shape, np.float32) if self._learnt is None else self._learnt
        errors = [each.targets - each.ngrams @ learnt for each in examples if each.targets is not None]
        return learnt + ridge([each.ngrams for each in examples], errors, self.penalty)

    def count_statistics(self, corpus: Corpus) -> None:
        self._training = self.labelled(corpus.split("train"))
        self.ngram_weights.copy_(torch.from_numpy(self.regression(self._training)))

    def load_starting_weights(self, weights: Mapping[str, Tensor]) -> None:
        self.load_state_dict(weights)
        self._learnt = weights["ngram_weights"].numpy().copy()
        self.ngram_weights.copy_(torch.from_numpy(self.regression(self._training)))

    def loss(self, batch: ClauseBatch) -> Tensor:
        pairs = zip(self(batch), batch.examples, strict=True)
        return torch.stack([F.binary_cross_entropy_with_logits(y, y.new_tensor(e.targets)) for y, e in pairs]).mean()
