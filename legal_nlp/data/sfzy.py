"""CAIL2020 summaries (司法摘要): the official JSON Lines, plain `text`/`answer` ones, and submissions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from legal_nlp.data.parsing import (
    BadRecords,
    Id,
    read_json_lines,
    read_leniently,
    read_strictly,
    require_unique,
    scan_lines,
    write_json_lines,
)
from legal_nlp.data.simple import LabelledRow, read_simple
from legal_nlp.data.task import Case, CaseAnswer, SimpleFormat, Task
from legal_nlp.metrics import sfzy as metric
from legal_nlp.metrics.scores import Item, Scores


class Judgment(msgspec.Struct, frozen=True):
    id: str
    text: str
    summary: str  # empty if unlabelled


class Abridged(Judgment, frozen=True):
    """A judgment that is already cut to its key sentences. It can train a generator, but not an extractor."""


class _Pair(msgspec.Struct):
    document: str
    summary: str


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


def _scan(bad: BadRecords) -> Iterator[Judgment]:
    expected = 'summary JSON Lines: {"id", "text", "summary"} or {"id", "text", "answer"} on each line'
    for record in bad.unique(scan_lines(_Record, expected, bad), lambda record: record.id):
        text = record.text if isinstance(record.text, str) else "".join(part.sentence for part in record.text)
        yield Judgment(str(record.id), text, record.summary or record.answer)


def _scan_labelled(bad: BadRecords) -> Iterator[Judgment]:
    for judgment in _scan(bad):
        if judgment.summary:
            yield judgment
        else:
            bad.reject(judgment.id)


def read(path: Path) -> list[Judgment]:
    return list(read_strictly(_scan, path))


def read_gold(path: Path) -> list[Judgment]:
    return list(read_strictly(_scan_labelled, path))


def read_training(path: Path) -> list[Judgment]:
    """Read a labelled file. Its bad records are reported and left out."""
    return list(read_leniently(_scan_labelled, path))


def _scan_abridged(bad: BadRecords) -> Iterator[Judgment]:
    pairs = scan_lines(_Pair, 'abridged pairs: {"document", "summary"} on each line', bad)
    for number, pair in bad.unique(enumerate(pairs, start=1), lambda numbered: numbered[0]):
        if pair.summary.strip():
            yield Abridged(f"{bad.path}-{number}", pair.document, pair.summary)
        else:
            bad.reject(number)


def read_abridged(path: Path) -> list[Judgment]:
    """Read a training file. Its bad records are reported and left out."""
    return list(read_leniently(_scan_abridged, path))


def unabridged(judgments: Iterable[Judgment]) -> list[Judgment]:
    return [judgment for judgment in judgments if not isinstance(judgment, Abridged)]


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
    """Return the first few summaries, so that every model shows the same judgments."""
    return [{"id": j.id, "reference": j.summary, "summary": predictions.get(j.id, "")} for j in judgments[:5]]


def cases(judgment: Judgment, predictions: Mapping[str, str]) -> list[Case]:
    guess = CaseAnswer(predictions[judgment.id]) if judgment.id in predictions else None
    return [Case(judgment.id, judgment.text, "", CaseAnswer(judgment.summary), guess)]


def _from_rows(rows: Iterable[LabelledRow]) -> list[Judgment]:
    return [Judgment(row.id, row.text, row.written) for row in rows]


def from_simple(path: Path) -> list[Judgment]:
    return _from_rows(read_simple(path, "summary"))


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
    simple=SimpleFormat("summary", _from_rows),
    from_answer=lambda _, text: text,
    scan=_scan,
    scan_labelled=_scan_labelled,
    score_options=("words", "recall"),
    scoring_version=2,
)
