"""CAIL2020 reading: questions with their supporting clauses, and its submissions."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from legal_nlp.data.labels import Kind, occurrences
from legal_nlp.data.parsing import BadRecords, Id, read_json, read_leniently, read_strictly, scan_list
from legal_nlp.data.simple import LabelledRow, read_simple
from legal_nlp.data.squad import SquadRow, is_squad_rows, scan_squad_rows
from legal_nlp.data.task import Case, CaseAnswer, SimpleFormat, Task
from legal_nlp.errors import UserError
from legal_nlp.files import write_json
from legal_nlp.metrics import cail2020 as metric
from legal_nlp.metrics.scores import Item, Scores
from legal_nlp.text.sentences import clauses, spans_of

Fact = tuple[str, int]  # the paragraph's title (its first clause), and a clause's number in it
LENGTH_BOUNDS = (256, 512, 768, 1024)  # characters


class Question(msgspec.Struct, frozen=True):
    id: Id = msgspec.field(name="_id")
    context: list[tuple[str, list[str]]]
    question: str
    answer: str | None = None
    supporting_facts: list[Fact] | None = None
    # The offset of a user's answer, where the support does not tell which occurrence is meant.
    start: int | msgspec.UnsetType = msgspec.field(default=msgspec.UNSET, name="_start")

    @property
    def labelled(self) -> bool:
        return bool(self.answer) and self.supporting_facts is not None

    @property
    def sentences(self) -> list[str]:
        """The clauses of all its paragraphs, which the task calls sentences."""
        return [clause for _, clauses in self.context for clause in clauses]

    @property
    def facts(self) -> list[Fact]:
        """The title and number by which a supporting fact names each of `sentences`."""
        return [(title, number) for title, clauses in self.context for number in range(len(clauses))]

    @property
    def supports(self) -> list[bool]:
        """Whether each of `sentences` is labelled as support."""
        support = set(self.supporting_facts or ())
        return [fact in support for fact in self.facts]

    @property
    def text(self) -> str:
        return "".join(self.sentences)

    @property
    def kind(self) -> str:
        answer = metric.normalise(self.answer or "")
        return answer if answer in metric.CLOSED_ANSWERS else "span"

    def answer_start(self, inside_support: bool) -> int | None:
        """Return the offset of the answer's first occurrence, or of its first in the support. The files give none."""
        starts = occurrences(self.answer or "", self.text)
        if self.start is not msgspec.UNSET and self.start in starts:
            return self.start
        if inside_support:
            marked = [flag for flag, sentence in zip(self.supports, self.sentences, strict=True) for _ in sentence]
            starts = [start for start in starts if marked[start]] or starts
        return min(starts, default=None)


class Prediction(msgspec.Struct, frozen=True):
    answer: str | None
    support: list[Fact] | None


class _Submission(msgspec.Struct):
    answer: dict[str, str]
    sp: dict[str, list[Fact]]


def _from_squad_row(row: SquadRow) -> Question:
    """Convert a row by its first reference, whose clauses are its support."""
    if row.answers is None:
        return Question(row.id, [("", clauses(row.context))], row.question)
    text, given = (row.answers[0].text, row.answers[0].answer_start) if row.answers else ("", -1)
    closed: dict[str, Kind] = {"yes": "yes", "no": "no", "unknown": "unanswerable", "": "unanswerable"}
    kind = closed.get(text.strip().lower(), "span")
    starts = occurrences(text, row.context) if kind == "span" else []
    start = min(starts, key=lambda start: abs(start - given), default=None)
    offsets = None if start is None else range(start, start + len(text))
    return _from_row(LabelledRow(row.id, row.context, row.question, text, kind, offsets))


def _scan(bad: BadRecords) -> Iterator[Question]:
    if is_squad_rows(bad.path):
        return map(_from_squad_row, scan_squad_rows(bad))
    bad.expected = 'a CAIL2020 reading file: [{"_id", "context", "question", "answer", "supporting_facts"}, ...]'
    items = scan_list(read_json(bad.path, list[msgspec.Raw], bad.expected), Question, "$", bad)
    return bad.unique((question for _, question in items), lambda question: question.id)


def _scan_labelled(bad: BadRecords) -> Iterator[Question]:
    for question in _scan(bad):
        if question.labelled:
            yield question
        else:
            bad.reject(question.id)


def read(path: Path) -> list[Question]:
    return list(read_strictly(_scan, path))


def read_gold(path: Path) -> list[Question]:
    return list(read_strictly(_scan_labelled, path))


def read_training(path: Path) -> list[Question]:
    """Read a labelled file. Its bad records are reported and left out."""
    return list(read_leniently(_scan_labelled, path))


