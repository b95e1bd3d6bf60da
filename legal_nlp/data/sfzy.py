"""CAIL2020 summaries (司法摘要): the official JSON Lines, plain `text`/`answer` ones, and submissions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from legal_nlp.data.cases import Case, Said
from legal_nlp.data.parsing import Id, good_lines, read_json_lines, require_unique, write_json_lines
from legal_nlp.data.problems import Problems, leniently, strictly
from legal_nlp.data.simple import LabelledRow, read_simple
from legal_nlp.data.task import SimpleFormat, Task
from legal_nlp.metrics import sfzy as metric
from legal_nlp.metrics.scores import Item, Scores


class Judgment(msgspec.Struct, frozen=True):
    id: str
    text: str
    summary: str  # empty if unlabelled


class Abridged(Judgment, frozen=True):
    """Its text is already cut to the sentences that matter, so it can teach a generator and not an extractor."""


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


def _sift(path: Path, problems: Problems) -> Iterator[Judgment]:
    expected = 'summary JSON Lines: {"id", "text", "summary"} or {"id", "text", "answer"} on each line'
    for record in problems.unique(good_lines(_Record, expected, problems), lambda record: record.id):
        text = record.text if isinstance(record.text, str) else "".join(each.sentence for each in record.text)
        yield Judgment(str(record.id), text, record.summary or record.answer)


def _sift_labelled(path: Path, problems: Problems) -> Iterator[Judgment]:
    for judgment in _sift(path, problems):
        if judgment.summary:
            yield judgment
        else:
            problems.unlabelled(judgment.id)


def read(path: Path) -> list[Judgment]:
    return list(strictly(_sift, path))


def read_gold(path: Path) -> list[Judgment]:
    return list(strictly(_sift_labelled, path))


def read_training(path: Path) -> list[Judgment]:
    """As `read_gold`, but a bad record is reported and left out."""
    return list(leniently(_sift_labelled, path))


def _sift_abridged(path: Path, problems: Problems) -> Iterator[Judgment]:
    pairs = good_lines(_Pair, 'abridged pairs: {"document", "summary"} on each line', problems)
    for number, pair in problems.unique(enumerate(pairs, start=1), lambda each: each[0]):
        if pair.summary.strip():
            yield Abridged(f"{path}-{number}", pair.document, pair.summary)
        else:
            problems.unlabelled(number)


def read_abridged(path: Path) -> list[Judgment]:
    """To train on. A bad record is reported and left out."""
    return list(leniently(_sift_abridged, path))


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
    """The first few, so that every model's are of the same judgments."""
    return [{"id": j.id, "reference": j.summary, "summary": predictions[j.id]} for j in judgments[:5]]


def cases(judgment: Judgment, predictions: Mapping[str, str]) -> list[Case]:
    guess = Said(predictions[judgment.id]) if judgment.id in predictions else None
    return [Case(judgment.id, judgment.text, "", Said(judgment.summary), guess)]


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
    sift=_sift,
    sift_labelled=_sift_labelled,
    score_options=("words", "recall"),
    scoring_version=2,
)
