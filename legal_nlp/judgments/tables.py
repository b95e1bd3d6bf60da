"""The fields of judgments as tables with typed columns: a row for each document, each defendant or each award."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from legal_nlp.judgments.fields import FIELDS
from legal_nlp.judgments.fields.base import Cell, FieldColumn
from legal_nlp.judgments.records import Fields

Row = dict[str, Cell]

DOCUMENT_COLUMNS: dict[str, FieldColumn] = {
    **{name: column for field in FIELDS.values() for name, column in field.columns.items()},
    "note": FieldColumn(str, lambda fields: fields.warnings),
}
# What each row of a long table repeats of its document, to group and to join by.
_CASE_COLUMNS = (
    "court",
    "case_number",
    "type",
    "instance",
    "cause",
    "date",
    "year",
    "province",
    "court_level",
    "outcome",
)


@dataclass(frozen=True)
class TableSchema:
    """The type of each column, in order, and a function that returns one document's rows. Any cell may be None."""

    columns: dict[str, type]
    rows: Callable[[Fields], list[Row]]


def _cell(value: Cell | list[str], cell_type: type, separator: str = "; ") -> Cell:
    if isinstance(value, list):
        value = separator.join(value)
    if cell_type is float and isinstance(value, int):
        return float(value)
    return None if value == "" else value


def _cells(fields: Fields, columns: Mapping[str, FieldColumn]) -> Row:
    return {name: _cell(column.value(fields), column.type, column.separator) for name, column in columns.items()}


def _types(columns: Mapping[str, FieldColumn]) -> dict[str, type]:
    return {name: column.type for name, column in columns.items()}


def _long_table(key: str, attributes: dict[str, type]) -> TableSchema:
    """Return a table with a row for each record of the field `key`, and a column for each of the `attributes`."""
    case = {name: DOCUMENT_COLUMNS[name] for name in _CASE_COLUMNS}
    note = {"note": DOCUMENT_COLUMNS["note"]}

    def rows(fields: Fields) -> list[Row]:
        before, after = _cells(fields, case), _cells(fields, note)
        return [
            before | {name: _cell(getattr(record, name), type_) for name, type_ in attributes.items()} | after
            for record in getattr(fields, key)
        ]

    return TableSchema(_types(case) | attributes | _types(note), rows)


TABLES = {
    "documents": TableSchema(_types(DOCUMENT_COLUMNS), lambda fields: [_cells(fields, DOCUMENT_COLUMNS)]),
    "defendants": _long_table(
        "defendants",
        {
            "name": str,
            "offences": str,
            "penalty": str,
            "months": int,
            "days": int,
            "suspended_months": int,
            "fine": float,
        },
    ),
    "awards": _long_table(
        "awards", {"payers": str, "payees": str, "value": float, "currency": str, "kind": str, "joint": bool}
    ),
}
