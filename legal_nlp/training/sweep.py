"""Handing jobs to Hydra's launcher, wave by wave."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import hydra
from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.training.config import CONF, explained

log = logging.getLogger(__name__)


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


def launch(common: Sequence[str], jobs: Sequence[Sequence[str]], waves: list[list[int]]) -> dict[int, Failure]:
    """Run the jobs that `waves` lists by index, with the launcher that `common` configures."""
    failures: dict[int, Failure] = {}
    launched = 0
    with explained(), hydra.initialize_config_dir(str(CONF), job_name="table", version_base="1.3"):
        loader = GlobalHydra.instance().config_loader()
        master = loader.load_configuration("config", [*common, "hydra.mode=MULTIRUN"], RunMode.MULTIRUN)
        context = HydraContext(config_loader=loader, callbacks=Callbacks(master))
        launcher = Plugins.instance().instantiate_launcher(context, _attempt, master)
        for wave in waves:
            results = launcher.launch([jobs[index] for index in wave], initial_job_idx=launched)
            launched += len(wave)
            failures |= {i: r.return_value for i, r in zip(wave, results, strict=True) if r.return_value}
    return failures
