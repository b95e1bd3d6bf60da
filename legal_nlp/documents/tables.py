"""Any file with a record in each row, as columns and rows: for judgments, labels and questions alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, Any

from legal_nlp.documents import delimited, json_records, spreadsheets, xml_exports
from legal_nlp.documents.formats import OLE, PARQUET, ZIP
from legal_nlp.documents.limits import MAX_BYTES, MAX_TABLE_BYTES, check_table_size
from legal_nlp.documents.rows import SAMPLE_ROWS, GridRow, InputRow, cell_text
from legal_nlp.errors import UserError, require_extra
from legal_nlp.files import BAD_BYTE, not_text_error, text_lines, to_text

MAX_NAME_LENGTH = 40  # characters, of a column's name
MAX_TITLES = 5  # rows above a header that are as wide as it
_ADD_QUOTES = "Put each text in quotation marks"
_CUT_SHORT = "the next line of the file belongs to no row, so this text may be cut short"


@dataclass(frozen=True)
class InputTable:
    """A file's or a sheet's columns, and an iterator over its rows."""

    file: str
    sheet: str  # empty but for a workbook's later sheets
    unit: str  # what its rows are called: row, line or record
    columns: list[str]
    sample: list[InputRow]  # its first rows, which `rows` gives too
    rows: Iterator[InputRow]
    headed: bool = True  # or else its columns are called A, B and so on

    @property
    def name(self) -> str:
        return f"{self.file}, sheet {self.sheet}" if self.sheet else self.file

    def place(self, row: InputRow) -> str:
        """Name a row for a message."""
        return f"{self.name}, {self.unit} {row.number}"

    def key(self, row: InputRow) -> str:
        """Return what tells the row from the file's others: its number, after its sheet if that is not the first."""
        return f"{self.sheet}!{row.number}" if self.sheet else str(row.number)

    def named(self, names: Iterable[str]) -> list[str]:
        """Return the columns that have those plain names, in the names' order."""
        return [column for name in names for column in self.columns if plain_name(column) == name]

    def listed(self) -> str:
        """List the columns for a message."""
        return ", ".join(self.columns if len(self.columns) <= 60 else [*self.columns[:60], "..."])


@lru_cache(maxsize=4096)
def plain_name(column: str) -> str:
    """Return a column's name without its case, its spacing, a remark in brackets, or the objects that it lies in."""
    name = unicodedata.normalize("NFKC", column).casefold().rpartition(".")[2]
    return re.sub(r"(?<=.)\([^()]*\)|[\W_]", "", name)


def make_table(
    file: str, unit: str, rows: Iterator[InputRow], sheet: str = "", headed: bool = True, columns: Sequence[str] = ()
) -> InputTable:
    """Return a table of those rows. Without `columns`, its columns are those of its first rows."""
    sample = list(islice(rows, SAMPLE_ROWS))
    names = list(columns or dict.fromkeys(column for row in sample for column in row.cells))
    return InputTable(file, sheet, unit, names, sample, chain(sample, rows), headed)


