"""Any file with a record in each row, as columns and rows: for judgments, labels and questions alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, Any

from legal_nlp.documents import OLE, ZIP, exports, grids, records
from legal_nlp.documents.grids import SAMPLE, GridRow
from legal_nlp.documents.limits import MOST_BYTES, MOST_TABLE_BYTES, check_table_size
from legal_nlp.documents.records import Row, cell_text
from legal_nlp.errors import UserError
from legal_nlp.files import text_lines, to_text

LONGEST_NAME = 40  # characters, of a column's
MOST_TITLES = 5  # rows above a header that are as wide as it


@dataclass(frozen=True)
class Table:
    file: str
    sheet: str  # empty but for a workbook's later sheets
    unit: str  # what its rows are called: row, line or record
    columns: list[str]
    sample: list[Row]  # its first rows, which `rows` gives too
    rows: Iterator[Row]
    headed: bool = True  # or else its columns are called A, B and so on

    @property
    def name(self) -> str:
        return f"{self.file}, sheet {self.sheet}" if self.sheet else self.file

    def place(self, row: Row) -> str:
        return f"{self.name}, {self.unit} {row.number}"

    def key(self, row: Row) -> str:
        """Tells the row from the file's others."""
        return f"{self.sheet}!{row.number}" if self.sheet else str(row.number)

    def named(self, names: Iterable[str]) -> list[str]:
        """Its columns that have those plain names, in the names' order."""
        return [column for name in names for column in self.columns if plain_name(column) == name]

    def listed(self) -> str:
        return ", ".join(self.columns[:60]) + ", ..." * (len(self.columns) > 60)


@lru_cache(maxsize=4096)
def plain_name(column: str) -> str:
    """Without its case, its spacing, a remark in brackets, or the keys of the objects that it lies within."""
    name = unicodedata.normalize("NFKC", column).casefold().rpartition(".")[2]
    return re.sub(r"(?<=.)\([^()]*\)|[\W_]", "", name)


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _filled(cells: Sequence[Any]) -> list[str]:
    return [text for text in (cell_text(cell).strip() for cell in cells) if text]


def _could_be_header(cells: Sequence[Any]) -> bool:
    return all(len(text) <= LONGEST_NAME and text[-1] not in "。？?" for text in _filled(cells))


def _is_header(cells: Sequence[Any], known: Collection[str]) -> bool:
    return _could_be_header(cells) and any(plain_name(text) in known for text in _filled(cells))


def _header_place(opening: Sequence[GridRow], known: Collection[str]) -> int | None:
    """The widest of the first rows that have a known name, or else the first that is too wide for a title."""
    widest = max(len(_filled(row.cells)) for row in opening)
    wide = next(place for place, row in enumerate(opening) if len(_filled(row.cells)) > widest / 2)
    named = [place for place, row in enumerate(opening[: wide + MOST_TITLES]) if _is_header(row.cells, known)]
    unknown = wide if _could_be_header(opening[wide].cells) else None
    return max(named, key=lambda place: len(_filled(opening[place].cells)), default=unknown)


def _names(header: Sequence[Any], width: int) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for index in range(width):
        seen[name := "".join(_filled(header[index : index + 1])) or _letters(index)] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _table(
    file: str, unit: str, rows: Iterator[Row], sheet: str = "", headed: bool = True, columns: Sequence[str] = ()
) -> Table:
    sample = list(islice(rows, SAMPLE))
    named = list(columns or dict.fromkeys(column for row in sample for column in row.cells))
    return Table(file, sheet, unit, named, sample, chain(sample, rows), headed)


def _unquoted(cells: Sequence[Any], width: int) -> str:
    """The sign, if any, that a text in a CSV file has lost its quotation marks."""
    if _filled(cells[width:]):
        return "it has more cells than the header"
    stray = len(cells) == 1 < width and not _could_be_header(cells)
    return "it is a line of text with no cells, so the text above it may be cut short" * stray


