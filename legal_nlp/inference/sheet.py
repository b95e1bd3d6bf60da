"""`--csv`: a row for each document, written as the batch goes, so that an interruption loses none."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from legal_nlp.errors import UserError
from legal_nlp.files import check_output, read_lines
from legal_nlp.inference import fields
from legal_nlp.inference.batch import Job, Outcome
from legal_nlp.text.escaping import EXCEL, to_sheet

SUMMARY_COLUMNS = ("summary", "unsupported", "evidence")


def question_columns(questions: Iterable[str]) -> list[str]:
    return [question + part for question in questions for part in ("", " (confidence)", " (evidence)")]


def unfinished(path: Path) -> Path:
    """Where the rows are until the last has been written."""
    return path.with_suffix(f".unfinished{path.suffix}")


def _is_result(path: Path) -> bool:
    """With no column that its user has added."""
    try:
        header = next(csv.reader(read_lines(path)), ["document", "error"])
    except (UserError, csv.Error):
        return False
    own = header[1 + (header[1:2] == ["id"]) : -1]
    known = tuple(own) in (fields.COLUMNS, SUMMARY_COLUMNS) or own == question_columns(own[::3])
    return known and header[:1] + header[-1:] == ["document", "error"]


def check_sheet(path: Path, inputs: Iterable[Path]) -> None:
    """Before the work. Only an earlier result is replaced, which may lie in a folder of documents."""
    if path.suffix.lower() != ".csv":
        raise UserError(f"--csv {path}: name a file that ends in .csv.")
    files = [each for each in inputs if not each.is_dir()]
    for output in (path, unfinished(path)):
        check_output(output, files)
        if output.exists() and not _is_result(output):
            raise UserError(f"{output} has more than earlier results, and would be lost. Name a new file.")


class Sheet:
    def __init__(self, file: IO[str], job: Job[Any], ids: bool) -> None:
        self._file, self._job, self._ids = file, job, ids
        self.rows = 0
        self._write(["document", *["id"] * ids, *job.columns, "error"])

    def _write(self, row: Sequence[object]) -> None:
        self._file.write(to_sheet([row]))
        self._file.flush()

    def adding(self, outcomes: Iterable[Outcome[Any]]) -> Iterator[Outcome[Any]]:
        """Passes each on once it is written."""
        blank = [""] * len(self._job.columns)
        for outcome in outcomes:
            cells = [cell for result in outcome.results for cell in self._job.cells(result)] or blank
            self._write([outcome.document, *[outcome.id or ""] * self._ids, *cells, outcome.error])
            self.rows += 1
            yield outcome


@contextmanager
def writing(path: Path, job: Job[Any], ids: bool) -> Iterator[Sheet]:
    """`path` is replaced only by a whole table. `ids` adds a column for the ids of a collection's rows."""
    scratch = unfinished(path)
    with scratch.open("w", encoding=EXCEL, newline="") as file:
        sheet = Sheet(file, job, ids)
        try:
            yield sheet
        except BaseException:
            if not sheet.rows:
                file.close()
                scratch.unlink()
            raise
        os.fsync(file.fileno())
    scratch.replace(path)
