"""Any task's question or judgment in one form: to be looked at, and to be written by users."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from legal_nlp.data.parsing import numbered_json_lines
from legal_nlp.errors import UserError
from legal_nlp.files import read_lines

CLOSED = {"yes": "yes", "是": "yes", "no": "no", "否": "no", "": "unanswerable"}


class Said(NamedTuple):
    """A reference or a prediction."""

    text: str
    quoted: bool = True  # False for a yes, a no or a refusal
    start: int | None = None  # where the data says that it stands
    support: Sequence[range] = ()


class Case(NamedTuple):
    id: str
    text: str
    question: str  # empty for a summary
    reference: Said
    prediction: Said | None


class Labelled(msgspec.Struct, frozen=True):
    """A line of the simple format."""

    text: str
    question: str = ""
    answer: str | None = None
    summary: str | None = None
    support: list[str] = []  # quotations from the text

    @property
    def kind(self) -> str:
        return CLOSED.get(self.span.lower(), "span")

    @property
    def span(self) -> str:
        return (self.answer or "").strip()

    def quotations(self, with_answer: bool) -> list[str]:
        return [*filter(None, self.support), *[self.span] * (with_answer and self.kind == "span")]


def is_simple(path: Path) -> bool:
    """Of the official formats only the summaries' has a `text` on its first line, and there it is a list."""
    line = next((line for line in read_lines(path) if line.strip()), "")
    try:
        return isinstance(msgspec.json.decode(line, type=dict).get("text"), str)
    except (msgspec.DecodeError, RecursionError):
        return path.suffix.lower() == ".jsonl"


def read_simple(path: Path, needs: Literal["span", "answer", "summary"]) -> dict[str, Labelled]:
    """By line number. `span` is for the readers that can only point at their answers."""
    shape = '{"text", "summary"}' if needs == "summary" else '{"text", "question", "answer"}'
    lines = dict(numbered_json_lines(path, Labelled, f"JSON Lines with {shape} on each line"))
    for number, line in lines.items():
        asked = line.question.strip() and line.answer is not None
        if not (line.text.strip() and (line.summary or line.answer if needs == "summary" else asked)):
            raise UserError(f"{path}, line {number}: a value is missing. Each line needs {shape}.")
        for quotation in line.quotations(with_answer=needs == "span"):
            if quotation not in line.text:
                raise UserError(f"{path}, line {number}: {quotation!r} is not in the text. Copy it exactly.")
    return {str(number): line for number, line in lines.items()}
