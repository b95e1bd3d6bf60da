"""What the layers above need to know of data that is made with a model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from legal_nlp.data.task import Corpus

if TYPE_CHECKING:
    from legal_nlp.papers.predictor import Predictor


class Maker(Protocol):
    """One of an augmentation's `steps`."""

    def make(self, corpus: Corpus, model: "Predictor", earlier: Mapping[str, Path], folder: Path) -> dict[str, float]:
        """Write files into `folder`, and return the figures that tables show. `earlier` has the steps before it."""


class Augmentation(Protocol):
    """The `augmentation` config group: which of its `steps` are run, and how their files change the training data."""

    def runs(self) -> Sequence[str]:
        """In order."""

    def reads(self) -> Sequence[str]:
        """Those that `apply` needs. The others only report, and are no part of the fit's identity."""

    def identity(self) -> dict[str, Any]:
        """What else, beside those steps, decides the result of `apply`."""

    def apply(self, corpus: Corpus, folders: Mapping[str, Path]) -> Corpus: ...
