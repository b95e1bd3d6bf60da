"""From the windows' probabilities to one answer for each question."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from legal_nlp.data.cjrc import CLOSED_ANSWERS, Kind
from legal_nlp.metrics.scores import Floats
from legal_nlp.nn.spans import Span, best_spans
from legal_nlp.papers.cjrc.features import KINDS, WindowBatch
from legal_nlp.papers.cjrc.layers import LogProbabilities

CANDIDATES = 30  # the most probable spans, over which an expected F1 is taken


class WindowReading(NamedTuple):
    question_id: str
    first_token: int
    kinds: dict[Kind, float]
    spans: list[Span]  # in characters of the judgment
    place: tuple[int, int] = (0, 0)  # the window's characters. Lightning cannot move a range between devices
    share: float = 1.0  # how likely a locator holds it to have the answer


@dataclass(frozen=True)
class Reading:
    kind: Kind
    answer: str  # as a submission has it: a slice of the judgment, YES, NO, or empty
    n_best: list[Span]  # distinct in text, best first; the first is the answer if `kind` is a span
    confidence: float = 0.0  # the answer's expected F1, from 0 to 1
    window: range = range(0)  # the characters of the one that decided the kind
    share: float = 1.0  # a locator's for that window


@dataclass(frozen=True)
class Decision:
    """How an answer is chosen from the probabilities. The defaults take the most probable kind and span."""

    by_expected_f1: bool = False  # choose the span, and weigh it against the other kinds, by its expected F1
    no_bias: float = 0.0  # added to the log-probability of "no"
    refusal_bias: float = 0.0


MOST_PROBABLE = Decision()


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
            (window.place.start, window.place.stop),
            window.share,
        )
        for window, kinds, found in zip(batch.windows, output.kind.exp().tolist(), spans, strict=True)
    ]


def expected_f1(text: str, spans: Sequence[Span]) -> Floats:
    """Each span's F1 over shared characters, if the reference is one of `spans`, drawn by their probabilities."""
    codes = np.array([ord(character) for span in spans for character in text[span.start : span.end]])
    lengths = np.array([span.end - span.start for span in spans])
    characters, columns = np.unique(codes, return_inverse=True)
    bags = np.zeros((len(spans), len(characters)))
    np.add.at(bags, (np.repeat(np.arange(len(spans)), lengths), columns), 1)
    f1 = 2 * np.minimum(bags[:, None], bags[None]).sum(axis=-1) / (lengths[:, None] + lengths[None])
    weights = np.array([span.probability for span in spans]) + 1e-30
    return f1 @ weights / weights.sum()


def _discounted(window: WindowReading, most: float) -> WindowReading:
    """The odds that it answers are cut by how much less a locator expects of it than of the likeliest window."""
    if window.share >= most:
        return window
    kinds = {k: p * (1 if k is Kind.UNANSWERABLE else window.share / most) + 1e-30 for k, p in window.kinds.items()}
    return window._replace(kinds={kind: chance / sum(kinds.values()) for kind, chance in kinds.items()})


def merge(text: str, windows: Sequence[WindowReading], n_best: int, decision: Decision = MOST_PROBABLE) -> Reading:
    """One question's answer.

    Most windows of a long judgment rightly refuse, so the kind comes from the one that refuses least.
    Spans are normalised within their window, so between windows they are weighed by its P(span).
    """
    most = max((window.share for window in windows), default=1.0)
    windows = sorted((_discounted(w, most) for w in windows), key=lambda w: w.first_token)  # ties ignore the batching
    weighed = [s._replace(probability=s.probability * w.kinds[Kind.SPAN]) for w in windows for s in w.spans]
    if not weighed:  # a judgment with no tokens
        return Reading(Kind.UNANSWERABLE, "", [], 1.0)
    weighed.sort(key=lambda span: -span.probability)
    expected = expected_f1(text, weighed[:CANDIDATES])
    best = int(expected.argmax()) if decision.by_expected_f1 else 0
    distinct: dict[str, Span] = {}
    for span in [weighed[best], *weighed]:
        distinct.setdefault(text[span.start : span.end], span)
    deciding = min(windows, key=lambda window: window.kinds[Kind.UNANSWERABLE])
    kinds = deciding.kinds
    worth = kinds | {Kind.SPAN: kinds[Kind.SPAN] * float(expected[best])}
    biases = {Kind.NO: decision.no_bias, Kind.UNANSWERABLE: decision.refusal_bias}
    kind = max(kinds, key=lambda k: (worth if decision.by_expected_f1 else kinds)[k] * math.exp(biases.get(k, 0)))
    answer = next(iter(distinct)) if kind is Kind.SPAN else CLOSED_ANSWERS[kind]
    return Reading(kind, answer, list(distinct.values())[:n_best], worth[kind], range(*deciding.place), deciding.share)
