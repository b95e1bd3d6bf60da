"""Choose the validation questions on which two rows differ. Test questions are never shown, so they decide nothing."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from legal_nlp.data.task import Case
from legal_nlp.errors import UserError
from legal_nlp.papers.abilities import Draws
from legal_nlp.tables.predictions import RunPredictions
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.table import Table
from legal_nlp.training.saved import read_model

log = logging.getLogger(__name__)

MAX_PAIRS = 6
EXAMPLES_EACH_WAY = 4


class Example(NamedTuple):
    """One row's prediction for one question."""

    row: str
    case: Case
    score: float
    picture: str | None  # SVG


@dataclass(frozen=True)
class Comparison:
    rows: tuple[str, str]
    metric: str
    counts: tuple[int, int, int]  # the questions on which the first row is better, the second is, and they tie
    examples: list[tuple[Example, Example]]

    @property
    def has_support(self) -> bool:
        cases = [example.case for pair in self.examples for example in pair]
        return any(answer and answer.support for case in cases for answer in (case.reference, case.prediction))


class RowPredictions(RunPredictions):
    """The validation predictions of a row's first seed."""

    def __init__(self, row: str, run: StoredRun, records: list[Any]) -> None:
        super().__init__(run, "validation", records)
        self.row = row

    @cached_property
    def _drawing_model(self) -> Any:
        """Load the model if it can draw a question. It must be one of ours, since a report runs no saved code."""
        config = self.run.object_config("model")
        if not (config and config.is_ours and config.class_info.implements(Draws)):
            return None
        model = read_model(self.folder / "model", trust_code=self.run.trusted)  # for a tagger that its config named
        model.use_cache(self.run.cache)
        return model

    def example(self, question: str, with_picture: bool) -> Example:
        model = self._drawing_model if with_picture else None
        picture = model.picture(self.records[question]) if model else None
        return Example(self.row, self.cases[question], self.scores[question], picture)


def read_predictions(first_seeds: Mapping[str, StoredRun]) -> dict[str, RowPredictions]:
    """Return the predictions of each row whose data can still be read."""
    predictions, records = {}, {}
    for row, run in first_seeds.items():
        if not run.scores("validation").metrics:  # a file of predictions for the test split alone
            continue
        key = repr([run.identity(run.fit)["data"], run.object_config("noise")])
        try:
            if key not in records:
                records[key] = run.records("validation")
            predictions[row] = RowPredictions(row, run, records[key])
        except UserError as error:
            log.warning("The report shows no question of %s. %s", row, error)
    return predictions


def _compare(first: RowPredictions, second: RowPredictions, pictures: int) -> Comparison:
    gains = {name: score - second.scores[name] for name, score in first.scores.items() if name in second.scores}
    differing = [name for name in gains if first.cases[name].prediction != second.cases[name].prediction]
    differing.sort(key=lambda name: -gains[name])
    extremes = zip(differing[:EXAMPLES_EACH_WAY], reversed(differing), strict=False)
    chosen = dict.fromkeys(name for pair in extremes for name in pair)
    examples = [
        (first.example(name, i < pictures), second.example(name, i < pictures)) for i, name in enumerate(chosen)
    ]
    wins, losses = sum(gain > 0 for gain in gains.values()), sum(gain < 0 for gain in gains.values())
    return Comparison((first.row, second.row), first.metric, (wins, losses, len(gains) - wins - losses), examples)


def compare_rows(table: Table, rows: Mapping[str, RowPredictions], pictures: int = 0) -> list[Comparison]:
    """Compare the pairs of rows in the claims, then neighbours. Each pair's first `pictures` examples are drawn."""
    claimed = [(claim.higher.row, claim.lower.row) for claim in table.claims]
    pairs: dict[frozenset[str], tuple[RowPredictions, RowPredictions]] = {}
    for first, second in [*claimed, *pairwise(rows)]:
        if first != second and {first, second} <= rows.keys() and rows[first].run.same_questions(rows[second].run):
            pairs.setdefault(frozenset((first, second)), (rows[first], rows[second]))
    return [_compare(first, second, pictures) for first, second in list(pairs.values())[:MAX_PAIRS]]
