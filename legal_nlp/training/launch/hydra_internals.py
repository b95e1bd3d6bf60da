"""All that we use of Hydra beyond its public API: launching jobs from Python, and its grid sweeper."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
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
    from hydra._internal.core_plugins.basic_sweeper import BasicSweeper  # now: finding its plugins, Hydra reloads it

    return BasicSweeper(max_batch_size, params)


def launcher_of(context: HydraContext, task: Callable[[DictConfig], Any], master: DictConfig) -> Launcher:
    return Plugins.instance().instantiate_launcher(context, task, master)


@contextmanager
def launcher_for(
    overrides: Sequence[str], jobs: Sequence[Sequence[str]], task: Callable[[DictConfig], Any]
) -> Iterator[Launcher]:
    """The launcher that `train -m` would have with these overrides."""
    with initialize_hydra([*dict.fromkeys(chain(overrides, *jobs))]):
        loader = GlobalHydra.instance().config_loader()
        master = loader.load_configuration("config", [*overrides, "hydra.mode=MULTIRUN"], RunMode.MULTIRUN)
        context = HydraContext(config_loader=loader, callbacks=Callbacks(master))
        yield launcher_of(context, task, master)


def failed_job(overrides: Sequence[str], error: Exception) -> JobReturn:
    return JobReturn(overrides, status=JobStatus.FAILED, _return_value=error)


def outcome(job: JobReturn) -> Any:
    """What it returned or raised. `return_value` would print and raise the latter."""
    return job._return_value
