"""`baseline=predictions`: another system's output, read from a file and scored like any model's."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from legal_nlp.data.closed_answers import words_understood
from legal_nlp.data.task import Corpus, Split, Task
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import opened
from legal_nlp.metrics import audit
from legal_nlp.papers import find_paper
from legal_nlp.papers.predictor import Predictor

log = logging.getLogger(__name__)

_COPY = "predictions.json"  # in a saved model


class Predictions(Predictor):
    """Gives the predictions that a file holds. A split for which it holds none is left unscored.

    Args:
        file: in the task's submission format, or one JSON object of {id: answer}.
        split: the one that the file is for. It is needed only if the ids and the answers cannot tell.
        read_words: read answers such as 是, 否 and 无法回答 as yes, no and no answer, which official scorers do not.
        fixed: take this output for the whole system, and not for one of its seeds, so that it can decide a claim.
    """

    file_keys = ("file",)

    def __init__(
        self,
        file: str,
        split: Literal["validation", "test"] | None = None,
        read_words: bool = False,
        fixed: bool = False,
    ) -> None:
        super().__init__()
        self.path, self.split, self.read_words = Path(file).expanduser(), split, read_words
        self.unknown_ids: list[str] = []

    @cached_property
    def task(self) -> Task[Any, Any]:  # type: ignore[override]
        return find_paper(self.origin.paper).task

    @cached_property
    def predictions(self) -> Mapping[str, Any]:
        return self.task.read_any_predictions(self.path)

    def write_files(self, folder: Path) -> None:
        self.predictions  # noqa: B018 (a file that cannot be read is refused here, under its own name)
        with opened(self.path) as source, (folder / _COPY).open("wb") as copy:
            shutil.copyfileobj(source, copy)

    @staticmethod
    def arguments_in(folder: Path) -> dict[str, Any]:
        return {"file": str(folder / _COPY)}

    def _ids(self, records: Sequence[Any]) -> list[str]:
        return [item.id for item in self.task.score(records, {}).items]

    def _quoted_share(self, records: Sequence[Any]) -> float:
        """Return the share of the predicted spans that occur in the texts of their questions."""
        cases = [case for r in records for case in self.task.cases(r, self.predictions)] if self.task.cases else []
        found = [c.prediction.text in c.text for c in cases if c.prediction and c.prediction.quoted]
        return sum(found) / max(len(found), 1)

    def _tell_apart(self, records: Mapping[Split, Sequence[Any]], ids: Mapping[Split, set[str]]) -> Split:
        """Return the split that the file is for, where both have its ids, as CJRC's dev and test files do."""
        shares = {split: self._quoted_share(own) for split, own in records.items()}
        other, best = sorted(shares, key=shares.__getitem__)
        if shares[best] >= 0.5 and shares[best] >= 2 * shares[other]:
            log.info("The file is read as predictions for the %s split, whose texts its answers quote.", best)
            return best
        if self.predictions.keys() == ids["validation"] != ids["test"]:
            return "validation"
        raise UserError(
            "The validation and test splits share ids, and the file's answers do not show which it is for. "
            "Give model.split=validation or model.split=test."
        )

    def covered_splits(self, corpus: Corpus) -> list[Split]:
        """Return the splits that the file has predictions for, and note its ids that none of them has."""
        records: dict[Split, Sequence[Any]] = {}
        candidates: list[Split] = [self.split] if self.split else ["validation", "test"]
        for split in candidates:
            try:
                records[split] = corpus.split(split)
            except UnavailableError:  # a job that does not score the test split does not need its file
                if split == candidates[0]:
                    raise
        ids = {split: set(self._ids(own)) for split, own in records.items()}
        covered = [split for split in ids if ids[split] & self.predictions.keys()]
        if not covered:
            examples = [next(iter(names), "none") for names in (self.predictions, self._ids(records[candidates[0]]))]
            raise UserError(
                f"The file has no prediction for the {' or '.join(ids)} split. It has ids such as {examples[0]!r}, and "
                f"the data such as {examples[1]!r}. Give the experiment, the profile and the data that it was made for."
            )
        if len(covered) > 1 and ids["validation"] & ids["test"] & self.predictions.keys():
            covered = [self._tell_apart(records, ids)]
        self.unknown_ids = [name for name in self.predictions if not any(name in ids[split] for split in covered)]
        return covered

    def outputs(self, records: Sequence[Any]) -> list[tuple[str, Any]]:
        return [(name, self.predictions[name]) for name in self._ids(records) if name in self.predictions]

    def decode(self, records: Sequence[Any], outputs: Sequence[tuple[str, Any]]) -> Mapping[str, Any]:
        predictions = dict(outputs)
        return predictions | words_understood(self.task, records, predictions) if self.read_words else predictions

    def audit(self, records: Sequence[Any], outputs: Sequence[tuple[str, Any]]) -> audit.Audit:
        problems = {
            audit.MISSING: [name for name in self._ids(records) if name not in self.predictions],
            audit.UNKNOWN: self.unknown_ids,
            audit.IN_WORDS: [] if self.read_words else list(words_understood(self.task, records, dict(outputs))),
        }
        return audit.Audit({problem: ids for problem, ids in problems.items() if ids})
