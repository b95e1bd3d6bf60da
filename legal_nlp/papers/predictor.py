"""The base class of every model, trained or not. It has all that scoring, saving and `predict` need."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from legal_nlp.data.task import Task
from legal_nlp.errors import UserError
from legal_nlp.papers.abilities import first_stage_of


class Origin(NamedTuple):
    """The paper and the profile of the config that a model was built from."""

    paper: str = ""
    profile: str | None = None


class Predictor(nn.Module, ABC):
    """A model that turns records into outputs, and outputs into predictions.

    A heuristic baseline derives from this class. It sets `task`, and writes `outputs` and `decode`. Instead of writing
    `decode`, it may set `decoder` to an object that has that method.
    """

    task: Task[Any, Any]
    decoder: Any
    arguments: dict[str, Any]  # what its constructor was given, by name, so that it can be saved
    origin = Origin()
    cache: Path | None = None  # a folder for work that can be redone. Only steps give one
    evaluation_tokens = 16384  # the most in a batch to predict on, padding counted
    _on_device: Tensor

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        model = super().__new__(cls)
        _, *parameters = inspect.signature(cls.__init__).parameters.values()
        names = [parameter.name for parameter in parameters if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]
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
        """Return the model's raw outputs for the records, before any decoding."""

    def decode(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, Any]:
        """Return the task's predictions by id, from all the records' outputs in any order."""
        return self.part("decoder", "decode").decode(records, outputs)

    def part(self, name: str, method: str) -> Any:
        """Return the featuriser or the decoder that does `method` for a model which does not write it."""
        if not hasattr(self, name):
            raise UserError(f"{type(self).__name__} has no `{method}`. Write that method, or give it a `{name}`.")
        return getattr(self, name)

    def predict(self, records: Sequence[Any]) -> Mapping[str, Any]:
        """Return predictions by id, in the form that the task's scorer and submission writer take."""
        return self.decode(records, self.outputs(records))

    def use_cache(self, folder: Path) -> None:
        """Set `cache`, also for an ensemble's members and a first stage."""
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
