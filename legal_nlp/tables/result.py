"""All that a table needs of one row's seed. It has ids and numbers and no text, so it can be committed."""

from msgspec import Struct, structs

from legal_nlp.data.task import Split
from legal_nlp.metrics.scores import Scores
from legal_nlp.tables.stored import StoredRun
from legal_nlp.training.steps.store import EPOCHS


class Spent(Struct, frozen=True, omit_defaults=True):
    """The part of a step's provenance.json that tables show."""

    seconds: float
    peak_memory_gb: float
    hardware: str
    precision: str
    threads: int
    commit: str | None = None
    peak_gpu_gb: float | None = None


class Result(Struct, frozen=True):
    scores: dict[Split, Scores]
    epochs: dict[int, Scores]  # on validation, if they were asked for
    scoring: dict[Split, str]  # the steps that gave `scores`
    own: list[str]  # the steps that other seeds do not share
    spent: dict[str, Spent]  # by step, upstream first
    generated: dict[str, float]  # what the steps that made its data report
    trained: bool  # else it is a rule, which any seed leaves the same

    @property
    def precisions(self) -> set[str]:
        """Those that bear on its scores. A rule scores the same in any."""
        return {step.precision for step in self.spent.values() if self.trained}


def _numbered(scores: Scores) -> Scores:
    """A data set may know a document by its title."""
    numbers: dict[str, str] = {}
    items = [structs.replace(i, document=numbers.setdefault(i.document, str(len(numbers)))) for i in scores.items]
    return structs.replace(scores, items=items)


def result_of(run: StoredRun, epochs: bool = False) -> Result:
    identities = {name: run.identity(name) for name in run.steps}
    single = sum(identities[name]["kind"] == "fit" for name in run.own) == 1
    kept = epochs and single and (run.root / run.fit / EPOCHS).exists()
    made = [run.read(name, "metrics.json") for name, identity in identities.items() if identity["kind"] == "data"]
    return Result(
        scores={split: _numbered(run.scores(split)) for split in run.scoring},
        epochs={n: _numbered(s) for n, s in run.read(run.fit, EPOCHS, dict[int, Scores]).items()} if kept else {},
        scoring=run.scoring,
        own=run.own,
        spent={name: run.read(name, "provenance.json", Spent) for name in run.steps},
        generated={name: figure for metrics in made for name, figure in metrics.items()},
        trained=any("seed" in identity for identity in identities.values()),
    )
