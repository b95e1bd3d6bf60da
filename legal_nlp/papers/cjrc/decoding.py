"""Section 2.3: from the windows' probabilities to one answer for each question. It needs only NumPy."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from legal_nlp.data.cjrc import CLOSED_ANSWERS, TASK, Judgment, Kind, Question
from legal_nlp.metrics.confidence import calibrated, fit_calibration
from legal_nlp.metrics.scores import Floats

CANDIDATES = 30  # the most probable spans, over which an expected F1 is taken

# For each kind of answer: a slope, an intercept, and the weights of any further features
Calibration = dict[str, tuple[float, ...]]


class TextSpan(NamedTuple):
    start: int  # in characters of the judgment
    end: int
    probability: float


class WindowOutput(NamedTuple):
    """What the reader predicts for one window."""

    question_id: str
    first_token: int
    kinds: dict[Kind, float]  # the probability of each kind of answer
    spans: list[TextSpan]  # its n-best
    char_span: tuple[int, int] = (0, 0)  # not a range, which Lightning cannot move between devices
    prior: float = 1.0  # that the window holds the answer
    # Only a multi-span head gives these two.
    several: float = 0.0  # the probability that the answer has several spans
    tagged: Sequence[TextSpan] = ()  # the runs of tokens that it takes for parts of the answer


@dataclass(frozen=True)
class DecodedAnswer:
    kind: Kind
    answer: str  # as a submission has it: a slice of the judgment, YES, NO, or empty
    n_best: list[TextSpan]  # distinct in text, best first; the first is the answer if `kind` is a span
    confidence: float = 0.0  # the answer's expected F1, from 0 to 1
    window: range = range(0)  # the characters of the window that decided the kind
    prior: float = 1.0  # that window's
    parts: Sequence[TextSpan] = ()  # of an answer of several spans, in the text's order. `answer` then joins them

    @property
    def spans(self) -> list[range]:
        """The characters of each of the answer's spans. Other kinds of answer have none."""
        chosen = self.parts or self.n_best[:1]
        return [range(span.start, span.end) for span in chosen] if self.kind is Kind.SPAN else []


def expected_f1(text: str, spans: Sequence[TextSpan]) -> Floats:
    """Return each span's F1 over shared characters, if the reference is drawn from `spans` by their probabilities."""
    codes = np.array([ord(character) for span in spans for character in text[span.start : span.end]])
    lengths = np.array([span.end - span.start for span in spans])
    characters, columns = np.unique(codes, return_inverse=True)
    bags = np.zeros((len(spans), len(characters)))
    np.add.at(bags, (np.repeat(np.arange(len(spans)), lengths), columns), 1)
    f1 = 2 * np.minimum(bags[:, None], bags[None]).sum(axis=-1) / (lengths[:, None] + lengths[None])
    weights = np.array([span.probability for span in spans]) + 1e-30
    return f1 @ weights / weights.sum()


def _with_prior(window: WindowOutput, highest: float) -> WindowOutput:
    """Scale the odds that a window answers by its prior, relative to the highest of the question's windows."""
    if window.prior >= highest:
        return window
    scale = window.prior / highest
    odds = {kind: p * (1 if kind is Kind.UNANSWERABLE else scale) + 1e-30 for kind, p in window.kinds.items()}
    return window._replace(kinds={kind: value / sum(odds.values()) for kind, value in odds.items()})


