"""From the windows' probabilities to one answer and its supporting sentences for each question."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np

from legal_nlp.data.cail2020 import Prediction, Question

Key = TypeVar("Key")


class Probabilities(NamedTuple):
    """A question's probabilities, keyed by the document's own offsets, so that windows and models can be merged."""

    kinds: dict[str, float]
    spans: dict[tuple[int, int], float]  # by characters of the context; P(span) is multiplied in
    support: dict[int, float]  # by sentence


class WindowProbabilities(NamedTuple):
    question_id: str
    first_token: int
    probabilities: Probabilities


@dataclass(frozen=True)
class SupportedAnswer:
    kind: str  # unknown, yes, no or span
    answer: str  # as a submission has it
    span: tuple[int, int] | None  # of the context's characters
    support: list[int]  # numbers in `Question.sentences`
    confidence: float = field(default=0.0, compare=False)  # the answer's probability


def _values_by_key(mappings: Sequence[Mapping[Key, float]]) -> dict[Key, list[float]]:
    values = defaultdict(list)
    for mapping in mappings:
        for key, value in mapping.items():
            values[key].append(value)
    return values


def merge_windows(windows: Sequence[WindowProbabilities]) -> Probabilities:
    """Take the kinds of the window that refuses least, each span's highest probability, and each sentence's mean."""
    in_order = [window.probabilities for window in sorted(windows, key=lambda window: window.first_token)]
    return Probabilities(
        min((probs.kinds for probs in in_order), key=lambda kinds: kinds["unknown"]),
        {span: max(values) for span, values in _values_by_key([probs.spans for probs in in_order]).items()},
        {number: fmean(values) for number, values in _values_by_key([probs.support for probs in in_order]).items()},
    )


def average(models: Sequence[Probabilities]) -> Probabilities:
    """Average an ensemble's probabilities. A span that a model does not list counts as zero."""

    def mean(mappings: Sequence[Mapping[Key, float]]) -> dict[Key, float]:
        return {key: sum(values) / len(models) for key, values in _values_by_key(mappings).items()}

    return Probabilities(
        mean([probs.kinds for probs in models]),
        mean([probs.spans for probs in models]),
        mean([probs.support for probs in models]),
    )


def span_texts(text: str, spans: Mapping[tuple[int, int], float]) -> dict[str, float]:
    """Return each span text's probability, summed over its occurrences, the most probable first."""
    totals: defaultdict[str, float] = defaultdict(float)
    for (start, end), probability in spans.items():
        totals[text[start:end]] += probability
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


def _best_span(text: str, spans: Mapping[tuple[int, int], float]) -> tuple[int, int]:
    """Return the most probable occurrence of the most probable text."""
    totals = span_texts(text, spans)
    return max(spans, key=lambda span: (totals[text[span[0] : span[1]]], spans[span]))


def _by_question(outputs: Sequence[WindowProbabilities]) -> dict[str, Probabilities]:
    windows = defaultdict(list)
    for output in outputs:
        windows[output.question_id].append(output)
    return {name: merge_windows(question_windows) for name, question_windows in windows.items()}


@dataclass(frozen=True)
class SupportDecoder:
    """Chooses each question's answer and supporting sentences, from one model's outputs or from an ensemble's."""

    n_best = 20  # spans of each window
    max_answer_length: int = 64  # in tokens
    support_threshold: float = 0.5
    support_holds_answer: bool = False  # the sentences that contain a span answer are always support
    refusal_bias: float = 0.0  # added to the log-probability of "unknown"

    def decide(self, record: Question, probs: Probabilities) -> SupportedAnswer:
        scores = probs.kinds | {"unknown": probs.kinds["unknown"] * math.exp(self.refusal_bias)}
        kind = max(scores, key=scores.__getitem__)
        if kind == "unknown" or not probs.spans:  # a context with no tokens has none
            return SupportedAnswer("unknown", "unknown", None, [], probs.kinds["unknown"])
        support = {number for number, p in probs.support.items() if p > self.support_threshold}
        support = support or {max(probs.support, key=probs.support.__getitem__)}
        if kind != "span":
            return SupportedAnswer(kind, kind, None, sorted(support), probs.kinds[kind])
        start, end = _best_span(record.text, probs.spans)
        if self.support_holds_answer:
            first, last = np.searchsorted(np.cumsum([len(s) for s in record.sentences]), [start, end - 1], "right")
            support.update(range(first, last + 1))
        return SupportedAnswer(kind, record.text[start:end], (start, end), sorted(support), probs.spans[start, end])

    def answers(
        self, records: Sequence[Question], outputs: Sequence[Sequence[WindowProbabilities]]
    ) -> dict[str, SupportedAnswer]:
        """Return each question's answer by id. `outputs` has each model's outputs, which are averaged."""
        models = [_by_question(model_outputs) for model_outputs in outputs]
        return {str(r.id): self.decide(r, average([model[str(r.id)] for model in models])) for r in records}

    def decode_together(
        self, records: Sequence[Question], outputs: Sequence[Sequence[WindowProbabilities]]
    ) -> dict[str, Prediction]:
        answers, predictions = self.answers(records, outputs), {}
        for record in records:
            answer, facts = answers[str(record.id)], record.facts
            predictions[str(record.id)] = Prediction(answer.answer, [facts[number] for number in answer.support])
        return predictions

    def decode(self, records: Sequence[Question], outputs: Sequence[WindowProbabilities]) -> dict[str, Prediction]:
        return self.decode_together(records, [outputs])

    def ranked(
        self, records: Sequence[Question], outputs: Sequence[WindowProbabilities]
    ) -> dict[str, list[tuple[str, float]]]:
        """Return each question's spans with their probabilities, whatever kind of answer it got."""
        probs = _by_question(outputs)
        return {str(r.id): [*span_texts(r.text, probs[str(r.id)].spans).items()] for r in records}
