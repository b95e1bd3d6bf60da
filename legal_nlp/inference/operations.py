"""What `extract`, `ask` and `summarize` do with one document, and how a result looks as JSON, rows and lines.

An operation is a small frozen record, so that it can be sent to other processes. Each of those loads the model once.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

import msgspec
from rich.text import Text

from legal_nlp import judgments
from legal_nlp.documents.collection import Document
from legal_nlp.errors import UserError, unknown
from legal_nlp.files import json_sha256
from legal_nlp.inference import fields
from legal_nlp.inference.answers import answers_to
from legal_nlp.judgments.records import Explanation, Fields
from legal_nlp.judgments.tables import TABLES, Row
from legal_nlp.papers.results import Answer, Evidence, Summary
from legal_nlp.text.escaping import one_line, printable

if TYPE_CHECKING:
    from legal_nlp.inference.model import Model

Result = TypeVar("Result")
NO_ANSWER = "(no answer)"
LOW_CONFIDENCE = 0.5  # below it, an answer is likelier wrong than right
SUMMARY_COLUMNS: dict[str, type] = dict.fromkeys(["summary", "unsupported", "evidence", "note"], str)
RESERVED_COLUMNS = ("document", "id", "note", "error")


class Mark(NamedTuple):
    """A span of a document that a result rests on."""

    start: int
    end: int
    kind: str  # a key of `Fields`, or else answer or evidence
    label: str


class Operation(ABC, Generic[Result]):
    """One command's work on a document, and the forms of its result."""

    command: ClassVar[str]
    result_type: ClassVar[Any]
    chunk_size: ClassVar[int] = 1  # documents that are worth sending to a worker at once

    def prepare(self) -> None:
        """Load what the work needs, and raise if that cannot be done. It may be called any number of times."""
        return

    @abstractmethod
    def run(self, document: Document) -> Result:
        """Return the result for a document that has text."""

    def settings(self) -> object:
        """Return all that a result depends on besides its document, as plain values."""
        return None

    @abstractmethod
    def columns(self) -> dict[str, type]:
        """Return the type of each column of `rows`, in order."""

    @abstractmethod
    def rows(self, result: Result) -> list[Row]:
        """Return the result's rows in a table. A cell that a row lacks is empty."""

    @abstractmethod
    def records(self, result: Result) -> list[dict[str, Any]]:
        """Return the result's lines of `--json`, as plain values."""

    @abstractmethod
    def lines(self, result: Result) -> Iterator[Text]:
        """Yield the result's lines in a terminal."""

    @abstractmethod
    def marks(self, result: Result) -> Iterator[Mark]:
        """Yield the spans that `--html` marks in the document."""

    @abstractmethod
    def doubts(self, result: Result) -> list[str]:
        """Return the reasons to check this result before others."""


@dataclass(frozen=True)
class Extracted:
    fields: Fields
    explanations: list[Explanation] | None = None


@dataclass(frozen=True)
class ExtractFields(Operation[Extracted]):
    """Reads a judgment's fields. `table` is what a row stands for, and `explain` adds the rule behind each field."""

    command, result_type, chunk_size = "extract", Extracted, 32
    table: str = "documents"
    explain: bool = False

    def __post_init__(self) -> None:
        if self.table not in TABLES:
            raise unknown("kind of rows", self.table, TABLES)

    def run(self, document: Document) -> Extracted:
        return Extracted(fields.extract(document), judgments.explain(document.text) if self.explain else None)

    def settings(self) -> object:
        return self.explain

    def columns(self) -> dict[str, type]:
        return TABLES[self.table].columns

    def rows(self, result: Extracted) -> list[Row]:
        rows = TABLES[self.table].rows(result.fields)
        if not rows and result.fields.warnings:  # the awards may be on the very page that is missing
            return [{"note": _note(result.fields.warnings)}]
        return rows

    def records(self, result: Extracted) -> list[dict[str, Any]]:
        record = fields.record(result.fields)
        if result.explanations is not None:
            record["explanations"] = msgspec.to_builtins(result.explanations)
        return [record]

    def lines(self, result: Extracted) -> Iterator[Text]:
        yield from fields.lines(result.fields)
        if result.explanations:
            yield Text("  rules", "underline")
            yield from fields.explanation_lines(result.explanations)

    def marks(self, result: Extracted) -> Iterator[Mark]:
        for key, value in fields.record(result.fields).items():
            for record in value if isinstance(value, list) else [value]:
                if key != "sections" and isinstance(record, dict) and "start" in record:
                    kind = record.get("field", key)  # `places` has the spans of the plain fields
                    yield Mark(record["start"], record["end"], kind, kind.replace("_", " "))

    def doubts(self, result: Extracted) -> list[str]:
        return result.fields.warnings


@dataclass(frozen=True)
class SavedModel:
    """A saved model's folder, and how to load it."""

    folder: Path
    device: str = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    trust_code: bool = False
    # It changes when a name comes to mean another model, or its folder is written again.
    stamp: str = field(init=False)

    def __post_init__(self) -> None:
        files = [path for path in sorted(self.folder.rglob("*")) if path.suffix in (".json", ".safetensors")]
        versions = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        object.__setattr__(self, "stamp", json_sha256([self.device, self.precision, versions]))

    def load(self) -> "Model":
        """Return the model, which is loaded once in each process. It takes over that process's threads."""
        return _load(self)


@lru_cache(maxsize=1)
def _load(saved: SavedModel) -> "Model":
    from legal_nlp.inference.model import load_folder

    with ExitStack() as loading:
        if (saved.folder / "encoder").is_dir():
            from transformers.initialization import no_init_weights  # it patches torch, so `load` does without

            loading.enter_context(no_init_weights())
        model = load_folder(saved.folder, saved.device, saved.precision, saved.trust_code)
    model.hardware.take_over_process()
    return model


