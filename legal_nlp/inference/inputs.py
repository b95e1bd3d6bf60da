"""Checking what a user gives: a document from Python, and questions from the command line or a file."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from legal_nlp.documents.collection import Document
from legal_nlp.documents.document import character_warnings, read_document, read_with_warnings
from legal_nlp.documents.formats import DOCUMENT_SUFFIXES, TABLE_SUFFIXES
from legal_nlp.documents.limits import MAX_QUESTION, check_length
from legal_nlp.documents.rows import cell_text
from legal_nlp.documents.tables import InputTable, read_tables
from legal_nlp.errors import UserError
from legal_nlp.files import opened, read_text, size_of

DocumentInput = str | os.PathLike[str] | Document  # a text, a file's path, or an item of `read_documents`
_QUESTION_COLUMNS = ("question", "questions", "问题", "问题内容", "提问", "问句", "题目", "q")
_LIST_NUMBER = re.compile(r"^[（(]?(?:\d{1,3}|[一二三四五六七八九十]+)(?:[、)）\t]|[.．](?!\d))\s*")


def require_unicode(what: str, text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise UserError(f"{what} has bytes that are not UTF-8. Check your terminal's or file's encoding.") from error
    return text


def text_and_warnings(document: DocumentInput) -> tuple[str, list[str]]:
    """Return the text of a document that a program gives, and warnings about what it lacks."""
    if isinstance(document, Document):
        if document.error:
            raise UserError(f"{document.name} has no text: {document.error}")
        return document.text, document.warnings
    if isinstance(document, os.PathLike):
        return read_with_warnings(Path(document))
    if not isinstance(document, str):
        if repr(document) in ("None", "nan", "<NA>", "NaT", "np.float64(nan)"):
            raise UserError(f"The document is {document!r}, as an empty cell is. Leave such rows out.")
        raise UserError(f"A document is its text or a Path, and this one is of the type {type(document).__name__}.")
    if document.lower().endswith(DOCUMENT_SUFFIXES) and len(document) < 260 and not set(document) & set("。\n"):
        raise UserError(f"A string is taken as the document's text. To read that file, give Path({document!r}).")
    check_length("The document", len(document))
    if not document.strip():
        raise UserError("The document has no text.")
    return require_unicode("The document", document), character_warnings(document)


def checked_question(question: str) -> str:
    if not isinstance(question, str):
        raise UserError(f"A question must be text, and one is {question!r}. Leave empty cells out.")
    if not question.strip():
        raise UserError("A question is empty.")
    if len(question) > MAX_QUESTION:
        raise UserError(f"The question {question[:20]!r}… is over the limit of {MAX_QUESTION} characters.")
    return require_unicode("A question", question)


def _question_column(table: InputTable) -> str:
    cells = {
        column: list(filter(None, (cell_text(row.cells.get(column)).strip() for row in table.sample)))
        for column in table.columns
    }
    worded = [column for column in table.columns if not all(map(str.isdigit, cells[column]))]
    asking = [column for column in worded if all(cell.endswith(("？", "?")) for cell in cells[column])]
    for candidates in (table.named(_QUESTION_COLUMNS), worded, asking):
        if len(candidates) == 1:
            return candidates[0]
    raise UserError(f"{table.name}: head one column question or 问题. Its columns are: {table.listed()}.")


def _in_table(table: InputTable) -> Iterator[str]:
    lone = len(table.columns) == 1
    if lone and table.headed and table.unit == "row" and not table.named(_QUESTION_COLUMNS):
        yield table.columns[0]  # a plain list, whose first question has no question mark
    column = _question_column(table) if table.sample and table.columns else ""
    for row in table.rows:
        if row.problem:
            raise UserError(f"{table.place(row)}: {row.problem}.")
        yield " ".join(cell_text(row.cells.get(column)).split("\n"))


def _in_document(file: Path) -> Iterator[str]:
    """Yield each paragraph less its number in a list, or of a table the column that is headed as the questions."""
    column = None
    for line in read_document(file).splitlines():
        cells = [cell.strip() for cell in line.split("\t")]
        if heads := [index for index, cell in enumerate(cells) if cell.lower() in _QUESTION_COLUMNS]:
            column = heads[0]
        elif column is not None and len(cells) > max(column, 1):
            yield cells[column]
        else:
            yield _LIST_NUMBER.sub("", line.strip())


def _in_file(file: Path) -> Iterator[str]:
    suffix = file.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        with opened(file) as stream:
            streamed = read_tables(stream, str(file), size_of(stream), _QUESTION_COLUMNS)
            tables = [replace(table, rows=iter(list(table.rows))) for table in streamed]
        headed = [table for table in tables if table.named(_QUESTION_COLUMNS)]
        if len(tables) > 1 and not headed:
            raise UserError(f"{file} has several sheets. Head the column of questions with question or 问题.")
        for table in headed or tables:
            yield from _in_table(table)
    elif suffix in DOCUMENT_SUFFIXES and suffix != ".txt":
        yield from _in_document(file)
    else:
        yield from read_text(file).splitlines()


def gather_questions(given: Sequence[str], file: Path | None) -> list[str]:
    """Return the questions that were typed, and then those in a text file, a Word file or a table."""
    listed = [line.strip() for line in _in_file(file) if line.strip()] if file else []
    if file and not (given or listed):
        raise UserError(f"{file} has no question. Give a question on each line, or in each row.")
    questions = [*given, *listed]
    if not questions:
        raise UserError("Give a question with -q, or a file that has one on each line with --questions.")
    return list(map(checked_question, questions))
