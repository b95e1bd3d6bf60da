"""A spreadsheet as JSON Lines on standard output: the names of its hidden sheets, and then the rows of the others.

calamine fills the whole rectangle between a sheet's furthest cells, and aborts if that does not fit in memory. So
`spreadsheets.py` runs this file as a process of its own, which has a memory limit and can die alone.
"""

import datetime
import io
import json
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

import python_calamine as calamine

LOCKED, DAMAGED = 3, 4  # exit codes, which `spreadsheets.py` explains
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
Corners = tuple[tuple[int, int], tuple[int, int]]  # of a merged cell: its first row and column, and its last


def _json_value(cell: Any) -> Any:
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return cell if isinstance(cell, str | int | float) else str(cell)


def _merged_in_ods(raw: bytes) -> dict[str, list[Corners]]:
    """Return the merged cells of an OpenDocument file by sheet, which calamine does not give."""
    merged: dict[str, list[Corners]] = {}
    if b"opendocument.spreadsheet" not in raw[:200]:
        return merged
    top = column = 0
    with zipfile.ZipFile(io.BytesIO(raw)).open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            tag = element.tag.removeprefix(_ODS)
            if event == "start" and tag == "table":
                cells, top = merged.setdefault(element.get(f"{_ODS}name", ""), []), 0
            elif event == "end" and tag.endswith("table-cell"):
                if (height := int(element.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    cells.append(((top, column), (top + height - 1, column)))
                column += int(element.get(f"{_ODS}number-columns-repeated", 1))
            elif event == "end" and tag == "table-row":
                top, column = top + int(element.get(f"{_ODS}number-rows-repeated", 1)), 0
                element.clear()
    return merged


def _rows(sheet: calamine.CalamineSheet, corners: Sequence[Corners]) -> Iterator[tuple[int, list[Any]]]:
    """Yield the number and cells of each row that has any. A merged cell is in its first column in each of its rows."""
    left = sheet.start[1] if sheet.start else 0
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in corners:
        merged.setdefault(top, []).append((column - left, bottom))
    from_above: dict[int, tuple[int, Any]] = {}  # by column: the last row that a merged cell spans, and its value
    for index, row in enumerate(sheet.iter_rows() if sheet.start else ()):
        from_above = {column: (last, cell) for column, (last, cell) in from_above.items() if last >= index}
        if any(cell != "" for cell in row):
            for column, (_, cell) in from_above.items():
                row[column] = cell
            from_above |= {
                column: (end, row[column]) for column, end in merged.get(index, ()) if 0 <= column < len(row)
            }
            while row and row[-1] == "":
                row.pop()
            yield index + 1, list(map(_json_value, row))


def _write(value: list[Any]) -> None:
    sys.stdout.buffer.write(f"{json.dumps(value, ensure_ascii=False)}\n".encode())


def main(memory: int) -> int:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit, and a lower one may be in force
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        raw = sys.stdin.buffer.read()
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
        in_ods = _merged_in_ods(raw)
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        _write([sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Hidden])
        for position, name in enumerate(names):
            sheet = workbook.get_sheet_by_name(name)
            for number, cells in _rows(sheet, sheet.merged_cell_ranges or in_ods.get(name, ())):
                progress = (position + number / (sheet.total_height + 1)) / len(names)
                _write([name if position else "", number, cells, progress])
    except calamine.CalamineError as error:
        if "Cell limit" in str(error):
            raise MemoryError from error
        return LOCKED if isinstance(error, calamine.PasswordError) else DAMAGED
    return 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
