"""The protocols of data augmentation, in which a trained model makes further training data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from legal_nlp.data.task import Corpus

if TYPE_CHECKING:
    from legal_nlp.papers.predictor import Predictor


class Maker(Protocol):
    """One of an augmentation's `steps`, which makes data with a trained model."""

    def make(self, corpus: Corpus, model: "Predictor", earlier: Mapping[str, Path], folder: Path) -> dict[str, float]:
        """Write files into `folder`, and return counts for tables. `earlier` has the earlier steps' folders."""


class Augmentation(Protocol):
    """The `augmentation` config group: which of its `steps` are run, and how their files change the training data."""

    def runs(self) -> Sequence[str]:
        """Return the names of the steps to run, in order."""

    def reads(self) -> Sequence[str]:
        """Return the steps whose files `apply` reads. The others only report, and do not affect the fit's name."""

    def identity(self) -> dict[str, Any]:
        """Return the settings that, besides those steps, decide the result of `apply`."""

    def apply(self, corpus: Corpus, folders: Mapping[str, Path]) -> Corpus:
        """Return the corpus with its training split augmented from the steps' folders."""
