"""The fields of the judgments in a pandas frame, as another frame."""

import datetime
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from legal_nlp.documents import rows as table_rows
from legal_nlp.documents.collection import row_document
from legal_nlp.documents.columns import NoTextColumnError, find_text_columns
from legal_nlp.documents.tables import make_table
from legal_nlp.errors import UserError
from legal_nlp.inference.batch import BatchJob
from legal_nlp.inference.operations import ExtractFields

if TYPE_CHECKING:
    import pandas

# pandas' own types, in which a cell may be missing.
_DTYPES = {str: "string", int: "Int64", float: "Float64", bool: "boolean", datetime.date: "datetime64[s]"}


def _rows(frame: "pandas.DataFrame") -> Iterator[table_rows.InputRow]:
    import pandas

    def plain(value: Any) -> Any:
        if pandas.api.types.is_scalar(value):
            return None if pandas.isna(value) else table_rows.decoded(value)
        return value.tolist() if hasattr(value, "tolist") else value  # Parquet's lists come as arrays

    for number, values in enumerate(frame.itertuples(index=False, name=None), start=1):
        record = dict(zip(map(str, frame.columns), map(plain, values), strict=True))
        yield table_rows.InputRow(number, dict(table_rows.flatten(record)), number / len(frame))


def extract_frame(
    frame: "pandas.DataFrame | pandas.Series", column: str | Sequence[str] = (), rows: str = "documents", jobs: int = 1
) -> "pandas.DataFrame":
    """Return the fields of each judgment in a frame or a series, as a flat frame with typed columns.

    Args:
        frame: a judgment in each row, as text, HTML or JSON.
        column: the column that holds the text, or several that hold its sections. By default it is found as in a file.
        rows: what a row of the result stands for: `documents`, `defendants` or `awards`.
        jobs: the number of processes. With more than one, a script must call this under `if __name__ == "__main__"`.

    Returns:
        A frame with the index of `frame`, in which a label repeats for each of its judgment's defendants or awards.
        A row that is empty or cannot be read has the reason under `error`.
    """
    import pandas

    given = [str(name) for name in ([column] if pandas.api.types.is_scalar(column) else column)]
    if isinstance(frame, pandas.Series):
        frame, given = frame.to_frame("text"), ["text"]
    if not isinstance(frame, pandas.DataFrame):
        raise UserError(f"extract_frame takes a pandas DataFrame or Series, and was given a {type(frame).__name__}.")
    batch, records, positions = BatchJob(ExtractFields(rows)), [], []
    if len(frame):
        table = make_table("The frame", "row", _rows(frame))
        try:
            layout = find_text_columns(table, given, guess=True)
        except NoTextColumnError as error:
            raise UserError(str(error).replace("with --column", "with column=")) from error
        documents = (row_document(table, layout, row) for row in table.rows)
        for position, processed in enumerate(batch.run(documents, jobs)):
            own = batch.rows(processed)
            records += own
            positions += [position] * len(own)
    columns = {
        name: pandas.array([record.get(name) for record in records], dtype=_DTYPES[kind])
        for name, kind in (batch.operation.columns() | {"error": str}).items()
    }
    return pandas.DataFrame(columns, index=frame.index[positions])
