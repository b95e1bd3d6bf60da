"""The cells of a CSV file or a spreadsheet, row by row, before anything is taken for a header."""

import csv
import io
import json
import logging
import re
import subprocess
import sys
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from legal_nlp.documents import ZIP
from legal_nlp.documents.limits import MOST_BYTES, check_size, check_table_size
from legal_nlp.errors import UserError
from legal_nlp.files import explaining, open_member

log = logging.getLogger(__name__)

DELIMITERS = ",\t;|"
_FORMULA = rb"<f[^<>]*>[^<>]*(?:</f>)?"
# #N/A is how a lookup says that there is no answer, and a formula of the type "str" may have given an empty text.
_FAILED = re.compile(
    rb'<c r="[A-Z]+(\d+)"(?:[^<>]*>(?:%b)?<v>#(?!N/A)|(?![^<>]*"str")[^<>]*>%b(?:<v ?/>|<v></v>)?</c>)'
    % (_FORMULA, _FORMULA)
)
SAMPLE = 50  # rows, from which a table's layout is told


class GridRow(NamedTuple):
    sheet: str  # empty for the first
    number: int  # as a spreadsheet shows it
    cells: list[Any]
    share: float  # of the file that has been read


def _delimiter(lines: Sequence[str], is_header: Callable[[Sequence[Any]], bool]) -> str | None:
    """None for a single column. Judgments are full of commas, so a known header counts for more than the rows."""

    def fit(delimiter: str) -> tuple[int, float]:
        rows = [row for row in csv.reader(lines, delimiter=delimiter) if any(row)]
        width, count = max(Counter(map(len, rows)).items(), key=lambda each: each[::-1], default=(0, 0))
        return max(map(len, filter(is_header, rows)), default=0), count * (
            width > 1 and count >= max(len(rows) / 2, min(len(rows), 2))
        )

    named, alike = fit(best := max(DELIMITERS, key=fit))
    return best if named > 1 or alike else None


def csv_rows(
    lines: Iterator[str], where: str, is_header: Callable[[Sequence[Any]], bool], share: Callable[[], float]
) -> Iterator[GridRow]:
    def whole(line: str) -> str:
        check_size(f"A line of {where}", len(line))
        return line

    csv.field_size_limit(MOST_BYTES)
    number, opening = 0, list(islice(lines := map(whole, lines), SAMPLE))
    try:
        declared = re.fullmatch(r'"?sep=([^\w"\n])"?\n', "".join(opening[:1]))
        delimiter = declared[1] if declared else _delimiter(opening, is_header)
        padded = bool(delimiter) and any(
            re.match(rf"\w+ *{re.escape(delimiter or ',')} +\S", line) for line in opening[:2]
        )
        rest = chain(opening[bool(declared) :], lines)
        for number, cells in enumerate(
            csv.reader(rest, delimiter=delimiter or ",", strict=True, skipinitialspace=padded), 1
        ):
            if cells:
                yield GridRow("", number, cells if delimiter else [",".join(cells).rstrip(",")], share())
    except csv.Error as error:
        raise UserError(
            f"{where}, row {number + 1}: a cell's quotation marks do not pair up ({error}). Save it from Excel again."
        ) from error


def _unpacked_size(raw: bytes, where: str) -> int:
    """Each part is unpacked once and let go, since the sizes that a zip declares may be false."""
    with explaining(where), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_table_size(where, size := sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with open_member(archive, member) as file:
                while file.read(2**20):
                    pass
    return size


def _output(process: subprocess.Popen[bytes], raw: bytes) -> IO[bytes]:
    assert process.stdin is not None
    assert process.stdout is not None
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(raw)
    return process.stdout


def workbook_rows(raw: bytes, where: str) -> Iterator[GridRow]:
    """Of its visible sheets."""
    size = _unpacked_size(raw, where) if raw.startswith(ZIP) else len(raw)
    line = [sys.executable, "-P", str(Path(__file__).with_name("workbook.py")), str(2**29 + 6 * size)]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            size = 0
            lines = (line for line in _output(process, raw) if line.endswith(b"\n"))
            if hidden := json.loads(next(lines, b"[]")):
                log.warning("%s: its hidden sheets are not read: %s.", where, ", ".join(hidden))
            for row in lines:
                check_table_size(where, size := size + len(row))
                yield GridRow(*json.loads(row))
            process.wait()
        finally:
            process.kill()
    if process.returncode:
        causes = {3: "is locked with a password", 4: "is damaged, or is no spreadsheet"}
        cause = causes.get(process.returncode, "is damaged, or has cells so far apart that it is over the memory limit")
        raise UserError(f"{where} {cause}. Open it in Excel or WPS, and save its table as CSV.")


def failed_rows(file: IO[bytes]) -> set[int]:
    """Where any sheet of an `.xlsx` has an error or an uncalculated formula, which calamine reads as empty."""
    if not zipfile.is_zipfile(file):
        return set()
    with zipfile.ZipFile(file) as archive:
        sheets = [each for each in archive.infolist() if each.filename.startswith("xl/worksheets/")]
        return {int(number) for each in sheets for number in _FAILED.findall(open_member(archive, each).read())}


def page_rows(page: str, where: str) -> Iterator[GridRow]:
    """Websites export a web page's table, or Excel 2003's XML, under the name `.xls`."""
    from legal_nlp.documents.exports import sheet_rows
    from legal_nlp.documents.markup import table_rows

    rows = sheet_rows(page, where) if "<Workbook" in page[:2048] else table_rows(page, where)
    return (GridRow("", number, cells, number / len(rows)) for number, cells in enumerate(rows, start=1))
