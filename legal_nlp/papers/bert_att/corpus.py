"""The three splits, from DuReader's files or from the fictional demo questions."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import msgspec

from legal_nlp.bounds import Count, Natural, Rate
from legal_nlp.data import dureader
from legal_nlp.data.demo import dureader as demo
from legal_nlp.data.dureader import Question
from legal_nlp.data.parsing import require_unique
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import file_names
from legal_nlp.papers.splits import DataFiles, DemoSplits, Splits
from legal_nlp.text.overlap import folded

Files = Annotated[list[str], msgspec.Meta(min_length=1)]


def _wording(question: Question) -> bytes:
    return hashlib.sha256(folded(question.question).encode()).digest()[:8]


def _checked(files: list[str], questions: Iterable[Question]) -> list[Question]:
    kept = list(questions)
    require_unique(Path(file_names(files)), (question.question_id for question in kept))
    return kept


@dataclass(frozen=True)
class _Streamed(Iterable[Question]):
    read: Callable[[], Iterator[Question]]

    def __iter__(self) -> Iterator[Question]:
        return self.read()


@dataclass(frozen=True)
class DuReaderFiles(DataFiles, Splits):
    """A corpus of DuReader's files, whose training split is streamed and never held in memory.

    Validation takes a fixed share of the distinct wordings, and no training question has a held-out wording.
    A job goes through the training files several times. With a `cache` folder, they are unpacked into it once.
    """

    train: Files
    test: Files
    validation_share: Rate = 0.2
    most_validated: Count = 2000
    cache: str | None = None
    fold: Natural = 0  # which of those shares validates

    def _stream(self, files: list[str], read: Callable[[Path], Iterator[Question]]) -> Iterator[Question]:
        for path in map(self.path, files):
            source = next((name for name in ("search", "zhidao") if name in path.name.lower()), "")
            for question in read(path):
                yield msgspec.structs.replace(question, search_or_zhidao=question.search_or_zhidao or source)

    def _of_training_files(self) -> Iterator[Question]:
        cache = None if self.cache is None else Path(self.cache).expanduser()
        return self._stream(self.train, partial(dureader.stream_training, cache=cache))

    def _of_test_files(self) -> Iterator[Question]:
        return self._stream(self.test, dureader.stream_gold)

    @cached_property
    def _test(self) -> list[Question]:
        return _checked(self.test, self._of_test_files())

    @cached_property
    def _tested(self) -> set[bytes]:
        return set(map(_wording, self._of_test_files()))

    @cached_property
    def _validated(self) -> set[bytes]:
        wordings = sorted(set(map(_wording, self._of_training_files())) - self._tested)
        size = min(round(self.validation_share * len(wordings)), self.most_validated)
        if size and self.fold * size >= len(wordings):
            raise UserError(f"data.fold={self.fold}, but the last fold is {(len(wordings) - 1) // size}.")
        return set(wordings[self.fold * size : (self.fold + 1) * size])

    @cached_property
    def _validation(self) -> list[Question]:
        kept: dict[bytes, Question] = {}
        for question in self._of_training_files():
            if _wording(question) in self._validated:
                kept.setdefault(_wording(question), question)
        if not any(question.answers for question in kept.values()):
            raise UserError(
                f"data.validation_share={self.validation_share} of {file_names(self.train)} leaves no answered "
                "question that the test files lack. Raise it, or give other files."
            )
        return _checked(self.train, kept.values())

    def _train(self) -> Iterator[Question]:
        held_out = self._validated | self._tested
        return (question for question in self._of_training_files() if _wording(question) not in held_out)

    def split(self, name: Split) -> Iterable[Question]:
        if name == "train":
            return _Streamed(self._train)
        return self._validation if name == "validation" else self._test

    def describe(self) -> str:
        fold = f", as fold {self.fold}" if self.fold else ""
        return (
            f"DuReader 2.0: {file_names(self.train)} for training, less {self.validation_share:.0%} of the "
            f"questions (at most {self.most_validated:,}) for validation{fold}; {file_names(self.test)} for test"
        )

    def checksums(self) -> dict[str, str | None]:
        return {"root": None, "cache": None, "train": self.checksum(*self.train), "test": self.checksum(*self.test)}


@dataclass(frozen=True)
class DuReaderDemo(DemoSplits):
    """A corpus of fictional questions, with the number of them in each split."""

    what = "web questions"
    train: Count = demo.SIZES["train"]
    validation: Count = demo.SIZES["validation"]
    test: Count = demo.SIZES["test"]

    def split(self, name: Split) -> list[Question]:
        return list(demo.questions(name, getattr(self, name)))
