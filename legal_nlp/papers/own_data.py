"""`own_data=FILE`: the three splits of any paper, from one labelled file of a user's."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from legal_nlp.data.cases import Case, is_simple
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import sha256
from legal_nlp.papers import find_paper
from legal_nlp.text.overlap import folded

HELD_OUT = 0.1  # of the documents, for validation and again for test


@dataclass(frozen=True)
class OwnData:
    paper: str
    file: str

    @property
    def _path(self) -> Path:
        return Path(self.file).expanduser()

    def _cases(self, record: Any) -> list[Case]:
        if (cases := find_paper(self.paper).task.cases) is None:
            raise UserError(f"The task of {self.paper} has no `cases`, which own_data needs. Use its `data` keys.")
        return cases(record, {})

    def _records(self) -> list[Any]:
        task = find_paper(self.paper).task
        if task.from_simple is None or not is_simple(self._path):
            task.read_gold(self._path)  # refuses a file with no labels, but may keep less than training needs
            return task.read(self._path)
        return task.from_simple(self._path)

    @cached_property
    def _splits(self) -> dict[Split, list[Any]]:
        by_document: dict[str, list[Any]] = {}
        for record in self._records():
            for case in self._cases(record)[:1]:
                by_document.setdefault(folded(case.text), []).append(record)
        documents = list(by_document.values())
        if len(documents) < 3:
            raise UserError(f"{self._path} has under three distinct documents, one for each split. Label more.")
        random.Random(0).shuffle(documents)
        size = max(round(HELD_OUT * len(documents)), 1)
        parts: dict[Split, slice] = {"test": slice(size), "validation": slice(size, 2 * size)}
        parts["train"] = slice(2 * size, None)
        return {name: [record for records in documents[part] for record in records] for name, part in parts.items()}

    def split(self, name: Split) -> list[Any]:
        return self._splits[name]

    def texts(self) -> Iterator[str]:
        for record in self.split("train"):
            for case in self._cases(record):
                yield from (case.text, case.question, case.reference.text)

    def describe(self) -> str:
        return f"{self._path.name}, with {HELD_OUT:.0%} of its documents for validation and {HELD_OUT:.0%} for test"

    def checksums(self) -> dict[str, str | None]:
        return {"file": sha256(self._path)}
