"""Expand a table's spec into a job for each row and seed, plan those jobs, and run the ones that are not finished."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hydra.core.override_parser.types import Override

from legal_nlp.bounds import Seed, typed
from legal_nlp.errors import UnavailableError, UserError, unknown
from legal_nlp.files import write_json
from legal_nlp.metrics.confidence import CONFIDENCE
from legal_nlp.papers.abilities import Measures
from legal_nlp.tables.folders import PLANNED_STEPS
from legal_nlp.tables.spec import RowSpec, Spec, is_edited_copy
from legal_nlp.training.config import SEARCH_PATH, compose_cached, parse_overrides, quote, resolve
from legal_nlp.training.keys import result_overrides
from legal_nlp.training.launch.sweep import Failure, launch, plan_sweep, precision_finder
from legal_nlp.training.parsing import parse, runtime_of
from legal_nlp.training.recipe import Recipe, Runtime
from legal_nlp.training.steps.graph import Plan, schedule
from legal_nlp.training.steps.plan import PlanSet, plan_all
from legal_nlp.training.steps.store import Store

# The keys of a table that say how to make a model. They are not given to a row that is read from a file.
_MODEL_KEYS = (
    "baseline",
    "model",
    "datamodule",
    "pretraining",
    "teacher",
    "augmentation",
    "first_stage",
    "calibrate",
    "ensemble",
)


@dataclass(frozen=True)
class RowJob:
    """One seed of one row."""

    row: RowSpec
    seed: int
    overrides: list[str]

    @cached_property
    def recipe(self) -> Recipe:
        # The seed is set afterwards, so that a row's seeds share one cached composition.
        cfg = compose_cached([override for override in self.overrides if override != f"seed={self.seed}"])
        cfg.seed = self.seed
        return parse(resolve(cfg))


@dataclass(frozen=True)
class TableSweep:
    shared_overrides: list[str]  # those of every job, and Hydra's own
    runtime: Runtime
    profile: str
    changes: list[str]  # the user's overrides that can change a score, with their paths shortened
    seeds: list[int]
    jobs: list[RowJob]  # none for a row that does not run on this profile

    @property
    def first_seed_jobs(self) -> list[RowJob]:
        return [job for job in self.jobs if job.seed == self.seeds_of(job.row)[0]]

    def seeds_of(self, row: RowSpec) -> list[int]:
        """Return a row's seeds. The files of a row of predictions are numbered from 0."""
        return list(range(len(row.files))) or self.seeds


def _as_typed(overrides: Sequence[Override]) -> list[str]:
    for override in overrides:
        if override.is_sweep_override():
            raise UserError(f"{override.input_line}: a table sweeps over its rows and seeds alone. Give one value.")
    return [str(override.input_line) for override in overrides]


def _seeds(override: Override) -> list[int]:
    value = list(override.sweep_iterator()) if override.is_discrete_sweep() else override.value()
    return sorted(set(typed("seed", value if isinstance(value, list) and value else [value], list[Seed])))


def _literal(key: str, text: str) -> str:
    return f"{key}=" + quote(text.replace("${", "\\${"))


def file_overrides(file: str) -> list[str]:
    """Return the overrides that score a file of predictions."""
    return ["baseline=predictions", _literal("model.file", file)]


def _row_jobs(
    table: str, row: RowSpec, shared: Sequence[Override], own: Sequence[Override], seeds: list[int]
) -> list[RowJob]:
    labels = [_literal("table", table), _literal("row", row.name)]
    if not row.files:
        return [RowJob(row, seed, [*_as_typed([*shared, *own]), f"seed={seed}", *labels]) for seed in seeds]
    for override in own:
        if override.key_or_group in ("baseline", "model", "model.file"):
            raise UserError(f"The row {row.name} has `predictions`, so leave out {override.input_line}.")
    kept = _as_typed([override for override in shared if override.key_or_group.split(".")[0] not in _MODEL_KEYS])
    return [
        RowJob(row, number, [*kept, *file_overrides(file), *_as_typed(own), f"seed={number}", *labels])
        for number, file in enumerate(row.files)
    ]


def without_paths(override: str) -> str:
    """Shorten each absolute path in an override to its last part, and drop each URL, since tables get published."""
    override = re.sub(r"https?://[^\s,'\"]*", "…", override)
    return re.sub(r"(?<=[=,\[\'\"])(?:/|~/|[A-Za-z]:\\)[^,\]\'\"]*", lambda path: f"…/{Path(path[0]).name}", override)


