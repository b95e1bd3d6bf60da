"""CJRC (CAIL2019 reading): its training, dev/test and unlabelled files, and its submissions.

The format extends SQuAD's, so SQuAD-format files such as CMRC 2018 are read here too. CAIL2021's format extends it
in turn, with answers that are lists of spans. That contest scores such an answer as its spans joined into one text.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from legal_nlp.data.labels import occurrences
from legal_nlp.data.parsing import BadRecords, Id, read_json, read_leniently, read_strictly, require_unique, scan_list
from legal_nlp.data.simple import LabelledRow, read_simple
from legal_nlp.data.squad import is_squad_rows, scan_squad_rows
from legal_nlp.data.task import Case, CaseAnswer, SimpleFormat, Task
from legal_nlp.files import write_json
from legal_nlp.metrics import cjrc as metric
from legal_nlp.metrics.scores import Item, Scores


class Kind(StrEnum):
    SPAN = "span"
    YES = "yes"
    NO = "no"
    UNANSWERABLE = "unanswerable"


CLOSED_ANSWERS = {Kind.YES: "YES", Kind.NO: "NO", Kind.UNANSWERABLE: ""}
SPAN_SEPARATOR = "；"  # between the spans of one answer. The official scorers ignore punctuation
_SHAPE = '{"data": [{"paragraphs": [{"context", "qas": [{"id", "question", "answers"}]}]}]}'
_Item = TypeVar("_Item")  # raw when a file is read, so that a bad one spoils no other
KIND_OF_TEXT = {text: kind for kind, text in CLOSED_ANSWERS.items()}


class Answer(msgspec.Struct, frozen=True):
    text: str
    start: int | None = None  # None unless this is a span that was found in its judgment
    moved: bool = False  # the file's offset was wrong, and `start` is the occurrence nearest to it

    @property
    def kind(self) -> Kind:
        return KIND_OF_TEXT.get(self.text.strip().upper(), Kind.SPAN)

    @property
    def unplaced(self) -> bool:
        return any(part.start is None and part.kind is Kind.SPAN for part in self.parts)

    @property
    def parts(self) -> tuple["Answer", ...]:
        """The spans of a multi-span answer. Any other answer is its own only part."""
        return (self,)


class MultiSpanAnswer(Answer, frozen=True):
    """An answer of several spans. Its `text` joins theirs, and it has no `start` of its own."""

    spans: tuple[Answer, ...] = ()

    @property
    def parts(self) -> tuple[Answer, ...]:
        return self.spans


def join_answers(parts: Sequence[Answer]) -> Answer:
    """Return the one answer that consists of these parts. With none, it is the empty answer."""
    if len(parts) < 2:
        return parts[0] if parts else Answer("")
    return MultiSpanAnswer(SPAN_SEPARATOR.join(part.text for part in parts), spans=tuple(parts))


class Question(msgspec.Struct, frozen=True):
    id: str
    text: str
    answers: tuple[Answer, ...] = ()  # none if unlabelled; an unanswerable question has the empty answer

    @property
    def kind(self) -> Kind:
        """The type of the first reference. They may disagree, and the first comes closest to the paper's table 1."""
        return self.answers[0].kind


class Judgment(msgspec.Struct, frozen=True):
    id: str
    text: str
    questions: tuple[Question, ...]
    domain: str = ""  # civil or criminal
    cause: str = ""  # of action


class _Answer(msgspec.Struct):
    text: str
    answer_start: int = -1


class _Question(msgspec.Struct):
    id: Id
    question: str
    answers: list[_Answer | list[_Answer]] | None = None
    is_impossible: str | bool | None = None


class _Paragraph(msgspec.Struct, Generic[_Item]):
    context: str
    qas: list[_Item]
    casename: str = ""


class _Case(msgspec.Struct, Generic[_Item]):
    paragraphs: list[_Item]
    caseid: Id = ""
    domain: str = ""


class _File(msgspec.Struct, Generic[_Item]):
    data: list[_Item]


class _Prediction(msgspec.Struct):
    id: Id
    answer: str | list[str]


