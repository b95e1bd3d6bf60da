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
from legal_nlp.papers.transformer_g.features import Example, Target
from legal_nlp.papers.transformer_g.module import OfficialBaseline, TransformerG
from legal_nlp.papers.transformer_g.windows import KINDS, SPAN, Asked, Window

log = logging.getLogger(__name__)

UNKNOWN = KINDS.index("unknown")


def _answer_tokens(asked: Asked, inside_support: bool) -> range:
    """Empty unless the answer is a span that stands in its context."""
    record = asked.record
    start = record.answer_start(inside_support) if record.kind == "span" else None
    return range(0) if start is None else asked.passage.covering(start, start + len(record.answer or ""))


def _target(window: Window, answer: range) -> Target:
    """A window answers unknown if it lacks its span, or all the support of its yes or no."""
    record = window.asked.record
    support = None if record.supporting_facts is None else np.array(record.supports, bool)[window.sentences()[0]]
    if record.kind != "span":
        lacks = support is not None and any(record.supports) and not support.any()
        return Target(UNKNOWN if lacks else KINDS.index(record.kind), support=support)
    if answer[0] in window.held and answer[-1] in window.held:
        return Target(SPAN, answer[0] + window.shift, answer[-1] + window.shift, support)
    return Target(UNKNOWN, support=support)


def _worth(window: Window, target: Target) -> tuple[bool, int, int]:
    """A window that answers, then one with more of the support, then one with more of the question's token pairs."""
    pairs = set(pairwise(window.asked.question.ids.tolist())) & set(pairwise(window.passage_ids.tolist()))
    return target.kind != UNKNOWN, 0 if target.support is None else int(target.support.sum()), len(pairs)


class Cail2020DataModule(PaperDataModule):
    def __init__(
        self,
        corpus: Corpus,
        model: TransformerG | OfficialBaseline,
        seed: int,
        batch_size: Count = 8,
        placement: Literal["first", "support"] = "first",
        one_window: bool = False,
    ) -> None:
        """`placement` says which occurrence of a span answer is taught. `one_window` keeps a question's best."""
        super().__init__(corpus, model, seed, batch_size)
        self.reader, self.placement, self.one_window = model, placement, one_window

    def training_examples(self) -> list[Example]:
        records, ties = self.corpus.split("train"), random.Random(0)  # not the seed: seeds share a cache of states
        chosen: list[tuple[Window, Target]] = []
        unplaced = missed = 0
        for windows in self.reader.windowing.by_question(records):
            answer = _answer_tokens(windows[0].asked, self.placement == "support")
            kind = windows[0].asked.record.kind
            if kind == "span" and not answer:
                unplaced += 1
                continue
            pairs = [(window, _target(window, answer)) for window in windows]
            missed += kind != "unknown" and all(target.kind == UNKNOWN for _, target in pairs)
            draw = ties.random()
            if self.one_window and len(pairs) > 1:
                worths = [_worth(*pair) for pair in pairs]
                most = max(worths)
                best = [pair for pair, worth in zip(pairs, worths, strict=True) if worth == most]
                pairs = [best[int(draw * len(best))]]
            chosen += pairs
        examples = self.reader.examples([window for window, _ in chosen])
        self.counts = {
            "questions": len(records),
            "windows": len(examples),
            "unplaced_answers": unplaced,
            "answers_outside_windows": missed,
            "words_cut": sum(example.graph.cut for example in examples),
        }
        log.info(
            "%d training windows from %d questions. Answers not found in their text: %d (left out). "
            "Answers in none of their windows: %d.",
            *(len(examples), len(records), unplaced, missed),
        )
        return [replace(example, target=target) for example, (_, target) in zip(examples, chosen, strict=True)]
