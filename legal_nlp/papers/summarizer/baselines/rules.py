"""Summarisers that are not trained: heuristic baselines, TextRank, and the first stage alone."""

import math
from collections.abc import Sequence
from itertools import combinations, compress

import networkx
import rjieba

from legal_nlp.bounds import Count
from legal_nlp.data.sfzy import TASK, Judgment
from legal_nlp.errors import UserError
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Summary
from legal_nlp.papers.summarizer.decoding import SummaryDecoder, SummaryOutput, extracted, summarize
from legal_nlp.papers.summarizer.features import count_cut
from legal_nlp.papers.summarizer.units import Unit, greedy_labels, texts_of, top_units, units
from legal_nlp.papers.summarizer.upstream.folds import as_extractors, extracts


class Heuristic(Predictor):
    """A summariser that extracts parts of a judgment. A subclass writes `choose`, or all of `outputs`."""

    task = TASK
    decoder = SummaryDecoder()

    def choose(self, judgment: Judgment) -> list[range]:
        """Return the spans of the judgment that make its summary."""
        raise NotImplementedError

    def outputs(self, records: Sequence[Judgment]) -> list[SummaryOutput]:
        return [extracted(record, self.choose(record)) for record in records]

    def summary(self, text: str) -> Summary:
        return summarize(self, text)


class Opening(Heuristic):
    """Takes `characters` from the first occurrence of `marker`, or from the start if there is none."""

    def __init__(self, characters: Count = 300, marker: str = "") -> None:
        super().__init__()
        self.characters, self.marker = characters, marker

    def choose(self, judgment: Judgment) -> list[range]:
        return [range(max(judgment.text.find(self.marker), 0), len(judgment.text))[: self.characters]]


class Oracle(Heuristic):
    """Takes the units that are the extractor's labels. It reads the reference, so it is only an upper bound."""

    def __init__(self, unit: Unit = "sentence") -> None:
        super().__init__()
        self.unit = unit

    def choose(self, judgment: Judgment) -> list[range]:
        if not judgment.summary:
            raise UserError(f"The oracle reads the reference, and record {judgment.id!r} has none. Use another model.")
        spans = units(judgment.text, self.unit)
        return list(compress(spans, greedy_labels(texts_of(judgment.text, spans), judgment.summary)))


class TextRank(Heuristic):
    """As in "TextRank: Bringing Order into Text": PageRank over sentences, joined by the words that they share."""

    def __init__(self, cut: Count | None = 2500, top: Count = 6, characters: Count = 300) -> None:
        super().__init__()
        self.cut, self.top, self.characters = cut, top, characters

    def choose(self, judgment: Judgment) -> list[range]:
        spans = units(judgment.text, "sentence", self.cut)
        words = [{word for word in rjieba.cut(text) if word.isalnum()} for text in texts_of(judgment.text, spans)]
        graph = networkx.empty_graph(len(spans))
        for (a, ours), (b, theirs) in combinations(enumerate(words), 2):
            if shared := len(ours & theirs):
                graph.add_edge(a, b, weight=shared / math.log(max(len(ours) * len(theirs), 2)))
        return top_units(spans, list(networkx.pagerank(graph).values()), self.top, self.characters)

    def outputs(self, records: Sequence[Judgment]) -> list[SummaryOutput]:
        count_cut(records, self.cut)
        return super().outputs(records)


class Extract(Heuristic):
    """The first stage's extract, with no generator after it."""

    first_stage: tuple[Predictor, ...] = ()

    def __init__(self, top: Count = 6, characters: Count = 300) -> None:
        super().__init__()
        self.top, self.characters = top, characters

    def use_first_stage(self, folds: Sequence[Predictor]) -> None:
        self.first_stage = as_extractors(folds)

    def outputs(self, records: Sequence[Judgment]) -> list[SummaryOutput]:
        if not self.first_stage:
            raise UserError("baseline=extract needs an extractor. Give first_stage=bertsum.")
        chosen = extracts([fold.to(self.device) for fold in self.first_stage], records, self.top, self.characters)
        return [extracted(record, chosen.get(record.id, [])) for record in records]