def _locate_answer(raw: _Answer, context: str) -> Answer:
    answer = Answer(raw.text)
    if answer.kind is not Kind.SPAN:
        return answer
    if raw.answer_start >= 0 and context.startswith(raw.text, raw.answer_start):
        return Answer(raw.text, raw.answer_start)
    starts = occurrences(raw.text, context)
    if not starts:
        return answer
    return Answer(raw.text, min(starts, key=lambda start: abs(start - raw.answer_start)), moved=True)


def _as_list(answer: _Item | list[_Item]) -> list[_Item]:
    return answer if isinstance(answer, list) else [answer]


def _question(raw: _Question, context: str, file_has_answers: bool) -> Question:
    references = ([_locate_answer(part, context) for part in _as_list(answer)] for answer in raw.answers or ())
    answers = tuple(map(join_answers, references))
    # The value of is_impossible is often wrong, so it only tells "no answer" from "no label".
    labelled = file_has_answers if raw.is_impossible is None else raw.is_impossible != ""
    if raw.answers == [] and labelled:
        answers = (Answer(""),)
    return Question(str(raw.id), raw.question, answers)


def _scan_squad_rows(bad: BadRecords) -> Iterator[Judgment]:
    by_text: dict[str, list[Question]] = {}
    for row in scan_squad_rows(bad):
        raw = _Question(row.id, row.question)
        if row.answers is not None:
            raw.answers = [_Answer(answer.text, answer.answer_start) for answer in row.answers]
        by_text.setdefault(row.context, []).append(_question(raw, row.context, file_has_answers=True))
    return (Judgment(questions[0].id, text, tuple(questions)) for text, questions in by_text.items())


def _scan(bad: BadRecords) -> Iterator[Judgment]:
    if is_squad_rows(bad.path):
        yield from _scan_squad_rows(bad)
        return
    bad.expected = f"a CJRC file, or another in SQuAD's format: {_SHAPE}"
    cases = read_json(bad.path, _File[msgspec.Raw], bad.expected).data
    paragraphs = []
    for case_path, case in scan_list(cases, _Case[msgspec.Raw], "$.data", bad):
        for json_path, paragraph in scan_list(case.paragraphs, _Paragraph[msgspec.Raw], f"{case_path}.paragraphs", bad):
            raws = [raw for _, raw in scan_list(paragraph.qas, _Question, f"{json_path}.qas", bad)]
            paragraphs.append((case, paragraph, raws))
    every_question = [raw for _, _, raws in paragraphs for raw in raws]
    kept = {id(raw): raw for raw in bad.unique(every_question, lambda raw: raw.id)}
    if not kept:
        return
    has_answers = any(raw.answers for raw in kept.values())
    for case, paragraph, raws in paragraphs:
        questions = tuple(_question(raw, paragraph.context, has_answers) for raw in raws if id(raw) in kept)
        if questions or not paragraph.qas:
            domain = case.domain.strip().lower()
            yield Judgment(str(case.caseid), paragraph.context, questions, domain, paragraph.casename)


def _scan_labelled(bad: BadRecords) -> Iterator[Judgment]:
    for judgment in _scan(bad):
        for question in judgment.questions:
            if not question.answers:
                bad.reject(question.id)
        labelled = tuple(question for question in judgment.questions if question.answers)
        if labelled or not judgment.questions:
            yield msgspec.structs.replace(judgment, questions=labelled)


def read(path: Path) -> list[Judgment]:
    return list(read_strictly(_scan, path))


def read_gold(path: Path) -> list[Judgment]:
    return list(read_strictly(_scan_labelled, path))


def read_training(path: Path) -> list[Judgment]:
    """Read a labelled file. Its bad records are reported and left out."""
    return list(read_leniently(_scan_labelled, path))


