"""The records of a JSON or JSON Lines file, however it arranges them."""

import json
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from legal_nlp.documents.limits import MOST_BYTES
from legal_nlp.errors import UserError

DEEPEST = 3  # levels of objects, whose keys become columns
_WRAPPERS = {"data", "items", "list", "records", "result", "results", "rows"}
IsRecord = Callable[[dict[str, Any]], bool]  # whether it has a long text under a known name


class Row(NamedTuple):
    number: int  # of its row, its line or its record, from 1
    cells: dict[str, Any]  # by column
    share: float  # of the file that has been read
    problem: str = ""  # why it has no cells


def parse(text: str) -> Any:
    """Raises ValueError. Exports have NaN for empty cells, and line breaks within strings."""
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def cell_text(value: Any, depth: int = 1) -> str:
    """As a spreadsheet shows it. A list is a text's paragraphs."""
    if isinstance(value, list):
        parts = (part.get("sentence", part.get("text")) if isinstance(part, dict) else part for part in value)
        kinds = (str, int, float, list) if depth < DEEPEST else (str, int, float)
        return "\n".join(cell_text(part, depth + 1) for part in parts if isinstance(part, kinds))
    if isinstance(value, float):
        return str(int(value)) if math.isfinite(value) and value.is_integer() else f"{value:.15g}"
    return "" if value is None or isinstance(value, dict) else str(value)


def _cells(record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and depth < DEEPEST:
            yield from _cells(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value


def _row(number: int, record: Any, share: float) -> Row:
    if isinstance(record, dict | str):
        return Row(number, dict(_cells(record)) if isinstance(record, dict) else {"text": record}, share)
    return Row(number, {}, share, "it is no JSON object. Give each record in braces, with its keys")


def line_rows(lines: Iterator[str], share: Callable[[], float], is_record: IsRecord) -> Iterator[Row]:
    for number, line in enumerate(lines, start=1):
        if len(line) > MOST_BYTES:
            while not line.endswith("\n"):
                line = next(lines, "\n")
            yield Row(number, {}, share(), "it is over the limit of 50 MB. Divide it")
        elif line.strip():
            try:
                row = _row(number, value := parse(line), share())
                if len(page := _page(value, is_record, 1)) > 1:
                    mend = "Give each a line of its own, or put the pages in one JSON list"
                    row = Row(number, {}, share(), f"it is a page of {len(page)} records. {mend}")
            except ValueError as error:
                reason = (
                    f"{error.msg}, at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
                )
                row = Row(number, {}, share(), f"it is not JSON, or is cut off ({reason}). Mend that line")
            yield row


def _listed(value: Any, is_record: IsRecord, depth: int = 1) -> list[Any] | None:
    """A list, an object of records by id, or any of those within an export's wrapping. None for a single record."""
    if isinstance(value, list):
        return [record for each in value for record in _page(each, is_record, depth) or [each]]
    if not isinstance(value, dict) or is_record(value) or depth > DEEPEST + 1:
        return None
    inner = list(value.values())
    if len(inner) > 1 and all(isinstance(each, list) and len(each) == len(inner[0]) for each in inner):
        across = [dict(zip(value, cells, strict=True)) for cells in zip(*inner, strict=True)]
        if sum(map(is_record, across)) > 0.9 * len(across):  # a list for each column, and not of short paragraphs
            return across
    if len(inner) > 1 and all(isinstance(each, dict) for each in inner):
        alike = all(each.keys() == inner[0].keys() for each in inner)
        if alike and all(map(str.isdigit, inner[0])):  # pandas writes a column at a time
            return [{column: cells[index] for column, cells in value.items()} for index in inner[0]]
        if alike or sum(map(is_record, inner)) > 1:
            return [{"id": name} | record for name, record in value.items()]
    within = (_listed(each, is_record, depth + 1) for each in inner)
    lists = [each for each in within if each and isinstance(each[0], dict)]
    main = max(lists, key=lambda each: (_holds_records(each, is_record), len(each)), default=None)
    groups = [each for each in lists if main and (each[0].keys() == main[0].keys() or _holds_records(each, is_record))]
    return [record for group in groups for record in group] or None


def _page(item: Any, is_record: IsRecord, depth: int) -> list[Any]:
    """The records that an item of a list wraps, if the export was made a page at a time."""
    wraps = isinstance(item, dict) and not _WRAPPERS.isdisjoint(item)
    records = (wraps and _listed(item, is_record, depth + 1)) or []
    return records if _holds_records(records, is_record) else []


def _holds_records(items: list[Any], is_record: IsRecord) -> bool:
    return any(isinstance(each, dict) and is_record(each) for each in items)


def json_rows(text: str, where: str, is_record: IsRecord) -> list[Row]:
    try:
        value = parse(text)
    except ValueError as error:
        raise UserError(f"{where} is not JSON, or is cut off: {error}. Mend it there, or export it again.") from error
    records = [value] if (listed := _listed(value, is_record)) is None else listed
    return [_row(number, record, number / len(records)) for number, record in enumerate(records, start=1)]