def _column_letters(index: int) -> str:
    return (_column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _filled(cells: Sequence[Any]) -> list[str]:
    return [text for text in (cell_text(cell).strip() for cell in cells) if text]


def _could_be_header(cells: Sequence[Any]) -> bool:
    return all(len(text) <= MAX_NAME_LENGTH and text[-1] not in "。？?" for text in _filled(cells))


def _is_header(cells: Sequence[Any], known: Collection[str]) -> bool:
    return _could_be_header(cells) and any(plain_name(text) in known for text in _filled(cells))


def _header_index(opening: Sequence[GridRow], known: Collection[str]) -> int | None:
    """Find the header: the widest of the first rows that have a known name, or else the first that is no title."""
    widths = [len(_filled(row.cells)) for row in opening]
    first_wide = next((index for index, width in enumerate(widths) if width > max(widths) / 2), None)
    if first_wide is None:
        return None
    named = [index for index, row in enumerate(opening[: first_wide + MAX_TITLES]) if _is_header(row.cells, known)]
    if named:
        return max(named, key=widths.__getitem__)
    return first_wide if _could_be_header(opening[first_wide].cells) else None


def _column_names(header: Sequence[Any], width: int) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for index in range(width):
        name = "".join(_filled(header[index : index + 1])) or _column_letters(index)
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _with_names(row: GridRow, columns: Sequence[str]) -> InputRow:
    cells = dict(zip(columns, chain(row.cells, [""] * len(columns)), strict=False))
    return InputRow(row.number, cells, row.progress, row.problem)


def _checked_csv_rows(rows: Iterable[GridRow], columns: Sequence[str]) -> Iterator[InputRow]:
    """Name the cells of a CSV file's rows, and report the signs that a text has lost its quotation marks.

    Its commas then make more cells, and its later lines make rows of one cell. Each row is held back until the next
    shows whether it was whole.
    """
    pending: list[InputRow] = []
    try:
        for is_lone_cell, group in groupby(rows, lambda row: len(row.cells) == 1 < len(columns)):
            first = list(islice(group, SAMPLE_ROWS if is_lone_cell else 0))
            if not all(_could_be_header(row.cells) for row in first):
                yield from (row._replace(warnings=[_CUT_SHORT]) for row in pending)
                last = max(row.number for row in chain(first, group))
                extent = f" So are the rows up to {last}." if last > first[0].number else ""
                problem = f"it is a line of text with no cells, so the text above it may be cut short.{extent}"
                pending = [InputRow(first[0].number, {}, first[0].progress, f"{problem} {_ADD_QUOTES}")]
                continue
            for row in chain(first, group):
                yield from pending
                if _filled(row.cells[len(columns) :]):
                    pending = [
                        InputRow(row.number, {}, row.progress, f"it has more cells than the header. {_ADD_QUOTES}")
                    ]
                else:
                    pending = [_with_names(row, columns)]
    except Exception:
        yield from pending
        raise
    yield from pending


def _grid_tables(file: str, grid: Iterable[GridRow], known: Collection[str], is_csv: bool) -> Iterator[InputTable]:
    for sheet, rows in groupby((row for row in grid if row.problem or _filled(row.cells)), lambda row: row.sheet):
        opening = list(islice(rows, SAMPLE_ROWS))
        index = _header_index(opening, known)
        header, opening = ([], opening) if index is None else (opening[index].cells, opening[index + 1 :])
        widths = [len(header)] if is_csv and header else [len(header), *(len(row.cells) for row in opening)]
        columns = _column_names(header, max(widths))
        body = (row for row in chain(opening, rows) if row.problem or row.cells != header)  # joined files repeat it
        named = _checked_csv_rows(body, columns) if is_csv else map(partial(_with_names, columns=columns), body)
        yield make_table(file, "row", named, sheet, index is not None, columns)


def _opening_lines(lines: Iterator[str]) -> list[str]:
    """Read up to the second line that is not blank."""
    opening, filled = [], 0
    for line in islice(lines, SAMPLE_ROWS):
        opening.append(line)
        filled += bool(line.strip())
        if filled == 2 or len(line) > MAX_BYTES:
            break
    return opening


def has_tabbed_header(file: IO[bytes], names: Collection[str]) -> bool:
    """Return whether a `.txt` is a table, as Excel saves Unicode text. `names` are plain names of a text column."""
    rows = []
    has_tab = b"\t" in file.read(4096)
    file.seek(0)
    if has_tab:
        # Reading the file as a document names the cause of an error.
        with suppress(UserError), closing(text_lines(file, "", 4096, mark_bad_bytes=True)) as lines:
            rows = [line.split("\t") for line in islice(lines, MAX_TITLES + 1)]
        file.seek(0)
    return any(len(_filled(cells)) > 1 and _is_header(cells, names) for cells in rows)


def _is_json_lines(opening: Sequence[str], suffix: str) -> bool:
    """Return whether each line is a record, whatever the file's name says."""
    filled = [line for line in opening if line.strip()]
    try:
        first = json_records.parse(filled[0])
    except ValueError:
        return suffix in (".jsonl", ".ndjson") and filled[0].strip() not in ("[", "{", "[{")
    return not isinstance(first, list) and (len(filled) > 1 or suffix in (".jsonl", ".ndjson"))


def read_tables(file: IO[bytes], name: str, size: int, known: Collection[str]) -> Iterator[InputTable]:
    """Yield a table for each sheet. `known` are plain names of columns, which tell a header from a title above it."""

    def whole_file() -> bytes:
        check_table_size(name, size)
        file.seek(0)
        return file.read(min(size, MAX_TABLE_BYTES) + 1)

    def progress() -> float:
        return file.tell() / size

    def is_record(record: dict[str, Any]) -> bool:
        return any(
            plain_name(key) in known and isinstance(value, str) and len(value) > 50 for key, value in record.items()
        )

    file.seek(0)
    start, suffix = file.read(len(OLE)), Path(name).suffix.lower()
    file.seek(0)
    if start.startswith((ZIP, OLE)):
        yield from _grid_tables(name, spreadsheets.workbook_rows(whole_file(), name), known, is_csv=False)
        return
    if start.startswith(PARQUET):
        require_extra("parquet", f"{name} is Parquet, which", "pyarrow")
        from legal_nlp.documents.parquet import parquet_rows

        yield make_table(name, "row", parquet_rows(file, name))
        return
    if suffix.startswith((".parq", ".pq")):
        raise UserError(f"{name} is not a Parquet file, whatever its name. Copy it again.")
    with closing(text_lines(file, name, MAX_BYTES + 1, mark_bad_bytes=True)) as lines:
        opening = _opening_lines(lines)
        first = "".join(line.lstrip()[:1] for line in opening)[:1]
        if opening and len(opening[-1]) > MAX_BYTES and suffix in (".json", ".xml"):
            check_table_size(name, size)
        if not first and len(opening) < SAMPLE_ROWS:
            return
        if first and all(BAD_BYTE in line for line in opening if line.strip()):
            raise not_text_error(name)
        if suffix in (".csv", ".tsv") or (first not in ("{", "[", "<") and "json" not in suffix and suffix != ".xml"):
            grid = delimited.csv_rows(chain(opening, lines), partial(_is_header, known=known), progress)
            yield from _grid_tables(name, grid, known, is_csv=True)
        elif first == "<" and (suffix != ".xml" or "mso-application" in opening[0][:300] + opening[-1][:300]):
            grid = spreadsheets.markup_rows(to_text(whole_file(), name), name)
            yield from _grid_tables(name, grid, known, is_csv=False)
        elif suffix == ".xml":
            records = xml_exports.records(to_text(whole_file(), name), name, is_record)
            rows = (InputRow(number, cells, number / len(records)) for number, cells in enumerate(records, start=1))
            yield make_table(name, "record", rows)
        elif not first or _is_json_lines(opening, suffix):
            yield make_table(name, "line", json_records.line_rows(chain(opening, lines), progress, is_record))
        else:
            yield make_table(name, "record", iter(json_records.json_rows(to_text(whole_file(), name), name, is_record)))