def write(path: Path, judgments: Sequence[Judgment]) -> None:
    """Write judgments in the official dev and test form."""

    def reference(answer: Answer) -> _Answer | list[_Answer]:
        parts = [_Answer(part.text, -1 if part.start is None else part.start) for part in answer.parts]
        return parts if len(parts) > 1 else parts[0]

    def question(q: Question) -> _Question:
        answers = list(map(reference, q.answers))
        return _Question(q.id, q.text, answers, str(q.kind is Kind.UNANSWERABLE).lower() if answers else "")

    cases = [
        _Case([_Paragraph(j.text, [question(q) for q in j.questions], j.cause)], j.id, j.domain) for j in judgments
    ]
    write_json(path, _File(cases))


def count(judgments: Sequence[Judgment]) -> dict[str, int]:
    questions = [question for judgment in judgments for question in judgment.questions]
    answers = [answer for question in questions for answer in question.answers]
    kinds = Counter(question.kind for question in questions if question.answers)
    return {
        "documents": len(judgments),
        "questions": len(questions),
        **{kind.value: kinds[kind] for kind in Kind},
        "yes_or_no": kinds[Kind.YES] + kinds[Kind.NO],
        "unlabelled": len(questions) - kinds.total(),
        "moved_answers": sum(part.moved for answer in answers for part in answer.parts),
        "unplaced_answers": sum(answer.unplaced for answer in answers),
    }


def read_predictions(path: Path) -> dict[str, str]:
    records = read_json(path, list[_Prediction], 'a CJRC submission: [{"id", "answer"}, ...]')
    require_unique(path, (record.id for record in records))
    return {str(record.id): SPAN_SEPARATOR.join(_as_list(record.answer)) for record in records}


def write_predictions(path: Path, predictions: Mapping[str, str]) -> None:
    write_json(path, [_Prediction(name, answer) for name, answer in predictions.items()])


def _subsets(question: Question, domain: str) -> tuple[str, ...]:
    multi_span = "multi_span" if isinstance(question.answers[0], MultiSpanAnswer) else ""
    return tuple(filter(None, (question.kind.value, multi_span, domain)))


def score(judgments: Sequence[Judgment], predictions: Mapping[str, str]) -> Scores:
    items = [
        Item(
            id=question.id,
            document=str(number),  # case ids are optional
            subsets=_subsets(question, judgment.domain),
            values=metric.score(predictions.get(question.id), [answer.text for answer in question.answers]),
        )
        for number, judgment in enumerate(judgments)
        for question in judgment.questions
    ]
    return Scores.of(metric.METRICS, items, predictions.keys())


def _case_answer(answer: Answer) -> CaseAnswer:
    if answer.kind is Kind.SPAN:
        return CaseAnswer(answer.text, start=answer.start)
    return CaseAnswer(answer.kind.value, quoted=False)


def cases(judgment: Judgment, predictions: Mapping[str, str]) -> list[Case]:
    def case(question: Question) -> Case:
        first, *others = map(_case_answer, question.answers)
        predicted = _case_answer(Answer(predictions[question.id])) if question.id in predictions else None
        return Case(question.id, judgment.text, question.text, first, predicted, [other.text for other in others])

    return list(map(case, judgment.questions))


def _from_rows(rows: Iterable[LabelledRow]) -> list[Judgment]:
    by_text: dict[str, list[Question]] = {}
    for row in rows:
        if row.offsets is None:
            answer = Answer(CLOSED_ANSWERS[Kind(row.kind)])
        else:
            answer = join_answers([Answer(row.quoted(span), span.start) for span in (row.offsets, *row.further)])
        by_text.setdefault(row.text, []).append(Question(row.id, row.question, (answer,)))
    return [Judgment(questions[0].id, text, tuple(questions)) for text, questions in by_text.items()]


def from_simple(path: Path) -> list[Judgment]:
    return _from_rows(read_simple(path, "span"))


TASK = Task(
    "cjrc",
    metric.METRICS,
    read,
    read_gold,
    count,
    read_predictions,
    write_predictions,
    score,
    headline="f1",
    cases=cases,
    from_simple=from_simple,
    simple=SimpleFormat("span", _from_rows),
    from_answer=lambda _, text: text,
    scan=_scan,
    scan_labelled=_scan_labelled,
)
