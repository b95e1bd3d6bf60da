"""Training examples for the two stages."""

from dataclasses import replace

from legal_nlp.bounds import Count, Natural
from legal_nlp.data.task import Corpus
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.summarizer.extractor import Bertsum, Sentences
from legal_nlp.papers.summarizer.folds import fold_of
from legal_nlp.papers.summarizer.generator import Generator
from legal_nlp.papers.summarizer.lexicon import Source
from legal_nlp.papers.summarizer.units import greedy_labels, texts_of


class ExtractorDataModule(PaperDataModule):
    def __init__(
        self, corpus: Corpus, model: Bertsum, seed: int, batch_size: Count = 8, fold: Natural = 0, folds: Count = 1
    ) -> None:
        """`fold` is left out of training, unless it is the only one."""
        super().__init__(corpus, model, seed, batch_size)
        self.extractor, self.fold, self.folds = model, fold, folds

    def training_examples(self) -> list[Sentences]:
        records = {
            r.id: r for r in self.corpus.split("train") if self.folds == 1 or fold_of(r, self.folds) != self.fold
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
    def __init__(self, corpus: Corpus, model: Generator, seed: int, batch_size: Count = 8) -> None:
        super().__init__(corpus, model, seed, batch_size)
        self.generator = model

    def training_examples(self) -> list[Source]:
        records = self.corpus.split("train")
        sources = self.generator.prepare(records, out_of_fold=True)
        self.counts = {"judgments": len(sources), "inputs_cut": sum(source.cut for source in sources)}
        return self.generator.with_targets(sources, records)

    def validation_examples(self) -> list[Source]:
        records = self.corpus.split("validation")
        return self.generator.with_targets(self.generator.prepare(records), records)
