"""Training examples for the two stages."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from legal_nlp.bounds import Count, Natural
from legal_nlp.data.sfzy import Judgment, unabridged
from legal_nlp.data.task import Corpus
from legal_nlp.papers import exported_from_best
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.summarizer.features import Source, SourceFeaturizer
from legal_nlp.papers.summarizer.module import Bertsum, Generator
from legal_nlp.papers.summarizer.units import greedy_labels, texts_of
from legal_nlp.papers.summarizer.upstream.extractor import SentenceExample, SentenceFeaturizer
from legal_nlp.papers.summarizer.upstream.folds import fold_of

log = logging.getLogger(__name__)

__getattr__ = exported_from_best(__package__, ClauseDataModule="module.ClauseDataModule")


class ExtractorDataModule(PaperDataModule):
    """Judgments with a label for each sentence. The fold numbered `fold` is left out, unless it is the only one."""

    featurizer: SentenceFeaturizer

    def __init__(
        self, corpus: Corpus, model: Bertsum, seed: int, batch_size: Count = 8, fold: Natural = 0, folds: Count = 1
    ) -> None:
        super().__init__(corpus, model, seed, batch_size)
        self.fold, self.folds = fold, folds

    def training_examples(self) -> list[SentenceExample]:
        records = {
            record.id: record
            for record in unabridged(self.corpus.split("train"))
            if self.folds == 1 or fold_of(record, self.folds) != self.fold
        }
        examples = []
        for example in self.model.prepare(list(records.values())):
            record = records[example.id]
            examples.append(
                replace(example, labels=greedy_labels(texts_of(record.text, example.spans), record.summary))
            )
        cut = self.featurizer.cut
        self.counts = {
            "judgments": len(examples),
            "judgments_cut": sum(cut is not None and len(record.text) > cut for record in records.values()),
            "units": sum(len(example.spans) for example in examples),
            "units_chosen": sum(sum(example.labels or ()) for example in examples),
        }
        return examples


class GeneratorDataModule(PaperDataModule):
    """Extracts with their summaries as targets. Training reads out-of-fold extracts, which look like those in use."""

    model: Generator
    featurizer: SourceFeaturizer

    def __init__(self, corpus: Corpus, model: Generator, seed: int, batch_size: Count = 8) -> None:
        super().__init__(corpus, model, seed, batch_size)

    def _with_targets(self, sources: Sequence[Source], records: Sequence[Judgment]) -> list[Source]:
        summaries = {record.id: record.summary for record in records}
        return [self.featurizer.with_target(source, summaries[source.id]) for source in sources]

    def training_examples(self) -> list[Source]:
        records = self.corpus.split("train")
        examples = self._with_targets(self.model.prepare(records, out_of_fold=True), records)
        inputs_cut, summaries_cut = sum(e.is_cut for e in examples), sum(e.target_is_cut for e in examples)
        self.counts = {"judgments": len(examples), "inputs_cut": inputs_cut, "summaries_cut": summaries_cut}
        if summaries_cut:
            log.warning(
                "%d of %d training summaries are cut to %d tokens. Raise model.max_length to keep them whole.",
                summaries_cut,
                len(examples),
                self.featurizer.max_length,
            )
        return examples

    def evaluation_examples(self, records: Sequence[Judgment]) -> list[Source]:
        return self._with_targets(self.model.prepare(records), records)
