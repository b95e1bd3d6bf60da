"""Validation questions on which two rows differ. Test is never shown, so that it decides nothing."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from legal_nlp.data.cases import Case
from legal_nlp.errors import UserError
from legal_nlp.papers.abilities import Draws
from legal_nlp.tables.predictions import Scored, checked_records
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.table import Table
from legal_nlp.training.saved import read_model
from legal_nlp.training.steps.store import Store

log = logging.getLogger(__name__)

PAIRS = 6
EACH_WAY = 4
PICTURED = 2  # of a pair's examples


class Side(NamedTuple):
    row: str
    case: Case
    score: float
    picture: str | None  # SVG


@dataclass(frozen=True)
class Comparison:
    rows: tuple[str, str]
    metric: str
    counts: tuple[int, int, int]  # the questions on which the first is better, the second is, and they tie
    examples: list[tuple[Side, Side]]

    @property
    def has_support(self) -> bool:
        cases = [side.case for sides in self.examples for side in sides]
        return any(said and said.support for case in cases for said in (case.reference, case.prediction))


class _Run(Scored):
    """A row's first seed."""

    def __init__(self, row: str, run: StoredRun, records: list[Any]) -> None:
        super().__init__(run, "validation", records)
        self.row = row

    @cached_property
    def _drawer(self) -> Any:
        """Only one of our classes, since a report runs no code that a saved model holds."""
        model = self.run.node("model")
        if not (model and model.is_ours and model.class_info.implements(Draws)):
            return None
        drawer = read_model(self.folder / "model", trust_code=self.run.trusted)  # a tagger that its own config named
        drawer.use_cache(Store(self.run.root.parent).cache)
        return drawer

    def side(self, name: str, pictured: bool) -> Side:
        record, case = self.cases[name]
        picture = self._drawer.picture(record) if pictured and self._drawer else None
        return Side(self.row, case, self.scores[name], picture)


def _compare(first: _Run, second: _Run, pictured: int) -> Comparison:
    asked = [name for name in first.scores if name in second.scores]
    gains = {name: first.scores[name] - second.scores[name] for name in asked}
    differing = [name for name in asked if first.cases[name][1].prediction != second.cases[name][1].prediction]
    differing.sort(key=lambda name: -gains[name])
    chosen = dict.fromkeys(name for ends in zip(differing[:EACH_WAY], differing[::-1], strict=False) for name in ends)
    wins, losses = sum(gain > 0 for gain in gains.values()), sum(gain < 0 for gain in gains.values())
    examples = [(first.side(name, i < pictured), second.side(name, i < pictured)) for i, name in enumerate(chosen)]
    return Comparison((first.row, second.row), first.metric, (wins, losses, len(gains) - wins - losses), examples)


@dataclass(frozen=True)
class Examples:
    comparisons: list[Comparison]
    confusions: list[Grid]


def _pairs(table: Table, runs: Mapping[str, _Run]) -> list[tuple[str, str]]:
    """The rows that the claims compare, and then neighbours."""
    claimed = [(claim.higher.row, claim.lower.row) for claim in table.claims]
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for first, second in [*claimed, *pairwise(runs)]:
        if first != second and {first, second} <= runs.keys() and runs[first].run.task is runs[second].run.task:
            pairs.setdefault(frozenset((first, second)), (first, second))
    return list(pairs.values())[:PAIRS]


def examples(table: Table, stored: Mapping[str, StoredRun], pictures: bool = True) -> Examples:
    """`stored` has the first seed of each row that is in the runs folder."""
    runs, records = {}, {}
    for row, run in stored.items():
        try:
            if (key := repr([run.node("data"), run.node("noise")])) not in records:
                records[key] = checked_records(run, "validation")
            runs[row] = _Run(row, run, records[key])
        except UserError as error:  # its data may be gone by the time that it is compared
            log.warning("The report shows no question of %s. %s", row, error)
    confusions = [grid for row, run in runs.items() if (grid := run.confusion(row))]
    compared = [_compare(runs[first], runs[second], PICTURED * pictures) for first, second in _pairs(table, runs)]
    return Examples(compared, confusions)
