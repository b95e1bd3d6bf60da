"""The cells of a spreadsheet, row by row, before anything is taken for a header."""

import io
import json
import logging
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from legal_nlp.documents import formats
from legal_nlp.documents.limits import check_table_size
from legal_nlp.documents.rows import GridRow
from legal_nlp.documents.xml_exports import sheet_rows
from legal_nlp.errors import UserError, escape_controls
from legal_nlp.files import explaining, open_member

log = logging.getLogger(__name__)

_LOCKED = "is locked with a password"
_CAUSES = {3: _LOCKED, 4: "is damaged, or is no spreadsheet"}  # by the exit code of `workbook_process.py`
_SAVE_AS_CSV = "Open it in Excel or WPS, and save its table as CSV."
_FORMULA = rb"<f[^<>]*>[^<>]*(?:</f>)?"
# #N/A is how a lookup says that there is no answer, and a formula of the type "str" may have given an empty text.
_FAILED = re.compile(
    rb'<c r="[A-Z]+(\d+)"(?:[^<>]*>(?:%b)?<v>#(?!N/A)|(?![^<>]*"str")[^<>]*>%b(?:<v ?/>|<v></v>)?</c>)'
    % (_FORMULA, _FORMULA)
)


def _unpacked_size(raw: bytes, where: str) -> int:
    """Return a zip's unpacked size. Each part is unpacked once and let go, since declared sizes may be false."""
    with explaining(where), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_table_size(where, size)
        for member in archive.infolist():
            with open_member(archive, member) as file:
                while file.read(2**20):
                    pass
    return size


def _send(process: subprocess.Popen[bytes], raw: bytes) -> IO[bytes]:
    """Write the workbook to the process, and return the stream of its output."""
    assert process.stdin is not None
    assert process.stdout is not None
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(raw)
    return process.stdout


def workbook_rows(raw: bytes, where: str) -> Iterator[GridRow]:
    """Yield the rows of a workbook's visible sheets."""
    if formats.is_locked(raw):
        raise UserError(f"{where} {_LOCKED}. {_SAVE_AS_CSV}")
    if formats.other_package(raw) == formats.OFD:
        raise UserError(f"{where} is {formats.OFD}.")
    size = _unpacked_size(raw, where) if raw.startswith(formats.ZIP) else len(raw)
    command = [sys.executable, "-P", str(Path(__file__).with_name("workbook_process.py")), str(2**29 + 6 * size)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            lines = (line for line in _send(process, raw) if line.endswith(b"\n"))
            if hidden := json.loads(next(lines, b"[]")):
                log.warning("%s", escape_controls(f"{where}: its hidden sheets are not read: {', '.join(hidden)}."))
            size = 0
            for line in lines:
                size += len(line)
                check_table_size(where, size)
                yield GridRow(*json.loads(line))
            process.wait()
        finally:
            process.kill()
    if process.returncode:
        cause = _CAUSES.get(
            process.returncode, "is damaged, or has cells so far apart that it is over the memory limit"
        )
        raise UserError(f"{where} {cause}. {_SAVE_AS_CSV}")


def failed_rows(file: IO[bytes]) -> set[int]:
    """Return the rows of an `.xlsx` that have an error or an uncalculated formula, which calamine reads as empty."""
    if not zipfile.is_zipfile(file):
        return set()
    with zipfile.ZipFile(file) as archive:
        sheets = [member for member in archive.infolist() if member.filename.startswith("xl/worksheets/")]
        return {int(number) for member in sheets for number in _FAILED.findall(open_member(archive, member).read())}


def markup_rows(page: str, where: str) -> Iterator[GridRow]:
    """Yield the rows of an HTML table or of Excel 2003's XML, which websites export under the name `.xls`."""
    from legal_nlp.documents.html import table_rows

    rows = sheet_rows(page, where) if "<Workbook" in page[:2048] else table_rows(page, where)
    return (GridRow("", number, cells, number / len(rows)) for number, cells in enumerate(rows, start=1))
