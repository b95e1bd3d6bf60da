"""What the papers' LightningModules share: optimisation, checkpoints, and scoring whole questions."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, Self

import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor

from legal_nlp.errors import UserError
from legal_nlp.metrics.scores import Scores
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.optimization import Optimization
from legal_nlp.papers.batching import Batch
from legal_nlp.papers.checkpoints import blueprint_of, from_blueprint
from legal_nlp.papers.network import Network
from legal_nlp.papers.settings import BUILT, settings_of

BLUEPRINT = "legal_nlp"  # our key in a checkpoint


class TrainedModule(Network, pl.LightningModule):
    """A network with a loss, which any Trainer can fit, validate, test and predict with."""

    def __init__(self, optimization: Optimization | None = None) -> None:
        super().__init__()
        self.hparams.update({name: value for name, value in self.arguments.items() if name not in BUILT})
        self._log_hyperparams = False  # a step logs its whole config
        self.optimization = optimization or Optimization()
        self.callbacks: list[pl.Callback] = []  # that any Trainer adds to its own
        self.writes_blueprint = True
        self.validation_scores: Scores | None = None  # the latest
        self._records: list[Any] = []
        self._outputs: list[Any] = []

    @abstractmethod
    def loss(self, batch: Any) -> Tensor: ...

    @property
    def monitor(self) -> str:
        """The logged figure by which one epoch is better than another. Higher is better."""
        return f"validation/{self.task.main_metric}"

    def load_starting_weights(self, weights: Mapping[str, Tensor]) -> None:
        """For `start_from`: all those of a saved model of its class."""
        self.load_state_dict(weights)

    def load_what_fits(self, weights: Mapping[str, Tensor]) -> None:
        """Those of the same name and shape as its own."""
        own = self.state_dict()
        self.load_state_dict({k: v for k, v in weights.items() if k in own and v.shape == own[k].shape}, strict=False)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        loss = self.loss(batch)
        self.log("train/loss", loss, batch_size=len(batch))
        return loss

    def validation_outputs(self, batch: Any) -> list[Any]:
        return self.predict_step(batch)

    def score_validation(self, records: Sequence[Any], outputs: Sequence[Any]) -> Scores:
        return self.task.score(records, self.decode(records, outputs))

    def _keep(self, batch: Batch, outputs: list[Any]) -> None:
        if not batch.is_filler:
            self._records += batch.completes
            self._outputs += outputs

    def _gathered(self) -> tuple[list[Any], list[Any]]:
        """The records that every process's batches completed, and the outputs."""
        parts = [(self._records, self._outputs)] * self.trainer.world_size
        if self.trainer.world_size > 1:
            torch.distributed.all_gather_object(parts, parts[0])
        self._records, self._outputs = [], []
        records, outputs = ([each for part in parts for each in part[side]] for side in (0, 1))
        if not records and not self.trainer.sanity_checking:
            raise UserError(
                "These batches hold no whole question to score. Give the Trainer the DataModule itself, "
                "or a loader from its `evaluation_loader(records)`."
            )
        return records, outputs

    def on_validation_start(self) -> None:
        self._records, self._outputs = [], []  # of a pass that was interrupted

    on_test_start = on_validation_start

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        self._keep(batch, self.validation_outputs(batch))

    def on_validation_epoch_end(self) -> None:
        records, outputs = self._gathered()
        if records:
            self.validation_scores = self.score_validation(records, outputs)
            self.log_dict(self.validation_scores.flat("validation"))

    def test_step(self, batch: Batch, batch_idx: int) -> None:
        self._keep(batch, self.predict_step(batch))

    def on_test_epoch_end(self) -> None:
        records, outputs = self._gathered()
        self.log_dict(self.task.score(records, self.decode(records, outputs)).flat("test"))

    def configure_callbacks(self) -> list[pl.Callback]:
        return self.callbacks

    def configure_optimizers(self) -> OptimizerLRScheduler:
        steps = self.trainer.estimated_stepping_batches
        if endless := not 0 <= steps < math.inf:  # max_epochs=-1
            self.trainer.fit_loop.setup_data()
            steps = self.trainer.num_training_batches / self.trainer.accumulate_grad_batches
        optimizer, schedule = self.optimization.build(self, math.ceil(steps), decay=not endless)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[self.CHECKPOINT_HYPER_PARAMS_KEY] = settings_of(self)  # save_hyperparameters() takes the encoder too
        if self.writes_blueprint:
            checkpoint[BLUEPRINT] = blueprint_of(self) | {"optimization": asdict(self.optimization)}

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls,
        checkpoint_path: str | Path | IO[bytes],
        map_location: Any = "cpu",
        *,
        strict: bool = True,
        weights_only: bool = True,
        **arguments: Any,
    ) -> Self:
        """As Lightning's. The checkpoint also holds the encoder's shape and tokenizer, and any first stage."""
        checkpoint = torch.load(checkpoint_path, map_location, weights_only=weights_only)
        if BLUEPRINT not in checkpoint:
            raise UserError(f"{checkpoint_path} serves only to resume its fit. Run that fit's command again.")
        model = from_blueprint(cls, checkpoint[BLUEPRINT], arguments)
        model.optimization = arguments.get("optimization") or Optimization(**checkpoint[BLUEPRINT]["optimization"])
        model.on_load_checkpoint(checkpoint)
        model.load_state_dict(checkpoint["state_dict"], strict=strict)
        return model.to(next((weight.device for weight in checkpoint["state_dict"].values()), "cpu"))


class PaperModule(TrainedModule):
    """A model that stands on the config's encoder."""

    def __init__(self, encoder: Encoder, optimization: Optimization | None = None) -> None:
        super().__init__(optimization)
        self.encoder = encoder
