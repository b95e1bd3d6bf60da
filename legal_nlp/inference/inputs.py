"""The questions that a command is given."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from legal_nlp.documents import SUFFIXES, TABLES, read_document
from legal_nlp.documents.limits import LONGEST_QUESTION
from legal_nlp.documents.records import cell_text
from legal_nlp.documents.tables import Table, read_tables
from legal_nlp.errors import UserError
from legal_nlp.files import opened, read_text, size_of

_COLUMNS = ("question", "questions", "问题", "问题内容", "提问", "问句", "题目", "q")
_NUMBER = re.compile(r"^[（(]?(?:\d{1,3}|[一二三四五六七八九十]+)(?:[、)）\t]|[.．](?!\d))\s*")


def require_unicode(what: str, text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise UserError(f"{what} has bytes that are not UTF-8. Check your terminal's or file's encoding.") from error
    return text


def checked_question(question: str) -> str:
    if not question.strip():
        raise UserError("A question is empty.")
    if len(question) > LONGEST_QUESTION:
        raise UserError(f"The question {question[:20]!r}… is over the limit of {LONGEST_QUESTION} characters.")
    return require_unicode("A question", question)


def _question_column(table: Table) -> str:
    cells = {c: list(filter(None, (cell_text(r.cells.get(c)).strip() for r in table.sample))) for c in table.columns}
    worded = [column for column in table.columns if not all(map(str.isdigit, cells[column]))]
    asking = [column for column in worded if all(cell.endswith(("？", "?")) for cell in cells[column])]
    for found in (table.named(_COLUMNS), worded, asking):
        if len(found) == 1:
            return found[0]
    raise UserError(f"{table.name}: head one column question or 问题. Its columns are: {table.listed()}.")


def _in_table(table: Table) -> Iterator[str]:
    lone = len(table.columns) == 1
    if lone and table.headed and table.unit == "row" and not table.named(_COLUMNS):
        yield table.columns[0]  # a plain list, whose first question has no question mark
    column = _question_column(table) if table.sample and table.columns else ""
    for row in table.rows:
        if row.problem:
            raise UserError(f"{table.place(row)}: {row.problem}.")
        yield " ".join(cell_text(row.cells.get(column)).split("\n"))


def _in_document(file: Path) -> Iterator[str]:
    """A paragraph each, less its number in a list. Of a table in it, the column that is headed as the questions."""
    column = None
    for line in read_document(file).splitlines():
        cells = [cell.strip() for cell in line.split("\t")]
        if heads := [place for place, cell in enumerate(cells) if cell.lower() in _COLUMNS]:
            column = heads[0]
        else:
            yield cells[column] if column is not None and len(cells) > max(column, 1) else _NUMBER.sub("", line.strip())


def _listed(file: Path) -> Iterator[str]:
    suffix = file.suffix.lower()
    if suffix in TABLES:
        with opened(file) as stream:
            found = read_tables(stream, str(file), size_of(stream), _COLUMNS)
            tables = [replace(table, rows=iter(list(table.rows))) for table in found]
        headed = [table for table in tables if table.named(_COLUMNS)]
        if len(tables) > 1 and not headed:
            raise UserError(f"{file} has several sheets. Head the column of questions with question or 问题.")
        for table in headed or tables:
            yield from _in_table(table)
    elif suffix in SUFFIXES and suffix != ".txt":
        yield from _in_document(file)
    else:
        yield from read_text(file).splitlines()


def questions_of(given: Sequence[str], file: Path | None) -> list[str]:
    listed = [line.strip() for line in _listed(file) if line.strip()] if file else []
    if file and not (given or listed):
        raise UserError(f"{file} has no question. Give a question on each line, or in each row.")
    if not (questions := [*given, *listed]):
        raise UserError("Give a question with -q, or a file that has one on each line with --questions.")
    return list(map(checked_question, questions))
