"""JSON and JSON Lines files as typed records, with errors that name the file, the record and the mend."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from legal_nlp.errors import UserError
from legal_nlp.files import read_lines, read_text, write_text

T = TypeVar("T")
Id = str | int  # the official files disagree, even between a task's gold and its predictions


def _empty(path: Path, expected: str) -> UserError:
    return UserError(f"{path} is empty. Expected {expected}.")


def _decode(text: str, shape: type[T], where: str, expected: str) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.ValidationError as error:
        raise UserError(
            f"{where}: {error}.\nExpected {expected}. Mend that record, or check that this is the right file."
        ) from error
    except msgspec.DecodeError as error:
        byte = re.search(r" \(byte (\d+)\)", str(error))
        if byte is None:
            raise UserError(
                f"{where}: the JSON is cut off.\n"
                f"Expected {expected}. Download or export the file again, or check that this is the right file."
            ) from error
        if "\n" in text:
            where += ", line " + str(text.encode()[: int(byte[1])].count(b"\n") + 1)
        raise UserError(
            f"{where}: {error}.\nExpected {expected}. Mend the JSON there, or check that this is the right file."
        ) from error
    except RecursionError as error:
        raise UserError(f"{where}: the JSON is nested too deeply. Expected {expected}.") from error


def read_json(path: Path, shape: type[T], expected: str) -> T:
    """`expected` describes the format to someone who gave the wrong file."""
    text = read_text(path)
    if not text.strip():
        raise _empty(path, expected)
    return _decode(text, shape, str(path), expected)


def numbered_json_lines(path: Path, shape: type[T], expected: str) -> Iterator[tuple[int, T]]:
    empty = True
    for number, line in enumerate(read_lines(path), start=1):
        if line.strip():
            empty = False
            yield number, _decode(line, shape, f"{path}, line {number}", expected)
    if empty:
        raise _empty(path, expected)


def read_json_lines(path: Path, shape: type[T], expected: str) -> Iterator[T]:
    """One record at a time, so the file may be of any size."""
    return (record for _, record in numbered_json_lines(path, shape, expected))


def require_unique(path: Path, ids: Iterable[Id]) -> None:
    for name, count in Counter(map(str, ids)).items():
        if count > 1:
            raise UserError(f"{path}: the id {name!r} occurs {count} times. Give each record its own id.")


def require_labels(path: Path, unlabelled: Iterable[Id]) -> None:
    for name in unlabelled:
        raise UserError(f"{path}: record {str(name)!r} has no reference answer. Use a labelled file.")


def write_json_lines(path: Path, records: Iterable[object]) -> None:
    write_text(path, msgspec.json.Encoder().encode_lines(records).decode())
