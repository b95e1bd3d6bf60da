"""A file's bad records, gathered so that a user can mend them all at once."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar

from legal_nlp.errors import UserError

log = logging.getLogger(__name__)

Record = TypeVar("Record")
MOST_LISTED = 100


@dataclass
class Problems:
    path: Path
    found: list[str] = field(default_factory=list)  # each with its place and its mend
    expected: str = ""  # describes the format to someone who gave the wrong file
    good: int = 0  # the records with an id of their own, and a label if one is needed

    def listed(self, most: int = MOST_LISTED) -> str:
        more = [f"... and {len(self.found) - most} more, which `legal-nlp data check` lists."] * (
            len(self.found) > most
        )
        return "\n".join([*self.found[:most], *more])

    def refusal(self, most: int = MOST_LISTED) -> UserError:
        count = [f"{self.path} has {len(self.found)} bad records."] * (len(self.found) > 1)
        advice = [f"Expected {self.expected}. Mend the file, or check that it is the right one."] * bool(self.expected)
        return UserError("\n".join([*count, self.listed(most), *advice]))

    def unique(self, records: Iterable[Record], id_of: Callable[[Record], object]) -> Iterator[Record]:
        """The first record of each id."""
        counts: Counter[str] = Counter()
        for record in records:
            counts[name := str(id_of(record))] += 1
            if counts[name] == 1:
                self.good += 1
                yield record
        mend = "Give each record its own id."
        self.found += [f"{self.path}: the id {name!r} occurs {n} times. {mend}" for name, n in counts.items() if n > 1]

    def unlabelled(self, name: object) -> None:
        self.good -= 1
        self.found.append(f"{self.path}: record {str(name)!r} has no reference answer. Use a labelled file.")


Sifter = Callable[[Path, Problems], Iterable[Record]]  # gives a file's good records, and notes its bad ones


def sifted(sift: Sifter[Record], problems: Problems) -> Iterator[Record]:
    """A file with no good record is of another kind, and its first problem says enough."""
    empty = True
    for record in sift(problems.path, problems):
        empty = False
        yield record
    if empty and problems.found:
        raise Problems(problems.path, problems.found[:1], problems.expected).refusal()
    if empty:
        raise UserError(f"{problems.path} is empty, or holds no record. Expected {problems.expected}.")


def strictly(sift: Sifter[Record], path: Path) -> Iterator[Record]:
    """For a file that is predicted or scored against: all of it, or an error that lists its bad records."""
    yield from sifted(sift, problems := Problems(path))
    if problems.found:
        raise problems.refusal()


@cache
def _warn_once(message: str) -> None:
    """A command reads its training files many times."""
    log.warning("%s", message)


def leniently(sift: Sifter[Record], path: Path) -> Iterator[Record]:
    """For an official training set: its good records, and a report of the others, if they are the fewer."""
    yield from sifted(sift, problems := Problems(path))
    if len(problems.found) > problems.good:
        raise problems.refusal()
    if problems.found:
        _warn_once(f"{path}: bad records that are left out: {len(problems.found)}.\n{problems.listed(10)}")
