"""The rows of a table in any format, and a cell's value as text."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from legal_nlp.errors import UserError
from legal_nlp.files import BAD_BYTE, to_text

MAX_DEPTH = 3  # levels of nested objects whose keys become columns
SAMPLE_ROWS = 50  # from which a table's header and its text column are told
MAX_SPAN = 100  # columns that one cell is taken to span
BAD_BYTES = "it has bytes that are not text in the file's encoding. Type that row again, or export it again"


class GridRow(NamedTuple):
    """A row of a CSV file or a spreadsheet, before any row is taken for the header."""

    sheet: str  # empty for the first
    number: int  # as a spreadsheet shows it
    cells: list[Any]
    progress: float  # the fraction of the file that has been read
    problem: str = ""  # why it cannot be used


class InputRow(NamedTuple):
    """A row with its cells by column name."""

    number: int  # of its row, its line or its record, from 1
    cells: dict[str, Any]
    progress: float  # the fraction of the file that has been read
    problem: str = ""  # why it cannot be used
    warnings: Sequence[str] = ()


def cell_text(value: Any, depth: int = 1) -> str:
    """Return a cell's value as a spreadsheet shows it. A list is a text's paragraphs, and NaN is empty."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        parts = (part.get("sentence", part.get("text")) if isinstance(part, dict) else part for part in value)
        kinds = (str, int, float, list) if depth < MAX_DEPTH else (str, int, float)
        return "\n".join(cell_text(part, depth + 1) for part in parts if isinstance(part, kinds))
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return "" if value is None or isinstance(value, dict) else str(value)


class MergedCells:
    """Follows the cells of a table that span rows or columns, so that each row's own cells keep their columns."""

    def __init__(self) -> None:
        self._from_above: dict[int, tuple[int, str]] = {}  # by column: the last row that it spans, and its text
        self._row, self._column = -1, 0
        self.cells: list[str] = []  # of the current row

    def start_row(self) -> None:
        self._row += 1
        self._from_above = {column: cell for column, cell in self._from_above.items() if cell[0] >= self._row}
        self.cells = [""] * (max(self._from_above, default=-1) + 1)
        for column, (_, text) in self._from_above.items():
            self.cells[column] = text
        self._column = 0

    def add(self, text: str, width: int = 1, height: int = 1, column: int | None = None) -> int:
        """Place the row's next cell, and return its column. A merged cell is in its first column in each row."""
        column = self._column if column is None else column
        while column in self._from_above:
            column += 1
        self._column = column + min(max(width, 1), MAX_SPAN)
        self.cells += [""] * (self._column - len(self.cells))
        self.cells[column] = text
        if height > 1:
            spanned = range(column, min(self._column, MAX_SPAN))
            self._from_above |= {at: (self._row + height - 1, text if at == column else "") for at in spanned}
        return column


def decoded(value: Any) -> Any:
    """Return a cell of bytes as text, as Hive and older Spark store it. Any other value is unchanged."""
    try:
        return to_text(value, "") if isinstance(value, bytes) else value
    except UserError:
        return BAD_BYTE  # which matters only if this column is the text


def flatten(record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    """Yield a record's cells, with those of its nested objects under names such as `court.name`."""
    for key, value in record.items():
        if isinstance(value, dict) and depth < MAX_DEPTH:
            yield from flatten(value, f"{prefix}{key}.", depth + 1)
        else:
            yield f"{prefix}{key}", value
