"""A spreadsheet as JSON Lines on standard output: the names of its hidden sheets, and then the rows of the others.

calamine fills the whole rectangle between a sheet's furthest cells, and aborts if that does not fit in memory. So
`grids.py` runs this file as a process of its own, which can be held to a limit, and whose end is not the command's.
"""

import datetime
import io
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import python_calamine as calamine

LOCKED, DAMAGED = 3, 4  # exit codes


def _plain(cell: Any) -> Any:
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return cell if isinstance(cell, str | int | float) else str(cell)


def _rows(sheet: calamine.CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    """A cell that is merged down a column stands in each of its rows."""
    left = sheet.start[1] if sheet.start else 0
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, last) in sheet.merged_cell_ranges or ():
        if column == last:
            merged.setdefault(top, []).append((column - left, bottom))
    held: dict[int, tuple[int, Any]] = {}
    for index, row in enumerate(sheet.iter_rows() if sheet.start else ()):
        held = {column: each for column, each in held.items() if each[0] >= index}
        if any(cell != "" for cell in row):
            for column, (_, cell) in held.items():
                row[column] = cell
            held |= {column: (end, row[column]) for column, end in merged.get(index, ()) if 0 <= column < len(row)}
            while row and row[-1] == "":
                row.pop()
            yield index + 1, list(map(_plain, row))


def _write(value: list[Any]) -> None:
    sys.stdout.buffer.write(f"{json.dumps(value, ensure_ascii=False)}\n".encode())


def main(memory: int) -> int:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit, and a lower one may be in force
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        sheets = [each for each in workbook.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible]
        _write([each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Hidden])
        for place, name in enumerate(names):
            sheet = workbook.get_sheet_by_name(name)
            for number, cells in _rows(sheet):
                share = (place + number / (sheet.total_height + 1)) / len(names)
                _write([name if place else "", number, cells, share])
    except calamine.CalamineError as error:
        if "Cell limit" in str(error):
            raise MemoryError from error
        return LOCKED if isinstance(error, calamine.PasswordError) else DAMAGED
    return 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