@dataclass(frozen=True)
class Ask(Operation[list[Answer]]):
    """Answers the same questions about each document. With no model, only a judgment's fields answer them."""

    command, result_type = "ask", list[Answer]
    model: SavedModel | None
    questions: tuple[str, ...]

    def __post_init__(self) -> None:
        if clashes := set(self.questions) & set(RESERVED_COLUMNS):
            raise UserError(f"{min(clashes)!r} is the name of a column of results, and no question. Leave it out.")

    def prepare(self) -> None:
        if self.model:
            self.model.load().reader()

    def run(self, document: Document) -> list[Answer]:
        if self.model:
            return self.model.load().ask(document, self.questions)
        return answers_to(document.text, self.questions, None, document.warnings)

    def settings(self) -> object:
        return [self.model and self.model.stamp, self.questions]

    def columns(self) -> dict[str, type]:
        columns: dict[str, type] = {}
        for question in self.questions:
            columns |= zip(question_columns(question), (str, float, str), strict=True)
        return columns | {"note": str}

    def rows(self, result: list[Answer]) -> list[Row]:
        row: Row = {"note": _note(_warnings(result))}
        for answer in result:
            cells = answer.in_full or NO_ANSWER, round(answer.confidence, 2), _evidence_cell(answer.evidence)
            row |= zip(question_columns(answer.question), cells, strict=True)
        return [row]

    def records(self, result: list[Answer]) -> list[dict[str, Any]]:
        return msgspec.to_builtins(result)

    def lines(self, result: list[Answer]) -> Iterator[Text]:
        for answer in result:
            yield from answer_lines(answer)
        yield from _note_lines(_warnings(result))

    def marks(self, result: list[Answer]) -> Iterator[Mark]:
        for answer in result:
            yield from (Mark(span.start, span.end, "answer", answer.question) for span in answer.spans)
            yield from (Mark(piece.start, piece.end, "evidence", answer.question) for piece in answer.evidence)

    def doubts(self, result: list[Answer]) -> list[str]:
        unsure = [answer.question for answer in result if answer.confidence < LOW_CONFIDENCE]
        return [*_warnings(result), *(f"low confidence: {question}" for question in unsure)]


@dataclass(frozen=True)
class Summarize(Operation[Summary]):
    """Summarises each document."""

    command, result_type = "summarize", Summary
    model: SavedModel

    def prepare(self) -> None:
        self.model.load().summarizer()

    def run(self, document: Document) -> Summary:
        return self.model.load().summarize(document)

    def settings(self) -> object:
        return self.model.stamp

    def columns(self) -> dict[str, type]:
        return SUMMARY_COLUMNS

    def rows(self, result: Summary) -> list[Row]:
        cells = result.summary, "、".join(result.unsupported), _evidence_cell(result.evidence), _note(result.warnings)
        return [dict(zip(SUMMARY_COLUMNS, cells, strict=True))]

    def records(self, result: Summary) -> list[dict[str, Any]]:
        return [msgspec.to_builtins(result)]

    def lines(self, result: Summary) -> Iterator[Text]:
        yield from (Text(f"  {one_line(line)}") for line in result.summary.splitlines())
        if result.unsupported:
            yield Text(f"  Not in the document: {one_line('、'.join(result.unsupported))}", "bold red")
        yield Text(f"  passages used: {len(result.evidence)} (--json lists them)", "dim")
        yield from _note_lines(result.warnings)

    def marks(self, result: Summary) -> Iterator[Mark]:
        return (Mark(piece.start, piece.end, "evidence", "used in the summary") for piece in result.evidence)

    def doubts(self, result: Summary) -> list[str]:
        return [*result.warnings, *(f"not in the document: {figure}" for figure in result.unsupported)]


def question_columns(question: str) -> list[str]:
    """Return the names of the columns for a question's answer, its confidence and its evidence."""
    return [question, f"{question} (confidence)", f"{question} (evidence)"]


def _warnings(answers: Sequence[Answer]) -> list[str]:
    return list(dict.fromkeys(warning for answer in answers for warning in answer.warnings))


def _note(warnings: Sequence[str]) -> str | None:
    return "; ".join(warnings) or None


def _note_lines(warnings: Sequence[str]) -> Iterator[Text]:
    return (Text(f"  note: {one_line(warning)}", "yellow") for warning in warnings)


def _section_label(evidence: Evidence) -> str:
    return f"[{evidence.section}] " if evidence.section else ""


def _evidence_cell(evidence: Sequence[Evidence]) -> str | None:
    return " … ".join(_section_label(piece) + piece.text for piece in evidence) or None


def _highlighted(evidence: Evidence, answer: Answer) -> Text:
    """Return the evidence with the answer's spans in brackets, which show where there is no colour."""
    text, line = printable(evidence.text), Text()
    done = len(text) - len(text.lstrip())
    for span in answer.spans:
        start, end = (max(offset - evidence.start, done) for offset in (span.start, span.end))
        if text[start:end]:
            line.append(text[done:start]).append(f"【{text[start:end]}】", "bold reverse")
            done = end
    return line.append(text[done:].rstrip())


def answer_lines(answer: Answer) -> Iterator[Text]:
    """Yield a question, its answer and its evidence as lines for a terminal."""
    yield Text(f"  Q: {one_line(answer.question)}")
    text = one_line(answer.in_full) or NO_ANSWER
    yield Text.assemble("  A: ", (text, "bold"), (f"  (confidence {answer.confidence:.2f})", "dim"))
    for evidence in answer.evidence:
        yield Text.assemble((f"     | {_section_label(evidence)}", "dim"), _highlighted(evidence, answer))
