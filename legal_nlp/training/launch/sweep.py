"""Launch a sweep's jobs in waves, so that a step which several jobs need is finished before any of them starts."""

import copy
import logging
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial

from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobReturn
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext
from omegaconf import DictConfig

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.training.config import compose_with_hydra, resolve
from legal_nlp.training.job import prepare_store, train
from legal_nlp.training.launch.hydra_internals import failed_job, job_outcome, make_launcher, multirun
from legal_nlp.training.launch.machine import PrecisionFinder, best_precision
from legal_nlp.training.parsing import parse
from legal_nlp.training.recipe import Precision, Recipe
from legal_nlp.training.steps.graph import ScheduledJob, Step, schedule
from legal_nlp.training.steps.plan import PlanSet, plan_all
from legal_nlp.training.steps.store import Store

log = logging.getLogger(__name__)

Waves = list[list[ScheduledJob]]
_QUIET = "hydra.hydra_logging.loggers.hydra.level=WARNING"  # or else it lists every override of every job
_PROBE_MINUTES = 10  # a short time limit lets Slurm fit the job in between others
_KILLED = ("TerminatedWorkerError", "UncompletedJobError")  # joblib's and submitit's, which are optional


@dataclass(frozen=True)
class Failure:
    """The reason that a job did not finish."""

    reason: str
    unavailable: bool = False  # it lacks data or a model that the user has to fetch

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        return cls(reason, isinstance(error, UnavailableError))


def _run_table_job(total: int, cfg: DictConfig) -> Failure | None:
    work = "a step that rows share" if cfg.only_step else f"{cfg.row}, seed {cfg.seed}"
    log.info("[%d/%d] %s", HydraConfig.get().job.num + 1, total, work)
    try:
        train(cfg)
    except Exception as error:  # one row's failure must not stop the others
        log.error("%s", error, exc_info=not isinstance(error, UserError))
        return Failure.of(error)
    return None


def _launch_wave(launcher: Launcher, jobs: Sequence[Sequence[str]], first: int) -> Sequence[JobReturn]:
    """Launch jobs together. A killed job ends the launcher's whole batch, so then each is launched again alone."""
    try:
        return launcher.launch(jobs, initial_job_idx=first)
    except Exception as error:
        if type(error).__name__ not in _KILLED:
            raise
        if len(jobs) > 1:
            log.error("A job was killed, so this wave's jobs go on one at a time.")
            return [_launch_wave(launcher, [job], first + number)[0] for number, job in enumerate(jobs)]
        log.error("%s", error)
        killed = UserError("The job was killed or cancelled. If it was for its memory or time, give it more.")
        return [failed_job(jobs[0], killed)]


def finished(step: Step) -> bool:
    return Store(step.recipe.runtime.runs).finished(step)


def _job_overrides(job: ScheduledJob, configs: Sequence[Sequence[str]], auto: Precision) -> list[str]:
    only_step = [f"only_step={job.only_step}"] if job.only_step else []
    return [*configs[job.index], *only_step, "force=false", f"auto_precision={auto}"]


def _launch_waves(
    launcher: Launcher, waves: Waves, configs: Sequence[Sequence[str]], auto: Precision, first: int = 0
) -> list[tuple[ScheduledJob, JobReturn]]:
    """Launch each wave in turn. A job is left out if a step that it waits for is not finished by then."""
    results: list[tuple[ScheduledJob, JobReturn]] = []
    for wave in waves:
        if ready := [job for job in wave if all(map(finished, job.waits_for))]:
            overrides = [_job_overrides(job, configs, auto) for job in ready]
            results += zip(ready, _launch_wave(launcher, overrides, first + len(results)), strict=True)
        if len(ready) < len(wave):
            log.error("%d jobs are not started, since a step that they need is not finished.", len(wave) - len(ready))
    return results


