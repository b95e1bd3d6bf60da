"""What the readers with a type head share: their windows, their decoding and their confidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from legal_nlp.data.cjrc import TASK, Judgment, Kind, Question
from legal_nlp.metrics.confidence import calibrated, fit_calibration
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.cjrc.asking import answered, posed
from legal_nlp.papers.cjrc.best.cues import SIGNS, confidence_signs
from legal_nlp.papers.cjrc.best.unfit import as_users_ask
from legal_nlp.papers.cjrc.decoding import MOST_PROBABLE, Decision, Reading, WindowReading, merge, read_windows
from legal_nlp.papers.cjrc.features import Window, WindowBatch, Windowing
from legal_nlp.papers.network import Network, check_length
from legal_nlp.papers.results import Answer

Calibration = dict[str, tuple[float, ...]]  # for each kind of answer: a slope, an intercept, and the signs' weights


class _Marked(NamedTuple):
    reading: Reading
    signs: list[float]
    score: float  # from 0 to 1


class TypedReader(Network):
    """Its `forward` gives LogProbabilities."""

    task = TASK

    def __init__(
        self,
        encoder: Encoder,
        windowing: Windowing,
        n_best: int,
        max_answer_length: int,
        calibration: Calibration | None,
        decision: Decision = MOST_PROBABLE,
    ) -> None:
        super().__init__()
        check_length("max_length", windowing.max_length, encoder)
        self.encoder, self.windowing, self.prediction_windowing = encoder, windowing, windowing
        self.n_best, self.max_answer_length = n_best, max_answer_length
        self.calibration, self.decision = calibration, decision

    def prepare(self, records: Sequence[Judgment]) -> list[Window]:
        return self.prediction_windowing(records)

    def collate(self, examples: Sequence[Window]) -> WindowBatch:
        return self.windowing.collate(examples)

    def predict_step(self, batch: WindowBatch) -> list[WindowReading]:
        return read_windows(batch, self(batch), self.n_best, self.max_answer_length)

    def _uncalibrated(self, judgments: Sequence[Judgment], outputs: Sequence[WindowReading]) -> dict[str, Reading]:
        windows = defaultdict(list)
        for output in outputs:
            windows[output.question_id].append(output)
        return {q.id: merge(j.text, windows[q.id], self.n_best, self.decision) for j in judgments for q in j.questions}

    def _signs(self, judgment: Judgment, question: Question, reading: Reading) -> list[float]:
        return confidence_signs(question.text, judgment.text, reading.window, reading.share)

    def _readings(self, judgments: Sequence[Judgment], outputs: Sequence[WindowReading]) -> dict[str, Reading]:
        readings = self._uncalibrated(judgments, outputs)
        if self.calibration is None:
            return readings
        for judgment, question in ((j, q) for j in judgments for q in j.questions):
            reading = readings[question.id]
            slope, intercept, *weights = self.calibration[reading.kind]
            intercept += float(np.dot(weights, self._signs(judgment, question, reading))) if weights else 0
            readings[question.id] = replace(reading, confidence=calibrated(reading.confidence, slope, intercept))
        return readings

    def decode(self, records: Sequence[Judgment], outputs: Sequence[WindowReading]) -> dict[str, str]:
        return {name: reading.answer for name, reading in self._uncalibrated(records, outputs).items()}

    def confidences(self, records: Sequence[Judgment], outputs: Sequence[WindowReading]) -> dict[str, float]:
        return {name: reading.confidence for name, reading in self._readings(records, outputs).items()}

    def ranked(
        self, records: Sequence[Judgment], outputs: Sequence[WindowReading]
    ) -> dict[str, list[tuple[str, float]]]:
        """Its spans, whatever kind of answer it gave."""
        readings = self._uncalibrated(records, outputs)
        spans = ((j.text, q.id, readings[q.id].n_best) for j in records for q in j.questions)
        return {name: [(text[s.start : s.end], s.probability) for s in own] for text, name, own in spans}

    def _marked(self, records: Sequence[Judgment], outputs: Sequence[WindowReading]) -> Iterator[_Marked]:
        readings = self._uncalibrated(records, outputs)
        items = self.task.score(records, {name: reading.answer for name, reading in readings.items()}).items
        for (judgment, question), item in zip(((j, q) for j in records for q in j.questions), items, strict=True):
            yield _Marked(
                readings[item.id], self._signs(judgment, question, readings[item.id]), item.values["f1"] / 100
            )

    def calibrate(self, records: Sequence[Judgment], outputs: Sequence[WindowReading]) -> dict[str, Any]:
        """A reader with cues also meets some of the questions as users ask them, and weighs the signs."""
        marked, lines = list(self._marked(records, outputs)), {}
        for harder in as_users_ask(records) if self.windowing.cues else ():
            marked += self._marked(harder, self.outputs(harder))
        for kind in Kind:
            own = [each for each in marked if each.reading.kind is kind]
            signs = np.reshape([each.signs for each in own], (-1, SIGNS)) if self.windowing.cues else None
            lines[kind.value] = fit_calibration([e.reading.confidence for e in own], [e.score for e in own], signs)
        return {"calibration": lines}

    def read(self, judgments: Sequence[Judgment]) -> dict[str, Reading]:
        """As `predict`, but with each answer's kind, confidence and n-best spans. Question ids must be unique."""
        return self._readings(judgments, self.outputs(judgments))

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        readings = self.read([posed(text, questions)]).values()
        return [
            answered(text, question, range(*r.n_best[0][:2]) if r.kind is Kind.SPAN else r.kind, r.confidence, r.window)
            for question, r in zip(questions, readings, strict=True)
        ]
