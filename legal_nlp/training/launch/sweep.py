"""Handing jobs to Hydra's launcher, wave by wave."""

import logging
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobReturn
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext
from omegaconf import DictConfig

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.training.config import resolve
from legal_nlp.training.job import prepare_store, train
from legal_nlp.training.launch.hydra_internals import failed_job, launcher_for, outcome
from legal_nlp.training.parsing import parse
from legal_nlp.training.recipe import Recipe
from legal_nlp.training.steps.graph import ScheduledJob, Step, schedule
from legal_nlp.training.steps.plan import PlanSet, plan_all
from legal_nlp.training.steps.store import Store

log = logging.getLogger(__name__)

_QUIET = "hydra.hydra_logging.loggers.hydra.level=WARNING"  # or else it lists every override of every job
_KILLED = ("TerminatedWorkerError", "UncompletedJobError")  # joblib's and submitit's, which are optional


@dataclass(frozen=True)
class Failure:
    reason: str
    unavailable: bool = False

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        return cls(reason, isinstance(error, UnavailableError))


def _attempt(total: int, cfg: DictConfig) -> Failure | None:
    work = "a step that rows share" if cfg.only_step else f"{cfg.row}, seed {cfg.seed}"
    log.info("[%d/%d] %s", HydraConfig.get().job.num + 1, total, work)
    try:
        train(cfg)
    except Exception as error:  # one row's failure must not stop the others
        log.error("%s", error, exc_info=not isinstance(error, UserError))
        return Failure.of(error)
    return None


def _launched(launcher: Launcher, jobs: Sequence[Sequence[str]], first: int) -> Sequence[JobReturn]:
    """A job that is killed takes its launcher's whole batch with it. Then each runs alone, to find that one."""
    try:
        return launcher.launch(jobs, initial_job_idx=first)
    except Exception as error:
        if type(error).__name__ not in _KILLED:
            raise
        if len(jobs) > 1:
            log.error("A job was killed, so this wave's jobs go on one at a time.")
            return [_launched(launcher, [job], first + number)[0] for number, job in enumerate(jobs)]
        log.error("%s", error)
        killed = UserError("The job was killed or cancelled. If it was for its memory or time, give it more.")
        return [failed_job(jobs[0], killed)]


def _in_waves(
    launcher: Launcher,
    jobs: Sequence[Sequence[str]],
    waves: list[list[int]],
    ready: Callable[[int], bool],
    first: int = 0,
) -> dict[int, JobReturn]:
    results: dict[int, JobReturn] = {}
    for wave in waves:
        if indices := list(filter(ready, wave)):
            returned = _launched(launcher, [jobs[index] for index in indices], first + len(results))
            results |= zip(indices, returned, strict=True)
        if len(indices) < len(wave):
            log.error("%d jobs are not started, since a step that they need is not finished.", len(wave) - len(indices))
    return results


def launch(
    common: Sequence[str],
    jobs: Sequence[Sequence[str]],
    waves: list[list[int]],
    ready: Callable[[int], bool] = lambda index: True,
) -> dict[int, Failure]:
    """Run the jobs that `waves` lists by index and that are `ready` by then, with the launcher of `common`."""
    with launcher_for([_QUIET, *common], jobs, partial(_attempt, len(jobs))) as launcher:
        results = _in_waves(launcher, jobs, waves, ready)
    ended = {index: outcome(result) for index, result in results.items() if outcome(result)}
    return {index: Failure.of(value) if isinstance(value, Exception) else value for index, value in ended.items()}


def finished(step: Step) -> bool:
    return Store(step.recipe.runtime.runs).finished(step)


def sends_to_gpus(launcher: DictConfig) -> bool:
    """Of `hydra.launcher`."""
    return "Slurm" in launcher._target_ and any(launcher.get(key) for key in ("gpus_per_node", "gpus_per_task", "gres"))


def plan_sweep(recipes: Mapping[int, Recipe], on_gpu_nodes: bool) -> PlanSet:
    """With what `force` and `keep_runs` ask for done once, before any job starts."""
    settled = plan_all(recipes, on_gpu_nodes)
    forced = [prepare_store(plan) for plan in settled.plans.values()]
    return plan_all(recipes, on_gpu_nodes) if any(forced) else settled


class Waves:
    """Scheduled work, in the form that `launch` takes."""

    def __init__(self, work: list[list[ScheduledJob]], overrides: Sequence[Sequence[str]], settled: PlanSet) -> None:
        told = ["force=false", f"auto_precision={settled.precision}"]
        self.work = [job for wave in work for job in wave]
        self.jobs = [[*overrides[job.index], *job.overrides, *told] for job in self.work]
        numbers = iter(range(len(self.work)))
        self.indices = [[next(numbers) for _ in wave] for wave in work]

    def ready(self, index: int) -> bool:
        return all(map(finished, self.work[index].waits_for))


@dataclass(frozen=True)
class WaveLauncher:
    """Stands between Hydra's sweeper and its launcher in `train -m`."""

    launcher: Launcher
    context: HydraContext
    master: DictConfig

    def plan(self, job_overrides: Sequence[Sequence[str]]) -> PlanSet:
        recipes = {}
        for index, overrides in enumerate(job_overrides):
            cfg = self.context.config_loader.load_sweep_config(self.master, list(overrides))
            with suppress(UserError):  # the job reports it as its own failure
                recipes[index] = parse(resolve(cfg))
        return plan_sweep(recipes, sends_to_gpus(self.master.hydra.launcher))

    def run(
        self, job_overrides: Sequence[Sequence[str]], settled: PlanSet, first: int, skipped: Container[int] = ()
    ) -> list[JobReturn]:
        """Jobs with nothing of their own to make still print their scores, at the end, unless they are `skipped`."""
        plans = settled.plans
        work = schedule(plans, finished)
        busy = {job.index for wave in work for job in wave if job.only_step is None}
        idle = {i: plans[i].steps if i in plans else [] for i in range(len(job_overrides)) if i not in busy}
        work.append([ScheduledJob(index, None, steps, steps) for index, steps in idle.items() if index not in skipped])
        waves = Waves(work, job_overrides, settled)
        return list(_in_waves(self.launcher, waves.jobs, waves.indices, waves.ready, first).values())

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        return self.run(job_overrides, self.plan(job_overrides), initial_job_idx)
