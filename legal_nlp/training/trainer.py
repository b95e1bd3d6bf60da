"""Build a recipe's Trainer and callbacks, and refuse by name those of Lightning's options that a job cannot honour."""

import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from lightning_fabric.utilities.spike import TrainingSpikeException
from pytorch_lightning import callbacks as stock
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins import AsyncCheckpointIO, environments
from pytorch_lightning.profilers import PyTorchProfiler
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from legal_nlp.errors import UserError
from legal_nlp.source.signatures import is_node
from legal_nlp.training.callbacks.monitors import GradientCheck, ReturnFreedMemory, TrainingProgress
from legal_nlp.training.callbacks.resuming import SeedEachBatch
from legal_nlp.training.launch.distributed import RankInfo
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.recipe import ObjectConfig, Recipe
from legal_nlp.training.steps.store import USERS_CHECKPOINTS

SINGLE_PROCESS = RankInfo()

_REFUSED_ARGUMENTS = {
    "limit_test_batches": "a job scores the whole test split, after the fit",
    "limit_predict_batches": "a job never calls Trainer.predict",
    "barebones": "a job needs its callbacks and its logged metrics",
    "model_registry": "a job saves its model in the runs folder",
}
_REFUSED_CLASSES: dict[type, str] = {
    stock.BasePredictionWriter: "a job never calls Trainer.predict, and writes predictions.json itself",
    stock.BatchSizeFinder: "the result would depend on the machine's memory, and not on the config",
    stock.OnExceptionCheckpoint: "a job has its own checkpoint, and this one could resume it from another config's",
    AsyncCheckpointIO: "a job has to know that its checkpoint is complete before it replaces the last one",
}
# Mistakes in a config that Lightning raises as ordinary errors: a part of the message, and what we add to it.
_CONFIG_ERRORS = {
    "Pass in or modify your `EarlyStopping`": "",
    "`val_check_interval`": "",
    "has no attribute 'backbone'": ". BackboneFinetuning needs one. Derive from BaseFinetuning, and freeze `encoder`.",
}
# Lightning's advice that does not apply: batches are cheap to collate, our order resumes by itself, and frozen
# layers are meant to be in eval mode.
_IGNORED_WARNINGS = (
    ".*does not have many workers",
    ".*dataloader is not resumable",
    ".*is smaller than the logging interval",
    ".*GPU available but not used",
    ".*LeafSpec",
    ".*requested to overfit but enabled",  # it takes any sampler but its own for one that shuffles
    ".*Checkpoint directory .* exists and is not empty",
    ".*`srun` command is available",
    ".*`broadcast_buffers` is deprecated",  # torch 2.11 lacks its successor
    ".*sync_dist=True",  # every process scores all of the validation split
    ".*in eval mode at the start of training",
)
# Lightning's start-up messages are hidden. These packages speak only when the user has asked for one of their tools.
_TOOLS = ("callbacks", "profilers", "tuner")
_SHARED_LOGGER = "pytorch_lightning.utilities.rank_zero"
_LOG_LEVELS = {"pytorch_lightning": logging.WARNING, "lightning_fabric": logging.WARNING, _SHARED_LOGGER: logging.INFO}
_LOG_LEVELS |= {f"pytorch_lightning.{package}": logging.INFO for package in _TOOLS}