@dataclass(frozen=True)
class AnswerDecoder:
    """Chooses answers from the windows' outputs. The defaults take the most probable kind and span."""

    confidence_feature_count: ClassVar[int] = 0
    n_best: int = 20
    max_answer_length: int = 55  # in tokens
    by_expected_f1: bool = False  # choose the span, and weigh it against the other kinds, by its expected F1
    no_bias: float = 0.0  # added to the log-probability of "no"
    refusal_bias: float = 0.0
    calibration: Calibration | None = None

    def merge(self, text: str, windows: Sequence[WindowOutput]) -> DecodedAnswer:
        """Return one question's answer from its windows, with an uncalibrated confidence.

        Most windows of a long judgment rightly refuse, so the kind comes from the one that refuses least.
        Spans are normalised within their window, so between windows they are weighted by its P(span).
        """
        highest = max((window.prior for window in windows), default=1.0)
        in_order = sorted(windows, key=lambda window: window.first_token)  # so that ties do not depend on the batching
        windows = [_with_prior(window, highest) for window in in_order]
        spans = [s._replace(probability=s.probability * w.kinds[Kind.SPAN]) for w in windows for s in w.spans]
        if not spans:  # a judgment with no tokens
            return DecodedAnswer(Kind.UNANSWERABLE, "", [], 1.0)
        spans.sort(key=lambda span: -span.probability)
        expected = expected_f1(text, spans[:CANDIDATES])
        best = int(expected.argmax()) if self.by_expected_f1 else 0
        distinct: dict[str, TextSpan] = {}
        for span in [spans[best], *spans]:
            distinct.setdefault(text[span.start : span.end], span)

        deciding = min(windows, key=lambda window: window.kinds[Kind.UNANSWERABLE])
        expected_scores = deciding.kinds | {Kind.SPAN: deciding.kinds[Kind.SPAN] * float(expected[best])}
        scores = expected_scores if self.by_expected_f1 else deciding.kinds
        biases = {Kind.NO: self.no_bias, Kind.UNANSWERABLE: self.refusal_bias}
        kind = max(scores, key=lambda kind: scores[kind] * math.exp(biases.get(kind, 0)))
        answer = next(iter(distinct)) if kind is Kind.SPAN else CLOSED_ANSWERS[kind]
        n_best = list(distinct.values())[: self.n_best]
        return DecodedAnswer(kind, answer, n_best, expected_scores[kind], range(*deciding.char_span), deciding.prior)

    def _merged(
        self, judgments: Sequence[Judgment], outputs: Sequence[WindowOutput]
    ) -> Iterator[tuple[Judgment, Question, DecodedAnswer]]:
        windows = defaultdict(list)
        for output in outputs:
            windows[output.question_id].append(output)
        for judgment in judgments:
            for question in judgment.questions:
                yield judgment, question, self.merge(judgment.text, windows[question.id])

    def decode(self, records: Sequence[Judgment], outputs: Sequence[WindowOutput]) -> dict[str, str]:
        return {question.id: answer.answer for _, question, answer in self._merged(records, outputs)}

    def ranked(
        self, records: Sequence[Judgment], outputs: Sequence[WindowOutput]
    ) -> dict[str, list[tuple[str, float]]]:
        """Return each question's n-best spans with their probabilities, whatever kind of answer it got."""
        return {
            question.id: [(judgment.text[span.start : span.end], span.probability) for span in answer.n_best]
            for judgment, question, answer in self._merged(records, outputs)
        }

    def answers(self, records: Sequence[Judgment], outputs: Sequence[WindowOutput]) -> dict[str, DecodedAnswer]:
        """Return each question's answer by id, with its calibrated confidence."""
        return {q.id: self.calibrated(q.text, j.text, answer) for j, q, answer in self._merged(records, outputs)}

    # Calibration

    def confidence_features(self, question: str, text: str, answer: DecodedAnswer) -> list[float]:
        """Return what the confidence depends on besides the answer's probability, which by default is nothing."""
        return []

    def calibration_sets(self, judgments: Sequence[Judgment]) -> list[list[Judgment]]:
        """Return further labelled sets to calibrate on, made from the validation split. By default there are none."""
        return []

    def calibrated(self, question: str, text: str, answer: DecodedAnswer) -> DecodedAnswer:
        if self.calibration is None:
            return answer
        slope, intercept, *weights = self.calibration[answer.kind]
        if weights:
            intercept += float(np.dot(weights, self.confidence_features(question, text, answer)))
        return replace(answer, confidence=calibrated(answer.confidence, slope, intercept))

    def fit_calibration(self, sets: Sequence[tuple[Sequence[Judgment], Sequence[WindowOutput]]]) -> Calibration:
        """Regress F1 on the confidence for each kind of answer, over sets of labelled judgments and their outputs."""
        confidences, scores, features = defaultdict(list), defaultdict(list), defaultdict(list)
        for judgments, outputs in sets:
            merged = list(self._merged(judgments, outputs))
            items = TASK.score(judgments, {question.id: answer.answer for _, question, answer in merged}).items
            for (judgment, question, answer), item in zip(merged, items, strict=True):
                confidences[answer.kind].append(answer.confidence)
                scores[answer.kind].append(item.values["f1"] / 100)
                features[answer.kind].append(self.confidence_features(question.text, judgment.text, answer))
        calibration = {}
        for kind in Kind:
            table = np.reshape(features[kind], (len(scores[kind]), self.confidence_feature_count))
            calibration[kind.value] = fit_calibration(confidences[kind], scores[kind], table)
        return calibration
