"""What the papers' LightningModules share: optimisation, and predicting and scoring whole questions."""

import pkgutil
from abc import abstractmethod
from collections.abc import Mapping, Sequence, Sized
from typing import Any

import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor
from torch.utils.data import DataLoader

from legal_nlp.errors import UserError
from legal_nlp.metrics.scores import Scores
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.optimization import Optimization
from legal_nlp.papers.batching import Batch, by_length
from legal_nlp.papers.predictor import Predictor
from legal_nlp.progress import Progress

PREDICTION_TOKENS = {"cpu": 2048, "cuda": 32768}  # per batch


def check_length(key: str, length: int, encoder: Encoder) -> None:
    if length > encoder.max_length:
        raise UserError(f"model.{key}={length}, but the encoder takes {encoder.max_length} tokens.")


class TrainedModule(Predictor):
    """Records become examples, examples become batches, and the batches' outputs become predictions."""

    def __init__(self, optimization: Optimization | None = None) -> None:
        super().__init__()
        self.optimization = optimization or Optimization()
        self.validation_scores: Scores | None = None  # the latest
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

    def inherit(self, weights: Mapping[str, Tensor]) -> None:
        """Take what it wants of the pre-trained model's weights outside the encoder. By default, none."""

    def prediction_loader(self, examples: Any) -> DataLoader[Any]:
        batches = by_length([len(example) for example in examples], PREDICTION_TOKENS[self.device.type])
        return DataLoader(
            examples, batch_sampler=batches, collate_fn=self.collate, pin_memory=self.device.type == "cuda"
        )

    @torch.no_grad()  # under inference_mode, autocast would cast every weight again for each token that is written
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

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        loss = self.loss(batch)
        self.log("train/loss", loss, batch_size=len(batch))
        return loss

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        self._validation_outputs += self.predict_step(batch)

    def score_validation(self, records: Sequence[Any], outputs: Sequence[Any]) -> Scores:
        return self.task.score(records, self.decode(records, outputs))

    def on_validation_epoch_end(self) -> None:
        outputs, self._validation_outputs = self._validation_outputs, []
        data = self.trainer.datamodule  # type: ignore[attr-defined]
        if self.trainer.world_size > 1:
            parts: list[Any] = [None] * self.trainer.world_size
            torch.distributed.all_gather_object(parts, [] if data.idle_in_validation else outputs)
            outputs = [output for part in parts for output in part]
        records = data.corpus.split("validation")
        self.validation_scores = self.score_validation(records, outputs)
        self.log_dict(self.validation_scores.flat("validation"))

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimizer, schedule = self.optimization.build(self, int(self.trainer.estimated_stepping_batches))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


class PaperModule(TrainedModule):
    """A model that stands on an encoder."""

    def __init__(self, encoder: Encoder, optimization: Optimization | None = None) -> None:
        super().__init__(optimization)
        self.encoder = encoder


def has_encoder(node: Mapping[str, Any]) -> bool:
    """Of a config's `model`."""
    return issubclass(pkgutil.resolve_name(node["_target_"]), PaperModule)


def is_trained(node: Mapping[str, Any]) -> bool:
    """Of a config's `model`. One that is not is a rule, such as taking a text's opening."""
    return issubclass(pkgutil.resolve_name(node["_target_"]), TrainedModule)
