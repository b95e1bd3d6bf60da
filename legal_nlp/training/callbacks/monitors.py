"""Callbacks that watch a fit: its progress, its memory, its gradients and its model. None of them changes a weight."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import pytorch_lightning as pl
import torch
from torch.optim import Optimizer

from legal_nlp.nn.modifications import layout_of
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.progress import Progress
from legal_nlp.training.fgm import logging_disabled
from legal_nlp.training.launch.hardware import return_freed_memory
from legal_nlp.training.saved import check_reloadable

log = logging.getLogger(__name__)


class TrainingStatsMonitor(pl.Callback):
    """Log the learning rate, the gradient's norm before clipping, and this process's throughput."""

    def _reset(self, *_: Any, **__: Any) -> None:
        self._started = time.monotonic()
        self._examples = 0
        self._tokens = 0

    on_train_start = on_validation_end = _reset

    def on_train_batch_start(self, trainer: pl.Trainer, pl_module: Any, batch: Any, batch_idx: int) -> None:
        lengths = getattr(batch, "lengths", ())
        self._examples += len(lengths)
        self._tokens += sum(lengths)

    def on_before_optimizer_step(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, optimizer: Optimizer
    ) -> None:
        interval = getattr(trainer, "log_every_n_steps", 0)
        if not (trainer.loggers and interval and (trainer.global_step + 1) % interval == 0):
            return
        seconds = max(time.monotonic() - self._started, 1e-9)
        gradients = [weight.grad for weight in pl_module.parameters() if weight.grad is not None]
        dense = [gradient.coalesce().values() if gradient.is_sparse else gradient for gradient in gradients]
        metrics: dict[str, Any] = {
            "train/lr": optimizer.param_groups[0]["lr"],
            "train/gradient_norm": torch.nn.utils.get_total_norm(dense),
            "train/examples_per_second": self._examples / seconds,
            "train/tokens_per_second": self._tokens / seconds,
        }
        pl_module.log_dict(metrics, batch_size=1)
        self._reset()


class GradientCheck(pl.Callback):
    """Warn of the trainable weights that got no gradient in a fit's first `steps` optimiser steps, and name them."""

    MAX_NAMES = 8

    def __init__(self, steps: int = 20) -> None:
        self.steps = steps

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._steps_seen = 0
        self._with_gradient: set[str] = set()
        # The last few steps of a resumed fit say little, and its first attempt was checked.
        self._done = trainer.global_step > 0

    def on_before_optimizer_step(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, optimizer: Optimizer
    ) -> None:
        if self._done:
            return
        self._with_gradient.update(name for name, weight in pl_module.named_parameters() if weight.grad is not None)
        self._steps_seen += 1
        if self._steps_seen == self.steps:
            self._report(trainer, pl_module)

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if self._steps_seen and not self._done:
            self._report(trainer, pl_module)

    def _report(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._done = True
        trainable = [name for name, weight in pl_module.named_parameters() if weight.requires_grad]
        unused = [name for name in trainable if name not in self._with_gradient]
        if not unused or not trainer.is_global_zero:
            return
        names = ", ".join(unused[: self.MAX_NAMES])
        if len(unused) > self.MAX_NAMES:
            names += f" and {len(unused) - self.MAX_NAMES} more"
        log.warning(
            "These trainable weights got no gradient in the first %d steps, so they have not been trained: %s. "
            "Check that the loss depends on them, or set their requires_grad to False.",
            self._steps_seen,
            names,
        )


class ValidationLoss(pl.Callback):
    """Log `validation/loss`: the training loss on a fixed sample of the validation split.

    The sample is labelled as training examples are. A model that reports its own `validation/loss` keeps that.
    """

    def __init__(self, datamodule: PaperDataModule) -> None:
        self._datamodule = datamodule
        self._examples: Sequence[Any] | None = None
        self._loss: float | None = None

    def _mean_loss(self, module: Any) -> float | None:
        if self._examples is None:
            self._examples = self._datamodule.held_out_examples()
        size, examples = self._datamodule.batch_size, self._examples
        batches = (module.collate(examples[start : start + size]) for start in range(0, len(examples), size))
        total = sum(float(module.loss(batch.to(module.device))) * len(batch) for batch in batches)
        return total / len(examples) if examples else None

    def on_validation_batch_start(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, batch: Any, batch_idx: int, dataloader_idx: int = 0
    ) -> None:
        # Only during the batches is the module sure to hold the weights that are scored, which may be averaged ones.
        if batch_idx or dataloader_idx or trainer.sanity_checking or "loss" in getattr(pl_module, "measure_names", ()):
            return
        try:
            with torch.random.fork_rng([]), trainer.precision_plugin.val_step_context(), logging_disabled(pl_module):
                self._loss = self._mean_loss(pl_module)
        except Exception as error:  # such as a user's loss that takes gradients itself, which must not end the fit
            log.warning("This fit logs no validation/loss. %s: %s", type(error).__name__, error)
            self._examples, self._loss = [], None

    def on_validation_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if self._loss is not None:
            pl_module.log("validation/loss", self._loss)


class TrainingProgress(pl.Callback):
    """Show one progress bar for all the epochs."""

    def __init__(self) -> None:
        self._bar = ExitStack()

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        steps = trainer.estimated_stepping_batches
        progress = Progress("Training", int(steps) if 0 <= steps < math.inf else None, trainer.global_step)
        self._progress = self._bar.enter_context(progress)

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        if trainer.global_step > self._progress.done:
            self._progress.advance()

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._bar.close()

    def on_exception(self, trainer: pl.Trainer, pl_module: pl.LightningModule, exception: BaseException) -> None:
        self._bar.close()


class ReturnFreedMemory(pl.Callback):
    """Give freed memory back to the system every `seconds`. Doing so more often would cost page faults."""

    def __init__(self, seconds: float = 30.0) -> None:
        self.seconds, self._last_returned = seconds, time.monotonic()

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        if time.monotonic() - self._last_returned >= self.seconds:
            return_freed_memory()
            self._last_returned = time.monotonic()


def _structure(model: pl.LightningModule) -> object:
    return layout_of(model), {name: weight.shape for name, weight in model.named_parameters()}


class ReloadCheck(pl.Callback):
    """Refuse a model that could not be loaded again, once `setup` and the other callbacks may have changed it."""

    def __init__(self, model: pl.LightningModule) -> None:
        # The check builds a second model. One of ours needs none, unless something changes it.
        self._reloadable = _structure(model) if type(model).__module__.startswith("legal_nlp.") else None

    def on_train_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        structure = _structure(pl_module)
        if structure != self._reloadable:
            check_reloadable(pl_module)
            self._reloadable = structure

    on_fit_end = on_train_start
