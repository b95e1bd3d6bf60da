"""What the layers above need to know of a task and of the data that a model is trained on."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypeVar

from legal_nlp.data.cases import Case
from legal_nlp.data.parsing import read_json, require_unique
from legal_nlp.data.problems import Sifter, leniently
from legal_nlp.data.simple import LabelledRow, Needs
from legal_nlp.errors import UserError
from legal_nlp.files import read_text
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


def _is_by_id(path: Path) -> bool:
    """A submission of one line is such an object too, and has a field for its id."""
    with suppress(UserError):
        return not read_json(path, dict[str, str | list[str]], "").keys() & {"id", "question_id"}
    return False


def multi_span(path: Path, name: object) -> UserError:
    return UserError(
        f"{path} is a multi-span file, as CAIL2021's are: the answer of {str(name)!r} is a list of spans. "
        "Here an answer is one span. Use a file whose answers are single, or CAIL2021's own tools."
    )


@dataclass(frozen=True)
class SimpleFormat(Generic[Record]):
    """The two halves of a task's `from_simple`, so that `data check` can show how the labels were understood."""

    needs: Needs
    records: Callable[[Iterable[LabelledRow]], list[Record]]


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
    from_answer: Callable[[str, str], Prediction] | None = None  # from an id and its text in an {id: answer} file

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

    def _read_any_predictions(self, path: Path) -> Mapping[str, Prediction]:
        """A submission, or else the {id: answer} object that SQuAD's tools write."""
        try:
            return self.read_predictions(path)
        except UserError:
            if self.from_answer is None or not _is_by_id(path):
                raise
        pairs = json.loads(read_text(path), object_pairs_hook=list)  # a dict would hide a repeated id
        require_unique(path, (name for name, _ in pairs))
        for name in (name for name, answer in pairs if isinstance(answer, list)):
            raise multi_span(path, name)
        return {name: self.from_answer(name, answer) for name, answer in pairs}

    def score_files(self, gold: Path, predictions: Path, options: Sequence[str] = ()) -> Scores:
        for option in set(options) - set(self.score_options):
            raise UserError(f"The task {self.name} is not scored with --{option}. Leave it out.")
        records, predicted = self.read_gold(gold), self._read_any_predictions(predictions)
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
