"""Span questions on general text, in DuReader's form. With little of DuReader itself, a model sees these first."""

import random
from collections.abc import Iterable
from dataclasses import dataclass

from legal_nlp.bounds import Count
from legal_nlp.data import cjrc
from legal_nlp.data.demo.articles import articles
from legal_nlp.data.dureader import Document, Question
from legal_nlp.errors import UserError
from legal_nlp.files import file_names
from legal_nlp.papers.bert_att.corpus import Files
from legal_nlp.papers.splits import DataFiles, PretrainingSplits
from legal_nlp.text.overlap import folded, repeats


def _converted(passages: Iterable[cjrc.Judgment]) -> list[Question]:
    return [
        Question(question.id, question.text, "ENTITY", spans, [Document("", [passage.text])])
        for passage in passages
        for question in passage.questions
        if (spans := [answer.text for answer in question.answers if answer.start is not None])
    ]


@dataclass(frozen=True)
class SquadQuestions(DataFiles, PretrainingSplits):
    """A corpus of a fixed sample of SQuAD-format files, with an equal part from each, or of all their questions."""

    train: Files
    questions: Count | None = 2000  # None: all

    def training_records(self) -> list[Question]:
        held_out = self.held_out()
        asked = {folded(question.question) for question in held_out}
        pages = [document.text for question in held_out for document in question.documents]
        chosen: list[Question] = []
        for number, file in enumerate(self.train):
            passages = cjrc.read_training(self.path(file))
            repeated = repeats((passage.text for passage in passages), pages)
            new = _converted(passage for passage, repeat in zip(passages, repeated, strict=True) if not repeat)
            new = [question for question in new if folded(question.question) not in asked]
            if self.questions is None:
                chosen += new
                continue
            wanted = (self.questions - len(chosen)) // (len(self.train) - number)
            if len(new) < wanted:
                raise UserError(
                    f"{self.path(file)} has {len(new)} span questions that are not held out, and {wanted} are "
                    "wanted of it. Lower pretraining.data.questions."
                )
            chosen += random.Random(0).sample(new, wanted)
        return chosen

    def describe(self) -> str:
        count = "the" if self.questions is None else f"{self.questions:,}"
        return (
            f"a warm start on {count} questions of {file_names(self.train)}, "
            "none of which repeats a held-out question or page"
        )

    def checksums(self) -> dict[str, str | None]:
        return {"root": None, "train": self.checksum(*self.train)}


@dataclass(frozen=True)
class DemoArticles(PretrainingSplits):
    """A corpus of as many fictional articles as the target has validation questions."""

    def training_records(self) -> list[Question]:
        return _converted(articles("train", len(self.target.split("validation"))))

    def describe(self) -> str:
        return "a warm start on fictional articles"
