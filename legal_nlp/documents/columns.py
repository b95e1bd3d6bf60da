"""Which columns of a table hold a judgment's text, and which its id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile

from legal_nlp.documents.rows import InputRow, cell_text
from legal_nlp.documents.tables import InputTable, plain_name
from legal_nlp.errors import UserError, nearest

# Column names as `plain_name` gives them, the likelier first.
FULL_TEXT_NAMES = (
    *("全文", "文书全文", "判决书全文", "裁判文书全文", "文书正文", "判决书正文", "正文", "文书内容", "判决书内容"),
    *("fulltext", "qw", "qwcontent", "fd"),
)
GENERAL_TEXT_NAMES = (
    *("text", "content", "内容", "文本", "原文", "文书", "判决书", "裁判文书"),
    *("judgment", "judgement", "body", "html", "htmlcontent", "qwtext"),
)
ID_NAMES = ("id", "docid", "textid", "caseid", "文书id", "uuid", "案号", "casenumber", "caseno", "编号", "序号", "ah")
# OpenLaw's export has no full text, and writes 、 where a line ended.
OPENLAW_SECTIONS = ("头部", "当事人", "庭审程序说明", "庭审过程", "法院意见", "判决结果", "庭后告知", "结尾", "附录")
# In the court website's JSON these are the sections from the heading to the signatures. Its `qwContent`, where a
# record has one, is the whole page, and `s7` is the case number.
COURT_SITE_SECTIONS = ("s22", "s23", "s24", "s25", "s26", "s27", "s28")
COURT_SITE_ID = "s7"
_OUTSIDE_BODY_NAMES = ("首部", "头部", "判决结果", "裁判结果", "判决主文", "主文", "落款", "尾部", "结尾")
# 判决书 is also a value in a column of document types, so it does not show that a row is the header.
TEXT_NAMES = frozenset([*FULL_TEXT_NAMES, *GENERAL_TEXT_NAMES, *OPENLAW_SECTIONS, *COURT_SITE_SECTIONS]) - {"判决书"}
KNOWN_NAMES = TEXT_NAMES | frozenset(ID_NAMES)

MAX_CELL = 32_767  # UTF-16 units, at which a spreadsheet cuts a cell off
# A column with an unknown name is the text if it is so many times as long as any other, and so long on average.
GUESS_RATIO, GUESS_MIN_LENGTH = 4, 20
_OPENLAW_LINE_END = re.compile(r"(?<=[。！？；;：:])、")
_OPENLAW_HEADING_END = re.compile(
    r"(?<=法院)、|(?<=书)、|、(?=(?:代理?|助理)?(?:审判[长员]|人民陪审员|书记员|法官助理)|[^、]{4}年)"
)
_OVERFLOW_SUFFIX = r"[\s_.（(-]*(?:续\d*|\d+)[）)]?"


class NoTextColumnError(UserError):
    """A table has no column that is plainly a judgment's text."""


@dataclass(frozen=True)
class TextColumns:
    """Where a table's rows have their text and their id."""

    sections: list[list[str]]  # each a column, with those that it overflows into
    id: str | None
    fallback: list[str] = field(default_factory=list)  # the columns that are read where `sections` are empty

    def listed(self) -> str:
        return ", ".join(columns[0] for columns in self.sections)

    def id_of(self, row: InputRow) -> str:
        return cell_text(row.cells.get(self.id or "")).strip()

    def is_cut_off(self, row: InputRow) -> bool:
        """Return whether a section fills its last cell to the most that a spreadsheet's cell holds."""
        texts = (cell_text(row.cells.get(columns[-1])) for columns in self.sections)
        long_texts = (text for text in texts if len(text) > MAX_CELL / 2)
        return any(MAX_CELL in (len(text), len(text.encode("utf-16-le", "replace")) / 2) for text in long_texts)

    def sections_of(self, row: InputRow) -> list[str]:
        """Return the text of each of the row's sections that has any."""
        sections = [
            _restore_lines(columns[0], "".join(cell_text(row.cells.get(column)) for column in columns))
            for columns in self.sections
        ]
        fallback = (cell_text(row.cells.get(column)) for column in self.fallback)
        return list(filter(str.strip, sections)) or list(filter(str.strip, fallback))


def _restore_lines(column: str, text: str) -> str:
    """Put the line breaks back into a section of an OpenLaw export."""
    name = plain_name(column)
    if name not in OPENLAW_SECTIONS:
        return text
    line_end = _OPENLAW_HEADING_END if name in ("头部", "结尾") else _OPENLAW_LINE_END
    return line_end.sub("\n", text).replace("。；", "。")


