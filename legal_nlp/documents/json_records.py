"""The records of a JSON or JSON Lines file, however it arranges them."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from legal_nlp.documents.limits import MAX_BYTES
from legal_nlp.documents.rows import BAD_BYTES, MAX_DEPTH, InputRow, flatten
from legal_nlp.errors import UserError
from legal_nlp.files import BAD_BYTE

_WRAPPERS = {"data", "items", "list", "records", "result", "results", "rows"}
IsRecord = Callable[[dict[str, Any]], bool]  # whether it has a long text under a known name


def parse(text: str) -> Any:
    """Parse JSON, or raise ValueError. Exports have NaN for empty cells, and line breaks within strings."""
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def _row(number: int, record: Any, progress: float) -> InputRow:
    if isinstance(record, dict):
        return InputRow(number, dict(flatten(record)), progress)
    if isinstance(record, str):
        return InputRow(number, {"text": record}, progress)
    return InputRow(number, {}, progress, "it is no JSON object. Give each record in braces, with its keys")


def _line_row(number: int, line: str, progress: float, is_record: IsRecord) -> InputRow:
    if BAD_BYTE in line:
        return InputRow(number, {}, progress, BAD_BYTES)
    try:
        value = parse(line)
    except ValueError as error:
        reason = f"{error.msg}, at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
        return InputRow(number, {}, progress, f"it is not JSON, or is cut off ({reason}). Fix that line")
    page = _page_records(value, is_record, 1)
    if len(page) > 1:
        fix = "Give each a line of its own, or put the pages in one JSON list"
        return InputRow(number, {}, progress, f"it is a page of {len(page)} records. {fix}")
    return _row(number, value, progress)


def line_rows(lines: Iterator[str], progress: Callable[[], float], is_record: IsRecord) -> Iterator[InputRow]:
    """Yield a row for each line of JSON Lines that is not blank. A bad line is a row with a problem."""
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_BYTES:
            while not line.endswith("\n"):
                line = next(lines, "\n")
            yield InputRow(number, {}, progress(), "it is over the limit of 50 MB. Divide it")
        elif line.strip():
            yield _line_row(number, line, progress(), is_record)


def _find_records(value: Any, is_record: IsRecord, depth: int = 1) -> list[Any] | None:
    """Return the records in a list, an object by id, or an export's wrapping. Return None for a single record."""
    if isinstance(value, list):
        return [record for item in value for record in _page_records(item, is_record, depth) or [item]]
    if not isinstance(value, dict) or is_record(value) or depth > MAX_DEPTH + 1:
        return None
    members = list(value.values())
    if len(members) > 1 and all(isinstance(item, list) and len(item) == len(members[0]) for item in members):
        across = [dict(zip(value, cells, strict=True)) for cells in zip(*members, strict=True)]
        if sum(map(is_record, across)) > 0.9 * len(across):  # a list for each column, and not of short paragraphs
            return across
    if len(members) > 1 and all(isinstance(item, dict) for item in members):
        alike = all(item.keys() == members[0].keys() for item in members)
        if alike and all(map(str.isdigit, members[0])):  # pandas writes a column at a time
            return [{column: cells[index] for column, cells in value.items()} for index in members[0]]
        if alike or sum(map(is_record, members)) > 1:
            return [{"id": name} | record for name, record in value.items()]
    nested = (_find_records(item, is_record, depth + 1) for item in members)
    groups = [group for group in nested if group and isinstance(group[0], dict)]
    if not groups:
        return None
    main = max(groups, key=lambda group: (_holds_records(group, is_record), len(group)))
    groups = [group for group in groups if group[0].keys() == main[0].keys() or _holds_records(group, is_record)]
    return [record for group in groups for record in group]


def _page_records(item: Any, is_record: IsRecord, depth: int) -> list[Any]:
    """Return the records that an item of a list wraps, if the export was made a page at a time."""
    if not isinstance(item, dict) or _WRAPPERS.isdisjoint(item):
        return []
    records = _find_records(item, is_record, depth + 1) or []
    return records if _holds_records(records, is_record) else []


def _holds_records(items: list[Any], is_record: IsRecord) -> bool:
    return any(isinstance(item, dict) and is_record(item) for item in items)


def json_rows(text: str, where: str, is_record: IsRecord) -> list[InputRow]:
    """Return a row for each record of a JSON file."""
    try:
        value = parse(text)
    except ValueError as error:
        raise UserError(f"{where} is not JSON, or is cut off: {error}. Fix it there, or export it again.") from error
    records = _find_records(value, is_record)
    if records is None:
        records = [value]
    return [_row(number, record, number / len(records)) for number, record in enumerate(records, start=1)]
