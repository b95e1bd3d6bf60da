"""DuReader 2.0: its raw and preprocessed JSON Lines, labelled or not, and its submissions.

No field that derives from the answer is read: not `is_selected`, `most_related_para`, `answer_docs` or `fake_answers`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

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
from legal_nlp.data.squad import SquadRow, is_squad_rows, scan_squad_rows
from legal_nlp.data.task import Case, CaseAnswer, SimpleFormat, Task
from legal_nlp.errors import UserError
from legal_nlp.files import checksums_in, is_json, made_once, sha256, write_json
from legal_nlp.metrics import dureader as metric
from legal_nlp.metrics.scores import Item, Scores
from legal_nlp.text.cleaning import clean

KINDS = ("description", "entity", "yes_no")
OPINIONS = ("Yes", "No", "Depends")
OPINION_ACCURACY = "yesno_accuracy"
COPY_VERSION = 1  # raise it when a file would be read in another way, so that cached copies are made again


class Document(msgspec.Struct, frozen=True):
    title: str = ""
    paragraphs: list[str] = []

    @property
    def text(self) -> str:
        """The paragraphs as one text, in which offsets are counted."""
        return "\n".join(self.paragraphs)


class Question(msgspec.Struct, frozen=True, omit_defaults=True):
    question_id: Id
    question: str
    question_type: str = ""
    answers: list[str] = []
    documents: list[Document] = []  # in the search engine's order
    yesno_answers: list[str] = []  # one for each answer
    search_or_zhidao: str = ""  # the official files say it only by their names

    @property
    def kind(self) -> str:
        return self.question_type.strip().lower()

    @property
    def opinions(self) -> list[str]:
        return [label.strip().capitalize() for label in self.yesno_answers]


class Prediction(msgspec.Struct, frozen=True):
    question_id: Id
    answers: Annotated[list[str], msgspec.Meta(max_length=1)]
    question_type: str = ""
    yesno_answers: list[str] = []
    entity_answers: list[list[str]] = msgspec.field(default_factory=lambda: [[]])


def _from_squad_row(row: SquadRow) -> Question:
    answers = [answer.text for answer in row.answers or () if answer.text]
    return Question(row.id, row.question, "", answers, [Document("", row.context.split("\n"))])


def _scan(bad: BadRecords) -> Iterator[Question]:
    if is_squad_rows(bad.path):
        return map(_from_squad_row, scan_squad_rows(bad))
    expected = 'DuReader JSON Lines: {"question_id", "question", "documents", "answers"} on each line'
    return bad.unique(scan_lines(Question, expected, bad), lambda question: question.question_id)


def _scan_labelled(bad: BadRecords) -> Iterator[Question]:
    """Refuse only a file with no answers at all, since labelled files have some questions without one."""
    question, labelled = None, False
    for question in _scan(bad):
        labelled |= bool(question.answers)
        yield question
    if question and not labelled:
        bad.reject(question.question_id)
        raise UserError(bad.messages[-1])


def stream(path: Path) -> Iterator[Question]:
    return read_strictly(_scan, path)


def read(path: Path) -> list[Question]:
    return list(stream(path))


def stream_gold(path: Path) -> Iterator[Question]:
    return read_strictly(_scan_labelled, path)


class _CopyNotes(msgspec.Struct, frozen=True):
    """The size of a file's copy, and what `BadRecords` held when the file had been scanned."""

    size: int
    messages: list[str]
    expected: str
    good_count: int


def _scan_copy(cache: Path, bad: BadRecords) -> Iterator[Question]:
    """Do what `_scan_labelled` does, from a copy of the good records in `cache`. The first call makes the copy."""
    with checksums_in(cache):
        checksum = sha256(bad.path)
    copy = cache / f"dureader-{COPY_VERSION}-{checksum[:32]}.jsonl"
    notes_file = copy.with_suffix(".json")

    def read_notes() -> _CopyNotes:
        return msgspec.json.decode(notes_file.read_bytes(), type=_CopyNotes)

    def is_whole(path: Path) -> bool:
        return notes_file.is_file() and is_json(notes_file) and read_notes().size == path.stat().st_size

    def write(scratch: Path) -> None:
        noted = BadRecords(bad.path)
        with scratch.open("wb") as file:
            file.writelines(msgspec.json.encode(question) + b"\n" for question in _scan_labelled(noted))
        with checksums_in(cache):
            if sha256(bad.path) != checksum:
                raise UserError(f"{bad.path} changed while it was read. Run the command again.")
        write_json(notes_file, _CopyNotes(scratch.stat().st_size, noted.messages, noted.expected, noted.good_count))

    with made_once(copy, write, is_whole).open("rb") as lines:
        notes = read_notes()
        bad.messages, bad.expected, bad.good_count = notes.messages, notes.expected, notes.good_count
        yield from map(msgspec.json.Decoder(Question).decode, lines)


