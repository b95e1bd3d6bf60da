"""What the papers' LightningModules share: optimisation, and predicting and scoring whole questions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Sized
from typing import Any, ClassVar

import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor
from torch.utils.data import DataLoader

from legal_nlp.data.task import Task
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.optimization import Optimization
from legal_nlp.papers.batching import Batch, by_length
from legal_nlp.progress import Progress

PREDICTION_TOKENS = {"cpu": 2048, "cuda": 32768}  # per batch


class PaperModule(pl.LightningModule, ABC):
    """Records become examples, examples become batches, and the batches' outputs become predictions."""

    task: ClassVar[Task[Any, Any]]

    def __init__(self, encoder: Encoder, optimization: Optimization | None = None) -> None:
        super().__init__()
        self.encoder = encoder
        self.optimization = optimization or Optimization()
        self._validation_outputs: list[Any] = []

    @abstractmethod
    def prepare(self, records: Sequence[Any]) -> Sequence[Sized]:
        """The examples to predict on. They depend on no label."""

    @abstractmethod
    def collate(self, examples: Sequence[Any]) -> Batch: ...

    @abstractmethod
    def loss(self, batch: Any) -> Tensor: ...

    @abstractmethod
    def predict_step(self, batch: Any) -> list[Any]:
        """One output for each example, off the device."""

    @abstractmethod
    def decode(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, Any]:
        """The task's predictions, from all the examples' outputs in any order."""

    def confidences(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, float]:
        """Each prediction's expected score, from 0 to 1."""
        raise UserError(f"{type(self).__name__} gives no confidence. Leave out calibrate=true.")

    def calibrate(self, records: Sequence[Any], outputs: Sequence[Any]) -> dict[str, Any]:
        """The constructor arguments under which `confidences` best fit the scores on these labelled records."""
        raise UserError(f"{type(self).__name__} gives no confidence. Leave out calibrate=true.")

    def prediction_loader(self, examples: Any) -> DataLoader[Any]:
        batches = by_length([len(example) for example in examples], PREDICTION_TOKENS[self.device.type])
        return DataLoader(
            examples, batch_sampler=batches, collate_fn=self.collate, pin_memory=self.device.type == "cuda"
        )

    @torch.inference_mode()
    def run(self, examples: Sequence[Sized]) -> list[Any]:
        """The examples' outputs, in any order."""
        loader, outputs, was_training = self.prediction_loader(examples), [], self.training
        self.eval()
        try:
            with Progress("Predicting", len(loader)) as progress:
                for batch in loader:
                    outputs += self.predict_step(batch.to(self.device))
                    progress.advance()
        finally:
            self.train(was_training)
        return outputs

    def outputs(self, records: Sequence[Any]) -> list[Any]:
        return self.run(self.prepare(records))

    def predict(self, records: Sequence[Any]) -> Mapping[str, Any]:
        """Predictions in the form that the task's scorer and submission writer take."""
        return self.decode(records, self.outputs(records))

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        loss = self.loss(batch)
        self.log("train/loss", loss, batch_size=len(batch))
        return loss

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        self._validation_outputs += self.predict_step(batch)

    def on_validation_epoch_end(self) -> None:
        outputs, self._validation_outputs = self._validation_outputs, []
        records = self.trainer.datamodule.corpus.split("validation")  # type: ignore[attr-defined]
        self.log_dict(self.task.score(records, self.decode(records, outputs)).flat("validation"))

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimizer, schedule = self.optimization.build(self, int(self.trainer.estimated_stepping_batches))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}
