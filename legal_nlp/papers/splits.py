"""What the papers' corpora share."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar, get_args

import numpy as np

from legal_nlp.data import cail2020, cjrc, dureader, sfzy
from legal_nlp.data.downloads import locate
from legal_nlp.data.task import Split
from legal_nlp.files import json_sha256, sha256
from legal_nlp.text.cleaning import clean

T = TypeVar("T")


def sample(records: Sequence[T], share: float, seed: int) -> list[T]:
    """A share of the records, in their order. Under one seed, a smaller share lies within a larger one."""
    chosen = np.random.default_rng(seed).permutation(len(records))[: round(share * len(records))]
    return [records[index] for index in sorted(chosen)]


def divide(items: Sequence[T], test: int, validation: int, seed: int) -> dict[Split, list[T]]:
    """Shuffled, and cut into so many for test, so many for validation, and the rest."""
    order = list(items)
    random.Random(seed).shuffle(order)
    return {"test": order[:test], "validation": order[test : test + validation], "train": order[test + validation :]}


def _texts_of(record: object) -> list[str]:
    match record:
        case cjrc.Judgment():
            return [record.text, *(question.text for question in record.questions)]
        case cail2020.Question():
            return [record.text, record.question]
        case dureader.Question():
            return [record.question, *(clean(document.text) for document in record.documents)]
        case sfzy.Judgment():
            return [record.text, record.summary]
    raise NotImplementedError(f"A corpus of {type(record).__name__} records needs its own `texts`.")


class Splits:
    """A corpus of one of the four tasks' records."""

    def split(self, name: Split) -> Any:
        raise NotImplementedError

    def texts(self) -> Iterator[str]:
        return (text for record in self.split("train") for text in _texts_of(record))

    def checksums(self) -> dict[str, str | None]:
        """By default, of the records themselves."""
        return {name: json_sha256(list(self.split(name))) for name in get_args(Split)}

    def describe(self) -> str:
        return type(self).__name__


class DemoSplits(Splits):
    """A dataclass whose fields are the splits' sizes."""

    what: ClassVar[str]
    train: int
    validation: int
    test: int

    def describe(self) -> str:
        return (
            f"fictional {self.what}: {self.train} for training, {self.validation} for validation, {self.test} for test"
        )


@dataclass(frozen=True)
class DataFiles:
    """Relative paths start at `root`, and may lead into a zip."""

    root: str

    def path(self, file: str) -> Path:
        return locate(Path(self.root).expanduser(), file)

    def checksum(self, *files: str | None) -> str:
        return " ".join(sha256(self.path(file)) for file in files if file)


@dataclass(frozen=True, kw_only=True)
class PretrainingSplits(Splits):
    """Other data to train on first."""

    target: Any  # the corpus that is trained on afterwards

    def training_records(self) -> list[Any]:
        raise NotImplementedError

    def validation_records(self) -> list[Any]:
        return self.target.split("validation")

    def held_out(self) -> list[Any]:
        """The target's records that must not be trained on."""
        return [*self.target.split("validation"), *self.target.split("test")]

    @cached_property
    def _train(self) -> list[Any]:
        return self.training_records()

    def split(self, name: Split) -> list[Any]:
        return self._train if name == "train" else self.validation_records()

    def texts(self) -> Iterator[str]:
        """An encoder that makes its own vocabulary needs the target's characters too."""
        yield from super().texts()
        yield from self.target.texts()

    def checksums(self) -> dict[str, str | None]:
        return {"train": json_sha256(self._train)}