def launch(
    common: Sequence[str], waves: Waves, configs: Sequence[Sequence[str]], auto: Precision
) -> list[tuple[ScheduledJob, Failure]]:
    """Run a table's jobs with the launcher that the `common` overrides choose, and return those that failed.

    `configs` has each config's overrides, and `auto` is what `precision=auto` means in them.
    """
    with multirun([_QUIET, *common]) as (context, master):
        launcher = make_launcher(context, master, partial(_run_table_job, sum(map(len, waves))))
        outcomes = [(job, job_outcome(returned)) for job, returned in _launch_waves(launcher, waves, configs, auto)]
    return [
        (job, Failure.of(outcome) if isinstance(outcome, Exception) else outcome)
        for job, outcome in outcomes
        if outcome is not None
    ]


def _uses_slurm(launcher: DictConfig) -> bool:
    return "Slurm" in launcher._target_


def _report_precision(accelerator: str, cfg: DictConfig) -> Precision:
    return best_precision(accelerator)


def _ask_node(context: HydraContext, master: DictConfig, accelerator: str) -> Precision:
    """Return the best precision of a node with the resources that a sweep's jobs ask for, by running a job there."""
    log.info("A short job is asking a node for its precision. Give precision=bf16, fp16 or fp32 to do without it.")
    master = copy.deepcopy(master)
    master.hydra.launcher.timeout_min = _PROBE_MINUTES
    launcher = make_launcher(context, master, partial(_report_precision, accelerator))
    outcome = job_outcome(_launch_wave(launcher, [[]], 0)[0])
    if isinstance(outcome, Exception):
        raise UserError(f"The job that asks a node for its precision failed: {outcome}") from outcome
    return outcome


@cache
def _ask_node_once(overrides: tuple[str, ...], accelerator: str) -> Precision:
    with multirun([_QUIET, *overrides]) as (context, master):
        return _ask_node(context, master, accelerator)


def precision_finder(overrides: Sequence[str]) -> PrecisionFinder | None:
    """Return a function that asks a Slurm node for its precision, if these overrides choose a Slurm launcher."""
    if not any(override.startswith("hydra/launcher") for override in overrides):
        return None
    launching = tuple(override for override in overrides if override.lstrip("+").startswith(("hydra", "paths.runs=")))
    _, hydra_config = compose_with_hydra(launching)
    return partial(_ask_node_once, launching) if _uses_slurm(hydra_config.launcher) else None


def plan_sweep(recipes: Mapping[int, Recipe], find_precision: PrecisionFinder | None) -> PlanSet:
    """Plan a sweep's recipes, and do what `force` and `keep_runs` ask for once, before any job starts."""
    planned = plan_all(recipes, find_precision)
    forced = [prepare_store(plan) for plan in planned.plans.values()]
    return plan_all(recipes, find_precision) if any(forced) else planned


@dataclass(frozen=True)
class WaveLauncher:
    """A wrapper of Hydra's launcher that plans the jobs of `train -m` and launches them in waves."""

    launcher: Launcher
    context: HydraContext
    master: DictConfig

    @cached_property
    def _find_precision(self) -> PrecisionFinder | None:
        if not _uses_slurm(self.master.hydra.launcher):
            return None
        return cache(partial(_ask_node, self.context, self.master))

    def plan(self, job_overrides: Sequence[Sequence[str]]) -> PlanSet:
        recipes = {}
        for index, overrides in enumerate(job_overrides):
            cfg = self.context.config_loader.load_sweep_config(self.master, list(overrides))
            with suppress(UserError):  # the job reports it as its own failure
                recipes[index] = parse(resolve(cfg))
        return plan_sweep(recipes, self._find_precision)

    def run(
        self, job_overrides: Sequence[Sequence[str]], planned: PlanSet, first: int, skipped: Container[int] = ()
    ) -> list[JobReturn]:
        """Launch planned jobs. Finished ones run last, only to print their scores, unless they are `skipped`."""
        plans = planned.plans
        work = schedule(plans, finished)
        busy = {job.index for wave in work for job in wave if job.only_step is None}
        idle = {i: plans[i].steps if i in plans else [] for i in range(len(job_overrides)) if i not in busy}
        work.append([ScheduledJob(index, None, steps, steps) for index, steps in idle.items() if index not in skipped])
        return [result for _, result in _launch_waves(self.launcher, work, job_overrides, planned.precision, first)]

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        return self.run(job_overrides, self.plan(job_overrides), initial_job_idx)
