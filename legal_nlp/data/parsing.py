"""Read JSON and JSON Lines files as typed records, with errors that name the file, the record and the fix.

A file's bad records are collected, so that a user can fix them all at once.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from legal_nlp.errors import UserError
from legal_nlp.files import read_lines, read_text, write_text

log = logging.getLogger(__name__)

T = TypeVar("T")
Id = str | int  # the official files disagree, even between a task's gold and its predictions


@dataclass
class BadRecords:
    """The problems that have been found in one file so far."""

    path: Path
    messages: list[str] = field(default_factory=list)  # each says where the record is, and how to fix it
    expected: str = ""  # describes the format to someone who gave the wrong file
    good_count: int = 0  # the records with an id of their own, and a label if one is needed

    def listing(self, limit: int = 100) -> str:
        lines = self.messages[:limit]
        if len(self.messages) > limit:
            lines.append(f"... and {len(self.messages) - limit} more, which `legal-nlp data check` lists.")
        return "\n".join(lines)

    def error(self) -> UserError:
        lines = [self.listing()]
        if len(self.messages) > 1:
            lines.insert(0, f"{self.path} has {len(self.messages)} bad records.")
        if self.expected:
            lines.append(f"Expected {self.expected}. Fix the file, or check that it is the right one.")
        return UserError("\n".join(lines))

    def unique(self, records: Iterable[T], id_of: Callable[[T], object]) -> Iterator[T]:
        """Yield the first record of each id, and note the ids that are repeated."""
        counts: Counter[str] = Counter()
        for record in records:
            name = str(id_of(record))
            counts[name] += 1
            if counts[name] == 1:
                self.good_count += 1
                yield record
        for name, count in counts.items():
            if count > 1:
                self.messages.append(f"{self.path}: the id {name!r} occurs {count} times. Give each record its own id.")

    def reject(self, name: object, problem: str = "has no reference answer. Use a labelled file.") -> None:
        """Note that a record which `unique` yielded is bad after all."""
        self.good_count -= 1
        self.messages.append(f"{self.path}: record {str(name)!r} {problem}")


Scanner = Callable[[BadRecords], Iterable[T]]  # yields the good records of the file, and notes its bad ones


def good_records(scan: Scanner[T], bad: BadRecords) -> Iterator[T]:
    """Yield a file's good records. A file with none is of another kind, so only its first problem is raised."""
    empty = True
    for record in scan(bad):
        empty = False
        yield record
    if empty and bad.messages:
        raise BadRecords(bad.path, bad.messages[:1], bad.expected).error()
    if empty:
        raise UserError(f"{bad.path} is empty, or holds no record. Expected {bad.expected}.")


def read_strictly(scan: Scanner[T], path: Path) -> Iterator[T]:
    """Yield a file's records, and raise an error at the end that lists any bad ones."""
    bad = BadRecords(path)
    yield from good_records(scan, bad)
    if bad.messages:
        raise bad.error()


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)  # a command reads its training files many times


def read_leniently(scan: Scanner[T], path: Path) -> Iterator[T]:
    """Yield a training file's good records, and warn of its bad ones. It is an error if most are bad."""
    bad = BadRecords(path)
    yield from good_records(scan, bad)
    if len(bad.messages) > bad.good_count:
        raise bad.error()
    if bad.messages:
        _warn_once(f"{path}: bad records that are left out: {len(bad.messages)}.\n{bad.listing(10)}")


def _decode(text: str | msgspec.Raw, shape: type[T], where: str, bad: BadRecords) -> Iterator[T]:
    """Yield the decoded value, or note why there is none."""
    try:
        decoded = msgspec.json.decode(text, type=shape, strict=False)  # so that 12.0 and "12" are whole numbers
    except msgspec.ValidationError as error:
        bad.messages.append(f"{where}: {error}.")
    except msgspec.DecodeError as error:
        byte = re.search(r" \(byte (\d+)\)", str(error))
        if byte and isinstance(text, str) and "\n" in text:
            where += ", line " + str(text.encode()[: int(byte[1])].count(b"\n") + 1)
        bad.messages.append(f"{where}: {error if byte else 'the JSON is cut off. Download or export it again'}.")
    except RecursionError:
        bad.messages.append(f"{where}: the JSON is nested too deeply.")
    else:
        yield decoded


def read_json(path: Path, shape: type[T], expected: str) -> T:
    """Read a JSON file as the type `shape`. `expected` describes the format to someone who gave the wrong file."""
    text, bad = read_text(path), BadRecords(path, expected=expected)
    if not text.strip():
        raise UserError(f"{path} is empty. Expected {expected}.")
    for value in _decode(text, shape, str(path), bad):
        return value
    raise bad.error()


def scan_list(items: Sequence[msgspec.Raw], shape: type[T], json_path: str, bad: BadRecords) -> Iterator[tuple[str, T]]:
    """Yield the JSON path and the value of each valid item of the list at `json_path`, such as `$.data`."""
    for index, item in enumerate(items):
        item_path = f"{json_path}[{index}]"
        for value in _decode(item, shape, f"{bad.path}, record {item_path}", bad):
            yield item_path, value


def scan_lines(shape: type[T], expected: str, bad: BadRecords) -> Iterator[T]:
    """Yield the valid records of a JSON Lines file one at a time, so that the file may be of any size."""
    bad.expected = expected
    for number, line in enumerate(read_lines(bad.path), start=1):
        if line.strip():
            yield from _decode(line, shape, f"{bad.path}, line {number}", bad)


def read_json_lines(path: Path, shape: type[T], expected: str) -> Iterator[T]:
    return read_strictly(lambda bad: scan_lines(shape, expected, bad), path)


def require_unique(path: Path, ids: Iterable[Id]) -> None:
    bad = BadRecords(path)
    list(bad.unique(ids, str))
    if bad.messages:
        raise bad.error()


def write_json_lines(path: Path, records: Iterable[object]) -> None:
    write_text(path, msgspec.json.Encoder().encode_lines(records).decode())
