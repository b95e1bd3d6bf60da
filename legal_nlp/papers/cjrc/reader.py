"""What the readers with a type head share: their windows, their decoding and their confidence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from legal_nlp.data.cjrc import TASK, Judgment, Kind
from legal_nlp.metrics.confidence import calibrated, fit_calibration
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.cjrc.asking import answered, posed
from legal_nlp.papers.cjrc.decoding import MOST_PROBABLE, Decision, Reading, WindowReading, merge, read_windows
from legal_nlp.papers.cjrc.features import Window, WindowBatch, Windowing
from legal_nlp.papers.network import Network, check_length
from legal_nlp.papers.results import Answer

Calibration = dict[str, tuple[float, float]]  # a slope and an intercept for each kind of answer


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

    def _readings(self, judgments: Sequence[Judgment], outputs: Sequence[WindowReading]) -> dict[str, Reading]:
        readings, lines = self._uncalibrated(judgments, outputs), self.calibration
        if lines is None:
            return readings
        return {name: replace(r, confidence=calibrated(r.confidence, *lines[r.kind])) for name, r in readings.items()}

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

    def calibrate(self, records: Sequence[Judgment], outputs: Sequence[WindowReading]) -> dict[str, Any]:
        readings = self._uncalibrated(records, outputs)
        items = self.task.score(records, {name: reading.answer for name, reading in readings.items()}).items
        lines = {}
        for kind in Kind:
            own = [item for item in items if readings[item.id].kind is kind]
            confidences, scores = [readings[i.id].confidence for i in own], [i.values["f1"] / 100 for i in own]
            lines[kind.value] = fit_calibration(confidences, scores)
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
