"""Optional methods of a model, a DataModule or an encoder source. An object has an ability if it has the methods.

Nothing inherits from these protocols. Test for one with `isinstance`.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    from torch import Tensor

    from legal_nlp.data.task import Corpus, Split
    from legal_nlp.metrics.audit import Audit
    from legal_nlp.nn.encoder import Encoder
    from legal_nlp.papers.predictor import Predictor
    from legal_nlp.papers.results import Answer, Summary


@runtime_checkable
class Answers(Protocol):
    def answer(self, text: str, questions: Sequence[str]) -> "list[Answer]":
        """Answer each question about a user's document, which may be of any length."""


@runtime_checkable
class Summarizes(Protocol):
    def summary(self, text: str) -> "Summary":
        """Summarise a user's document, which may be of any length."""


@runtime_checkable
class JoinsEnsembles(Protocol):
    def decode_together(self, records: Sequence[Any], outputs: Sequence[Sequence[Any]]) -> Mapping[str, Any]:
        """Decode the mean of several models' probabilities. `outputs` has each model's outputs."""


@runtime_checkable
class AnswersTogether(Protocol):
    def answer_together(self, members: "Sequence[Predictor]", text: str, questions: Sequence[str]) -> "list[Answer]":
        """Answer questions about a document for an ensemble, of which this model is the first member."""


@runtime_checkable
class Calibrates(Protocol):
    def confidences(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, float]:
        """Return each prediction's expected score by id, from 0 to 1."""

    def calibrate(self, records: Sequence[Any], outputs: Sequence[Any]) -> dict[str, Any]:
        """Return the constructor arguments under which `confidences` best fit the scores on these labelled records."""


@runtime_checkable
class Ranks(Protocol):
    def ranked(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, Sequence[tuple[str, float]]]:
        """Return each question's n-best answers with their probabilities, by id and best first."""


@runtime_checkable
class Measures(Protocol):
    measure_names: tuple[str, ...]  # also those that only its validation during a fit gives

    def measures(self, outputs: Sequence[Any]) -> Mapping[str, Mapping[str, float]]:
        """Return metrics of the model's own by id, which tables may show beside the task's."""


@runtime_checkable
class Audits(Protocol):
    def audit(self, records: Sequence[Any], outputs: Sequence[Any]) -> "Audit":
        """Return which outputs were missing or unusable, and what they cost, for the log and for tables."""


@runtime_checkable
class CoversSplits(Protocol):
    def covered_splits(self, corpus: "Corpus") -> "list[Split]":
        """Return the splits that it has predictions for. Any other is left unscored."""


@runtime_checkable
class Samples(Protocol):
    """A model that is not trained, but whose output is random. Each seed is then a run of its own."""

    def use_seed(self, seed: int, corpus: "Corpus") -> None:
        """Take the run's seed, and make the choices that depend on it."""


@runtime_checkable
class AsksServer(Protocol):
    def remote_host(self) -> str | None:
        """Return the host that it sends texts to, or None if they stay on this machine."""


@runtime_checkable
class KeepsFiles(Protocol):
    """A model whose arguments name files, of which it saves its own version. Its `transformer`, if any, is in them."""

    def write_files(self, folder: Path) -> None:
        """Write the files into a saved model's folder."""

    @staticmethod
    def arguments_in(folder: Path) -> dict[str, Any]:
        """Return the constructor arguments that read those files, in place of the config's."""


@runtime_checkable
class Draws(Protocol):
    def picture(self, record: Any) -> str | None:
        """Return an SVG of how the model sees the record, for a table's report."""


@runtime_checkable
class FitsAuxiliary(Protocol):
    def fit_auxiliary(self, corpus: "Corpus") -> None:
        """Before training, fit the parts that take seconds, such as counts or a regression, on the training split."""


@runtime_checkable
class SkipsAuxiliary(Protocol):
    def needs_auxiliary_fit(self, inherited: Collection[str]) -> bool:
        """Return whether `fit_auxiliary` is of use, given the names of the weights that will replace the model's."""


@runtime_checkable
class LearnsFromTeacher(Protocol):
    def learn_from(self, teacher: "Predictor", kept_layers: Sequence[int], corpus: "Corpus") -> None:
        """Start from a trained model's weights, with these of its encoder's layers, and train towards its outputs."""


@runtime_checkable
class CopiesPretrained(Protocol):
    def copy_pretrained_weights(self, weights: "Mapping[str, Tensor]") -> None:
        """Copy some of a pre-trained model's weights outside the encoder. The encoder always carries over."""


@runtime_checkable
class CopiesPointers(Protocol):
    def copy_pointers(self, weight: "Tensor") -> None:
        """Copy the (2, width) start and end weights of a `transformers` reader, whose encoder the model has."""


@runtime_checkable
class ReadsFirstStage(Protocol):
    first_stage: "tuple[Predictor, ...]"  # a model for each fold. They are saved with it, but are not among its weights

    def use_first_stage(self, folds: "Sequence[Predictor]") -> None:
        """Set `first_stage` to the models whose output this one reads."""


@runtime_checkable
class LearnsFromTexts(Protocol):
    """An encoder source that trains on the corpus, as word2vec does."""

    def learn(self, texts: Iterable[str], threads: int) -> "Encoder":
        """Return the encoder that `build` does, but trained on several threads, which need not repeat exactly."""


@runtime_checkable
class PreparesExamples(Protocol):
    """A DataModule whose slow preparation can be a step of its own, which several fits share."""

    preparation_keys: tuple[str, ...]  # those of its own arguments and the model's that the examples depend on

    @staticmethod
    def prepare_examples(corpus: "Corpus", folder: Path, settings: Mapping[str, Any]) -> None:
        """Prepare the training split, and write the result into `folder`."""

    def use_prepared(self, folder: Path) -> None:
        """Read the training examples from a folder that `prepare_examples` wrote."""


def first_stage_of(model: object) -> "tuple[Predictor, ...]":
    """Return the models whose output this model reads, which for most is none."""
    return model.first_stage if isinstance(model, ReadsFirstStage) else ()
