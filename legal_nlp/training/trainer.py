"""A recipe's Trainer."""

import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.callbacks import Checkpoint, ModelCheckpoint, ProgressBar
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins import environments
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from legal_nlp.errors import UserError
from legal_nlp.training.callbacks.monitors import GradientCheck
from legal_nlp.training.callbacks.progress import ReturnFreedMemory, TrainingProgress
from legal_nlp.training.callbacks.resuming import SeedEachBatch
from legal_nlp.training.config import instantiate
from legal_nlp.training.launch.distributed import RankInfo
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.recipe import Recipe
from legal_nlp.training.steps.store import USERS_CHECKPOINTS

ALONE = RankInfo()
# Lightning's advice that does not apply: batches are cheap to collate, our order resumes by itself, and frozen
# layers are meant to be in eval mode.
_ADVICE = (
    ".*does not have many workers",
    ".*dataloader is not resumable",
    ".*is smaller than the logging interval",
    ".*GPU available but not used",
    ".*LeafSpec",
    ".*Checkpoint directory .* exists and is not empty",
    ".*`srun` command is available",
    ".*`broadcast_buffers` is deprecated",  # torch 2.11 lacks its successor
    ".*sync_dist=True",  # every process scores all of the validation split
    ".*in eval mode at the start of training",
)


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Standard output is for results, so its progress bars go to standard error. Its refusals become ours."""
    levels = {(logger := logging.getLogger(name)): logger.level for name in ("pytorch_lightning", "lightning_fabric")}
    with warnings.catch_warnings(), redirect_stdout(sys.stderr):
        for message in _ADVICE:
            warnings.filterwarnings("ignore", message)
        for logger in levels:
            logger.setLevel(logging.WARNING)
        try:
            yield
        except MisconfigurationException as error:
            raise UserError(f"Lightning refuses this config: {error}") from error
        except RuntimeError as error:
            if "which is not available. Pass in or modify your `EarlyStopping`" in str(error):
                raise UserError(str(error)) from error
            raise
        finally:
            for logger, level in levels.items():
                logger.setLevel(level)


def configured_callbacks(recipe: Recipe, folder: Path | None = None) -> list[pl.Callback]:
    callbacks = [node.build() for node in recipe.callbacks]
    for node, callback in zip(recipe.callbacks, callbacks, strict=True):
        if not isinstance(callback, pl.Callback):
            raise UserError(f"{node.target} is no callback. Derive it from pytorch_lightning.Callback.")
        if isinstance(callback, ModelCheckpoint) and callback.dirpath is None and folder:
            callback.dirpath = str(folder.resolve() / USERS_CHECKPOINTS)
    return callbacks


def _placement(recipe: Recipe, hardware: Hardware, rank_info: RankInfo) -> dict[str, Any]:
    devices, arguments = recipe.devices, hardware.trainer_arguments()
    if devices.processes == 1:  # also inside a Slurm or MPI allocation
        return arguments | {"plugins": [environments.LightningEnvironment()]}
    cluster: Any = environments.LightningEnvironment()
    if rank_info.started_by == "torchrun":
        cluster = environments.TorchElasticEnvironment()
    elif rank_info.started_by == "slurm":
        cluster = environments.SLURMEnvironment(auto_requeue=False)
    return arguments | {
        "devices": list(devices.numbers) if hardware.device.type == "cuda" else len(devices.numbers),
        "num_nodes": devices.nodes,
        # No buffer changes in training, and sending them would make uneven validation hang.
        "strategy": DDPStrategy(broadcast_buffers=False, find_unused_parameters=True),
        "plugins": [cluster],
    }


def build_trainer(
    recipe: Recipe,
    hardware: Hardware,
    logger: Logger | None = None,
    callbacks: Sequence[pl.Callback] = (),
    rank_info: RankInfo = ALONE,
    folder: Path | None = None,
) -> pl.Trainer:
    """The config's `trainer` keys win over our defaults."""
    configured, given = configured_callbacks(recipe, folder), recipe.trainer.arguments
    if given.get("enable_checkpointing") and not any(isinstance(each, Checkpoint) for each in configured):
        configured.append(ModelCheckpoint(folder and folder / USERS_CHECKPOINTS))
    defaults: dict[str, Any] = {
        "enable_checkpointing": any(isinstance(each, Checkpoint) for each in configured),
        "enable_progress_bar": any(isinstance(each, ProgressBar) for each in configured),
        "enable_model_summary": False,
        "num_sanity_val_steps": 0,
        "default_root_dir": folder,
    }
    own_bar = not (rank_info.rank or defaults["enable_progress_bar"] or "enable_progress_bar" in given)
    arguments = {key: value for key, value in defaults.items() if key not in given} | _placement(
        recipe, hardware, rank_info
    )
    if plugins := given.get("plugins"):
        arguments["plugins"] += [instantiate(each) for each in (plugins if isinstance(plugins, list) else [plugins])]
    upkeep = [GradientCheck(), ReturnFreedMemory(), *[TrainingProgress()] * own_bar]
    every = [SeedEachBatch(recipe.seed), *upkeep, *configured, *callbacks]
    return recipe.trainer.build(**arguments, callbacks=every, logger=logger or False)