def write(path: Path, questions: Sequence[Question]) -> None:
    write_json(path, questions)


def _count_lengths(questions: Sequence[Question]) -> dict[str, int]:
    """Count the questions by their contexts' lengths. A bin starts above the bound of the one before it."""
    names = [*(f"length_to_{bound}" for bound in LENGTH_BOUNDS), f"length_over_{LENGTH_BOUNDS[-1]}"]
    bins = Counter(bisect_left(LENGTH_BOUNDS, len(question.text)) for question in questions)
    return {name: bins[number] for number, name in enumerate(names)}


def count(questions: Sequence[Question]) -> dict[str, int]:
    labelled = [question for question in questions if question.labelled]
    kinds = Counter(question.kind for question in labelled)
    return {
        "documents": len({question.text for question in questions}),
        "questions": len(questions),
        **{kind: kinds[kind] for kind in ("span", *metric.CLOSED_ANSWERS)},
        "unlabelled": len(questions) - len(labelled),
        "unplaced_answers": sum(q.kind == "span" and str(q.answer) not in q.text for q in labelled),
        "unplaced_support": sum(len(set(q.supporting_facts or ()) - set(q.facts)) for q in labelled),
        **_count_lengths(questions),
    }


def read_predictions(path: Path) -> dict[str, Prediction]:
    file = read_json(path, _Submission, 'a CAIL2020 submission: {"answer": {id: text}, "sp": {id: facts}}')
    return {name: Prediction(file.answer.get(name), file.sp.get(name)) for name in [*file.answer, *file.sp]}


def write_predictions(path: Path, predictions: Mapping[str, Prediction]) -> None:
    answers = {name: p.answer for name, p in predictions.items() if p.answer is not None}
    support = {name: p.support for name, p in predictions.items() if p.support is not None}
    write_json(path, _Submission(answers, support))


def score(questions: Sequence[Question], predictions: Mapping[str, Prediction]) -> Scores:
    documents: dict[str, str] = {}
    items = []
    for question in questions:
        name = str(question.id)
        guess = predictions.get(name, Prediction(None, None))
        support = None if guess.support is None else set(guess.support)
        values = metric.score(guess.answer, support, question.answer or "", set(question.supporting_facts or ()))
        items.append(Item(name, documents.setdefault(question.text, name), (question.kind,), values))
    return Scores.of(metric.METRICS, items, predictions.keys())


def _case_answer(question: Question) -> CaseAnswer:
    support = [span for span, flag in zip(spans_of(question.sentences), question.supports, strict=True) if flag]
    start = question.answer_start(inside_support=True) if question.kind == "span" else None
    return CaseAnswer(question.answer or "", question.kind == "span", start, support)


def cases(question: Question, predictions: Mapping[str, Prediction]) -> list[Case]:
    name, predicted = str(question.id), None
    if name in predictions:
        answer, support = predictions[name].answer, predictions[name].support
        predicted = _case_answer(msgspec.structs.replace(question, answer=answer, supporting_facts=support))
    return [Case(name, question.text, question.question, _case_answer(question), predicted)]


def _from_row(row: LabelledRow) -> Question:
    """Convert a user's row. If it gives no support, the clauses that hold its answer are its support."""
    sentences = clauses(row.text)
    if row.further:
        raise UserError(f"{row.id}: the answer is a list, which only the CJRC reader takes. Give one quotation.")
    answer = {"span": row.span, "unanswerable": "unknown"}.get(row.kind, row.kind)
    quotations = row.support or ([row.offsets] if row.offsets else [])
    support = [
        ("", number)
        for number, clause in enumerate(spans_of(sentences))
        if any(quotation.start < clause.stop and clause.start < quotation.stop for quotation in quotations)
    ]
    question = Question(row.id, [("", sentences)], row.question, answer, support)
    if row.offsets is None or {question.answer_start(inside) for inside in (True, False)} == {row.offsets.start}:
        return question
    return msgspec.structs.replace(question, start=row.offsets.start)


def _from_rows(rows: Iterable[LabelledRow]) -> list[Question]:
    return list(map(_from_row, rows))


def from_simple(path: Path) -> list[Question]:
    return _from_rows(read_simple(path, "span"))


TASK = Task(
    "cail2020",
    metric.METRICS,
    read,
    read_gold,
    count,
    read_predictions,
    write_predictions,
    score,
    cases=cases,
    from_simple=from_simple,
    simple=SimpleFormat("span", _from_rows),
    from_answer=lambda _, text: Prediction(text or "unknown", None),
    scan=_scan,
    scan_labelled=_scan_labelled,
)
