"""The simple format, in which users write their own labels: a table or JSON Lines with a text and a label a row."""

import logging
import re
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from rapidfuzz.distance import OSA

from legal_nlp.data.labels import Kind, LabelError, find_span, kind_of, means_no_answer, span_at
from legal_nlp.data.parsing import BadRecords
from legal_nlp.data.squad import is_squad_rows
from legal_nlp.documents.formats import TABLE_SUFFIXES
from legal_nlp.documents.rows import cell_text
from legal_nlp.documents.spreadsheets import failed_rows
from legal_nlp.documents.tables import InputTable, plain_name, read_tables
from legal_nlp.errors import UserError
from legal_nlp.files import opened, size_of

log = logging.getLogger(__name__)

LabelType = Literal["span", "answer", "summary"]  # `span` is for the readers that can only point at their answers
_NAMES = {
    "text": "text context passage document content 文本 全文 正文 原文 文书 判决书 文书内容 文书全文 内容 案情",
    "question": "question 问题 提问 问句",
    "answer": "answer 答案 回答 参考答案 标准答案",
    "summary": "summary 摘要 参考摘要",
    "support": "support 支持句 原文依据",
    "start": "start answerstart offset 起始位置 答案位置",
}
_KEYS = {name: key for key, names in _NAMES.items() for name in names.split()}


class LabelledRow(NamedTuple):
    """A row of a user's file, with its label parsed."""

    id: str
    text: str
    question: str  # empty for a summary
    written: str  # the answer or the summary
    kind: Kind = "span"
    offsets: range | None = None  # of a span answer in the text, for a model that extracts one
    support: tuple[range, ...] = ()
    further: tuple[range, ...] = ()  # the spans after `offsets`, of an answer that is a list

    @property
    def span(self) -> str:
        return self.written.strip() if self.offsets is None else self.quoted(self.offsets)

    def quoted(self, offsets: range) -> str:
        return self.text[offsets.start : offsets.stop]


