"""SQuAD's layout on Hugging Face: a row for each question, as JSON Lines, a JSON list or Parquet.

A row is {"id", "title", "context", "question", "answers": {"text": [...], "answer_start": [...]}}.
"""

import re
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from legal_nlp.data.parsing import BadRecords, Id
from legal_nlp.documents.formats import PARQUET
from legal_nlp.documents.rows import SAMPLE_ROWS, InputRow
from legal_nlp.documents.tables import read_tables
from legal_nlp.errors import UserError
from legal_nlp.files import opened, read_bytes, size_of

EXPECTED = 'rows of {"id", "context", "question", "answers": {"text": [...], "answer_start": [...]}}'
_OPENING_BYTES = 2**16
_OFFICIAL_KEYS = re.compile(rb'"(?:paragraphs|qas|_id|supporting_facts|question_id|documents)"\s*:')
_ANSWER_COLUMNS = {"answers", "answers.text", "answers.answer_start"}
_UNLABELLED_COLUMNS = {"id", "title", "context", "question"}


class Reference(msgspec.Struct, frozen=True):
    text: str
    answer_start: int = -1


class SquadRow(NamedTuple):
    id: str
    context: str
    question: str
    answers: list[Reference] | None  # None if it is unlabelled, and empty if it has no answer


class _Cells(msgspec.Struct):
    context: str
    question: str
    id: Id | None = None
    texts: list[str] | None = msgspec.field(default=None, name="answers.text")
    starts: list[int | None] | None = msgspec.field(default=None, name="answers.answer_start")
    answers: list[Reference] | None = None  # as some data sets have them, an object for each


def _rows(path: Path) -> Generator[tuple[str, InputRow], None, None]:
    with opened(path) as file:
        for table in read_tables(file, str(path), size_of(file), ("context",)):
            yield from ((table.place(row), row) for row in table.rows)


def _has_layout(cells: dict[str, Any]) -> bool:
    if not (isinstance(cells.get("context"), str) and "question" in cells):
        return False
    is_unlabelled = cells.keys() | {"title"} == _UNLABELLED_COLUMNS
    return is_unlabelled or any(isinstance(cells.get(name), list) for name in _ANSWER_COLUMNS)


def is_squad_rows(path: Path) -> bool:
    """Return whether a file has this layout. A task's official file is told by its opening, and is not parsed."""
    opening = read_bytes(path, _OPENING_BYTES).replace(b"\0", b"")  # the keys of UTF-16 too
    if not opening.startswith(PARQUET) and (_OFFICIAL_KEYS.search(opening) or b'"context"' not in opening):
        return False
    try:
        with closing(_rows(path)) as rows:
            return any(_has_layout(row.cells) for _, row in islice(rows, SAMPLE_ROWS))
    except UserError:
        if opening.startswith(PARQUET):
            raise
        return False


def _parse(row: InputRow) -> SquadRow:
    if row.problem:
        raise ValueError(row.problem)
    cells = msgspec.convert(row.cells, _Cells, strict=False)
    answers = cells.answers
    if cells.texts is not None:
        starts = [-1 if start is None else start for start in cells.starts or [None] * len(cells.texts)]
        if len(starts) != len(cells.texts):
            raise ValueError(f"`answers` has {len(cells.texts)} texts and {len(starts)} offsets")
        answers = list(map(Reference, cells.texts, starts))
    return SquadRow(str(row.number if cells.id is None else cells.id), cells.context, cells.question, answers)


def scan_squad_rows(bad: BadRecords) -> list[SquadRow]:
    """Return a file's good rows, and note the bad ones. If no row has an answer, the file is unlabelled."""
    bad.expected, parsed = EXPECTED, []
    for place, row in _rows(bad.path):
        try:
            parsed.append(_parse(row))
        except (ValueError, msgspec.ValidationError) as error:
            bad.messages.append(f"{place}: {error}.")
    rows = list(bad.unique(parsed, lambda row: row.id))
    return rows if any(row.answers for row in rows) else [row._replace(answers=None) for row in rows]
