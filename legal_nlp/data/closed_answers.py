"""Predictions that say yes, no or no answer in words such as 是, which the official scorers take for spans."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from legal_nlp.data import cail2020, cjrc
from legal_nlp.data.labels import closed_kind
from legal_nlp.data.task import Task


def _in_cjrc(judgments: Sequence[cjrc.Judgment], predictions: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for question in (question for judgment in judgments for question in judgment.questions):
        written = predictions.get(question.id, "")
        if cjrc.Answer(written).kind is cjrc.Kind.SPAN and (kind := closed_kind(written, question.text)):
            yield question.id, cjrc.CLOSED_ANSWERS[cjrc.Kind(kind)]


def _in_cail2020(
    questions: Sequence[cail2020.Question], predictions: Mapping[str, cail2020.Prediction]
) -> Iterator[tuple[str, cail2020.Prediction]]:
    for question in questions:
        prediction = predictions.get(str(question.id))
        if prediction is None or prediction.answer is None:
            continue
        is_span = msgspec.structs.replace(question, answer=prediction.answer).kind == "span"
        if is_span and (kind := closed_kind(prediction.answer, question.question)):
            yield (
                str(question.id),
                cail2020.Prediction("unknown" if kind == "unanswerable" else kind, prediction.support),
            )


def words_understood(task: Task[Any, Any], records: Sequence[Any], predictions: Mapping[str, Any]) -> dict[str, Any]:
    """Return only those predictions, by id, in the task's own spelling. A task with free-form answers has none."""
    if task.name == cjrc.TASK.name:
        return dict(_in_cjrc(records, predictions))
    return dict(_in_cail2020(records, predictions)) if task.name == cail2020.TASK.name else {}
