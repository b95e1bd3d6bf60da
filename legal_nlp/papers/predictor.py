"""What scoring, saving and `predict` need of any model. Nothing here imports Lightning."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from legal_nlp.data.task import Task
from legal_nlp.papers.abilities import first_stage_of


class Origin(NamedTuple):
    """The config that a model was built from."""

    paper: str = ""
    profile: str | None = None


class Predictor(nn.Module, ABC):
    """Records become outputs, and outputs become predictions. A rule that is not trained needs no more."""

    task: Task[Any, Any]
    arguments: dict[str, Any]  # what its constructor was given, by name, so that it can be saved
    origin = Origin()
    cache: Path | None = None  # a folder for work that can be redone. Only steps give one
    evaluation_tokens = 16384  # the most in a batch to predict on, padding counted
    _on_device: Tensor

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        model, parameters = super().__new__(cls), list(inspect.signature(cls.__init__).parameters.values())[1:]
        names = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        vars(model)["arguments"] = dict(zip(names, args, strict=False)) | kwargs
        return model

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("_on_device", torch.zeros(1), persistent=False)

    @property
    def device(self) -> torch.device:
        return self._on_device.device

    @abstractmethod
    def outputs(self, records: Sequence[Any]) -> list[Any]:
        """All that the network says of the records, before any decoding."""

    @abstractmethod
    def decode(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, Any]:
        """The task's predictions, from all the examples' outputs in any order."""

    def predict(self, records: Sequence[Any]) -> Mapping[str, Any]:
        """Predictions in the form that the task's scorer and submission writer take."""
        return self.decode(records, self.outputs(records))

    def use_cache(self, folder: Path) -> None:
        for module in self.modules():
            if isinstance(module, Predictor):
                module.cache = folder
        for fold in first_stage_of(self):
            fold.use_cache(folder)

    def limit_batches(self, tokens: int) -> None:
        """Set `evaluation_tokens`, also for an ensemble's members and a first stage."""
        for module in self.modules():
            if isinstance(module, Predictor):
                module.evaluation_tokens = tokens
        for fold in first_stage_of(self):
            fold.limit_batches(tokens)
