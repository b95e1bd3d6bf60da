"""CAIL2020 summaries (司法摘要): the official JSON Lines, plain `text`/`answer` ones, and submissions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from legal_nlp.data.cases import Case, Said, read_simple
from legal_nlp.data.parsing import Id, read_json_lines, require_labels, require_unique, write_json_lines
from legal_nlp.data.task import Task
from legal_nlp.metrics import sfzy as metric
from legal_nlp.metrics.scores import Item, Scores


class Judgment(msgspec.Struct, frozen=True):
    id: str
    text: str
    summary: str  # empty if unlabelled


class _Sentence(msgspec.Struct):
    sentence: str


class _Record(msgspec.Struct):
    id: Id
    text: str | list[_Sentence]
    summary: str = ""
    answer: str = ""


class _Prediction(msgspec.Struct):
    id: Id
    summary: str


def read(path: Path) -> list[Judgment]:
    expected = 'summary JSON Lines: {"id", "text", "summary"} or {"id", "text", "answer"} on each line'
    judgments = [
        Judgment(
            id=str(record.id),
            text=record.text if isinstance(record.text, str) else "".join(s.sentence for s in record.text),
            summary=record.summary or record.answer,
        )
        for record in read_json_lines(path, _Record, expected)
    ]
    require_unique(path, (judgment.id for judgment in judgments))
    return judgments


def read_gold(path: Path) -> list[Judgment]:
    judgments = read(path)
    require_labels(path, (judgment.id for judgment in judgments if not judgment.summary))
    return judgments


def count(judgments: Sequence[Judgment]) -> dict[str, int]:
    return {"documents": len(judgments), "unlabelled": sum(not judgment.summary for judgment in judgments)}


def read_predictions(path: Path) -> dict[str, str]:
    records = list(read_json_lines(path, _Prediction, 'a summary submission: {"id", "summary"} on each line'))
    require_unique(path, (record.id for record in records))
    return {str(record.id): record.summary for record in records}


def write_predictions(path: Path, predictions: Mapping[str, str]) -> None:
    write_json_lines(path, (_Prediction(name, summary) for name, summary in predictions.items()))


def score(
    judgments: Sequence[Judgment], predictions: Mapping[str, str], words: bool = False, recall: bool = False
) -> Scores:
    items = []
    for judgment in judgments:
        summary = predictions.get(judgment.id, "")
        values = metric.score(summary, judgment.summary, words, recall) | metric.faithfulness(summary, judgment.text)
        items.append(Item(judgment.id, judgment.id, (), values))
    return Scores.of((*metric.METRICS, metric.UNSUPPORTED), items, predictions.keys())


def examples(judgments: Sequence[Judgment], predictions: Mapping[str, str]) -> list[dict[str, str]]:
    """The first few, so that every model's are of the same judgments."""
    return [{"id": j.id, "reference": j.summary, "summary": predictions[j.id]} for j in judgments[:5]]


def cases(judgment: Judgment, predictions: Mapping[str, str]) -> list[Case]:
    guess = Said(predictions[judgment.id]) if judgment.id in predictions else None
    return [Case(judgment.id, judgment.text, "", Said(judgment.summary), guess)]


def from_simple(path: Path) -> list[Judgment]:
    lines = read_simple(path, "summary")
    return [Judgment(name, line.text, line.summary or line.answer or "") for name, line in lines.items()]


TASK = Task(
    "sfzy",
    metric.METRICS,
    read,
    read_gold,
    count,
    read_predictions,
    write_predictions,
    score,
    partial_metrics=(metric.UNSUPPORTED,),
    examples=examples,
    cases=cases,
    from_simple=from_simple,
    score_options=("words", "recall"),
)
