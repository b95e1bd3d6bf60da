"""Record a fit's loss and validation curves, for its metrics.json."""

import math
import time
from typing import Any

import msgspec
import pytorch_lightning as pl
from torch import Tensor

from legal_nlp.errors import UserError
from legal_nlp.papers.module import TrainedModule


class History(pl.Callback):
    """Keep every batch's loss and every validation's scores, across interruptions. Stop if a loss is not finite."""

    def __init__(self) -> None:
        self.losses: list[float] = []
        self.validations: list[dict[str, float]] = []
        self.epochs: dict[int, str] = {}  # each question's validation scores, as JSON
        self.earlier_seconds = 0.0  # of the attempts that were interrupted, up to their last checkpoint
        self._pending: list[Tensor] = []
        self._started = time.monotonic()

    def _read_losses(self) -> None:
        """Read the pending losses. They are read many at a time, since each read makes the host wait for a GPU."""
        for loss in map(float, self._pending):
            if not math.isfinite(loss):
                raise UserError(
                    f"The loss became {loss} at batch {len(self.losses) + 1}. "
                    "Lower optimizer.lr, or give precision=fp32."
                )
            self.losses.append(loss)
        self._pending = []

    def on_train_batch_end(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        if outputs and "loss" in outputs:  # a user's training_step may skip a batch
            self._pending.append(outputs["loss"] * trainer.accumulate_grad_batches)
        if len(self._pending) >= 20 or trainer.is_last_batch:
            self._read_losses()

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if trainer.sanity_checking:
            return
        scores = {k: float(v) for k, v in trainer.callback_metrics.items() if k.startswith("validation/")}
        self.validations.append({"epoch": trainer.current_epoch + 1, "step": trainer.global_step, **scores})
        if isinstance(pl_module, TrainedModule):
            self.epochs[trainer.current_epoch + 1] = msgspec.json.encode(pl_module.validation_scores).decode()

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._read_losses()

    def state_dict(self) -> dict[str, Any]:
        self._read_losses()
        seconds = self.earlier_seconds + time.monotonic() - self._started
        return {"losses": self.losses, "validations": self.validations, "epochs": self.epochs, "seconds": seconds}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.losses, self.validations = state_dict["losses"], state_dict["validations"]
        self.epochs, self.earlier_seconds = state_dict["epochs"], state_dict["seconds"]
