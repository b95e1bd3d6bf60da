"""Training windows and their targets."""

import logging
import random
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from legal_nlp.bounds import Count
from legal_nlp.data.task import Corpus
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import TrainedModule
from legal_nlp.papers.transformer_g.features import GraphExample, GraphFeaturizer, GraphTarget
from legal_nlp.papers.transformer_g.windows import KINDS, SPAN, SentenceWindow, TokenizedQuestion
from legal_nlp.papers.windows import WINDOW_COUNTS

log = logging.getLogger(__name__)

UNKNOWN = KINDS.index("unknown")


def _answer_tokens(source: TokenizedQuestion, inside_support: bool) -> range:
    """Return the answer's passage tokens, of which there are none unless it is a span that occurs in its context."""
    record = source.record
    start = record.answer_start(inside_support) if record.kind == "span" else None
    return range(0) if start is None else source.passage.covering(start, start + len(record.answer or ""))


def _target(window: SentenceWindow, answer: range) -> GraphTarget:
    """Return the window's target. It is unknown if the window lacks the span, or all the support of a yes or no."""
    record = window.source.record
    support = None if record.supporting_facts is None else np.array(record.supports, bool)[window.sentences()[0]]
    if record.kind != "span":
        lacks = support is not None and any(record.supports) and not support.any()
        return GraphTarget(UNKNOWN if lacks else KINDS.index(record.kind), support=support)
    if window.contains(answer):
        return GraphTarget(SPAN, answer[0] + window.offset, answer[-1] + window.offset, support)
    return GraphTarget(UNKNOWN, support=support)


def _rank(window: SentenceWindow, target: GraphTarget) -> tuple[bool, int, int]:
    """Rank a window by whether it answers, then by its support, then by how many question bigrams it has."""
    pairs = set(pairwise(window.question_ids.tolist())) & set(pairwise(window.passage_ids.tolist()))
    return target.kind != UNKNOWN, 0 if target.support is None else int(target.support.sum()), len(pairs)


class Cail2020DataModule(PaperDataModule):
    """Windows with their graphs and targets.

    Args:
        placement: which occurrence of a span answer is the target: the first, or the first inside the support.
        one_window: train on only the best window of each question.
    """

    featurizer: GraphFeaturizer

    def __init__(
        self,
        corpus: Corpus,
        model: TrainedModule,
        seed: int,
        batch_size: Count = 8,
        placement: Literal["first", "support"] = "first",
        one_window: bool = False,
    ) -> None:
        super().__init__(corpus, model, seed, batch_size)
        self.placement, self.one_window = placement, one_window

    def training_examples(self) -> list[GraphExample]:
        records, ties = self.corpus.split("train"), random.Random(0)  # not the seed: seeds share a cache of states
        chosen: list[tuple[SentenceWindow, GraphTarget]] = []
        unplaced = missed = 0
        for windows in self.featurizer.by_question(records):
            answer = _answer_tokens(windows[0].source, self.placement == "support")
            kind = windows[0].source.record.kind
            if kind == "span" and not answer:
                unplaced += 1
                continue
            pairs = [(window, _target(window, answer)) for window in windows]
            missed += kind != "unknown" and all(target.kind == UNKNOWN for _, target in pairs)
            draw = ties.random()
            if self.one_window and len(pairs) > 1:
                ranks = [_rank(*pair) for pair in pairs]
                highest = max(ranks)
                best = [pair for pair, rank in zip(pairs, ranks, strict=True) if rank == highest]
                pairs = [best[int(draw * len(best))]]
            chosen += pairs
        examples = self.featurizer.with_graphs([window for window, _ in chosen], self.model.cache, self.model.device)
        self.counts = {
            "questions": len(records),
            "windows": len(examples),
            "unplaced_answers": unplaced,
            "answers_outside_windows": missed,
            "words_cut": sum(example.graph.cut for example in examples),
        }
        log.info(WINDOW_COUNTS, self.counts)
        return [replace(example, target=target) for example, (_, target) in zip(examples, chosen, strict=True)]
