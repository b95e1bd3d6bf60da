"""`legal-nlp data check`: what a file holds, how its labels were understood, and all of its bad records."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from legal_nlp.data.parsing import BadRecords, good_records
from legal_nlp.data.simple import LabelledRow, LabelType, is_simple, scan_simple
from legal_nlp.data.task import RECORDS_AT_ONCE, Task

SHOWN_CHARACTERS = 12  # of a label


class LabelGroup(NamedTuple):
    """Labels that were understood in the same way."""

    written: str  # the label, or an example if they are quotations
    understood: str
    rows: int
    first: str  # the id of the first row


@dataclass(frozen=True)
class CheckResult:
    counts: dict[str, int]  # of the good records
    problems: list[str] = field(default_factory=list)
    labels: list[LabelGroup] | None = None  # only for a file in the simple format


def _interpretation(row: LabelledRow, needs: LabelType) -> str:
    if needs == "summary":
        return "a summary"
    if row.kind == "unanswerable":
        return "no answer"
    if row.kind != "span":
        return row.kind if needs == "span" or row.support else f"{row.kind}; not trained on, as it has no support"
    if row.offsets is None:
        return "an answer in its own words"
    if row.further:
        return "a list of quotations"
    if row.span != row.written.strip():
        return "a quotation, found by its value"
    return "a quotation" if row.text.find(row.span) == row.offsets.start else "a quotation, at a later occurrence"


def _label_groups(rows: Iterable[LabelledRow], needs: LabelType) -> Iterator[LabelGroup]:
    groups: dict[tuple[str, str], list[LabelledRow]] = {}
    for row in rows:
        label = "" if row.kind == "span" else row.written.strip()
        groups.setdefault((_interpretation(row, needs), label), []).append(row)
    for interpretation, label in sorted(groups):
        group = groups[interpretation, label]
        written = group[0].written.strip()
        if len(written) > SHOWN_CHARACTERS:
            written = written[:SHOWN_CHARACTERS] + "…"
        yield LabelGroup(written, interpretation, len(group), group[0].id)


def check(task: Task[Any, Any], path: Path) -> CheckResult:
    """Check a file in any format that `own_data` or `predict` takes."""
    bad = BadRecords(path)
    if task.from_simple and is_simple(path):
        if task.simple is None:
            return CheckResult(task.count(task.from_simple(path)))
        rows = scan_simple(task.simple.needs, bad)
        labels = list(_label_groups(rows, task.simple.needs))
        return CheckResult(task.count(task.simple.records(rows)), bad.messages, labels)
    if task.scan is None:
        return CheckResult(task.check_file(path))
    records, totals = good_records(task.scan, bad), Counter[str]()
    while part := list(islice(records, RECORDS_AT_ONCE if task.stream else None)):
        totals.update(task.count(part))
    return CheckResult(dict(totals), bad.messages)
