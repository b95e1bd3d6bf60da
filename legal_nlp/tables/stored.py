"""One config's finished steps, as the runs folder has them. Reading them needs no plan, and so no data or code."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import yaml
from msgspec import Struct, structs

from legal_nlp.data.parsing import read_json
from legal_nlp.data.task import Split, Task
from legal_nlp.errors import UserError
from legal_nlp.files import read_text
from legal_nlp.format1 import with_current_paths
from legal_nlp.metrics.scores import Scores
from legal_nlp.papers import find_paper, papers
from legal_nlp.source.modules import is_ours
from legal_nlp.training.recipe import ObjectConfig
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.identity import step_name
from legal_nlp.training.steps.names import model_folder
from legal_nlp.training.steps.store import EPOCHS, STORED_FILE, is_finished, read_identity

_SPLITS: tuple[Split, ...] = ("validation", "test")


def _is_our_class(target: str) -> bool:
    return is_ours(target) and target.rpartition(".")[2][:1].isupper()


def _with_inputs(steps: Path, names: Iterable[str]) -> list[str]:
    """Upstream first."""
    found: list[str] = []
    for name in names:
        values = (value for value in read_identity(steps / name).values() if isinstance(value, str))
        found += [*_with_inputs(steps, (v for v in values if v.count("-") > 1 and (steps / v).is_dir())), name]
    return list(dict.fromkeys(found))


@dataclass(frozen=True)
class StoredRun:
    root: Path  # the runs folder's steps/
    config: dict[str, Any]
    scoring: dict[Split, str]
    steps: list[str]  # all that it stands on too, upstream first
    trusted: bool = True  # to run code that its saved model names

    @classmethod
    def of(cls, plan: Plan) -> Self:
        scoring, recipe = {split: step.name for split, step in plan.evaluations.items()}, plan.fit.recipe
        return cls(recipe.runtime.runs / "steps", recipe.config, scoring, [step.name for step in plan.steps])

    @classmethod
    def at(cls, folder: Path) -> Self:
        """The run of which that folder is a scoring step."""
        identity, root = read_identity(folder), folder.parent
        names = {s: step_name(identity | {"kind": s}) for s in _SPLITS if identity.get("kind") in _SPLITS}
        scoring = {split: name for split, name in names.items() if is_finished(root / name)}
        if "validation" not in scoring:
            raise UserError(
                f"{folder} is no run with scores. Give a model's name, or the folder that `legal-nlp train` prints."
            )
        config = with_current_paths(yaml.safe_load(read_text(root / scoring["validation"] / "config.yaml")))
        return cls(root, config, scoring, _with_inputs(root, scoring.values()))

    @classmethod
    def find(cls, given: str | Path, runs: Path) -> Self:
        """By its model's name or folder. One from outside `runs` may be anyone's, so it must name no code to run."""
        run = cls.at(model_folder(given, runs).resolve().parent)
        if run.root != (runs / "steps").resolve():
            nodes = filter(None, map(run.node, ("data", "noise", "encoder")))
            named = [target for node in nodes for target in node.targets if not _is_our_class(target)]
            if named := named + [run.config["paper"]] * (run.config["paper"] not in papers()):
                raise UserError(
                    f"Reading {given} would run code that it names: {', '.join(named)}. If you trust it, set "
                    "LEGAL_NLP_RUNS to the runs folder that it lies in."
                )
            run = replace(run, trusted=False)
        return run

    def identity(self, step: str) -> dict[str, Any]:
        return read_identity(self.root / step)

    def read(self, step: str, file: str, shape: Any = dict[str, Any]) -> Any:
        return read_json(self.root / step / file, shape, STORED_FILE)

    def scores(self, split: Split) -> Scores:
        return self.read(self.scoring[split], "scores.json", Scores)

    @cached_property
    def own(self) -> list[str]:
        """The steps that other seeds do not share: its fit or an ensemble's fits, and all after them."""
        own = list(self.scoring.values())
        for name in own:  # it grows
            inputs = self.identity(name).items()
            own += [v for role, v in inputs if (role == "fit" or role.startswith("member_")) and v not in own]
        return [name for name in self.steps if name in own]

    @property
    def fit(self) -> str:
        """Of an ensemble, the first member's."""
        return self.own[0]

    @property
    def task(self) -> Task[Any, Any]:
        return find_paper(self.config["paper"]).task

    def node(self, key: str) -> ObjectConfig | None:
        return ObjectConfig.of(key, self.config[key]) if self.config.get(key) else None

    def records(self, split: Split) -> list[Any]:
        """As they were scored."""
        records, noise = ObjectConfig.of("data", self.config["data"]).build().split(split), self.node("noise")
        return noise.build().apply(records) if noise else records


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
