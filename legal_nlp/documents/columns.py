"""Which columns of a collection hold a judgment's text, and which its id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile

from legal_nlp.documents.limits import check_length, check_size
from legal_nlp.documents.records import Row, cell_text
from legal_nlp.documents.tables import Table, plain_name
from legal_nlp.errors import UserError, nearest

# Plain names, the likelier first.
WHOLE = (
    *("全文", "文书全文", "判决书全文", "裁判文书全文", "文书正文", "判决书正文", "正文", "文书内容", "判决书内容"),
    *("fulltext", "qw", "qwcontent", "fd"),
)
TEXT = (
    "text",
    "content",
    "内容",
    "文本",
    "原文",
    "文书",
    "判决书",
    "裁判文书",
    "judgment",
    "judgement",
    "body",
    "html",
    "htmlcontent",
)
IDS = ("id", "docid", "textid", "caseid", "文书id", "uuid", "案号", "casenumber", "caseno", "编号", "序号", "ah")
# OpenLaw's export has no whole text, and writes 、 where a line ended.
SECTIONS = ("头部", "当事人", "庭审程序说明", "庭审过程", "法院意见", "判决结果", "庭后告知", "结尾", "附录")
_BESIDE_BODY = ("首部", "头部", "判决结果", "裁判结果", "判决主文", "主文", "落款", "尾部", "结尾")
OF_TEXT = frozenset([*WHOLE, *TEXT, *SECTIONS]) - {"判决书"}  # which is also the value in a column of types
KNOWN = OF_TEXT | frozenset(IDS)
FULL_CELL = 32_767  # characters, at which a spreadsheet cuts a cell off
CLEARLY = 4  # times as long as any other column, for one with an unknown name to be the text
SHORTEST = 20  # characters, on average, for the same
_LINE_END = re.compile(r"(?<=[。！？；;：:])、")
_LIST_END = re.compile(
    r"(?<=法院)、|(?<=书)、|、(?=(?:代理?|助理)?(?:审判[长员]|人民陪审员|书记员|法官助理)|[^、]{4}年)"
)
_PAGE = re.compile(r"\s*<(?:!doctype|html|body|div|p)\b|.{0,2000}?(?:<br ?/?>|</p>)", re.IGNORECASE | re.DOTALL)
_NO_TAG = re.compile(r"<(?=[A-Za-z][A-Za-z0-9:_-]*+[^\s/>])")  # as in 利率<LPR四倍
_BREAK = re.compile(r"<(?:br|p|div|tr|li)\b", re.IGNORECASE)
_OWN_BREAK = re.compile(r"(?<=[^\s>]) *\n(?= *[^\s<])")
_RUNS_ON = r"[\s_.（(-]*(?:续\d*|\d+)[）)]?"


class NoTextError(UserError):
    """A table has no column that is plainly a judgment's text."""


@dataclass(frozen=True)
class Layout:
    sections: list[list[str]]  # each a column, with those that it runs on into
    id: str | None

    def listed(self) -> str:
        return ", ".join(columns[0] for columns in self.sections)

    def id_of(self, row: Row) -> str:
        return cell_text(row.cells.get(self.id or "")).strip()

    def is_cut_off(self, row: Row) -> bool:
        return any(len(cell_text(row.cells.get(columns[-1]))) == FULL_CELL for columns in self.sections)

    def text_of(self, row: Row, where: str) -> str:
        parts = [
            _section(columns[0], "".join(cell_text(row.cells.get(c)) for c in columns)) for columns in self.sections
        ]
        text = re.sub("\r\n?", "\n", "\n".join(filter(str.strip, parts)))
        if re.search("[\ud800-\udfff]", text):
            raise UserError(f"{where} has half of a character, as a \\u escape. Export it again.")
        if _PAGE.match(text):
            from legal_nlp.documents.markup import page_text

            check_size(where, len(text))
            text = page_text(_as_page(text), where)
        check_length(where, len(text))
        return text