def _overflow_columns(table: InputTable, column: str) -> list[str]:
    """Return the columns in which a long text goes on, such as 全文2, 全文3 or 全文（续）."""
    later = table.columns[table.columns.index(column) + 1 :]
    stem = re.sub(r"[\s_-]*1$", "", column)
    if plain_name(stem) in FULL_TEXT_NAMES:
        return [name for name in later if re.fullmatch(re.escape(stem) + _OVERFLOW_SUFFIX, name)]
    return list(takewhile(later.__contains__, (f"{column}{number}" for number in count(2))))


def _given_column(table: InputTable, name: str) -> str:
    if name in table.columns:
        return name
    alike = table.named([plain_name(name)])
    if len(alike) == 1:
        return alike[0]
    raise NoTextColumnError(
        f"{table.name} has no column {name!r}. {nearest(name, table.columns)}Its columns are: {table.listed()}."
    )


def _court_site_sections(table: InputTable) -> list[str]:
    sections = table.named(COURT_SITE_SECTIONS)
    return sections if len(sections) > 2 else []


def _text_columns(table: InputTable, guess: bool) -> list[str]:
    """Find the text by its columns' names and, in the table's first rows, their lengths."""
    lengths = {
        column: sum(len(cell_text(row.cells.get(column)).strip()) for row in table.sample) for column in table.columns
    }
    full_text = table.named([*FULL_TEXT_NAMES, *(f"{name}1" for name in FULL_TEXT_NAMES)])
    for column in full_text:
        lengths |= dict.fromkeys(_overflow_columns(table, column), 0)
    if sections := _court_site_sections(table):
        return table.named(["qwcontent"])[:1] or sections
    longest, second, *_ = [*sorted(lengths.values(), reverse=True), 0, 0]
    full_text = [column for column in full_text if lengths[column] * 2 >= longest]
    if len(full_text) == 1:
        return full_text
    sections = table.named(OPENLAW_SECTIONS)
    if len(sections) > len(OPENLAW_SECTIONS) / 2 and not full_text:
        return sections
    candidates = []
    if guess and longest >= max(GUESS_RATIO * second, GUESS_MIN_LENGTH * len(table.sample), 1):
        candidates = table.columns
    elif longest > 1.5 * second and not full_text:
        candidates = table.named(GENERAL_TEXT_NAMES)
    for column in candidates:
        if lengths[column] == longest:
            return [column]
    raise NoTextColumnError(
        f"{table.name}: it is not clear which column holds the judgments. Name it with --column, or each section's "
        f"in turn. Its columns are: {table.listed()}."
    )


def _id_column(table: InputTable, text_column: str) -> str | None:
    """Return the least nested column of ids. The plain `id` of a nested object, such as a court, is not the row's."""

    def is_rows_own(column: str) -> bool:
        parent = column.rpartition(".")[0]
        return plain_name(column) != "id" or text_column.startswith(parent) or "meta" in parent.lower()

    def is_filled(column: str) -> bool:
        return any(cell_text(row.cells.get(column)).strip() for row in table.sample)

    names = list(ID_NAMES)
    if _court_site_sections(table) or plain_name(text_column) == "qwcontent":
        names.append(COURT_SITE_ID)
    columns = [column for column in table.named(names) if is_filled(column) and is_rows_own(column)]
    return min(columns, key=lambda column: column.count("."), default=None)


def _check_body_is_whole(table: InputTable, body: str) -> None:
    """Refuse a 正文 that is only what lies between a judgment's heading and its ruling."""

    def is_outside(column: str, row: InputRow) -> bool:
        part, text = ("".join(filter(str.isalnum, cell_text(row.cells.get(name)))) for name in (column, body))
        return len(part) > 10 and part[-10:] not in text

    if not plain_name(body).endswith("正文"):
        return
    for column in table.named(_OUTSIDE_BODY_NAMES):
        if all(is_outside(column, row) for row in table.sample):
            raise NoTextColumnError(
                f"{table.name}: {body} does not include {column}. Name each section in turn with --column, or {body} "
                f"alone. Its columns are: {table.listed()}."
            )


def find_text_columns(table: InputTable, given: Sequence[str], guess: bool) -> TextColumns:
    """Return the `given` text columns, or find them, with the column of ids. Without `guess`, a name must be usual."""
    chosen = [_given_column(table, name) for name in given] or _text_columns(table, guess)
    if not given:
        _check_body_is_whole(table, chosen[0])
    sections = [
        [column, *(later for later in _overflow_columns(table, column) if later not in chosen)] for column in chosen
    ]
    return TextColumns(sections, _id_column(table, chosen[0]), [] if given else _court_site_sections(table))
