"""Ending a fit with the weights of its best validation."""

import logging
from typing import Any, Literal

import pytorch_lightning as pl
from torch import Tensor

from legal_nlp.errors import UserError, unknown

log = logging.getLogger(__name__)


class KeepBest(pl.Callback):
    """`monitor` is a logged figure, by default the model's own. Of equal validations, the first is kept."""

    def __init__(self, monitor: str | None = None, mode: Literal["max", "min"] = "max") -> None:
        self.monitor, self.sign = monitor, 1 if mode == "max" else -1
        self.epoch, self.figure = 0, 0.0
        self._weights: dict[str, Tensor] = {}

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if not trainer.enable_validation:
            raise UserError("callbacks=best needs validation during the fit. Give ++trainer.limit_val_batches=1.0.")

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if trainer.sanity_checking or trainer.state.fn != "fit":
            return
        name = self.monitor or str(pl_module.monitor)
        if name not in trainer.callback_metrics:
            raise unknown("logged figure", name, trainer.callback_metrics)
        figure = float(trainer.callback_metrics[name])
        if not self._weights or self.sign * figure > self.sign * self.figure:
            self.epoch, self.figure = trainer.current_epoch + 1, figure
            self._weights = {key: weight.to("cpu", copy=True) for key, weight in pl_module.state_dict().items()}

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if not self._weights:
            raise UserError(
                "The fit ended before any validation, so none is best. Lower trainer.check_val_every_n_epoch."
            )
        pl_module.load_state_dict(self._weights)
        log.info("Keeping the weights of epoch %d, at %.2f.", self.epoch, self.figure)

    def state_dict(self) -> dict[str, Any]:
        return {"epoch": self.epoch, "figure": self.figure, "weights": self._weights}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.epoch, self.figure, self._weights = state_dict["epoch"], state_dict["figure"], state_dict["weights"]