def stream_training(path: Path, cache: Path | None = None) -> Iterator[Question]:
    """Yield a labelled file's questions. Its bad records are reported and left out.

    With a `cache` folder, the file is unpacked and checked only once, and later calls read a copy in that folder.
    """
    return read_leniently(_scan_labelled if cache is None else partial(_scan_copy, cache), path)


def read_gold(path: Path) -> list[Question]:
    """Read a file to score against. Documents keep only their titles, so that gigabytes fit in memory."""
    return [
        msgspec.structs.replace(question, documents=[Document(document.title) for document in question.documents])
        for question in stream_gold(path)
    ]


def count(questions: Sequence[Question]) -> dict[str, int]:
    kinds = Counter(question.kind for question in questions)
    return {
        "documents": sum(len(question.documents) for question in questions),
        "questions": len(questions),
        **{kind: kinds[kind] for kind in KINDS},
        "unlabelled": sum(not question.answers for question in questions),
    }


def read_predictions(path: Path) -> dict[str, Prediction]:
    expected = 'a DuReader submission: {"question_id", "answers": [one answer]} on each line'
    records = list(read_json_lines(path, Prediction, expected))
    require_unique(path, (record.question_id for record in records))
    return {str(record.question_id): record for record in records}


def write_predictions(path: Path, predictions: Mapping[str, Prediction]) -> None:
    write_json_lines(path, predictions.values())


def _item(question: Question, prediction: Prediction) -> Item:
    values = metric.score("".join(prediction.answers), question.answers)
    if question.opinions:
        predicted = [label.strip().capitalize() for label in prediction.yesno_answers[:1]]
        values[OPINION_ACCURACY] = 100.0 * any(label in question.opinions for label in predicted)
    name = str(question.question_id)
    return Item(name, name, tuple(filter(None, (question.kind, question.search_or_zhidao))), values)


def score(questions: Sequence[Question], predictions: Mapping[str, Prediction]) -> Scores:
    """Score the questions that have references. A missing prediction is the empty answer."""
    items = [_item(q, predictions.get(str(q.question_id), Prediction("", []))) for q in questions if q.answers]
    left_out = {str(question.question_id) for question in questions if not question.answers}
    return Scores.of((*metric.METRICS, OPINION_ACCURACY), items, predictions.keys() - left_out)


def examples(questions: Sequence[Question], predictions: Mapping[str, Prediction]) -> list[dict[str, object]]:
    """Return, for each type of question, those with the highest, the median and the lowest ROUGE-L."""
    scores, by_id = score(questions, predictions), {str(question.question_id): question for question in questions}
    ranked = [sorted(scores.only(kind).items, key=lambda item: -item.values["rouge_l"]) for kind in KINDS]
    return [
        {
            "type": item.subsets[0],
            "question": by_id[item.id].question,
            "references": by_id[item.id].answers,
            "prediction": predictions.get(item.id),
            "rouge_l": item.values["rouge_l"],
        }
        for items in filter(None, ranked)
        for item in (items[rank] for rank in sorted({0, len(items) // 2, len(items) - 1}))
    ]


def cases(question: Question, predictions: Mapping[str, Prediction]) -> list[Case]:
    name = str(question.question_id)
    text = "\n\n".join(clean(document.text) for document in question.documents)
    reference = CaseAnswer("".join(question.answers[:1]))
    predicted = CaseAnswer("".join(predictions[name].answers)) if name in predictions else None
    return [Case(name, text, question.question, reference, predicted, question.answers[1:])]


def _from_row(row: LabelledRow) -> Question:
    """Convert a user's row. As in DuReader, a yes or no is an opinion, and its support is the answer."""
    documents = [Document("", row.text.split("\n"))]
    if row.kind in ("yes", "no") and row.support:
        support = "".join(map(row.quoted, row.support))
        return Question(row.id, row.question, "YES_NO", [support], documents, [row.kind.capitalize()])
    return Question(row.id, row.question, "", [row.written] if row.kind == "span" else [], documents)


def _from_rows(rows: Iterable[LabelledRow]) -> list[Question]:
    return list(map(_from_row, rows))


def from_simple(path: Path) -> list[Question]:
    return _from_rows(read_simple(path, "answer"))


TASK = Task(
    "dureader",
    metric.METRICS,
    read,
    read_gold,
    count,
    read_predictions,
    write_predictions,
    score,
    stream=stream,
    partial_metrics=(OPINION_ACCURACY,),
    examples=examples,
    cases=cases,
    from_simple=from_simple,
    simple=SimpleFormat("answer", _from_rows),
    from_answer=lambda name, text: Prediction(name, [text]),
    scan=_scan,
    scan_labelled=_scan_labelled,
)
