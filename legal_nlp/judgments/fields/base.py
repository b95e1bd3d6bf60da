"""What a field is: a function that extracts it from a layout, and the columns in which a table shows it."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Award, ClaimedSum, Fields

Cell = str | int | float | bool | datetime.date | None


class FieldSource(NamedTuple):
    """The words that one value was read from, and the rule that read them."""

    span: range
    rule: str
    value: str | None = None  # what `--explain` shows for it, if not the words themselves


class Extraction(NamedTuple):
    """A field's value, its sources, and whatever about it is in doubt."""

    value: Any
    sources: Sequence[FieldSource] = ()
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class FieldColumn:
    """A column of the table of documents. A list of strings is a line each in the terminal, and joined in a cell."""

    type: type
    value: Callable[[Fields], Cell | list[str]]
    separator: str = "; "


@dataclass(frozen=True)
class Field:
    """An entry of the registry. Its name is its key in JSON and its attribute of `Fields`."""

    name: str
    extract: Callable[[Layout], Extraction]
    columns: Mapping[str, FieldColumn]
    has_place: bool = False  # its value has no offsets of its own, so `places` lists its sources


def plain_field(name: str, extract: Callable[[Layout], Extraction], cell_type: type, has_place: bool = True) -> Field:
    """Return a field that has one value, and one column of the same name."""
    return Field(name, extract, {name: FieldColumn(cell_type, lambda fields: getattr(fields, name))}, has_place)


def describe_sum(value: float, currency: str | None) -> str:
    """Return a sum as a table shows it, such as 900 CNY."""
    return f"{value} {currency}" if currency else str(value)


def describe_term(penalty: str, months: int | None, days: int | None = None) -> str:
    """Return a penalty with its length, such as 拘役 2 months 15 days."""
    words = [penalty]
    for count, unit in ((months, "month"), (days, "day")):
        if count:
            words.append(f"{count} {unit}" if count == 1 else f"{count} {unit}s")
    return " ".join(words)


def total_in_yuan(sums: Sequence[Award | ClaimedSum]) -> float | None:
    """Return the total of the sums, or None if there is none or if one is in a foreign currency."""
    if not sums or any(record.currency not in ("CNY", None) for record in sums):
        return None
    return round(sum(record.value for record in sums), 2)
