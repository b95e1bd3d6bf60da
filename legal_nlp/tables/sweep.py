"""A spec and a user's overrides as a sweep: one config for each row and seed."""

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
from legal_nlp.tables.folders import PLANNED
from legal_nlp.tables.spec import RowSpec, Spec, is_edited_copy
from legal_nlp.training.config import SEARCH_PATH, compose_cached, compose_launcher, parse_overrides, quote, resolve
from legal_nlp.training.launch.sweep import Failure, Waves, launch, plan_sweep, sends_to_gpus
from legal_nlp.training.parsing import parse, runtime_of
from legal_nlp.training.recipe import Recipe, Runtime
from legal_nlp.training.steps.graph import Plan, schedule
from legal_nlp.training.steps.names import beyond_logistics
from legal_nlp.training.steps.plan import PlanSet, plan_all
from legal_nlp.training.steps.store import Store


@dataclass(frozen=True)
class Job:
    row: RowSpec
    seed: int
    overrides: list[str]

    @cached_property
    def recipe(self) -> Recipe:
        """A row's seeds share one composition."""
        cfg = compose_cached([override for override in self.overrides if override != f"seed={self.seed}"])
        cfg.seed = self.seed
        return parse(resolve(cfg))


@dataclass(frozen=True)
class Sweep:
    launcher: list[str]  # the overrides that all jobs share, Hydra's own among them
    runtime: Runtime
    profile: str
    changes: list[str]  # those of the user's overrides that can change a figure, with no path
    seeds: list[int]
    jobs: list[Job]  # none for a row that does not run on this profile


def _lines(overrides: Sequence[Override]) -> list[str]:
    for override in overrides:
        if override.is_sweep_override():
            raise UserError(f"{override.input_line}: a table sweeps over its rows and seeds alone. Give one value.")
    return [str(override.input_line) for override in overrides]


def _seeds(override: Override) -> list[int]:
    given = list(override.sweep_iterator()) if override.is_discrete_sweep() else override.value()
    return sorted(set(typed("seed", given if isinstance(given, list) and given else [given], list[Seed])))


def _labels(table: str, row: RowSpec) -> list[str]:
    return [f"{key}=" + quote(text.replace("${", "\\${")) for key, text in {"table": table, "row": row.name}.items()]


def _profile(overrides: Sequence[Override]) -> str:
    return compose_cached(
        _lines([each for each in overrides if each.key_or_group in ("profile", SEARCH_PATH)])
    ).profile_name


def without_paths(override: str) -> str:
    """Tables get published."""
    return re.sub(r"(?<=[=,\[\'\"])(?:/|~/|[A-Za-z]:\\)[^,\]\'\"]*", lambda path: f"…/{Path(path[0]).name}", override)


def expand(name: str, spec: Spec, overrides: Sequence[str] = ()) -> Sweep:
    parsed = parse_overrides(overrides)
    given = [override for override in parsed if override.key_or_group != "seed"]
    profile = _profile([*parse_overrides(spec.overrides), *given])
    running = [row for row in spec.rows if row.profiles is None or profile in row.profiles]
    own = {row.name: parse_overrides([*row.overrides, *row.profile_overrides.get(profile, [])]) for row in running}
    varied = {override.key_or_group for each in own.values() for override in each}
    for override in given:
        if override.key_or_group == "name":
            raise UserError(
                f"{override.input_line}: a table names each row's model itself, as {name}/ROW. Leave it out."
            )
        if override.key_or_group in varied:
            raise UserError(
                f"{override.input_line}: the rows of {name} set {override.key_or_group} themselves. "
                "To change it, copy the table's spec and give its path."
            )
    tested = any(column.split == "test" for column in spec.columns.values())
    shared = [*parse_overrides([f"test={tested}", *spec.overrides, *spec.profile_overrides.get(profile, [])]), *given]
    config = resolve(compose_cached(_lines(shared)))
    chosen = [_seeds(override) for override in parsed if override.key_or_group == "seed"]
    seeds = chosen[-1] if chosen else sorted(set(spec.seeds.get(config["profile_name"], [config["seed"]])))
    task = _lines(
        [override for override in shared if not override.is_hydra_override() or override.key_or_group == SEARCH_PATH]
    )
    jobs = [
        Job(row, seed, [*task, *_lines(own[row.name]), f"seed={seed}", *_labels(name, row)])
        for row in running
        for seed in seeds
    ]
    changes = sorted(map(without_paths, beyond_logistics([str(each.input_line) for each in parsed])))
    changes += [f"(your own {name}.yaml)"] * is_edited_copy(name, spec)
    return Sweep(_lines(shared), runtime_of(config), profile, changes, seeds, jobs)


def check_metrics(spec: Spec, jobs: Sequence[Job]) -> None:
    metrics: dict[str, None] = {}
    for recipe in (job.recipe for job in jobs):
        model, task = recipe.model.class_info, recipe.paper.task
        measured = model.attributes.get("measure_names", ()) if model.implements(Measures) else ()
        metrics |= dict.fromkeys([*task.metrics, *task.partial_metrics, *measured, *[CONFIDENCE] * recipe.calibrate])
    for column in spec.columns.values() if jobs else ():
        if column.metric not in metrics:
            raise unknown("metric", column.metric, metrics)


def on_gpu_nodes(sweep: Sweep) -> bool:
    elsewhere = any(each.startswith("hydra/launcher") for each in sweep.launcher)
    return elsewhere and sends_to_gpus(compose_launcher(sweep.launcher))


def planned(spec: Spec, sweep: Sweep, dry: bool) -> tuple[PlanSet, list[Plan | Failure]]:
    """Each job's plan, or the data or model that it lacks."""
    check_metrics(spec, sweep.jobs)
    settled = (plan_all if dry else plan_sweep)(dict(enumerate(job.recipe for job in sweep.jobs)), on_gpu_nodes(sweep))
    for error in settled.errors.values():
        if not isinstance(error, UnavailableError):
            raise error
    return settled, [settled.plans.get(i) or Failure.of(settled.errors[i]) for i in range(len(sweep.jobs))]


def run(spec: Spec, sweep: Sweep, store: Store, folder: Path) -> list[Plan | Failure]:
    """Each job's finished plan, or why it is not finished."""
    settled, outcomes = planned(spec, sweep, dry=False)
    plans = settled.plans
    write_json(folder / PLANNED, sorted({step.name for steps in plans.values() for step in steps.steps}))
    owed = Waves(schedule(plans, store.finished), [job.overrides for job in sweep.jobs], settled)
    if not owed.jobs:
        return outcomes
    failures = launch(sweep.launcher, owed.jobs, owed.indices, owed.ready)
    # A job that was not launched shares the failure of the one that should have made its step.
    by_step = {step.name: failure for index, failure in failures.items() for step in owed.work[index].steps}
    otherwise = next(
        iter(failures.values()), Failure("The data or the code changed while the table ran. Run it again.")
    )
    for index, steps in plans.items():
        if unfinished := [step.name for step in steps.steps if not store.finished(step)]:
            outcomes[index] = next((by_step[name] for name in unfinished if name in by_step), otherwise)
    return outcomes
