"""Span questions on general text, in DuReader's form. With little of DuReader itself, a model sees these first."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from legal_nlp.bounds import Count
from legal_nlp.data import cjrc
from legal_nlp.data.demo.articles import articles
from legal_nlp.data.downloads import locate
from legal_nlp.data.dureader import Document, Question
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import file_names, json_sha256, sha256
from legal_nlp.papers.bert_att.corpus import Files, Splits
from legal_nlp.text.overlap import folded, repeats


def _converted(passages: Iterable[cjrc.Judgment]) -> list[Question]:
    return [
        Question(question.id, question.text, "ENTITY", spans, [Document("", [passage.text])])
        for passage in passages
        for question in passage.questions
        if (spans := [answer.text for answer in question.answers if answer.start is not None])
    ]


@dataclass(frozen=True)
class _Before(Splits):
    target: Any  # the corpus that comes afterwards. Its held-out splits serve here too

    @property
    def _train(self) -> list[Question]:
        raise NotImplementedError

    def split(self, name: Split) -> list[Question]:
        return self._train if name == "train" else self.target.split(name)

    def texts(self) -> Iterator[str]:
        """An encoder that makes its own vocabulary needs that corpus's characters too."""
        yield from super().texts()
        yield from self.target.texts()


@dataclass(frozen=True)
class SquadQuestions(_Before):
    """A fixed sample of SQuAD-format files, with an equal part from each."""

    root: str
    train: Files
    questions: Count = 2000

    def _path(self, file: str) -> Path:
        return locate(Path(self.root).expanduser(), file)

    @cached_property
    def _train(self) -> list[Question]:
        held_out = [*self.target.split("validation"), *self.target.split("test")]
        asked = {folded(question.question) for question in held_out}
        pages = [document.text for question in held_out for document in question.documents]
        chosen: list[Question] = []
        for number, file in enumerate(self.train):
            passages = cjrc.read_gold(self._path(file))
            repeated = repeats((passage.text for passage in passages), pages)
            new = _converted(passage for passage, repeat in zip(passages, repeated, strict=True) if not repeat)
            new = [question for question in new if folded(question.question) not in asked]
            wanted = (self.questions - len(chosen)) // (len(self.train) - number)
            if len(new) < wanted:
                raise UserError(
                    f"{self._path(file)} has {len(new)} span questions that are not held out, and {wanted} are "
                    "wanted of it. Lower pretraining.data.questions."
                )
            chosen += random.Random(0).sample(new, wanted)
        return chosen

    def describe(self) -> str:
        return (
            f"a warm start on {self.questions:,} questions of {file_names(self.train)}, "
            "none of which repeats a held-out question or page"
        )

    def checksums(self) -> dict[str, str | None]:
        return {"root": None, "train": " ".join(sha256(self._path(file)) for file in self.train)}


@dataclass(frozen=True)
class DemoArticles(_Before):
    """As many fictional articles as the target has validation questions."""

    @property
    def _train(self) -> list[Question]:
        return _converted(articles("train", len(self.target.split("validation"))))

    def describe(self) -> str:
        return "a warm start on fictional articles"

    def checksums(self) -> dict[str, str | None]:
        return {"train": json_sha256(self._train)}
