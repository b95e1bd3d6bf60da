"""Writers of a table of results, as CSV and as Parquet. Each writes as the batch goes, in flat memory."""

import csv
import datetime
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from legal_nlp.errors import UserError, require_extra
from legal_nlp.files import read_bytes, read_lines
from legal_nlp.inference.batch import BatchJob, Processed
from legal_nlp.inference.operations import SUMMARY_COLUMNS, question_columns
from legal_nlp.judgments.tables import TABLES, Cell, Row
from legal_nlp.text.escaping import EXCEL, to_sheet

ROW_GROUP = 2000  # rows of a Parquet file that are held before they are written


class Writer(ABC):
    """Writes a batch's results to one file."""

    suffixes: ClassVar[tuple[str, ...]]  # of which the first also names the option

    @abstractmethod
    def __init__(self, path: Path, batch: BatchJob[Any], with_ids: bool) -> None:
        """Open `path`. `with_ids` adds a column for the ids of a table's rows."""

    @classmethod
    @abstractmethod
    def is_result(cls, path: Path) -> bool:
        """Return whether a file holds nothing but earlier results, so that it may be replaced."""

    @classmethod
    def check_installed(cls) -> None:
        """Raise if a library that the format needs is missing."""
        return

    @abstractmethod
    def add(self, processed: Processed[Any]) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Leave a valid file of the results so far."""


def _is_result_header(header: Sequence[str]) -> bool:
    """Return whether these are the columns of results, of this release or an earlier one, with none added."""
    if [*header[:1], *header[-1:]] != ["document", "error"]:
        return False
    own = [name for name in header[1:-1] if name not in ("id", "note")]
    tables = [SUMMARY_COLUMNS, *(table.columns for table in TABLES.values())]
    is_answers = own == [name for question in own[::3] for name in question_columns(question)]
    return is_answers or any(set(own) <= set(columns) for columns in tables)


def plain_cell(value: Cell) -> str | int | float | bool | None:
    """Return a cell as people write it: a date in ISO form, and a whole number with no decimal point."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.isoformat() if isinstance(value, datetime.date) else value


class CsvWriter(Writer):
    """CSV that Excel opens rightly. Each row is flushed, so that an interruption loses none."""

    suffixes = (".csv",)

    def __init__(self, path: Path, batch: BatchJob[Any], with_ids: bool) -> None:
        self._batch, self._columns = batch, list(batch.columns(with_ids))
        self._file = path.open("w", encoding=EXCEL, newline="")
        self._file.write(to_sheet([self._columns]))

    @classmethod
    def is_result(cls, path: Path) -> bool:
        try:
            return _is_result_header(next(csv.reader(read_lines(path)), ["document", "error"]))
        except (UserError, csv.Error):
            return False

    def add(self, processed: Processed[Any]) -> None:
        rows = self._batch.rows(processed)
        self._file.write(to_sheet([plain_cell(row.get(name)) for name in self._columns] for row in rows))
        self._file.flush()

    def close(self) -> None:
        self._file.close()


class ParquetWriter(Writer):
    """Parquet with typed columns. Text is kept exactly, and what a document does not say is null."""

    suffixes = (".parquet", ".parq", ".pq")

    def __init__(self, path: Path, batch: BatchJob[Any], with_ids: bool) -> None:
        import pyarrow
        import pyarrow.parquet

        types = {str: "string", int: "int64", float: "float64", bool: "bool", datetime.date: "date32"}
        self._schema = pyarrow.schema([(name, types[kind]) for name, kind in batch.columns(with_ids).items()])
        self._file = path.open("wb")
        self._writer = pyarrow.parquet.ParquetWriter(self._file, self._schema, compression="zstd")
        self._batch = batch
        self._rows: list[Row] = []

    @classmethod
    def check_installed(cls) -> None:
        require_extra("parquet", "Parquet", "pyarrow")

    @classmethod
    def is_result(cls, path: Path) -> bool:
        import pyarrow.parquet

        try:
            return _is_result_header(pyarrow.parquet.read_schema(path).names)
        except (pyarrow.ArrowException, OSError):  # a run that was killed leaves its file with no footer
            return ".unfinished" in path.suffixes and read_bytes(path, 4) in (b"", b"PAR1")

    def add(self, processed: Processed[Any]) -> None:
        self._rows += self._batch.rows(processed)
        if len(self._rows) >= ROW_GROUP:
            self._flush()

    def _flush(self) -> None:
        import pyarrow

        rows, self._rows = self._rows, []
        if rows:
            self._writer.write_table(pyarrow.Table.from_pylist(rows, self._schema))

    def close(self) -> None:
        with self._file, self._writer:
            self._flush()
