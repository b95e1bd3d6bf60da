"""What a fit logs besides its loss and scores. None of it changes a weight."""

import logging
import time
from collections.abc import Sequence
from typing import Any

import pytorch_lightning as pl
import torch
from torch.optim import Optimizer

from legal_nlp.papers.datamodule import PaperDataModule

log = logging.getLogger(__name__)


class TrainingStatsMonitor(pl.Callback):
    """The learning rate, the gradient's norm before clipping, and this process's throughput."""

    def _restart(self, *_: Any, **__: Any) -> None:
        self._since, self._examples, self._tokens = time.monotonic(), 0, 0

    on_train_start = on_validation_end = _restart

    def on_train_batch_start(self, trainer: pl.Trainer, pl_module: Any, batch: Any, batch_idx: int) -> None:
        lengths = getattr(batch, "lengths", ())
        self._examples, self._tokens = self._examples + len(lengths), self._tokens + sum(lengths)

    def on_before_optimizer_step(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, optimizer: Optimizer
    ) -> None:
        every = getattr(trainer, "log_every_n_steps", 0)
        if not (trainer.loggers and every and (trainer.global_step + 1) % every == 0):
            return
        seconds = max(time.monotonic() - self._since, 1e-9)
        gradients = [weight.grad for weight in pl_module.parameters() if weight.grad is not None]
        figures: dict[str, Any] = {
            "train/lr": optimizer.param_groups[0]["lr"],
            "train/gradient_norm": torch.nn.utils.get_total_norm(
                [g.coalesce().values() if g.is_sparse else g for g in gradients]
            ),
            "train/examples_per_second": self._examples / seconds,
            "train/tokens_per_second": self._tokens / seconds,
        }
        pl_module.log_dict(figures, batch_size=1)
        self._restart()


class ValidationLoss(pl.Callback):
    """The training loss on a fixed sample of validation, labelled as training examples are.

    A model that scores its own `validation/loss` keeps that.
    """

    def __init__(self, datamodule: PaperDataModule) -> None:
        self._datamodule = datamodule
        self._examples: Sequence[Any] | None = None

    def _measure(self, module: Any) -> float | None:
        if self._examples is None:
            self._examples = self._datamodule.held_out_examples()
        size, examples = self._datamodule.batch_size, self._examples
        batches = (module.collate(examples[start : start + size]) for start in range(0, len(examples), size))
        total = sum(float(module.loss(batch.to(module.device))) * len(batch) for batch in batches)
        return total / len(examples) if examples else None

    def on_validation_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if "loss" in getattr(pl_module, "measure_names", ()) or trainer.sanity_checking:
            return
        try:
            with torch.random.fork_rng([]), trainer.precision_plugin.val_step_context():
                loss = self._measure(pl_module)
        except Exception as error:  # such as a user's loss that takes gradients itself, which must not end the fit
            log.warning("This fit logs no validation/loss. %s: %s", type(error).__name__, error)
            self._examples, loss = [], None
        if loss is not None:
            pl_module.log("validation/loss", loss)
