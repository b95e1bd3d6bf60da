"""From the windows' probabilities to one answer for each question."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor

from legal_nlp.data.cjrc import CLOSED_ANSWERS, Kind
from legal_nlp.papers.cjrc.network import LogProbabilities
from legal_nlp.papers.cjrc.windows import KINDS, WindowBatch


class Span(NamedTuple):
    start: int
    end: int
    probability: float


class WindowReading(NamedTuple):
    question_id: str
    first_token: int
    kinds: dict[Kind, float]
    spans: list[Span]  # in characters of the judgment


@dataclass(frozen=True)
class Reading:
    kind: Kind
    answer: str  # as a submission has it: a slice of the judgment, YES, NO, or empty
    n_best: list[Span]  # distinct in text, best first; the first is the answer if `kind` is a span


def best_spans(start: Tensor, end: Tensor, allowed: Tensor, n_best: int, max_length: int) -> list[list[Span]]:
    """Each row's `n_best` most probable spans of at most `max_length` allowed positions, ends inclusive."""
    start, end = start.masked_fill(~allowed, -math.inf), end.masked_fill(~allowed, -math.inf)
    width = min(max_length, start.shape[1])
    ends = F.pad(end, (0, width - 1), value=-math.inf).unfold(1, width, 1)  # (batch, start, width)
    scores = (start[..., None] + ends).flatten(1)
    values, indices = scores.topk(min(n_best, scores.shape[1]))
    return [
        [Span(i // width, i // width + i % width, math.exp(v)) for v, i in zip(*row, strict=True) if v > -math.inf]
        for row in zip(values.tolist(), indices.tolist(), strict=True)
    ]


def read_windows(
    batch: WindowBatch, output: LogProbabilities, n_best: int, max_answer_length: int
) -> list[WindowReading]:
    spans = best_spans(output.start, output.end, batch.in_passage, n_best, max_answer_length)
    return [
        WindowReading(
            window.question.id,
            window.held.start,
            dict(zip(KINDS, kinds, strict=True)),
            [Span(*window.characters(span.start, span.end), span.probability) for span in found],
        )
        for window, kinds, found in zip(batch.windows, output.kind.exp().tolist(), spans, strict=True)
    ]


def merge(text: str, windows: Sequence[WindowReading], n_best: int) -> Reading:
    """One question's answer.

    Most windows of a long judgment rightly refuse, so the kind comes from the one that refuses least.
    Spans are normalised within their window, so between windows they are weighed by its P(span).
    """
    windows = sorted(windows, key=lambda window: window.first_token)  # ties don't depend on batching
    weighed = [s._replace(probability=s.probability * w.kinds[Kind.SPAN]) for w in windows for s in w.spans]
    distinct: dict[str, Span] = {}
    for span in sorted(weighed, key=lambda span: -span.probability):
        distinct.setdefault(text[span.start : span.end], span)
    spans = list(distinct.values())[:n_best]
    if not spans:  # a judgment with no tokens
        return Reading(Kind.UNANSWERABLE, "", spans)
    kinds = min((window.kinds for window in windows), key=lambda kinds: kinds[Kind.UNANSWERABLE])
    kind = max(kinds, key=lambda kind: kinds[kind])
    return Reading(kind, text[spans[0].start : spans[0].end] if kind is Kind.SPAN else CLOSED_ANSWERS[kind], spans)
