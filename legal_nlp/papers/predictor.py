"""What scoring and `predict` need of a model, and ensembles, which have only that."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from torch import nn

from legal_nlp.data.task import Corpus, Task
from legal_nlp.errors import UserError
from legal_nlp.papers.results import Answer, Summary


class Predictor(pl.LightningModule, ABC):
    task: Task[Any, Any]
    cache: Path | None = None  # a folder for work that can be redone. Only steps give one
    trusted = True  # False once loaded from a folder, whose settings anyone may have written
    # The models whose output it reads, one for each fold. They are saved with it, but are not among its weights.
    first_stage: tuple["Predictor", ...] = ()

    @abstractmethod
    def outputs(self, records: Sequence[Any]) -> list[Any]:
        """All that the network says of the records, before any decoding."""

    @abstractmethod
    def decode(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, Any]:
        """The task's predictions, from all the examples' outputs in any order."""

    def study(self, corpus: Corpus) -> None:
        """Before any training, count what needs no gradient in the training split. By default, nothing."""

    def adopt(self, first_stage: Sequence["Predictor"]) -> None:
        raise UserError(f"{type(self).__name__} reads no other model's output. Give first_stage=none.")

    def measures(self, outputs: Sequence[Any]) -> Mapping[str, Mapping[str, float]]:
        """By id, figures of its own work that tables may show beside the task's. By default, none."""
        return {}

    def decode_together(self, records: Sequence[Any], outputs: Sequence[Sequence[Any]]) -> Mapping[str, Any]:
        """As `decode`, from the mean of several models' probabilities."""
        raise UserError(f"{type(self).__name__} cannot be part of an ensemble.")

    def confidences(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, float]:
        """Each prediction's expected score, from 0 to 1."""
        raise UserError(f"{type(self).__name__} gives no confidence. Leave out calibrate=true.")

    def calibrate(self, records: Sequence[Any], outputs: Sequence[Any]) -> dict[str, Any]:
        """The constructor arguments under which `confidences` best fit the scores on these labelled records."""
        raise UserError(f"{type(self).__name__} gives no confidence. Leave out calibrate=true.")

    def predict(self, records: Sequence[Any]) -> Mapping[str, Any]:
        """Predictions in the form that the task's scorer and submission writer take."""
        return self.decode(records, self.outputs(records))

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        """About a user's document, of any length."""
        raise UserError(f"{type(self).__name__} answers no questions. Choose a reader, such as cjrc_best.")

    def answer_together(self, members: Sequence["Predictor"], text: str, questions: Sequence[str]) -> list[Answer]:
        raise UserError(f"{type(self).__name__} cannot be part of an ensemble.")

    def summary(self, text: str) -> Summary:
        raise UserError(f"{type(self).__name__} writes no summaries. Choose a summariser, such as summarizer_best.")

    def picture(self, record: Any) -> str | None:
        """An SVG of how it sees the record, for a table's report. By default, none."""
        return None

    def start_from(self, saved: "Predictor") -> None:
        """Take the weights of a saved model of its own class."""
        self.load_state_dict(saved.state_dict())

    def join_run(self, cache: Path) -> None:
        """Work for a step, whose settings are the user's own config."""
        for module in self.modules():
            if isinstance(module, Predictor):
                module.cache, module.trusted = cache, True
        for fold in self.first_stage:
            fold.join_run(cache)


class Ensemble(Predictor):
    """Models of one paper, whose probabilities are averaged. The first one's decoding settings apply."""

    def __init__(self, members: Sequence[Predictor]) -> None:
        super().__init__()
        self.task, self.members = members[0].task, list(members)
        self._registered = nn.ModuleList(members)  # so that they move between devices with it

    def outputs(self, records: Sequence[Any]) -> list[Any]:
        return [member.outputs(records) for member in self.members]

    def decode(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, Any]:
        return self.members[0].decode_together(records, outputs)

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        return self.members[0].answer_together(self.members, text, questions)

    def picture(self, record: Any) -> str | None:
        return self.members[0].picture(record)
