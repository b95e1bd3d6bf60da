"""End a fit with the weights of its best validation."""

import logging
from typing import Any, Literal

import pytorch_lightning as pl
from pytorch_lightning.callbacks import ModelPruning, StochasticWeightAveraging
from torch import Tensor

from legal_nlp.errors import UserError, unknown

log = logging.getLogger(__name__)

_INCOMPATIBLE = {
    StochasticWeightAveraging: "Its average is never validated, and would be lost. Use WeightAveraging in its place.",
    ModelPruning: "An earlier epoch would undo the pruning. Leave out one of the two.",
}


class KeepBest(pl.Callback):
    """Remember the weights that scored best on validation, and load them when the fit ends.

    `monitor` is a logged metric, by default the module's own `monitor`. `mode` says whether its highest or its lowest
    value is best. Of equal validations, the first is kept.
    """

    def __init__(self, monitor: str | None = None, mode: Literal["max", "min"] = "max") -> None:
        self.monitor = monitor
        self.mode = mode
        self.best_epoch = 0
        self.best_score = 0.0
        self._best_weights: dict[str, Tensor] = {}
        self._scored_weights: dict[str, Tensor] = {}

    def on_train_start(self, trainer: Any, pl_module: pl.LightningModule) -> None:
        if not trainer.enable_validation:
            raise UserError("callbacks=best needs validation during the fit. Give ++trainer.limit_val_batches=1.0.")
        for cls, reason in _INCOMPATIBLE.items():
            if any(isinstance(callback, cls) for callback in trainer.callbacks):
                raise UserError(f"callbacks=best cannot be used with {cls.__name__}. {reason}")

    def on_validation_batch_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule, *_: Any) -> None:
        # Weight averaging swaps its weights in for these batches, and out again before the score is known.
        if not self._scored_weights and trainer.state.fn == "fit" and not trainer.sanity_checking:
            self._scored_weights = {key: weight.to("cpu", copy=True) for key, weight in pl_module.state_dict().items()}

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        weights, self._scored_weights = self._scored_weights, {}
        if not weights:
            return
        metric = self.monitor or str(pl_module.monitor)
        if metric not in trainer.callback_metrics:
            raise unknown("logged metric", metric, trainer.callback_metrics)
        score = float(trainer.callback_metrics[metric])
        improved = score > self.best_score if self.mode == "max" else score < self.best_score
        if improved or not self._best_weights:
            self.best_epoch, self.best_score, self._best_weights = trainer.current_epoch + 1, score, weights

    def on_fit_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        # This runs after every `on_train_end`, where weight averaging loads its last average.
        if not self._best_weights:
            raise UserError(
                "The fit ended before any validation, so none is best. Lower trainer.check_val_every_n_epoch."
            )
        pl_module.load_state_dict(self._best_weights)
        log.info("Keeping the weights of epoch %d, at %.2f.", self.best_epoch, self.best_score)

    def state_dict(self) -> dict[str, Any]:
        return {"epoch": self.best_epoch, "figure": self.best_score, "weights": self._best_weights}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.best_epoch = state_dict["epoch"]
        self.best_score = state_dict["figure"]
        self._best_weights = state_dict["weights"]
