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
from legal_nlp.training.launch.sweep import Failure, Waves, launch, plan_sweep, precision_finder
from legal_nlp.training.parsing import parse, runtime_of
from legal_nlp.training.recipe import Recipe, Runtime
from legal_nlp.training.steps.graph import Plan, schedule
from legal_nlp.training.steps.plan import PlanSet, plan_all
from legal_nlp.training.steps.store import Store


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
        return [job for job in self.jobs if job.seed == self.seeds[0]]


def _as_typed(overrides: Sequence[Override]) -> list[str]:
    for override in overrides:
        if override.is_sweep_override():
            raise UserError(f"{override.input_line}: a table sweeps over its rows and seeds alone. Give one value.")
    return [str(override.input_line) for override in overrides]


def _seeds(override: Override) -> list[int]:
    value = list(override.sweep_iterator()) if override.is_discrete_sweep() else override.value()
    return sorted(set(typed("seed", value if isinstance(value, list) and value else [value], list[Seed])))


def _label_overrides(table: str, row: RowSpec) -> list[str]:
    return [f"{key}=" + quote(text.replace("${", "\\${")) for key, text in {"table": table, "row": row.name}.items()]


def without_paths(override: str) -> str:
    """Shorten each absolute path in an override to its last part, since tables get published."""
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

    shows_test = any(column.split == "test" for column in spec.columns.values())
    shared = parse_overrides([f"test={shows_test}", *spec.overrides, *spec.profile_overrides.get(profile, [])]) + given
    config = resolve(compose_cached(_as_typed(shared)))
    given_seeds = [_seeds(override) for override in parsed if override.key_or_group == "seed"]
    seeds = given_seeds[-1] if given_seeds else sorted(set(spec.seeds.get(profile, [config["seed"]])))
    for_jobs = _as_typed([o for o in shared if not o.is_hydra_override() or o.key_or_group == SEARCH_PATH])
    jobs = [
        RowJob(row, seed, [*for_jobs, *_as_typed(by_row[row.name]), f"seed={seed}", *_label_overrides(name, row)])
        for row in rows
        for seed in seeds
    ]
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
    return planned, [planned.plans.get(index) or Failure.of(planned.errors[index]) for index in recipes]


def run_jobs(spec: Spec, sweep: TableSweep, folder: Path) -> list[Plan | Failure]:
    """Run the unfinished steps. Return each job's finished plan, or the reason that it did not finish."""
    store = Store(sweep.runtime.runs)
    planned, outcomes = plan_jobs(spec, sweep, dry_run=False)
    write_json(folder / PLANNED_STEPS, sorted({step.name for plan in planned.plans.values() for step in plan.steps}))
    waves = Waves(schedule(planned.plans, store.finished), [job.overrides for job in sweep.jobs], planned)
    if not waves.jobs:
        return outcomes
    failures = launch(sweep.shared_overrides, waves.jobs, waves.indices, waves.ready)
    # A job that was not launched shares the failure of the one that should have run its step.
    by_step = {step.name: failure for index, failure in failures.items() for step in waves.work[index].steps}
    default = next(iter(failures.values()), Failure("The data or the code changed while the table ran. Run it again."))
    for index, plan in planned.plans.items():
        if unfinished := [step.name for step in plan.steps if not store.finished(step)]:
            outcomes[index] = next((by_step[name] for name in unfinished if name in by_step), default)
    return outcomes
