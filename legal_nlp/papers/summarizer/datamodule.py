"""Training examples for the two stages, and for the clause picker."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from legal_nlp.bounds import Count, Natural
from legal_nlp.data.sfzy import Judgment, unabridged
from legal_nlp.data.task import Corpus
from legal_nlp.papers.datamodule import HELD_OUT_RECORDS, PaperDataModule
from legal_nlp.papers.summarizer.best.picker import Clauses
from legal_nlp.papers.summarizer.features import Source
from legal_nlp.papers.summarizer.generator import Generator
from legal_nlp.papers.summarizer.module import Bertsum, ClausePicker
from legal_nlp.papers.summarizer.units import greedy_labels, texts_of
from legal_nlp.papers.summarizer.upstream.extractor import Sentences
from legal_nlp.papers.summarizer.upstream.folds import fold_of

REGRESSION_FOLDS = 5


class ExtractorDataModule(PaperDataModule):
    def __init__(
        self, corpus: Corpus, model: Bertsum, seed: int, batch_size: Count = 8, fold: Natural = 0, folds: Count = 1
    ) -> None:
        """`fold` is left out of training, unless it is the only one."""
        super().__init__(corpus, model, seed, batch_size)
        self.extractor, self.fold, self.folds = model, fold, folds

    def training_examples(self) -> list[Sentences]:
        records = {
            r.id: r
            for r in unabridged(self.corpus.split("train"))
            if self.folds == 1 or fold_of(r, self.folds) != self.fold
        }
        examples = [
            replace(each, labels=greedy_labels(texts_of(records[each.id].text, each.places), records[each.id].summary))
            for each in self.extractor.prepare(list(records.values()))
        ]
        cut = self.extractor.cut
        self.counts = {
            "judgments": len(examples),
            "judgments_cut": sum(cut is not None and len(record.text) > cut for record in records.values()),
            "units": sum(len(example.places) for example in examples),
            "units_chosen": sum(sum(example.labels or ()) for example in examples),
        }
        return examples


class GeneratorDataModule(PaperDataModule):
    def __init__(self, corpus: Corpus, model: Any, seed: int, batch_size: Count = 8) -> None:
        super().__init__(corpus, model, seed, batch_size)
        self.generator: Generator = model

    def training_examples(self) -> list[Source]:
        records = self.corpus.split("train")
        sources = self.generator.prepare(records, out_of_fold=True)
        self.counts = {"judgments": len(sources), "inputs_cut": sum(source.cut for source in sources)}
        return self.generator.with_targets(sources, records)

    def evaluation_examples(self, records: Sequence[Judgment]) -> list[Source]:
        return self.generator.with_targets(self.generator.prepare(records), records)


class ClauseDataModule(PaperDataModule):
    def __init__(self, corpus: Corpus, model: ClausePicker, seed: int, batch_size: Count = 8) -> None:
        super().__init__(corpus, model, seed, batch_size)
        self.picker = model

    def held_out_examples(self) -> list[Clauses]:
        """With the guesses of the model's own regressions, which have not seen them."""
        return self.picker.labelled(self.corpus.split("validation")[:HELD_OUT_RECORDS])

    def training_examples(self) -> list[Clauses]:
        """With out-of-fold guesses, which are no better than those that a new judgment gets."""
        examples = self.picker.labelled(self.corpus.split("train"))
        others = (
            [e for i, e in enumerate(examples) if i % REGRESSION_FOLDS != fold] or examples
            for fold in range(REGRESSION_FOLDS)
        )
        weights = [self.picker.regression(each) for each in others]
        self.counts = {"judgments": len(examples), "clauses": sum(map(len, examples))}
        return [replace(each, guesses=each.ngrams @ weights[i % REGRESSION_FOLDS]) for i, each in enumerate(examples)]