def _misspelt_key(column: str, missing: Iterable[str]) -> str | None:
    """Return the missing key that the column nearly names. Two-character names are too short to compare."""
    name = plain_name(column)
    for key in missing:
        spellings = [key, *(word for word in _NAMES[key].split() if not word.isascii() and len(word) > 2)]
        if any(OSA.distance(name, spelling) <= len(spelling) // 7 + 1 for spelling in spellings):
            return key
    return None


@lru_cache(maxsize=64)
def _columns(names: tuple[str, ...], needs: LabelType) -> dict[str, str]:
    """Map each key to its column. A key's own name wins over its synonyms, and other columns are ignored."""
    columns = {}
    for key in _NAMES:
        meant = [name for name in names if name == key] or [n for n in names if _KEYS.get(plain_name(n)) == key]
        if len(meant) > 1:
            raise LabelError(f"{meant[0]!r} and {meant[1]!r} could both be the {key}. Rename one of them")
        if meant:
            columns[key] = meant[0]
    wanted = ["text", "summary"] if needs == "summary" else ["text", "question", "answer", "support", "start"]
    for name in names:
        near = _misspelt_key(name, [key for key in wanted if key not in columns])
        if near and plain_name(name) not in _KEYS:
            raise LabelError(f"there is no key {name!r}. Did you mean {near!r}? If not, give it a less similar name")
    if needs == "summary" and "answer" in columns:
        wanted.pop()
    for key in wanted[:3]:
        if key not in columns:
            chinese = next(name for name in _NAMES[key].split() if not name.isascii())
            raise LabelError(f"a value is missing: name a column {key!r} or {chinese!r}. It has {', '.join(names)}")
    return columns


def _start(cell: Any) -> int | None:
    written = re.sub(r"(?<=\d)\.0*$", "", cell_text(cell).strip())  # pandas writes 12.0 in a column with gaps
    if written not in ("", "-1") and not (written.isdecimal() and len(written) < 10):
        raise LabelError(f"`start` is {written!r}. Give the number of characters before the answer, or leave it out")
    return int(written) if written.isdecimal() else None


def _support(cell: Any, text: str) -> tuple[range, ...]:
    """Locate the supporting quotations, which are a JSON list or the lines of a cell."""
    if isinstance(cell, dict):
        raise LabelError("`support` is an object. Give a list of quotations")
    quotations = list(map(cell_text, cell)) if isinstance(cell, list) else map(str.strip, cell_text(cell).splitlines())
    return tuple(find_span(quotation, text) for quotation in quotations if quotation)


def _quotations(cell: Any, text: str) -> list[str]:
    """Return an answer's quotations: a JSON list, or the lines of a cell unless the text has them together."""
    items = cell if isinstance(cell, list) else [cell]
    if any(isinstance(item, dict | list) for item in items):
        raise LabelError("the answer is an object. Give a quotation, or a list of them")
    if len(items) == 1 and cell_text(items[0]).strip() not in text:
        items = cell_text(items[0]).splitlines()
    return list(dict.fromkeys(filter(None, (cell_text(item).strip() for item in items))))


def _parse_row(name: str, cells: dict[str, Any], needs: LabelType) -> LabelledRow:
    text, question = cell_text(cells["text"]), cell_text(cells.get("question")).strip()
    summary = cell_text(cells.get("summary")) or cell_text(cells.get("answer"))
    given = {"text": text.strip()}
    if needs == "summary":
        given["summary"] = "" if means_no_answer(summary) or summary.strip() == "无" else summary
    else:
        given |= {"question": question, "answer": "" if cells["answer"] is None else "given"}
    missing = [key for key, value in given.items() if not value]
    if missing:
        raise LabelError(f"a value is missing: the {' and the '.join(missing)}. Fill it in, or delete the row")
    try:
        (text + question + summary).encode()
    except UnicodeEncodeError as error:
        raise LabelError("it has half of a character, as a \\u escape. Export it again") from error
    if needs == "summary":
        return LabelledRow(name, text, "", summary)
    quotations, support = _quotations(cells["answer"], text), _support(cells.get("support"), text)
    written, start = cell_text(cells["answer"]), _start(cells.get("start"))
    if len(quotations) > 1 and needs == "span":
        if start is not None:
            raise LabelError("the answer is a list, and `start` is one offset. Leave it out")
        first, *further = sorted((find_span(label, text, support, question) for label in quotations), key=min)
        return LabelledRow(name, text, question, written, "span", first, support, tuple(further))
    if len(quotations) > 1 and isinstance(cells["answer"], list):
        raise LabelError("the answer is a list, which only the CJRC reader takes. Give one answer")
    label = written.strip()
    if label and start is not None and (label in text or kind_of(label, question) == "span"):
        return LabelledRow(name, text, question, written, "span", span_at(label, text, start), support)
    kind = kind_of(label, question)
    offsets = find_span(label, text, support, question) if kind == needs == "span" else None
    return LabelledRow(name, text, question, written, kind, offsets, support)


def _tables(path: Path) -> Generator[InputTable, None, None]:
    with opened(path) as file:
        yield from read_tables(file, str(path), size_of(file), _KEYS)


def _rows(
    table: InputTable, needs: LabelType, bad: BadRecords, failed: Callable[[], Collection[int]]
) -> Iterator[LabelledRow]:
    for row in table.rows:
        try:
            if row.problem:
                raise LabelError(row.problem)
            cells = {key: row.cells[column] for key, column in _columns(tuple(row.cells), needs).items()}
            if cells.get("answer") == "" and row.number in failed():
                raise LabelError("a cell has an error such as #REF!, or a formula with no value. Type the answer in")
            yield _parse_row(table.key(row), cells, needs)
        except LabelError as error:
            bad.messages.append(f"{table.place(row)}: {error}.")


def scan_simple(needs: LabelType, bad: BadRecords) -> list[LabelledRow]:
    """Return the good rows of a file, and note the bad ones. Every sheet that has the columns is read."""
    path = bad.path
    rows: list[LabelledRow] = []
    unread, any_read = [], False

    @cache
    def failed() -> set[int]:
        with opened(path) as file:
            return failed_rows(file)

    for table in _tables(path):
        try:
            if table.unit == "row":
                _columns(tuple(table.columns), needs)
        except LabelError as error:
            unread.append(f"{table.name}, in its header: {error}.")
            continue
        rows += _rows(table, needs, bad, failed)
        any_read = True
    if unread and not any_read:
        raise UserError("\n".join(unread))
    if not (rows or bad.messages):
        raise UserError(f"{path} is empty but for any header. Give it a row for each label.")
    for reason in unread:
        log.warning("Skipped: %s", reason)
    return rows


def read_simple(path: Path, needs: LabelType) -> list[LabelledRow]:
    bad = BadRecords(path)
    rows = scan_simple(needs, bad)
    if bad.messages:
        raise bad.error()
    return rows


def is_simple(path: Path) -> bool:
    """Return whether a file is in the simple format. The official ones have their texts or labels nested."""
    if path.is_file() and is_squad_rows(path):
        return False
    if path.suffix.lower() in TABLE_SUFFIXES and "json" not in path.suffix.lower():
        return True
    try:
        with closing(_tables(path)) as tables:
            sample = next((table.sample for table in tables), [])
    except UserError:
        return False
    for row in sample:
        keys = {_KEYS.get(plain_name(name)) or _misspelt_key(name, _NAMES): cell for name, cell in row.cells.items()}
        official = isinstance(keys.get("text", [] if "question_id" in row.cells else ""), list)
        if not official and keys.keys() & {"question", "answer", "summary"}:
            return True
    return False