def _refuse_clashes(name: str, given: Sequence[Override], row_keys: set[str]) -> None:
    for override in given:
        key = override.key_or_group
        if key == "name":
            raise UserError(
                f"{override.input_line}: a table names each row's model itself, as {name}/ROW. Leave it out."
            )
        if key in row_keys:
            raise UserError(
                f"{override.input_line}: the rows of {name} set {key} themselves. "
                "To change it, copy the table's spec and give its path."
            )


def expand(name: str, spec: Spec, overrides: Sequence[str] = ()) -> TableSweep:
    """Return a spec's jobs, under the user's overrides."""
    parsed = parse_overrides(overrides)
    given = [override for override in parsed if override.key_or_group != "seed"]
    choosing = [o for o in [*parse_overrides(spec.overrides), *given] if o.key_or_group in ("profile", SEARCH_PATH)]
    profile = compose_cached(_as_typed(choosing)).profile_name

    rows = [row for row in spec.rows if row.profiles is None or profile in row.profiles]
    by_row = {row.name: parse_overrides([*row.overrides, *row.profile_overrides.get(profile, [])]) for row in rows}
    _refuse_clashes(name, given, {override.key_or_group for own in by_row.values() for override in own})

    shows_test = any("test" in column.scored_splits for column in spec.columns.values())
    shared = parse_overrides([f"test={shows_test}", *spec.overrides, *spec.profile_overrides.get(profile, [])]) + given
    config = resolve(compose_cached(_as_typed(shared)))
    given_seeds = [_seeds(override) for override in parsed if override.key_or_group == "seed"]
    seeds = given_seeds[-1] if given_seeds else sorted(set(spec.seeds.get(profile, [config["seed"]])))
    for_jobs = [o for o in shared if not o.is_hydra_override() or o.key_or_group == SEARCH_PATH]
    jobs = [job for row in rows for job in _row_jobs(name, row, for_jobs, by_row[row.name], seeds)]
    changes = sorted(map(without_paths, result_overrides([str(override.input_line) for override in parsed])))
    if is_edited_copy(name, spec):
        changes.append(f"(your own {name}.yaml)")
    return TableSweep(_as_typed(shared), runtime_of(config), profile, changes, seeds, jobs)


def check_metrics(spec: Spec, jobs: Sequence[RowJob]) -> None:
    """Refuse a column whose metric none of the jobs reports."""
    metrics: list[str] = []
    for recipe in (job.recipe for job in jobs):
        model, task = recipe.model.class_info, recipe.paper.task
        metrics += [*task.metrics, *task.partial_metrics]
        if model.implements(Measures):
            metrics += model.attributes.get("measure_names", ())
        if recipe.calibrate:
            metrics.append(CONFIDENCE)
    for column in spec.columns.values():
        if jobs and column.metric not in metrics:
            raise unknown("metric", column.metric, dict.fromkeys(metrics))


def plan_jobs(spec: Spec, sweep: TableSweep, dry_run: bool) -> tuple[PlanSet, list[Plan | Failure]]:
    """Return the jobs' plans, and for each job either its plan or the data or model that it lacks."""
    check_metrics(spec, sweep.jobs)
    recipes = dict(enumerate(job.recipe for job in sweep.jobs))
    planned = plan_all(recipes) if dry_run else plan_sweep(recipes, precision_finder(sweep.shared_overrides))
    for error in planned.errors.values():
        if not isinstance(error, UnavailableError):
            raise error
    for row in spec.rows:
        fits = [plan.fit.name for index, plan in planned.plans.items() if sweep.jobs[index].row is row]
        if row.files and len(set(fits)) < len(fits):
            raise UserError(f"Two files of the row {row.name} are the same, and are no two seeds. List each once.")
    return planned, [planned.plans.get(index) or Failure.of(planned.errors[index]) for index in recipes]


def run_jobs(spec: Spec, sweep: TableSweep, folder: Path) -> list[Plan | Failure]:
    """Run the unfinished steps. Return each job's finished plan, or the reason that it did not finish."""
    store = Store(sweep.runtime.runs)
    planned, outcomes = plan_jobs(spec, sweep, dry_run=False)
    write_json(folder / PLANNED_STEPS, sorted({step.name for plan in planned.plans.values() for step in plan.steps}))
    if not (waves := schedule(planned.plans, store.finished)):
        return outcomes
    failures = launch(sweep.shared_overrides, waves, [job.overrides for job in sweep.jobs], planned.precision)
    # A job that was not launched shares the failure of the one that should have run its step.
    by_step = {step.name: failure for job, failure in failures for step in job.steps}
    default = failures[0][1] if failures else Failure("The data or the code changed while the table ran. Run it again.")
    for index, plan in planned.plans.items():
        if unfinished := [step.name for step in plan.steps if not store.finished(step)]:
            outcomes[index] = next((by_step[name] for name in unfinished if name in by_step), default)
    return outcomes
