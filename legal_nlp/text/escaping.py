"""Users' text, made safe for a terminal or a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet would run the first kind as a formula, and change the others: an account number, 007, 12E3 and 3-1.
_NOT_KEPT = re.compile(r"[=+\-@＝＋－＠]|(?:\d{12,}|0\d+|\d+[eE][+-]?\d+|\d{1,4}[-/]\d{1,2})\Z")
_UNPRINTABLE = re.compile(
    "[\0-\x1f\x7f-\xa0\xad\u061c\u180e\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ud800-\udfff\ufeff\ufff9-\ufffb"
    "\U000e0000-\U000e007f]"
)
EXCEL = "utf-8-sig"  # Excel needs the byte-order mark to show Chinese


def printable(text: str) -> str:
    """Replace control codes and invisible formatting with spaces. Rare and private-use characters stay."""
    return _UNPRINTABLE.sub(" ", text)


def one_line(text: str) -> str:
    """Return the printable text, with each run of white space made one space."""
    return " ".join(printable(text).split())


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if _NOT_KEPT.match(text) else text


def to_sheet(rows: Iterable[Iterable[object]]) -> str:
    """Return the rows as CSV, escaped so that a spreadsheet keeps every string as text."""
    file = io.StringIO()
    csv.writer(file).writerows(map(_cell, row) for row in rows)
    return file.getvalue()
