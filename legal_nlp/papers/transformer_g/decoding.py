"""From the windows' probabilities to one answer and its support for each question."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np
from torch import Tensor

from legal_nlp.data.cail2020 import Question
from legal_nlp.nn.spans import best_spans
from legal_nlp.papers.transformer_g.features import GraphBatch
from legal_nlp.papers.transformer_g.windows import KINDS, SPAN

Key = TypeVar("Key")

N_BEST = 20


class Output(NamedTuple):
    kind: Tensor  # (batch, 4), log-probabilities
    start: Tensor  # (batch, length), log-probabilities over the passage
    end: Tensor
    support: Tensor  # (sentences,), probabilities


class Belief(NamedTuple):
    """In the document's own terms, so that any windows' or models' can be joined."""

    kinds: dict[str, float]
    spans: dict[tuple[int, int], float]  # by characters of the context; P(span) is multiplied in
    support: dict[int, float]  # by sentence


class WindowBelief(NamedTuple):
    question_id: str
    first_token: int
    belief: Belief


@dataclass(frozen=True)
class Reading:
    kind: str  # unknown, yes, no or span
    answer: str  # as a submission has it
    span: tuple[int, int] | None  # of the context's characters
    support: list[int]  # numbers in `Question.sentences`
    confidence: float = field(default=0.0, compare=False)  # the answer's probability


@dataclass(frozen=True)
class Decision:
    support_threshold: float = 0.5
    support_holds_answer: bool = False  # the sentences that a span answer stands in are always support
    refusal_bias: float = 0.0  # added to the log-probability of "unknown"


def read_windows(batch: GraphBatch, output: Output, max_answer_length: int) -> list[WindowBelief]:
    spans = best_spans(output.start, output.end, batch.in_passage, N_BEST, max_answer_length)
    support, beliefs = iter(output.support.tolist()), []
    for example, kinds, found in zip(batch.examples, output.kind.exp().tolist(), spans, strict=True):
        window = example.window
        belief = Belief(
            dict(zip(KINDS, kinds, strict=True)),
            {window.characters(span.start, span.end): span.probability * kinds[SPAN] for span in found},
            {number: next(support) for number in example.graph.sentences.tolist()},
        )
        beliefs.append(WindowBelief(str(window.asked.record.id), window.held.start, belief))
    return beliefs


def _gathered(mappings: Sequence[Mapping[Key, float]]) -> dict[Key, list[float]]:
    values = defaultdict(list)
    for mapping in mappings:
        for key, value in mapping.items():
            values[key].append(value)
    return values


def merge_windows(windows: Sequence[WindowBelief]) -> Belief:
    """The kinds of the window that refuses least, each span at its best, and each sentence's mean."""
    beliefs = [window.belief for window in sorted(windows, key=lambda window: window.first_token)]
    return Belief(
        min((belief.kinds for belief in beliefs), key=lambda kinds: kinds["unknown"]),
        {span: max(values) for span, values in _gathered([belief.spans for belief in beliefs]).items()},
        {number: fmean(values) for number, values in _gathered([belief.support for belief in beliefs]).items()},
    )


def average(beliefs: Sequence[Belief]) -> Belief:
    """An ensemble's. What a model does not list counts as zero."""

    def mean(mappings: Sequence[Mapping[Key, float]]) -> dict[Key, float]:
        return {key: sum(values) / len(beliefs) for key, values in _gathered(mappings).items()}

    return Belief(
        mean([b.kinds for b in beliefs]), mean([b.spans for b in beliefs]), mean([b.support for b in beliefs])
    )


def span_texts(text: str, spans: Mapping[tuple[int, int], float]) -> dict[str, float]:
    """Each text's probability, which is that of all its places, the most probable first."""
    totals: defaultdict[str, float] = defaultdict(float)
    for (start, end), probability in spans.items():
        totals[text[start:end]] += probability
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


def _best_span(text: str, spans: Mapping[tuple[int, int], float]) -> tuple[int, int]:
    """The most probable text, at its most probable place."""
    totals = span_texts(text, spans)
    return max(spans, key=lambda span: (totals[text[span[0] : span[1]]], spans[span]))


def decide(record: Question, belief: Belief, decision: Decision) -> Reading:
    worth = belief.kinds | {"unknown": belief.kinds["unknown"] * math.exp(decision.refusal_bias)}
    kind = max(worth, key=worth.__getitem__)
    if kind == "unknown" or not belief.spans:  # a context with no tokens has none
        return Reading("unknown", "unknown", None, [], belief.kinds["unknown"])
    support = {number for number, p in belief.support.items() if p > decision.support_threshold}
    support = support or {max(belief.support, key=belief.support.__getitem__)}
    if kind != "span":
        return Reading(kind, kind, None, sorted(support), belief.kinds[kind])
    start, end = _best_span(text := record.text, belief.spans)
    if decision.support_holds_answer:
        first, last = np.searchsorted(np.cumsum([len(s) for s in record.sentences]), [start, end - 1], "right")
        support.update(range(first, last + 1))
    return Reading(kind, text[start:end], (start, end), sorted(support), belief.spans[start, end])