def _is_wanted(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING or Path(record.pathname).parent.name in _TOOLS


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Hide Lightning's routine messages, send its output to standard error, and raise its refusals as UserErrors."""
    levels_before = {name: logging.getLogger(name).level for name in _LOG_LEVELS}
    with warnings.catch_warnings(), redirect_stdout(sys.stderr):
        for message in _IGNORED_WARNINGS:
            warnings.filterwarnings("ignore", message)
        for name, level in _LOG_LEVELS.items():
            logging.getLogger(name).setLevel(level)
        logging.getLogger(_SHARED_LOGGER).addFilter(_is_wanted)
        try:
            yield
        except MisconfigurationException as error:
            raise UserError(f"Lightning refuses this config: {error}") from error
        except TrainingSpikeException as error:
            raise UserError(f"SpikeDetection stopped the fit. {error}.") from error
        except (AttributeError, RuntimeError, ValueError) as error:
            for part, advice in _CONFIG_ERRORS.items():
                if part in str(error):
                    raise UserError(f"Lightning refuses this config: {error}{advice}") from error
            raise
        finally:
            logging.getLogger(_SHARED_LOGGER).removeFilter(_is_wanted)
            for name, level in levels_before.items():
                logging.getLogger(name).setLevel(level)


def _build(config: ObjectConfig, **arguments: Any) -> Any:
    """Build an object. If Lightning's own constructor rejects its arguments, the mistake is the config's."""
    try:
        return config.build(**arguments)
    except (TypeError, ValueError) as error:
        if config.target.startswith("pytorch_lightning."):
            raise UserError(f"Lightning refuses {config.key}: {error}") from error
        raise


def configured_callbacks(recipe: Recipe) -> list[pl.Callback]:
    """Build the callbacks that the config lists."""
    callbacks = [_build(config) for config in recipe.callbacks]
    for config, callback in zip(recipe.callbacks, callbacks, strict=True):
        if not isinstance(callback, pl.Callback):
            raise UserError(f"{config.target} is no callback. Derive it from pytorch_lightning.Callback.")
    return callbacks


def _configured_plugins(recipe: Recipe) -> list[Any]:
    given = recipe.trainer.arguments.get("plugins") or []
    plugins = given if isinstance(given, list) else [given]
    if not all(map(is_node, plugins)):
        raise UserError("Give each of trainer.plugins by its class, as in +trainer.plugins._target_=MODULE.CLASS.")
    return [_build(ObjectConfig.of("trainer.plugins", plugin)) for plugin in plugins]


def _is_set(value: Any) -> bool:
    return value is not None and value is not False  # a limit of 0 is set


def _refuse_unsupported(arguments: dict[str, Any], objects: Sequence[Any]) -> None:
    refused = {f"trainer.{k}": why for k, why in _REFUSED_ARGUMENTS.items() if _is_set(arguments.get(k))}
    for cls, reason in _REFUSED_CLASSES.items():
        refused |= {type(given).__name__: reason for given in objects if isinstance(given, cls)}
    for given in objects:
        if type(given) is stock.BaseFinetuning:
            refused["BaseFinetuning"] = "it is only a base class"
        if isinstance(given, stock.ModelPruning) and not given._make_pruning_permanent:
            refused["ModelPruning with make_pruning_permanent=false"] = "the saved model would not load"
    for name, reason in refused.items():
        raise UserError(
            f"{name} cannot be used here: {reason}. Leave it out, or give `legal_nlp.build`'s model to a Trainer of "
            "your own."
        )


def _write_into(folder: Path, callbacks: Sequence[pl.Callback]) -> None:
    """Point the stock callbacks that would write to the working folder at the fit's folder instead."""
    for callback in callbacks:
        if isinstance(callback, stock.ModelCheckpoint) and callback.dirpath is None:
            callback.dirpath = str(folder.resolve() / USERS_CHECKPOINTS)
        if isinstance(callback, stock.SpikeDetection) and callback.exclude_batches_path is None:
            callback.exclude_batches_path = str(folder.resolve())


def _device_arguments(recipe: Recipe, hardware: Hardware, rank_info: RankInfo) -> dict[str, Any]:
    """Return the Trainer's arguments for its devices, its precision and its processes."""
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
    rank_info: RankInfo = SINGLE_PROCESS,
    folder: Path | None = None,
) -> pl.Trainer:
    """Return the Trainer for a fit that writes to `folder`. The config's `trainer` keys win over our defaults.

    `callbacks` run after those of the config.
    """
    given, configured, plugins = recipe.trainer.arguments, configured_callbacks(recipe), _configured_plugins(recipe)
    _refuse_unsupported(given, [*configured, *plugins])
    has_checkpoints = any(isinstance(callback, stock.Checkpoint) for callback in configured)
    has_progress_bar = any(isinstance(callback, stock.ProgressBar) for callback in configured)
    if given.get("enable_checkpointing") and not has_checkpoints:
        configured.append(stock.ModelCheckpoint())
    if folder:
        _write_into(folder, configured)
    defaults: dict[str, Any] = {
        "enable_checkpointing": has_checkpoints,
        "enable_progress_bar": has_progress_bar,
        "enable_model_summary": False,
        "enable_autolog_hparams": False,  # a job logs its whole config
        "num_sanity_val_steps": 0,
        "default_root_dir": folder,
    }
    arguments = {key: value for key, value in defaults.items() if key not in given}
    arguments |= _device_arguments(recipe, hardware, rank_info)
    arguments["plugins"] += plugins
    if given.get("profiler") == "pytorch":  # its hooks on every module would turn the encoder's fast path off
        arguments["profiler"] = PyTorchProfiler(record_module_names=False)
    ours = [SeedEachBatch(recipe.seed), GradientCheck(), ReturnFreedMemory()]
    if rank_info.rank == 0 and not has_progress_bar and "enable_progress_bar" not in given:
        ours.append(TrainingProgress())
    return _build(recipe.trainer, **arguments, callbacks=[*ours, *configured, *callbacks], logger=logger or False)
