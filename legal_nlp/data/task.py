"""The interfaces of a task, which is its file formats and scorer, and of a corpus, which is a model's data."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

from legal_nlp.data.parsing import Scanner, read_json, read_leniently, require_unique
from legal_nlp.data.simple import LabelledRow, LabelType
from legal_nlp.errors import UserError
from legal_nlp.files import read_text
from legal_nlp.metrics.scores import Scores

Record = TypeVar("Record")
Prediction = TypeVar("Prediction")
Split = Literal["train", "validation", "test"]
RECORDS_AT_ONCE = 2000


class CaseAnswer(NamedTuple):
    """The reference or the prediction of a `Case`."""

    text: str
    quoted: bool = True  # False for a yes, a no or a refusal
    start: int | None = None  # its offset in the text, if the data gives one
    support: Sequence[range] = ()


class Case(NamedTuple):
    """A question or a summary of any task in one form, as reports show it."""

    id: str
    text: str
    question: str  # empty for a summary
    reference: CaseAnswer
    prediction: CaseAnswer | None
    other_references: Sequence[str] = ()  # that it is scored against too


def _succeeds(read: Callable[[], object]) -> bool:
    try:
        read()
    except UserError:
        return False
    return True


def _is_answers_by_id(path: Path) -> bool:
    """Return whether the file is one {id: answer} object, and not a JSON Lines submission of one line."""
    with suppress(UserError):
        return not read_json(path, dict[str, str | int | float | list[str]], "").keys() & {"id", "question_id"}
    return False


@dataclass(frozen=True)
class SimpleFormat(Generic[Record]):
    """The two halves of a task's `from_simple`, so that `data check` can show how the labels were understood."""

    needs: LabelType
    records: Callable[[Iterable[LabelledRow]], list[Record]]


@dataclass(frozen=True)
class Task(Generic[Record, Prediction]):
    """A task's file formats and scorer. Predictions are keyed by the id of their question or document."""

    name: str
    metrics: tuple[str, ...]
    read: Callable[[Path], list[Record]]
    read_gold: Callable[[Path], list[Record]]  # like `read`, but refuses a file without references
    count: Callable[[Sequence[Record]], dict[str, int]]
    read_predictions: Callable[[Path], Mapping[str, Prediction]]
    write_predictions: Callable[[Path, Mapping[str, Prediction]], None]
    score: Callable[[Sequence[Record], Mapping[str, Prediction]], Scores]
    stream: Callable[[Path], Iterator[Record]] | None = None  # like `read`, for files that may not fit in memory
    partial_metrics: tuple[str, ...] = ()  # those that only some questions have
    examples: Callable[[Sequence[Record], Mapping[str, Prediction]], object] | None = None  # a few, to look at
    score_options: tuple[str, ...] = ()  # the flags that `score` takes besides
    cases: Callable[[Record, Mapping[str, Prediction]], list[Case]] | None = None  # for reports and `own_data`
    from_simple: Callable[[Path], list[Record]] | None = None  # reads the simple format
    simple: SimpleFormat[Record] | None = None
    scan: Scanner[Record] | None = None  # like `read`, but goes on past a bad record
    scan_labelled: Scanner[Record] | None = None  # the same, where a record without a label is bad too
    headline: str | None = None  # the metric by which one model is better than another; by default the last
    scoring_version: int = 1  # raise it when a change to `score` alters results: runs are scored again, not trained
    from_answer: Callable[[str, str], Prediction] | None = None  # from an id and its text in an {id: answer} file

    @property
    def main_metric(self) -> str:
        return self.headline or self.metrics[-1]

    def read_training(self, path: Path) -> list[Record]:
        """Read a labelled file. Its bad records are reported and left out."""
        if self.scan_labelled is None:
            self.read_gold(path)  # refuses a file with no labels, but may keep less than training needs
            return self.read(path)
        return list(read_leniently(self.scan_labelled, path))

    def parts(self, path: Path) -> Iterator[list[Record]]:
        """Yield a file's records in one list, or in several if the task's files may not fit in memory."""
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
        """Refuse to write predictions over any file other than earlier predictions."""
        if not (output.is_file() and output.stat().st_size):
            return
        if _succeeds(lambda: next(self.parts(output))) or not _succeeds(lambda: self.read_predictions(output)):
            raise UserError(f"{output} holds something other than predictions, and would be lost. Name a new file.")

    def read_any_predictions(self, path: Path) -> Mapping[str, Prediction]:
        """Read a submission, or else the {id: answer} object that SQuAD's tools write."""
        try:
            return self.read_predictions(path)
        except UserError:
            if self.from_answer is None or not _is_answers_by_id(path):
                raise
        # A dict would hide a repeated id. An answer that is a number is kept as it was written.
        pairs = json.loads(read_text(path), object_pairs_hook=list, parse_int=str, parse_float=str)
        require_unique(path, (name for name, _ in pairs))
        # A list of spans counts as their texts joined, as in CAIL2021.
        return {name: self.from_answer(name, "".join(answer)) for name, answer in pairs}

    def score_files(self, gold: Path, predictions: Path, options: Sequence[str] = ()) -> Scores:
        """Score a file of predictions against a labelled file. `options` are among `score_options`."""
        for option in options:
            if option not in self.score_options:
                raise UserError(f"The task {self.name} is not scored with --{option}. Leave it out.")
        records, predicted = self.read_gold(gold), self.read_any_predictions(predictions)
        scores = self.score(records, predicted, **dict.fromkeys(options, True))
        if scores.missing == len(scores.items) and scores.unexpected == len(predicted):
            raise UserError(
                f"{predictions} has no prediction for any id in {gold}. Check that the two belong together."
            )
        return scores


class Corpus(Protocol):
    """The three splits that a config's `data` group names."""

    def split(self, name: Split) -> Any:
        """Return a split's records. A large training split may be an iterable that reads its files each time."""

    def texts(self) -> Iterable[str]:
        """Return the training split's texts, for an encoder that makes its own vocabulary."""

    def describe(self) -> str:
        """Return a sentence, with no path in it, by which a table says what data it was made from."""

    def checksums(self) -> dict[str, str | None]:
        """Return content hashes, which stand for the config keys of the same names in a step's identity.

        None leaves a key out of the identity. Raises UnavailableError if a file is missing.
        """
