"""Summarisers that are not trained: the yardsticks, TextRank, and the first stage alone."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from itertools import combinations, compress

import networkx
import rjieba

from legal_nlp.bounds import Count
from legal_nlp.data.sfzy import Judgment
from legal_nlp.errors import UserError
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.summarizer.summaries import Summarizer, Written, count_cut, extracted
from legal_nlp.papers.summarizer.units import Unit, greedy_labels, texts_of, top_units, units
from legal_nlp.papers.summarizer.upstream.extractor import BertsumNetwork
from legal_nlp.papers.summarizer.upstream.folds import as_extractors, extracts


class Rule(Summarizer):
    @abstractmethod
    def choose(self, judgment: Judgment) -> list[range]: ...

    def outputs(self, records: Sequence[Judgment]) -> list[Written]:
        return [extracted(record, self.choose(record)) for record in records]


class Opening(Rule):
    """So many characters from the first place where `marker` stands, or else from the start."""

    def __init__(self, characters: Count = 300, marker: str = "") -> None:
        super().__init__()
        self.characters, self.marker = characters, marker

    def choose(self, judgment: Judgment) -> list[range]:
        return [range(max(judgment.text.find(self.marker), 0), len(judgment.text))[: self.characters]]


class Oracle(Rule):
    """The extractor's labels. It reads the reference, so it shows what extraction can reach, and is no model."""

    def __init__(self, unit: Unit = "sentence") -> None:
        super().__init__()
        self.unit = unit

    def choose(self, judgment: Judgment) -> list[range]:
        if not judgment.summary:
            raise UserError(f"The oracle reads the reference, and record {judgment.id!r} has none. Use another model.")
        places = units(judgment.text, self.unit)
        return list(compress(places, greedy_labels(texts_of(judgment.text, places), judgment.summary)))


class TextRank(Rule):
    """As in "TextRank: Bringing Order into Text": PageRank over sentences, joined by the words that they share."""

    def __init__(self, cut: Count | None = 2500, top: Count = 6, characters: Count = 300) -> None:
        super().__init__()
        self.cut, self.top, self.characters = cut, top, characters

    def choose(self, judgment: Judgment) -> list[range]:
        places = units(judgment.text, "sentence", self.cut)
        words = [{word for word in rjieba.cut(text) if word.isalnum()} for text in texts_of(judgment.text, places)]
        graph = networkx.empty_graph(len(places))
        for (a, ours), (b, theirs) in combinations(enumerate(words), 2):
            if shared := len(ours & theirs):
                graph.add_edge(a, b, weight=shared / math.log(max(len(ours) * len(theirs), 2)))
        return top_units(places, list(networkx.pagerank(graph).values()), self.top, self.characters)

    def outputs(self, records: Sequence[Judgment]) -> list[Written]:
        count_cut(records, self.cut)
        return super().outputs(records)


class Extract(Summarizer):
    """The first stage's extract, as it stands."""

    first_stage: tuple[BertsumNetwork, ...] = ()

    def __init__(self, top: Count = 6, characters: Count = 300) -> None:
        super().__init__()
        self.top, self.characters = top, characters

    def use_first_stage(self, folds: Sequence[Predictor]) -> None:
        self.first_stage = as_extractors(folds)

    def outputs(self, records: Sequence[Judgment]) -> list[Written]:
        if not self.first_stage:
            raise UserError("baseline=extract needs an extractor. Give first_stage=bertsum.")
        chosen = extracts([fold.to(self.device) for fold in self.first_stage], records, self.top, self.characters)
        return [extracted(record, chosen.get(record.id, [])) for record in records]
