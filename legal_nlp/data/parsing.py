"""JSON and JSON Lines files as typed records, with errors that name the file, the record and the mend."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from legal_nlp.data.problems import Problems, strictly
from legal_nlp.errors import UserError
from legal_nlp.files import read_lines, read_text, write_text

T = TypeVar("T")
Id = str | int  # the official files disagree, even between a task's gold and its predictions


def _decode(text: str | msgspec.Raw, shape: type[T], where: str, problems: Problems) -> Iterator[T]:
    """Nothing, if it is bad."""
    try:
        decoded = msgspec.json.decode(text, type=shape)
    except msgspec.ValidationError as error:
        problems.found.append(f"{where}: {error}.")
    except msgspec.DecodeError as error:
        byte = re.search(r" \(byte (\d+)\)", str(error))
        if byte and isinstance(text, str) and "\n" in text:
            where += ", line " + str(text.encode()[: int(byte[1])].count(b"\n") + 1)
        problems.found.append(f"{where}: {error if byte else 'the JSON is cut off. Download or export it again'}.")
    except RecursionError:
        problems.found.append(f"{where}: the JSON is nested too deeply.")
    else:
        yield decoded


def read_json(path: Path, shape: type[T], expected: str) -> T:
    """`expected` describes the format to someone who gave the wrong file."""
    text, problems = read_text(path), Problems(path, expected=expected)
    if not text.strip():
        raise UserError(f"{path} is empty. Expected {expected}.")
    for value in _decode(text, shape, str(path), problems):
        return value
    raise problems.refusal()


def good_items(items: Sequence[msgspec.Raw], shape: type[T], at: str, problems: Problems) -> Iterator[tuple[str, T]]:
    """Those of a JSON list that have the shape, each with its place. `at` is the list's, such as `$.data`."""
    for index, item in enumerate(items):
        place = f"{at}[{index}]"
        yield from ((place, each) for each in _decode(item, shape, f"{problems.path}, record {place}", problems))


def good_lines(shape: type[T], expected: str, problems: Problems) -> Iterator[T]:
    """One record at a time, so the file may be of any size."""
    problems.expected = expected
    for number, line in enumerate(read_lines(problems.path), start=1):
        if line.strip():
            yield from _decode(line, shape, f"{problems.path}, line {number}", problems)


def read_json_lines(path: Path, shape: type[T], expected: str) -> Iterator[T]:
    return strictly(lambda _, problems: good_lines(shape, expected, problems), path)


def require_unique(path: Path, ids: Iterable[Id]) -> None:
    problems = Problems(path)
    if list(problems.unique(ids, str)) and problems.found:
        raise problems.refusal()


def write_json_lines(path: Path, records: Iterable[object]) -> None:
    write_text(path, msgspec.json.Encoder().encode_lines(records).decode())