def _as_page(text: str) -> str:
    """A cell with a few tags is often plain text otherwise, with line breaks of its own."""
    if len(_OWN_BREAK.findall(text)) > len(_BREAK.findall(text)):
        text = _OWN_BREAK.sub("<br>", text)
    return _NO_TAG.sub("&lt;", text)


def _section(column: str, text: str) -> str:
    if (name := plain_name(column)) not in SECTIONS:
        return text
    return (_LIST_END if name in ("头部", "结尾") else _LINE_END).sub("\n", text).replace("。；", "。")


def _overflow(table: Table, column: str) -> list[str]:
    """A cell holds 32,767 characters, so exports go on in 全文2, 全文3 and so on, or in 全文（续）."""
    later = table.columns[table.columns.index(column) + 1 :]
    if plain_name(stem := re.sub(r"[\s_-]*1$", "", column)) in WHOLE:
        return [each for each in later if re.fullmatch(re.escape(stem) + _RUNS_ON, each)]
    return list(takewhile(later.__contains__, (f"{column}{number}" for number in count(2))))


def _given(table: Table, name: str) -> str:
    if name in table.columns:
        return name
    if len(alike := table.named([plain_name(name)])) == 1:
        return alike[0]
    raise NoTextError(
        f"{table.name} has no column {name!r}. {nearest(name, table.columns)}Its columns are: {table.listed()}."
    )


def _found(table: Table, guess: bool) -> list[str]:
    lengths = {c: sum(len(cell_text(row.cells.get(c)).strip()) for row in table.sample) for c in table.columns}
    for column in (each for each in table.columns if plain_name(each).removesuffix("1") in WHOLE):
        lengths |= dict.fromkeys(_overflow(table, column), 0)
    longest, second, *_ = [*sorted(lengths.values(), reverse=True), 0, 0]
    whole = [
        column for column in table.named([*WHOLE, *(f"{name}1" for name in WHOLE)]) if lengths[column] * 2 >= longest
    ]
    if len(whole) == 1:
        return whole
    if len(sections := table.named(SECTIONS)) > len(SECTIONS) / 2 and not whole:
        return sections
    clear = guess and longest >= max(CLEARLY * second, SHORTEST * len(table.sample), 1)
    for column in table.columns if clear else table.named(TEXT) if longest > 1.5 * second and not whole else ():
        if lengths[column] == longest:
            return [column]
    raise NoTextError(
        f"{table.name}: it is not clear which column holds the judgments. Name it with --column, or each section's "
        f"in turn. Its columns are: {table.listed()}."
    )


def _id(table: Table, text: str) -> str | None:
    """The outermost. The plain `id` of another object within a record, such as its court, is not the record's."""

    def is_own(column: str) -> bool:
        within = column.rpartition(".")[0]
        return plain_name(column) != "id" or text.startswith(within) or "meta" in within.lower()

    filled = (c for c in table.named(IDS) if any(cell_text(row.cells.get(c)).strip() for row in table.sample))
    return min(filter(is_own, filled), key=lambda column: column.count("."), default=None)


def _check_whole(table: Table, body: str) -> None:
    """正文 may be all of a judgment, or only what lies between its heading and its ruling."""

    def is_apart(column: str, row: Row) -> bool:
        part, text = ("".join(filter(str.isalnum, cell_text(row.cells.get(each)))) for each in (column, body))
        return len(part) > SHORTEST / 2 and part[-10:] not in text

    for column in table.named(_BESIDE_BODY) if plain_name(body).endswith("正文") else ():
        if all(is_apart(column, row) for row in table.sample):
            raise NoTextError(
                f"{table.name}: {body} does not include {column}. Name each section in turn with --column, or {body} "
                f"alone. Its columns are: {table.listed()}."
            )


def layout_of(table: Table, given: Sequence[str], guess: bool) -> Layout:
    """Without `guess`, a text column must have a usual name."""
    chosen = [_given(table, name) for name in given] or _found(table, guess)
    if not given:
        _check_whole(table, chosen[0])
    sections = [[column, *(each for each in _overflow(table, column) if each not in chosen)] for column in chosen]
    return Layout(sections, _id(table, chosen[0]))
