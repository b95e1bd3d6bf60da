"""All that we use of Hydra beyond its public API: launching jobs from Python, and its grid sweeper."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from legal_nlp.training.config import initialize_hydra


def grid_sweeper(max_batch_size: int | None, params: dict[str, str] | None) -> Any:
    from hydra._internal.core_plugins.basic_sweeper import BasicSweeper  # Hydra reloads it when it finds its plugins

    return BasicSweeper(max_batch_size, params)


def make_launcher(context: HydraContext, master: DictConfig, task: Callable[[DictConfig], Any]) -> Launcher:
    """Return the launcher that a sweep's `master` config chooses, set up to call `task` in each job."""
    return Plugins.instance().instantiate_launcher(context, task, master)


@contextmanager
def multirun(overrides: Sequence[str]) -> Iterator[tuple[HydraContext, DictConfig]]:
    """Set Hydra up as `train -m` would with these overrides, and yield its context and the sweep's master config."""
    with initialize_hydra(overrides):
        loader = GlobalHydra.instance().config_loader()
        master = loader.load_configuration("config", [*overrides, "hydra.mode=MULTIRUN"], RunMode.MULTIRUN)
        yield HydraContext(config_loader=loader, callbacks=Callbacks(master)), master


def failed_job(overrides: Sequence[str], error: Exception) -> JobReturn:
    return JobReturn(overrides, status=JobStatus.FAILED, _return_value=error)


def job_outcome(job: JobReturn) -> Any:
    """Return what a job returned or raised. Hydra's `return_value` would print and raise an error."""
    return job._return_value