def _grid_tables(file: str, grid: Iterable[GridRow], known: Collection[str], delimited: bool) -> Iterator[Table]:
    for sheet, rows in groupby((row for row in grid if _filled(row.cells)), lambda row: row.sheet):
        opening = list(islice(rows, SAMPLE))
        place = _header_place(opening, known)
        header, opening = ([], opening) if place is None else (opening[place].cells, opening[place + 1 :])
        width = max(len(header), *(len(row.cells) for row in opening if not (delimited and header)), 0)
        columns = _names(header, width)

        def named(row: GridRow, columns: list[str] = columns) -> Row:
            if delimited and (fault := _unquoted(row.cells, len(columns))):
                return Row(row.number, {}, row.share, f"{fault}. Put each text in quotation marks")
            return Row(row.number, dict(zip(columns, chain(row.cells, [""] * len(columns)), strict=False)), row.share)

        body = (named(row) for row in chain(opening, rows) if row.cells != header)  # joined exports repeat it
        yield _table(file, "row", body, sheet, place is not None, columns)


def _opening(lines: Iterator[str]) -> list[str]:
    """Up to the second line that is not blank."""
    opening, filled = [], 0
    for line in islice(lines, SAMPLE):
        opening.append(line)
        if (filled := filled + bool(line.strip())) == 2 or len(line) > MOST_BYTES:
            break
    return opening


def has_tabbed_header(file: IO[bytes], names: Collection[str]) -> bool:
    """Whether a `.txt` is a table, as Excel saves Unicode text. `names` are plain names of a text column."""
    has_tab = b"\t" in file.read(4096)
    file.seek(0)
    try:
        with closing(text_lines(file, "", 4096)) as lines:
            rows = [line.split("\t") for line in islice(lines, (MOST_TITLES + 1) * has_tab)]
    except UserError:  # reading it as a document names the cause
        rows = []
    file.seek(0)
    return any(len(_filled(cells)) > 1 and _is_header(cells, names) for cells in rows)


def _is_line_of_json(opening: Sequence[str], suffix: str) -> bool:
    """Whether each line is a record, whatever the file's name says."""
    filled = [line for line in opening if line.strip()]
    try:
        first = records.parse(filled[0])
    except ValueError:
        return suffix in (".jsonl", ".ndjson") and filled[0].strip() not in ("[", "{", "[{")
    return not isinstance(first, list) and (len(filled) > 1 or suffix in (".jsonl", ".ndjson"))


def read_tables(file: IO[bytes], name: str, size: int, known: Collection[str]) -> Iterator[Table]:
    """A table for each sheet. `known` are plain names of columns, which tell a header from a title above it."""

    def whole() -> bytes:
        check_table_size(name, size)
        file.seek(0)
        return file.read(min(size, MOST_TABLE_BYTES) + 1)

    def share() -> float:
        return file.tell() / size

    def is_record(record: dict[str, Any]) -> bool:
        return any(
            plain_name(key) in known and isinstance(value, str) and len(value) > 50 for key, value in record.items()
        )

    file.seek(0)
    start, suffix = file.read(len(OLE)), Path(name).suffix.lower()
    file.seek(0)
    if start.startswith((ZIP, OLE)):
        yield from _grid_tables(name, grids.workbook_rows(whole(), name), known, delimited=False)
        return
    with closing(text_lines(file, name, MOST_BYTES + 1)) as lines:
        opening = _opening(lines)
        first = "".join(line.lstrip()[:1] for line in opening)[:1]
        if opening and len(opening[-1]) > MOST_BYTES and suffix in (".json", ".xml"):
            check_table_size(name, size)
        if not first and len(opening) < SAMPLE:
            return
        if suffix in (".csv", ".tsv") or (first not in ("{", "[", "<") and "json" not in suffix and suffix != ".xml"):
            grid = grids.csv_rows(chain(opening, lines), name, lambda cells: _is_header(cells, known), share)
            yield from _grid_tables(name, grid, known, delimited=True)
        elif first == "<" and (suffix != ".xml" or "mso-application" in opening[0][:300] + opening[-1][:300]):
            yield from _grid_tables(name, grids.page_rows(to_text(whole(), name), name), known, delimited=False)
        elif suffix == ".xml":
            found = exports.records(to_text(whole(), name), name, is_record)
            yield _table(name, "record", (Row(i, each, i / len(found)) for i, each in enumerate(found, start=1)))
        elif not first or _is_line_of_json(opening, suffix):
            yield _table(name, "line", records.line_rows(chain(opening, lines), share, is_record))
        else:
            yield _table(name, "record", iter(records.json_rows(to_text(whole(), name), name, is_record)))
