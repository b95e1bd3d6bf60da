"""The step that trains a model."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from pytorch_lightning.callbacks import Callback, LambdaCallback
from pytorch_lightning.loggers import Logger
from pytorch_lightning.loggers.logger import DummyLogger

from legal_nlp.data.trained_on import record_training
from legal_nlp.files import write_json
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.training.build import build_corpus, build_model, build_pair
from legal_nlp.training.callbacks.history import History
from legal_nlp.training.callbacks.monitors import ReloadCheck, TrainingStatsMonitor, ValidationLoss
from legal_nlp.training.callbacks.resuming import Checkpoints
from legal_nlp.training.launch.distributed import RankInfo
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.recipe import Folders, Recipe
from legal_nlp.training.saved import save_model, write_model
from legal_nlp.training.steps.store import CHECKPOINT, EPOCHS, Store
from legal_nlp.training.trainer import build_trainer, quiet_lightning


def _record_training_texts(recipe: Recipe, datamodule: Any, folders: Folders, model: Path) -> None:
    """Record what the model was trained on. If a user's corpus does not give its texts, `start_from` says so later."""
    earlier = [folder for upstream in recipe.upstream for folder in upstream.earlier_models(folders)]
    if texts := getattr(getattr(datamodule, "corpus", None), "texts", None):
        with suppress(NotImplementedError):
            record_training(model, texts() if recipe.trainer.arguments.get("max_epochs") != 0 else (), earlier)


def fit_untrained(recipe: Recipe, folders: Folders, folder: Path) -> None:
    """Save a model that has nothing to train, such as a heuristic baseline."""
    save_model(build_model(recipe, build_corpus(recipe, folders), folders), folder / "model")


def fit(
    recipe: Recipe,
    folders: Folders,
    folder: Path,
    hardware: Hardware,
    rank_info: RankInfo,
    logger: Logger | None = None,
    on_checkpoint: Callable[[], None] = lambda: None,
) -> tuple[dict[str, Any], float]:
    """Train a model and save it in `folder`. Return the fit's metrics, and the seconds that earlier attempts took."""
    model, datamodule = build_pair(recipe, folders)
    model.use_cache(Store(recipe.runtime.runs).cache)
    if rank_info.rank and recipe.runtime.logger:
        logger = DummyLogger()  # every rank must take the same steps, and callbacks ask whether there is a logger

    history, checkpoints = History(), Checkpoints(folder / CHECKPOINT, recipe.runtime.checkpoint_seconds)
    callbacks: list[Callback] = [TrainingStatsMonitor(), LambdaCallback(on_save_checkpoint=lambda *_: on_checkpoint())]
    if isinstance(datamodule, PaperDataModule):
        callbacks.append(ValidationLoss(datamodule))
    callbacks += [ReloadCheck(model), history, checkpoints]
    with quiet_lightning():
        trainer = build_trainer(recipe, hardware, logger, callbacks, rank_info, folder)
        if trainer.max_epochs != 0:
            trainer.fit(model, datamodule=datamodule, ckpt_path=checkpoints.to_resume(), weights_only=True)
    if rank_info.rank:
        return {}, 0.0

    write_model(model, folder / "model")
    _record_training_texts(recipe, datamodule, folders, folder / "model")
    write_json(folder / EPOCHS, {epoch: msgspec.Raw(scores) for epoch, scores in history.epochs.items()}, indent=-1)
    metrics = {"data": getattr(datamodule, "counts", {}), "validations": history.validations, "losses": history.losses}
    return metrics, history.earlier_seconds
