"""The part of a trained model that predicts. A saved model answers through it alone, without Lightning."""

from abc import abstractmethod
from collections.abc import Sequence, Sized
from typing import TYPE_CHECKING, Any

import torch

from legal_nlp.errors import UserError
from legal_nlp.nn.prepacked import fixed_weights
from legal_nlp.papers.batching import Batch, by_length, halved
from legal_nlp.papers.predictor import Predictor
from legal_nlp.progress import Progress

if TYPE_CHECKING:  # a model with no encoder does without transformers
    from legal_nlp.nn.encoder import Encoder


def check_length(key: str, length: int, encoder: "Encoder") -> None:
    if length > encoder.max_length:
        raise UserError(f"model.{key}={length}, but the encoder takes {encoder.max_length} tokens.")


class Network(Predictor):
    """Records become examples, examples become batches, and batches become outputs."""

    cpu_tokens = 2048  # in a batch to predict on. A CPU gains no speed from more

    @abstractmethod
    def prepare(self, records: Sequence[Any]) -> Sequence[Sized]:
        """The examples to predict on. They depend on no label."""

    @abstractmethod
    def collate(self, examples: Sequence[Any]) -> Batch: ...

    @abstractmethod
    def predict_step(self, batch: Any) -> list[Any]:
        """One output for each example, off the device."""

    def padded_tokens(self, examples: Sequence[Any]) -> int:
        """The size of their batch, by which its memory is bounded. A token stands for at most about 250 kB."""
        return len(examples) * max(map(len, examples))

    @property
    def _room(self) -> int:
        return self.evaluation_tokens if self.device.type == "cuda" else min(self.evaluation_tokens, self.cpu_tokens)

    def fits(self, examples: Sequence[Sized]) -> bool:
        """Whether they may be one batch to predict on."""
        longest = max(map(len, examples))
        return len(examples) * longest <= self._room and self.padded_tokens(examples) <= self.evaluation_tokens

    def prediction_batches(self, examples: Sequence[Sized]) -> list[list[Any]]:
        """The examples, grouped by length."""
        groups = by_length([len(example) for example in examples], self._room)
        return [part for group in groups for part in halved([examples[index] for index in group], self.fits)]

    @torch.no_grad()  # under inference_mode, autocast would cast every weight again for each token that is written
    def run(self, examples: Sequence[Sized]) -> list[Any]:
        """The examples' outputs, in any order."""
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
