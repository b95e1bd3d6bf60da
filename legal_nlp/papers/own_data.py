"""`own_data=FILE`: the three splits of any paper, from one labelled file of a user's."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from legal_nlp.data import trained_on
from legal_nlp.data.simple import LabelledRow, is_simple, read_simple
from legal_nlp.data.task import Case, Split, Task
from legal_nlp.errors import UserError
from legal_nlp.files import json_sha256, sha256
from legal_nlp.papers import find_paper
from legal_nlp.text.overlap import folded, repeats

log = logging.getLogger(__name__)

HELD_OUT = 0.1  # of the documents, for validation and again for test


class _Document(NamedTuple):
    text: str
    records: list[Any]

    @property
    def draw(self) -> float:
        """A hash of the text from 0 to 1, so that a document stays in its split whatever else the file holds."""
        return int.from_bytes(hashlib.sha256(folded(self.text).encode()).digest()[:6]) / 2**48


class _Split(NamedTuple):
    documents: dict[Split, list[_Document]]
    caveats: Sequence[str] = ()  # why its scores may be too high


def _split_by_hash(documents: Sequence[_Document], unseen: Sequence[_Document]) -> dict[Split, list[_Document]]:
    """Hold out the unseen documents with the lowest draws. A split that would be empty takes the next document."""
    ranked = sorted(unseen, key=lambda document: document.draw)[: len(documents) - 1]
    tested = min(max(sum(document.draw < HELD_OUT for document in ranked), 1), len(ranked) - 1)
    held_out_count = max(sum(document.draw < 2 * HELD_OUT for document in ranked), tested + 1)
    held_out = {document.text for document in ranked[:held_out_count]}
    train = [document for document in documents if document.text not in held_out]
    return {"test": ranked[:tested], "validation": ranked[tested:held_out_count], "train": train}


def _split_documents(documents: list[_Document], start_from: Path | None) -> _Split:
    unseen, caveats = documents, []
    if start_from is not None:
        earlier = trained_on.TrainedOn.of(start_from)
        seen = earlier.includes(document.text for document in documents)
        unseen = [document for document, known in zip(documents, seen, strict=True) if not known]
        if len(unseen) < 2:
            unseen = documents
            caveats.append("start_from was trained on the held-out documents, or on near copies")
        elif any(seen):
            log.info("%d documents that start_from was trained on are kept out of validation and test.", sum(seen))
        if not earlier.complete:
            caveats.append("it cannot be known whether start_from was trained on the held-out documents")
    parts = _split_by_hash(documents, unseen)
    near_copies = repeats(
        (document.text for document in parts["train"]),
        (document.text for document in parts["test"] + parts["validation"]),
    )
    if all(near_copies):
        caveats.append("every training document nearly repeats a held-out one")
    elif any(near_copies):
        log.info(
            "%d of %d training documents nearly repeat held-out ones, and are left out.",
            sum(near_copies),
            len(near_copies),
        )
        parts["train"] = [
            document for document, near_copy in zip(parts["train"], near_copies, strict=True) if not near_copy
        ]
    return _Split(parts, caveats)


@dataclass(frozen=True)
class OwnData:
    """A corpus from one labelled file, with a tenth of its documents held out for validation and a tenth for test."""

    version = 2
    paper: str
    file: str
    start_from: str | None = None  # the folder of the model that training goes on from

    @property
    def _path(self) -> Path:
        return Path(self.file).expanduser()

    @property
    def _task(self) -> Task[Any, Any]:
        return find_paper(self.paper).task

    def _cases(self, record: Any) -> list[Case]:
        if self._task.cases is None:
            raise UserError(f"The task of {self.paper} has no `cases`, which own_data needs. Use its `data` keys.")
        return self._task.cases(record, {})

    @cached_property
    def _rows(self) -> list[LabelledRow]:
        """The rows of a spreadsheet of labels. A file in an official format has none."""
        simple = self._task.simple
        return read_simple(self._path, simple.needs) if simple and is_simple(self._path) else []

    def _records(self) -> list[Any]:
        task = self._task
        if task.simple and self._rows:
            self._warn_of_labels(task.simple.needs)
            return task.simple.records(self._rows)
        if task.from_simple and is_simple(self._path):
            return task.from_simple(self._path)
        return task.read_training(self._path)

    def _warn_of_labels(self, needs: str) -> None:
        """Warn of labels that are understood in a way that the user may not have meant."""
        if self._path.suffix.lower() != ".jsonl" and (empty := sum(not row.written.strip() for row in self._rows)):
            log.warning("%s: empty answers, which are taught as no answer: %d.", self._path, empty)
        if needs == "answer" and (bare := sum(row.kind in ("yes", "no") and not row.support for row in self._rows)):
            log.warning(
                "%s: answers of yes or no, which this model learns only with their support: %d.", self._path, bare
            )

    @cached_property
    def _split(self) -> _Split:
        by_text: dict[str, _Document] = {}
        for record in self._records():
            for case in self._cases(record)[:1]:
                by_text.setdefault(folded(case.text), _Document(case.text, [])).records.append(record)
        if len(documents := list(by_text.values())) < 3:
            raise UserError(f"{self._path} has under three distinct documents, one for each split. Label more.")
        split = _split_documents(documents, Path(self.start_from) if self.start_from else None)
        for caveat in split.caveats:
            log.warning("%s: %s, so its scores may be too high.", self._path, caveat)
        return split

    def split(self, name: Split) -> list[Any]:
        return [record for document in self._split.documents[name] for record in document.records]

    def texts(self) -> Iterator[str]:
        for record in self.split("train"):
            for case in self._cases(record):
                yield from (case.text, case.question, case.reference.text)

    def describe(self) -> str:
        share = f"about {HELD_OUT:.0%}"
        shares = f"{self._path.name}, with {share} of its documents for validation and {share} for test"
        return "; ".join([shares, *(self._split.caveats if self._path.exists() else ())])

    def checksums(self) -> dict[str, str | None]:
        checksums: dict[str, str | None] = {"file": sha256(self._path)}
        if (simple := self._task.simple) and self._rows:  # as they were understood
            checksums["labels"] = json_sha256(simple.records(self._rows))
        if self.start_from:
            record = Path(self.start_from, trained_on.FILE)
            checksums["start_from"] = sha256(record) if record.exists() else None
        return checksums
