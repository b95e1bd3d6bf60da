"""`legal-nlp ask` and `summarize`: many documents, of which a bad one stops no other."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from legal_nlp.errors import UserError
from legal_nlp.files import to_json, write_text
from legal_nlp.inference.inputs import text_of
from legal_nlp.papers.results import Answer, Summary
from legal_nlp.text.escaping import EXCEL, to_sheet

NO_ANSWER = "(no answer)"


@dataclass(frozen=True)
class Outcome:
    document: str
    results: Sequence[Answer | Summary] = ()
    error: str = ""

    def json_lines(self) -> list[str]:
        return [to_json({"document": self.document, **asdict(result)}, indent=-1) for result in self.results]


def _unicode(text: str) -> str:
    """A file's name need not be."""
    return os.fsencode(text).decode(errors="backslashreplace")


def outcomes(documents: Sequence[str], work: Callable[[str], Sequence[Answer | Summary]]) -> Iterator[Outcome]:
    for name in documents:
        try:
            text = text_of(name)
        except UserError as error:
            yield Outcome(_unicode(name), error=_unicode(str(error)))
        else:
            yield Outcome(_unicode(name), work(text))


def _cells(result: Answer | Summary) -> list[object]:
    evidence = " … ".join(part.text for part in result.evidence)
    if isinstance(result, Summary):
        return [result.summary, "、".join(result.unsupported), evidence]
    return [result.answer or NO_ANSWER, round(result.confidence, 2), evidence]


def check_sheet(path: Path) -> None:
    """Before the work, and so that a slip of the hand overwrites no judgment."""
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise UserError(f"--csv {path}: name a file that ends in .csv.")


def write_sheet(path: Path, questions: Sequence[str], done: Sequence[Outcome]) -> None:
    """A row for each document. With no questions, the results are summaries."""
    columns = [question + part for question in questions for part in ("", " (confidence)", " (evidence)")]
    columns = columns or ["summary", "unsupported", "evidence"]
    rows: list[list[object]] = [["document", *columns, "error"]]
    for outcome in done:
        cells = [cell for result in outcome.results for cell in _cells(result)] or [""] * len(columns)
        rows.append([outcome.document, *cells, outcome.error])
    write_text(path, to_sheet(rows), EXCEL)
