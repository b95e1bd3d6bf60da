"""Handing jobs to Hydra's launcher, wave by wave."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import hydra
from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.training.config import CONF, explained, plain
from legal_nlp.training.plan import plan
from legal_nlp.training.steps import Plan, Step, Work, schedule
from legal_nlp.training.store import Store

log = logging.getLogger(__name__)

_KILLED = ("TerminatedWorkerError", "UncompletedJobError")  # joblib's and submitit's, which are optional


@dataclass(frozen=True)
class Failure:
    reason: str
    unavailable: bool = False

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        return cls(reason, isinstance(error, UnavailableError))


def _attempt(cfg: DictConfig) -> Failure | None:
    from legal_nlp.training.job import train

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
        return [JobReturn(jobs[0], status=JobStatus.FAILED, _return_value=killed)]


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
    with explained(), hydra.initialize_config_dir(str(CONF), job_name="table", version_base="1.3"):
        loader = GlobalHydra.instance().config_loader()
        master = loader.load_configuration("config", [*common, "hydra.mode=MULTIRUN"], RunMode.MULTIRUN)
        context = HydraContext(config_loader=loader, callbacks=Callbacks(master))
        results = _in_waves(Plugins.instance().instantiate_launcher(context, _attempt, master), jobs, waves, ready)
    ended = {index: result._return_value for index, result in results.items() if result._return_value}
    return {index: Failure.of(value) if isinstance(value, Exception) else value for index, value in ended.items()}


def finished(step: Step) -> bool:
    return Store.of(step.config).finished(step)


class Waves:
    """Scheduled work, in the form that `launch` takes."""

    def __init__(self, work: list[list[Work]], overrides: Sequence[Sequence[str]]) -> None:
        self.work = [job for wave in work for job in wave]
        self.jobs = [[*overrides[job.index], *job.overrides] for job in self.work]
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

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        plans: dict[int, Plan] = {}
        for index, overrides in enumerate(job_overrides):
            cfg = self.context.config_loader.load_sweep_config(self.master, list(overrides))
            with suppress(UserError):  # the job reports it as its own failure
                plans[index] = plan(plain(OmegaConf.masked_copy(cfg, [str(key) for key in cfg if key != "hydra"])))
        work = schedule(plans, finished)
        # Jobs with nothing of their own to make still print their scores, at the end.
        busy = {job.index for wave in work for job in wave if job.only_step is None}
        idle = {index: plans[index].steps if index in plans else [] for index in range(len(job_overrides))}
        work.append([Work(index, None, steps, steps) for index, steps in idle.items() if index not in busy])
        waves = Waves(work, job_overrides)
        return list(_in_waves(self.launcher, waves.jobs, waves.indices, waves.ready, initial_job_idx).values())
