"""DuReader 2.0: the part of its JSON Lines that scoring needs, and its submissions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from legal_nlp.data.parsing import Id, read_json_lines, require_labels, require_unique, write_json_lines
from legal_nlp.data.task import Task
from legal_nlp.metrics import dureader as metric
from legal_nlp.metrics.scores import Item, Scores


class Document(msgspec.Struct, frozen=True):
    title: str = ""


class Question(msgspec.Struct, frozen=True):
    question_id: Id
    question: str
    question_type: str = ""
    answers: list[str] = []
    documents: list[Document] = []


class Prediction(msgspec.Struct, frozen=True):
    question_id: Id
    answers: Annotated[list[str], msgspec.Meta(max_length=1)]
    question_type: str = ""
    yesno_answers: list[str] = []
    entity_answers: list[list[str]] = msgspec.field(default_factory=lambda: [[]])


def read(path: Path) -> list[Question]:
    expected = 'DuReader JSON Lines: {"question_id", "question", "documents", "answers"} on each line'
    questions = list(read_json_lines(path, Question, expected))
    require_unique(path, (question.question_id for question in questions))
    return questions


def read_gold(path: Path) -> list[Question]:
    """Labelled files have some questions without an answer, so only a file with no answers is refused."""
    questions = read(path)
    if not any(question.answers for question in questions):
        require_labels(path, (question.question_id for question in questions))
    return questions


def count(questions: Sequence[Question]) -> dict[str, int]:
    return {
        "documents": sum(len(question.documents) for question in questions),
        "questions": len(questions),
        "unlabelled": sum(not question.answers for question in questions),
    }


def read_predictions(path: Path) -> dict[str, Prediction]:
    expected = 'a DuReader submission: {"question_id", "answers": [one answer]} on each line'
    records = list(read_json_lines(path, Prediction, expected))
    require_unique(path, (record.question_id for record in records))
    return {str(record.question_id): record for record in records}


def write_predictions(path: Path, predictions: Mapping[str, Prediction]) -> None:
    write_json_lines(path, predictions.values())


def score(questions: Sequence[Question], predictions: Mapping[str, Prediction]) -> Scores:
    """Questions without references are left out, and a missing prediction is the empty answer."""
    items, left_out = [], set()
    for question in questions:
        name = str(question.question_id)
        if not question.answers:
            left_out.add(name)
            continue
        guess = "".join(predictions[name].answers) if name in predictions else ""
        subsets = (question.question_type.lower(),) if question.question_type else ()
        items.append(Item(name, name, subsets, metric.score(guess, question.answers)))
    return Scores.of(metric.METRICS, items, predictions.keys() - left_out)


TASK = Task("dureader", metric.METRICS, read, read_gold, count, read_predictions, write_predictions, score)
