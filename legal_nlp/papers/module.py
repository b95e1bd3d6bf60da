"""The base LightningModule of every trained model: its steps, its optimiser, its checkpoints and its prediction."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence, Sized
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any, Self

import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities import AttributeDict
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor

from legal_nlp.errors import UserError
from legal_nlp.format1 import current_weight_names
from legal_nlp.metrics.scores import Scores
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.modifications import load_weights
from legal_nlp.nn.optimization import Optimization
from legal_nlp.nn.prepacked import fixed_weights
from legal_nlp.papers import checkpoints
from legal_nlp.papers.batching import Batch, by_length, halved
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.settings import BUILT, hyperparameters_of, settings_of
from legal_nlp.progress import Progress

MODEL_CONFIG = "legal_nlp"  # our key in a checkpoint


class TrainedModule(Predictor, pl.LightningModule):
    """A model that any Trainer can fit, validate, test and predict with.

    A subclass sets `task`, and writes `loss` and `predict_step`. It either has a `featurizer` and a `decoder`, or
    writes their methods itself: `prepare` and `collate`, and `decode`.
    """

    featurizer: Any
    learning_rate: float | None = None  # Lightning's learning-rate finder sets it, and it then replaces the config's
    cpu_tokens = 2048  # in a batch to predict on. A CPU gains no speed from more

    def __init__(self, optimization: Optimization | None = None) -> None:
        super().__init__()
        self.hparams.update({name: value for name, value in self.arguments.items() if name not in BUILT})
        self._log_hyperparams = True
        self.optimization = optimization or Optimization()
        self.callbacks: list[pl.Callback] = []  # that any Trainer adds to its own
        self.saves_model_config = True
        self.validation_scores: Scores | None = None  # the latest
        self._scheduled_groups: int | None = None  # how many parameter groups the schedule was built for
        self._records: list[Any] = []
        self._outputs: list[Any] = []

    # What a model writes

    @abstractmethod
    def loss(self, batch: Any) -> Tensor:
        """Return the batch's training loss as a scalar, averaged over its examples."""

    @abstractmethod
    def predict_step(self, batch: Any) -> list[Any]:
        """Return one output for each example, as Python values that `decode` takes."""

    def prepare(self, records: Sequence[Any]) -> Sequence[Any]:
        """Return the examples to predict on. They depend on no label, and `len` gives each one's tokens."""
        return self.part("featurizer", "prepare").prepare(records)

    def collate(self, examples: Sequence[Any]) -> Any:
        """Return the examples as one `Batch`."""
        return self.part("featurizer", "collate").collate(examples)

    # Training

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        loss = self.loss(batch)
        self.log("train/loss", loss, batch_size=len(batch))
        return loss

    def configure_callbacks(self) -> list[pl.Callback]:
        return self.callbacks

    def configure_optimizers(self) -> OptimizerLRScheduler:
        if hasattr(self, "count_statistics"):
            raise UserError(f"{type(self).__name__}.count_statistics is never called. Rename it fit_auxiliary.")
        if not self.training:  # a loaded model is in eval mode, and Lightning would leave its dropout off
            self.train()
        if self.learning_rate is not None:
            self.optimization = replace(self.optimization, lr=self.learning_rate)
        steps = self.trainer.estimated_stepping_batches
        endless = not 0 <= steps < math.inf  # max_epochs=-1
        if endless:
            self.trainer.fit_loop.setup_data()
            steps = self.trainer.num_training_batches / self.trainer.accumulate_grad_batches
        if steps == math.inf:
            raise UserError(
                "The learning-rate schedule needs the number of steps. Give the Trainer a limit_train_batches above 0, "
                "max_steps, or training data that has a length."
            )
        optimizer, schedule = self.optimization.build(self, math.ceil(steps), decay=not endless)
        self._scheduled_groups = len(optimizer.param_groups)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_fit_start(self) -> None:
        # The LearningRateFinder callback has just run. The schedule would undo the rate that it set on the optimiser.
        if self._scheduled_groups and self.learning_rate not in (None, self.optimization.lr):
            self.trainer.strategy.setup_optimizers(self.trainer)

    def lr_scheduler_step(self, scheduler: Any, metric: Any) -> None:
        """Step the schedule. A parameter group that a fine-tuning callback adds keeps the rate that it was given."""
        groups = scheduler.optimizer.param_groups
        scheduler.optimizer.param_groups = groups[: self._scheduled_groups]
        try:
            super().lr_scheduler_step(scheduler, metric)
        finally:
            scheduler.optimizer.param_groups = groups

    @property
    def hparams_initial(self) -> AttributeDict:
        """The hyperparameters that a Trainer logs: the model's settings and its optimiser's."""
        return AttributeDict(hyperparameters_of(self), optimization=asdict(self.optimization))

    # Validation and test. They score whole questions, so outputs are kept until the epoch ends.

    @property
    def monitor(self) -> str:
        """The name of the logged metric by which to choose a checkpoint. Higher is better."""
        return f"validation/{self.task.main_metric}"

    def validation_outputs(self, batch: Any) -> list[Any]:
        """Return the outputs that `score_validation` takes. By default they are those of `predict_step`."""
        return self.predict_step(batch)

    def score_validation(self, records: Sequence[Any], outputs: Sequence[Any]) -> Scores:
        return self.task.score(records, self.decode(records, outputs))

    def _keep(self, batch: Batch, outputs: list[Any]) -> None:
        if not batch.is_filler:
            self._records += batch.completes
            self._outputs += outputs

    def _gather(self) -> tuple[list[Any], list[Any]]:
        """Return the records that every rank's batches completed, and their outputs."""
        ranks = [(self._records, self._outputs)] * self.trainer.world_size
        if self.trainer.world_size > 1:
            torch.distributed.all_gather_object(ranks, ranks[0])
        self._records, self._outputs = [], []
        records = [record for rank_records, _ in ranks for record in rank_records]
        if not records and not self.trainer.sanity_checking:
            raise UserError(
                "These batches hold no whole question to score. Give the Trainer the DataModule itself, "
                "or a loader from its `evaluation_loader(records)`."
            )
        return records, [output for _, rank_outputs in ranks for output in rank_outputs]

    def on_validation_start(self) -> None:
        self._records, self._outputs = [], []  # of a pass that was interrupted

    on_test_start = on_validation_start

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        self._keep(batch, self.validation_outputs(batch))

    def on_validation_epoch_end(self) -> None:
        records, outputs = self._gather()
        if records:
            self.validation_scores = self.score_validation(records, outputs)
            self.log_dict(self.validation_scores.flat("validation"))

    def test_step(self, batch: Batch, batch_idx: int) -> None:
        self._keep(batch, self.predict_step(batch))

    def on_test_epoch_end(self) -> None:
        records, outputs = self._gather()
        self.log_dict(self.task.score(records, self.decode(records, outputs)).flat("test"))

    # Prediction without a Trainer

    def padded_tokens(self, examples: Sequence[Any]) -> int:
        """Return the size of the examples' batch, which bounds its memory. A token takes up to about 250 kB."""
        return len(examples) * max(map(len, examples))

    @property
    def _batch_tokens(self) -> int:
        return self.evaluation_tokens if self.device.type == "cuda" else min(self.evaluation_tokens, self.cpu_tokens)

    def fits(self, examples: Sequence[Sized]) -> bool:
        """Return whether the examples are few enough to be one batch to predict on."""
        longest = max(map(len, examples))
        return len(examples) * longest <= self._batch_tokens and self.padded_tokens(examples) <= self.evaluation_tokens

    def prediction_batches(self, examples: Sequence[Sized]) -> list[list[Any]]:
        """Group the examples by length into batches that fit."""
        groups = by_length([len(example) for example in examples], self._batch_tokens)
        return [part for group in groups for part in halved([examples[index] for index in group], self.fits)]

    @torch.no_grad()  # under inference_mode, autocast would cast every weight again for each token that is generated
    def run(self, examples: Sequence[Sized]) -> list[Any]:
        """Return the examples' outputs in any order, computed in eval mode."""
        batches, outputs, was_training = self.prediction_batches(examples), [], self.training
        self.eval()
        try:
            with Progress("Predicting", len(batches)) as progress, fixed_weights():
                for batch in map(self.collate, batches):
                    outputs += self.predict_step(batch.to(self.device))
                    progress.advance()
        finally:
            self.train(was_training)
        return outputs

    def outputs(self, records: Sequence[Any]) -> list[Any]:
        return self.run(self.prepare(records))

    # Weights and checkpoints

    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False) -> Any:
        return super().load_state_dict(current_weight_names(state_dict, self.state_dict()), strict, assign)

    def load_starting_weights(self, weights: Mapping[str, Tensor]) -> None:
        """Load all the weights of a saved model of this class, for `start_from`."""
        self.load_state_dict(weights)

    def load_matching_weights(self, weights: Mapping[str, Tensor]) -> None:
        """Load the weights that have the name and the shape of one of the model's own."""
        own = self.state_dict()
        weights = current_weight_names(weights, own)
        self.load_state_dict({k: v for k, v in weights.items() if k in own and v.shape == own[k].shape}, strict=False)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[self.CHECKPOINT_HYPER_PARAMS_KEY] = settings_of(self)  # save_hyperparameters() takes the encoder too
        if self.saves_model_config:
            checkpoint[MODEL_CONFIG] = checkpoints.model_config(self) | {
                "optimization": asdict(self.optimization),
                "callbacks": [checkpoints.callback_config(callback) for callback in self.callbacks],
            }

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
        """Load a model as Lightning does. The checkpoint also holds its tokenizer, first stage and callbacks."""
        checkpoint = torch.load(checkpoint_path, map_location, weights_only=weights_only)
        if MODEL_CONFIG not in checkpoint:
            raise UserError(f"{checkpoint_path} serves only to resume its fit. Run that fit's command again.")
        config = checkpoint[MODEL_CONFIG]
        model = checkpoints.build_model(cls, config, arguments)
        model.optimization = arguments.get("optimization") or Optimization(**config["optimization"])
        if not model.callbacks:  # else its constructor has made them
            model.callbacks = checkpoints.build_callbacks(config.get("callbacks", []))
        model.on_load_checkpoint(checkpoint)
        load_weights(model, checkpoint["state_dict"], strict)
        return model.to(next((weight.device for weight in checkpoint["state_dict"].values()), "cpu"))


class PaperModule(TrainedModule):
    """A model on the config's encoder, which its constructor is given."""

    def __init__(self, encoder: Encoder, optimization: Optimization | None = None) -> None:
        super().__init__(optimization)
        self.encoder = encoder


def check_length(key: str, length: int, encoder: Encoder) -> None:
    """Refuse a value of the config key `model.KEY` that is more tokens than the encoder takes."""
    if length > encoder.max_length:
        raise UserError(f"model.{key}={length}, but the encoder takes {encoder.max_length} tokens.")
