"""A judgment's text from the cells that hold it, which may be plain text, HTML or JSON."""

import ast
import html
import re
from collections.abc import Sequence
from typing import Any

from legal_nlp.documents import json_records
from legal_nlp.documents.columns import NoTextColumnError, find_text_columns
from legal_nlp.documents.limits import check_length, check_size
from legal_nlp.documents.rows import MAX_DEPTH, InputRow, cell_text, flatten
from legal_nlp.documents.tables import make_table
from legal_nlp.errors import UserError

_TAG_NAME = r"[a-z][a-z0-9:]*(?:\s[^<>]*)?/?"
_OPENS_WITH_TAG = re.compile(rf"\s*<(?:!doctype|!--|\?xml|{_TAG_NAME}>)", re.IGNORECASE)
_OPENS_WITH_ESCAPED_TAG = re.compile(r"\s*&lt;(?:!doctype|[a-z][a-z0-9]*(?:\s|/?&gt;))", re.IGNORECASE)
_HAS_TAG = re.compile(r"<(?:br ?/?|/(?:a|b|div|font|h[1-6]|li|p|span|strong|table|td|tr))>", re.IGNORECASE)
_NOT_A_TAG = re.compile(r"<(?=[A-Za-z][A-Za-z0-9:_-]*+[^\s/>])")  # as in 利率<LPR四倍
_BREAKING_TAG = re.compile(r"<(?:br|p|div|tr|li)\b", re.IGNORECASE)
_LINE_BREAK = re.compile(r"(?<=[^\s>]) *\n(?= *[^\s<])")
# An object or a list of texts, as JSON or as Python prints it. The court's old website wraps its object in a script.
_JSON = re.compile(r"""\s*(?:\[\s*)*(?:\{\s*\\?["']|\[\s*["']|"\{\\")""")
_COURT_SCRIPT = re.compile(r'var jsonHtmlData\s*=\s*("(?:[^"\\]|\\.)*+")', re.DOTALL)


def _parse(text: str, where: str) -> Any:
    try:
        return json_records.parse(text)
    except ValueError as error:
        try:
            return ast.literal_eval(text.strip())  # which is how pandas writes a list or a dict to CSV
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise UserError(f"{where} has JSON in its text that is broken or cut off ({error}).") from error


def _unwrap_json(text: str, where: str, depth: int = 1) -> str:
    """Return the judgment that a cell holds as JSON, or the cell's text if it is no JSON."""
    if script := _COURT_SCRIPT.search(text):
        text = script[1]
    if not _JSON.match(text):
        return text
    value = _parse(text, where)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    unclear = UserError(f"{where} has JSON in its text, and it is not clear which part of that is the judgment.")
    if isinstance(value, dict):
        row = InputRow(1, dict(flatten(value)), 1)
        try:
            layout = find_text_columns(make_table(where, "record", iter([row])), given=(), guess=False)
        except NoTextColumnError as error:
            raise unclear from error
        value = "\n".join(layout.sections_of(row))
    elif isinstance(value, list) and not all(map(_is_paragraph, value)):
        raise unclear
    if depth > MAX_DEPTH:
        raise unclear
    return _unwrap_json(cell_text(value), where, depth + 1)


def _is_paragraph(item: Any) -> bool:
    return isinstance(item, str) or (isinstance(item, dict) and "sentence" in item)


def _html_text(text: str, where: str) -> str:
    from legal_nlp.documents.html import page_text

    # A cell with a few tags is often plain text otherwise, with line breaks of its own.
    if len(_LINE_BREAK.findall(text)) > len(_BREAKING_TAG.findall(text)):
        text = _LINE_BREAK.sub("<br>", text)
    return page_text(_NOT_A_TAG.sub("&lt;", text), where)


def row_text(sections: Sequence[str], where: str) -> str:
    """Return the text of a table's row, given that of each of its text columns. Errors name `where`."""
    check_size(where, sum(map(len, sections)))
    text = "\n".join(_unwrap_json(section, where) for section in sections)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise UserError(f"{where} has half of a character, or bytes that are no text. Export it again.") from error
    if _OPENS_WITH_ESCAPED_TAG.match(text):
        text = html.unescape(text)
    if _OPENS_WITH_TAG.match(text) or _HAS_TAG.search(text):
        text = _html_text(text, where)
    check_length(where, len(text))
    return text
