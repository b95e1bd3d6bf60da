"""What the layers above need to know of a task and of the data that a model is trained on."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypeVar

from legal_nlp.data.cases import Case
from legal_nlp.data.problems import Sifter, leniently
from legal_nlp.data.simple import Labelled, Needs
from legal_nlp.errors import UserError
from legal_nlp.metrics.scores import Scores

Record = TypeVar("Record")
Prediction = TypeVar("Prediction")
Split = Literal["train", "validation", "test"]
RECORDS_AT_ONCE = 2000


def _reads(read: Callable[[], object]) -> bool:
    try:
        read()
    except UserError:
        return False
    return True


@dataclass(frozen=True)
class SimpleFormat(Generic[Record]):
    """The two halves of a task's `from_simple`, so that `data check` can show how the labels were understood."""

    needs: Needs
    records: Callable[[Iterable[Labelled]], list[Record]]


@dataclass(frozen=True)
class Task(Generic[Record, Prediction]):
    """A task's file formats and scorer. Predictions are keyed by the id of their question or document."""

    name: str
    metrics: tuple[str, ...]
    read: Callable[[Path], list[Record]]
    read_gold: Callable[[Path], list[Record]]  # as `read`, but refuses a file without references
    count: Callable[[Sequence[Record]], dict[str, int]]
    read_predictions: Callable[[Path], Mapping[str, Prediction]]
    write_predictions: Callable[[Path, Mapping[str, Prediction]], None]
    score: Callable[[Sequence[Record], Mapping[str, Prediction]], Scores]
    stream: Callable[[Path], Iterator[Record]] | None = None  # as `read`, where files may not fit in memory
    partial_metrics: tuple[str, ...] = ()  # those that only some questions have
    examples: Callable[[Sequence[Record], Mapping[str, Prediction]], object] | None = None  # a few, to look at
    score_options: tuple[str, ...] = ()  # the flags that `score` takes besides
    cases: Callable[[Record, Mapping[str, Prediction]], list[Case]] | None = None  # for reports and `own_data`
    from_simple: Callable[[Path], list[Record]] | None = None  # reads the simple format
    simple: SimpleFormat[Record] | None = None
    sift: Sifter[Record] | None = None  # as `read`, but goes on past a bad record
    sift_labelled: Sifter[Record] | None = None  # the same, where a record without a label is bad too
    headline: str | None = None  # the metric by which one model is better than another; by default the last
    scoring_version: int = 1  # raise it when a change to `score` alters results: runs are scored again, not trained

    @property
    def main_metric(self) -> str:
        return self.headline or self.metrics[-1]

    def read_training(self, path: Path) -> list[Record]:
        """A labelled file's records, less any bad ones, which are reported."""
        if self.sift_labelled is None:
            self.read_gold(path)  # refuses a file with no labels, but may keep less than training needs
            return self.read(path)
        return list(leniently(self.sift_labelled, path))

    def parts(self, path: Path) -> Iterator[list[Record]]:
        """A file's records, in as many lists as memory calls for."""
        if self.stream is None:
            yield self.read(path)
            return
        records = self.stream(path)
        while part := list(islice(records, RECORDS_AT_ONCE)):
            yield part

    def check_file(self, path: Path) -> dict[str, int]:
        totals: Counter[str] = Counter()
        for part in self.parts(path):
            totals.update(self.count(part))
        return dict(totals)

    def check_replaceable(self, output: Path) -> None:
        """A file that is already where predictions are to go must be earlier predictions, and not a data set."""
        if not (output.is_file() and output.stat().st_size):
            return
        if _reads(lambda: next(self.parts(output))) or not _reads(lambda: self.read_predictions(output)):
            raise UserError(f"{output} holds something other than predictions, and would be lost. Name a new file.")

    def score_files(self, gold: Path, predictions: Path, options: Sequence[str] = ()) -> Scores:
        for option in set(options) - set(self.score_options):
            raise UserError(f"The task {self.name} is not scored with --{option}. Leave it out.")
        records, predicted = self.read_gold(gold), self.read_predictions(predictions)
        scores = self.score(records, predicted, **dict.fromkeys(options, True))
        if scores.missing == len(scores.items) and scores.unexpected == len(predicted):
            raise UserError(
                f"{predictions} has no prediction for any id in {gold}. Check that the two belong together."
            )
        return scores


class Corpus(Protocol):
    """The three splits that a config's `data` group names."""

    def split(self, name: Split) -> Any:
        """A sequence of records. A large training split may be an iterable that reads its files anew each time."""

    def texts(self) -> Iterable[str]:
        """The training split's texts, for an encoder that makes its own vocabulary."""

    def describe(self) -> str:
        """A sentence for the tables that say what data made them. It holds no path."""

    def checksums(self) -> dict[str, str | None]:
        """Content hashes, which stand for the config keys of the same names in a step's identity.

        None takes a key out. Raises UnavailableError if a file is missing.
        """
