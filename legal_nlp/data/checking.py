"""`legal-nlp data check`: what a file holds, how its labels were understood, and all of its bad records."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from legal_nlp.data.problems import Problems, sifted
from legal_nlp.data.simple import LabelledRow, Needs, is_simple, sift_simple
from legal_nlp.data.task import RECORDS_AT_ONCE, Task

SHORT = 12  # characters of a label that are shown


class Reading(NamedTuple):
    """Labels that were understood in one way."""

    written: str  # an example, where they are quotations
    understood: str
    rows: int
    first: str  # the row of the first


@dataclass(frozen=True)
class Checked:
    counts: dict[str, int]
    problems: list[str] = field(default_factory=list)
    labels: list[Reading] | None = None  # of a file in the simple format


def _how(row: LabelledRow, needs: Needs) -> str:
    if needs == "summary":
        return "a summary"
    if row.kind == "unanswerable":
        return "no answer"
    if row.kind != "span":
        return row.kind if needs == "span" or row.support else f"{row.kind}; not taught, as it has no support"
    if row.place is None:
        return "an answer in its own words"
    if row.span != row.written.strip():
        return "a quotation, found by its value"
    return "a quotation" if row.text.find(row.span) == row.place.start else "a quotation, at a later occurrence"


def _readings(rows: Iterable[LabelledRow], needs: Needs) -> Iterator[Reading]:
    alike: dict[tuple[str, str], list[LabelledRow]] = {}
    for row in rows:
        alike.setdefault((_how(row, needs), "" if row.kind == "span" else row.written.strip()), []).append(row)
    for (how, _), (first, *others) in sorted(alike.items(), key=lambda each: each[0]):
        written = first.written.strip()
        yield Reading(written[:SHORT] + "…" * (len(written) > SHORT), how, 1 + len(others), first.id)


def check(task: Task[Any, Any], path: Path) -> Checked:
    """Of whatever `own_data` or `predict` takes. The counts are of the good records."""
    problems = Problems(path)
    if task.from_simple and is_simple(path):
        if task.simple is None:
            return Checked(task.count(task.from_simple(path)))
        rows = sift_simple(path, task.simple.needs, problems)
        return Checked(task.count(task.simple.records(rows)), problems.found, list(_readings(rows, task.simple.needs)))
    if task.sift is None:
        return Checked(task.check_file(path))
    records, totals = sifted(task.sift, problems), Counter[str]()
    while part := list(islice(records, RECORDS_AT_ONCE if task.stream else None)):
        totals.update(task.count(part))
    return Checked(dict(totals), problems.found)
