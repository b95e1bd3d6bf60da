"""The rows of a Parquet file, read a few at a time."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow
import pyarrow.parquet

from legal_nlp.documents.rows import InputRow, decoded, flatten
from legal_nlp.errors import UserError

BATCH_ROWS = 64
BUFFER_BYTES = 2**20  # for each column. Without a buffer, a whole row group is read at once


def _values(column: Any) -> list[Any]:
    """Return a column's values, with text as its bytes if one value is not UTF-8, so that it spoils no other."""
    if pyarrow.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pyarrow.types.is_timestamp(column.type):  # Python has no nanoseconds, and may lack the time zone
        column = column.cast(pyarrow.timestamp("us"), safe=False)
    try:
        return column.to_pylist()
    except UnicodeDecodeError:
        return column.cast(pyarrow.large_binary()).to_pylist()


def parquet_rows(file: IO[bytes], where: str) -> Iterator[InputRow]:
    """Yield a Parquet file's rows, in memory that does not grow with the file or its row groups."""
    number = 0
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=BUFFER_BYTES, pre_buffer=False)
        for batch in table.iter_batches(BATCH_ROWS, use_threads=False):
            for values in zip(*map(_values, batch.columns), strict=True):
                number += 1
                cells = flatten(dict(zip(batch.schema.names, values, strict=True)))
                yield InputRow(
                    number, {name: decoded(value) for name, value in cells}, number / table.metadata.num_rows
                )
    except MemoryError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise UserError(f"{where} cannot be read as Parquet ({reason}). Copy it again.") from error
