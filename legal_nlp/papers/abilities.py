"""What a model, or a part of its fit, may do besides its job. It has an ability if it has the methods.

Nothing inherits from these. Ask an object with `isinstance`, and a class that has not been imported with
`ClassInfo.implements`.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    from torch import Tensor

    from legal_nlp.data.task import Corpus
    from legal_nlp.nn.encoder import Encoder
    from legal_nlp.papers.predictor import Predictor
    from legal_nlp.papers.results import Answer, Summary


@runtime_checkable
class Answers(Protocol):
    def answer(self, text: str, questions: Sequence[str]) -> "list[Answer]":
        """About a user's document, of any length."""


@runtime_checkable
class Summarizes(Protocol):
    def summary(self, text: str) -> "Summary":
        """Of a user's document, of any length."""


@runtime_checkable
class JoinsEnsembles(Protocol):
    def decode_together(self, records: Sequence[Any], outputs: Sequence[Sequence[Any]]) -> Mapping[str, Any]:
        """As `decode`, from the mean of several models' probabilities."""


@runtime_checkable
class AnswersTogether(Protocol):
    def answer_together(self, members: "Sequence[Predictor]", text: str, questions: Sequence[str]) -> "list[Answer]":
        """As `answer`, for an ensemble of which it is the first."""


@runtime_checkable
class Calibrates(Protocol):
    def confidences(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, float]:
        """Each prediction's expected score, from 0 to 1."""

    def calibrate(self, records: Sequence[Any], outputs: Sequence[Any]) -> dict[str, Any]:
        """The constructor arguments under which `confidences` best fit the scores on these labelled records."""


@runtime_checkable
class Ranks(Protocol):
    def ranked(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, Sequence[tuple[str, float]]]:
        """By id, the answers that it considered with their probabilities, the best first."""


@runtime_checkable
class Measures(Protocol):
    measure_names: tuple[str, ...]  # also those that only its validation during a fit gives

    def measures(self, outputs: Sequence[Any]) -> Mapping[str, Mapping[str, float]]:
        """By id, figures of its own work that tables may show beside the task's."""


@runtime_checkable
class Draws(Protocol):
    def picture(self, record: Any) -> str | None:
        """An SVG of how it sees the record, for a table's report."""


@runtime_checkable
class CountsStatistics(Protocol):
    def count_statistics(self, corpus: "Corpus") -> None:
        """Before any training, take from the training split what is counted, or fitted in seconds."""


@runtime_checkable
class CopiesPretrained(Protocol):
    def copy_pretrained_weights(self, weights: "Mapping[str, Tensor]") -> None:
        """Take what it wants of a pre-trained model's weights outside the encoder."""


@runtime_checkable
class CopiesPointers(Protocol):
    def copy_pointers(self, weight: "Tensor") -> None:
        """Take the (2, width) start and end weights of a `transformers` reader, whose encoder it has been given."""


@runtime_checkable
class ReadsFirstStage(Protocol):
    first_stage: "tuple[Predictor, ...]"  # a model for each fold. They are saved with it, but are not among its weights

    def use_first_stage(self, folds: "Sequence[Predictor]") -> None: ...


@runtime_checkable
class LearnsFromTexts(Protocol):
    """A source of encoders."""

    def learn(self, texts: Iterable[str], threads: int) -> "Encoder":
        """As `build`, but on more than one thread it need not repeat exactly."""


@runtime_checkable
class PreparesExamples(Protocol):
    """A DataModule."""

    preparation_keys: tuple[str, ...]  # those of its own arguments and the model's that the examples depend on

    @staticmethod
    def prepare_examples(corpus: "Corpus", folder: Path, settings: Mapping[str, Any]) -> None:
        """Write what is slow to make of the training split."""

    def use_prepared(self, folder: Path) -> None: ...


def first_stage_of(model: object) -> "tuple[Predictor, ...]":
    return model.first_stage if isinstance(model, ReadsFirstStage) else ()
