"""Validation questions on which two rows differ. Test is never shown, so that it decides nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from legal_nlp.data.cases import Case
from legal_nlp.papers.abilities import Draws
from legal_nlp.tables.table import Table
from legal_nlp.training.saved import read_model
from legal_nlp.training.steps.graph import Plan, Step
from legal_nlp.training.steps.store import Store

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


class _Run:
    """A row's first seed."""

    def __init__(self, row: str, step: Step, records: list[Any], store: Store) -> None:
        self.row, self.recipe, self.folder, task = row, step.recipe, store.folder(step), step.recipe.paper.task
        self.metric, self.cache = task.metrics[-1], store.cache
        predictions = task.read_predictions(self.folder / "predictions.json")
        self.cases = {c.id: (r, c) for r in records for c in task.cases(r, predictions)} if task.cases else {}
        items = store.scores(step).items
        self.scores = {i.id: i.values[self.metric] for i in items if i.id in self.cases and self.metric in i.values}

    @cached_property
    def _model(self) -> Any:
        model = read_model(self.folder / "model", trust_code=True)  # it is of this table's own config
        model.use_cache(self.cache)
        return model

    def side(self, name: str, pictured: bool) -> Side:
        (record, case), picture = self.cases[name], None
        if pictured and self.recipe.model.outline.implements(Draws):
            picture = self._model.picture(record)
        return Side(self.row, case, self.scores[name], picture)


def _compare(first: _Run, second: _Run) -> Comparison:
    asked = [name for name in first.scores if name in second.scores]
    gains = {name: first.scores[name] - second.scores[name] for name in asked}
    differing = [name for name in asked if first.cases[name][1].prediction != second.cases[name][1].prediction]
    differing.sort(key=lambda name: -gains[name])
    chosen = dict.fromkeys(name for ends in zip(differing[:EACH_WAY], differing[::-1], strict=False) for name in ends)
    wins, losses = sum(gain > 0 for gain in gains.values()), sum(gain < 0 for gain in gains.values())
    examples = [(first.side(name, i < PICTURED), second.side(name, i < PICTURED)) for i, name in enumerate(chosen)]
    return Comparison((first.row, second.row), first.metric, (wins, losses, len(gains) - wins - losses), examples)


def comparisons(table: Table, plans: Mapping[str, Plan], store: Store) -> list[Comparison]:
    """Of the rows that the claims compare, and then of neighbours. `plans` has each finished row's first seed."""
    claimed = [(claim.higher.row, claim.lower.row) for claim in table.claims]
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for first, second in [*claimed, *pairwise(plans)]:
        if first != second and {first, second} <= plans.keys():
            ours, theirs = (plans[row].evaluations["validation"].identity["paper"] for row in (first, second))
            if ours == theirs:
                pairs.setdefault(frozenset((first, second)), (first, second))
    chosen, runs, records = list(pairs.values())[:PAIRS], {}, {}
    for row in dict.fromkeys(row for pair in chosen for row in pair):
        step = plans[row].evaluations["validation"]
        if (key := repr([step.recipe.data, step.recipe.noise])) not in records:
            records[key] = step.recipe.scored_records("validation")
        runs[row] = _Run(row, step, records[key], store)
    return [_compare(runs[first], runs[second]) for first, second in chosen]
