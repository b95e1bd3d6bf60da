"""The base classes of a corpus, and helpers that divide records into splits."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar, get_args

import numpy as np

from legal_nlp.data import cail2020, cjrc, dureader, sfzy
from legal_nlp.data.downloads import locate
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import json_sha256, sha256
from legal_nlp.text.cleaning import clean
from legal_nlp.text.overlap import repeats

log = logging.getLogger(__name__)


class HasText(Protocol):
    @property
    def text(self) -> str: ...


T = TypeVar("T")
Record = TypeVar("Record", bound=HasText)


def sample(records: Sequence[T], share: float, seed: int) -> list[T]:
    """Return a random share of the records, in their order. Under one seed, a smaller share is part of a larger."""
    chosen = np.random.default_rng(seed).permutation(len(records))[: round(share * len(records))]
    return [records[index] for index in sorted(chosen)]


def divide(items: Sequence[T], test: int, validation: int, seed: int) -> dict[Split, list[T]]:
    """Shuffle the items, and split off `test` of them and then `validation` of them. The rest are for training."""
    order = list(items)
    random.Random(seed).shuffle(order)
    return {"test": order[:test], "validation": order[test : test + validation], "train": order[test + validation :]}


def without_repeats(judgments: Sequence[Record], held_out: Sequence[HasText]) -> list[Record]:
    """Return the judgments whose text is not a near copy of a held-out one."""
    repeated = repeats((j.text for j in judgments), (j.text for j in held_out))
    if all(repeated):
        raise UserError("No training judgment is left that a held-out split lacks. Give the splits different files.")
    if any(repeated):
        log.info("%d training judgments repeat held-out ones, and are left out.", sum(repeated))
    return [judgment for judgment, repeat in zip(judgments, repeated, strict=True) if not repeat]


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
    """A corpus: the training, validation and test records of one task. A subclass must write `split`."""

    def split(self, name: Split) -> Any:
        """Return the records of "train", "validation" or "test"."""
        raise NotImplementedError

    def texts(self) -> Iterator[str]:
        """Yield the training texts, from which an encoder that is not pretrained makes its vocabulary."""
        return (text for record in self.split("train") for text in _texts_of(record))

    def checksums(self) -> dict[str, str | None]:
        """Return the checksums that identify the data in a step's name. By default they are of the records."""
        return {name: json_sha256(list(self.split(name))) for name in get_args(Split)}

    def describe(self) -> str:
        """Return the words by which a table names this data."""
        return type(self).__name__


class DemoSplits(Splits):
    """A fictional corpus. A subclass is a dataclass whose fields are the sizes of the splits."""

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
    """A corpus that reads files. Relative paths start at `root`, and may lead into a zip."""

    root: str

    def path(self, file: str) -> Path:
        return locate(Path(self.root).expanduser(), file)

    def checksum(self, *files: str | None) -> str:
        return " ".join(sha256(self.path(file)) for file in files if file)


@dataclass(frozen=True, kw_only=True)
class PretrainingSplits(Splits):
    """A corpus to pre-train on. It is validated on the target corpus, unless a subclass has its own records."""

    target: Any  # the corpus that is trained on afterwards

    def training_records(self) -> list[Any]:
        raise NotImplementedError

    def validation_records(self) -> list[Any]:
        return self.target.split("validation")

    def held_out(self) -> list[Any]:
        """Return the target's records that must not be trained on."""
        return [*self.target.split("validation"), *self.target.split("test")]

    @cached_property
    def _train(self) -> list[Any]:
        return self.training_records()

    def split(self, name: Split) -> list[Any]:
        return self._train if name == "train" else self.validation_records()

    def texts(self) -> Iterator[str]:
        """Yield the target's texts too, since an encoder that makes its own vocabulary needs their characters."""
        yield from super().texts()
        yield from self.target.texts()

    def checksums(self) -> dict[str, str | None]:
        return {"train": json_sha256(self._train)}
