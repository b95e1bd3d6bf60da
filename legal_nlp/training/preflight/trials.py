"""Trying training and scoring on a sample: first the largest batch, for memory, and then usual ones, for time."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader

from legal_nlp.errors import UserError
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import TrainedModule
from legal_nlp.training.build import build_pair
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.recipe import Folders, Recipe
from legal_nlp.training.saved import save_model
from legal_nlp.training.steps.evaluate import load_for_decoding
from legal_nlp.training.trainer import build_trainer, quiet_lightning

USUAL_BATCHES = 3
ENOUGH_SECONDS = 2.0  # of timed work, after which no more is tried


class NoExamplesError(UserError):
    """The sample gave no training example."""


@dataclass(frozen=True)
class Timing:
    """The seconds that a step takes on the whole sample."""

    once: float = 0.0
    per_epoch: float = 0.0
    per_validation: float = 0.0


def _now(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.monotonic()


class _Timer(pl.Callback):
    """Times the batches after the first, which is the largest and serves as a warm-up."""

    def __init__(self) -> None:
        self.ends: list[float] = []
        self.validation_seconds = 0.0

    def on_fit_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if getattr(trainer.precision_plugin, "scaler", None):  # it would skip the first steps, and their memory
            trainer.precision_plugin.scaler = torch.amp.GradScaler(init_scale=1.0)  # type: ignore[attr-defined]

    def on_train_batch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule, *_: Any, **__: Any) -> None:
        self.ends.append(_now(pl_module.device))
        trainer.should_stop |= self.ends[-1] - self.ends[0] > ENOUGH_SECONDS

    def on_validation_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._started = _now(pl_module.device)

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self.validation_seconds = _now(pl_module.device) - self._started


@dataclass(eq=False)
class _PeakMemory(pl.Callback):
    """Runs the largest batches again at the end, when the optimiser's state is in memory too."""

    training: list[Any]
    validation: list[Any]

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        model: Any = pl_module
        with trainer.precision_plugin.train_step_context():
            loss = model.loss(model.collate(self.training).to(model.device))
        loss.backward()
        with torch.no_grad(), trainer.precision_plugin.val_step_context():
            if self.validation:
                model.eval().validation_outputs(model.collate(self.validation).to(model.device))
        model.zero_grad()


def _batches(examples: Sequence[Any], size: int) -> list[list[Any]]:
    usual = cycle(examples[index] for index in torch.randperm(len(examples)).tolist())
    return [[max(examples, key=len)] * size, *(list(islice(usual, size)) for _ in range(USUAL_BATCHES))]


def try_fit(recipe: Recipe, folders: Folders, folder: Path, hardware: Hardware) -> Timing:
    """Train for a few batches, and save the model in `folder` for the steps after it."""
    model, datamodule = build_pair(recipe, folders)
    if not isinstance(datamodule, PaperDataModule):
        raise UserError(f"{type(datamodule).__name__} cannot be tried on a sample. Derive it from PaperDataModule.")
    model.to(hardware.device).use_cache(folder / "cache")
    started = _now(hardware.device)
    with hardware.autocast():
        try:
            examples = list(datamodule.training_examples())
        except UserError as error:
            raise NoExamplesError(str(error)) from error
        if not examples:
            raise NoExamplesError("The training data gives no example. Look at it with `legal-nlp data check`.")
        preparing = _now(hardware.device) - started
        records = datamodule.corpus.split("validation")
        validation = datamodule.evaluation_loader(tried := records[1:3] or records, whole=True)
        longest = max(datamodule.evaluation_examples(records[:1]), key=len, default=None)
    batches: Any = _batches(examples, datamodule.batch_size)
    peak = _PeakMemory(batches[0], [] if longest is None else model.prediction_batches([longest] * 4096)[0])
    limits = ("max_steps", "limit_train_batches", "val_check_interval", "check_val_every_n_epoch", "min_epochs")
    brief_trainer = recipe.trainer.without(*limits).with_arguments(max_epochs=1, accumulate_grad_batches=1)
    one_device = replace(recipe.devices, numbers=recipe.devices.numbers[:1], nodes=1)
    with quiet_lightning():
        trainer = build_trainer(
            replace(recipe, trainer=brief_trainer, devices=one_device),
            hardware,
            None,
            [timer := _Timer(), peak],
            folder=folder,
        )
        trainer.fit(model, DataLoader(batches, batch_size=None, collate_fn=model.collate), validation)
    save_model(model, folder / "model")
    per_batch = (timer.ends[-1] - timer.ends[0]) / max(len(timer.ends) - 1, 1)
    validating = timer.validation_seconds * len(records) / len(tried)
    return Timing(preparing, per_batch * len(examples) / datamodule.batch_size, validating)


def _seconds_per_record(work: Callable[[Sequence[Any]], object], records: Sequence[Any], device: torch.device) -> float:
    """Time `work` on more and more records, until it takes long enough to measure."""
    count = 1
    while True:
        started = _now(device)
        work(records[:count])
        if (seconds := _now(device) - started) > ENOUGH_SECONDS / 2 or count >= len(records):
            return seconds / min(count, len(records))
        count *= 4


def try_scoring(recipe: Recipe, records: Sequence[Any], fitted: Path, folder: Path, hardware: Hardware) -> Timing:
    """Time prediction and scoring. The first of `records` must be the longest."""
    model = load_for_decoding(recipe, fitted, folder, hardware)

    def score(some: Sequence[Any]) -> None:
        with hardware.autocast():
            predictions = model.predict(some)
        model.task.score(some, predictions)

    if isinstance(model, TrainedModule):
        with hardware.autocast():
            if examples := model.prepare(records[:1]):
                started = _now(hardware.device)
                model.run(batch := model.prediction_batches([max(examples, key=len)] * 4096)[0])
                if len(examples) == 1 and (seconds := _now(hardware.device) - started) > 2 * ENOUGH_SECONDS:
                    return Timing(once=seconds / len(batch) * len(records))  # a generator, which is slow to time twice
    else:
        score(records[:1])
    return Timing(once=_seconds_per_record(score, records[1:] or records, hardware.device) * len(records))
