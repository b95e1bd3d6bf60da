"""Section 1.3: the general reading data on which the encoder is pre-trained."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec

from legal_nlp.data import cjrc, dureader
from legal_nlp.data.cjrc import Judgment, Kind
from legal_nlp.data.demo.articles import articles
from legal_nlp.errors import UserError
from legal_nlp.files import file_names
from legal_nlp.papers.splits import DataFiles, PretrainingSplits, without_repeats
from legal_nlp.text.cleaning import clean


def entity_passage(question: dureader.Question) -> Judgment | None:
    """Convert an entity question to a span question, on the first paragraph that contains one of its answers."""
    if question.kind != "entity":
        return None
    answers = [answer for given in question.answers if (answer := clean(given).rstrip("。"))]
    for paragraph in (line for document in question.documents for line in clean(document.text).split("\n")):
        for answer in answers:
            if answer in paragraph:
                name, span = f"dureader-{question.question_id}", cjrc.Answer(answer, paragraph.index(answer))
                return Judgment(name, paragraph, (cjrc.Question(name, question.question, (span,)),))
    return None


@dataclass(frozen=True)
class SquadFiles(DataFiles, PretrainingSplits):
    """A corpus of the span questions in SQuAD-format files."""

    train: Annotated[list[str], msgspec.Meta(min_length=1)]
    validation: str
    dureader: list[str] | None = None  # DuReader 2.0 files, whose entity questions join `train`

    def _spans(self, file: str, read: Callable[[Path], list[Judgment]]) -> list[Judgment]:
        passages = [
            msgspec.structs.replace(passage, questions=spans)
            for passage in read(self.path(file))
            if (spans := tuple(question for question in passage.questions if question.kind is Kind.SPAN))
        ]
        if not any(answer.start is not None for p in passages for q in p.questions for answer in q.answers):
            raise UserError(f"{self.path(file)} has no answer that stands in its passage. Use a labelled file.")
        return passages

    @cached_property
    def _validation(self) -> list[Judgment]:
        return self._spans(self.validation, cjrc.read_gold)

    def training_records(self) -> list[Judgment]:
        passages = [passage for file in self.train for passage in self._spans(file, cjrc.read_training)]
        questions = (question for file in self.dureader or () for question in dureader.stream_training(self.path(file)))
        return without_repeats([*passages, *filter(None, map(entity_passage, questions))], self.held_out())

    def validation_records(self) -> list[Judgment]:
        return self._validation

    def describe(self) -> str:
        entities = f", and the entity questions of {file_names(self.dureader)}" if self.dureader else ""
        return f"pre-training on {file_names(self.train)}{entities}"

    def checksums(self) -> dict[str, str | None]:
        named = {"train": self.train, "validation": [self.validation], "dureader": self.dureader or []}
        return {"root": None} | {key: self.checksum(*files) for key, files in named.items()}


@dataclass(frozen=True)
class DemoArticles(PretrainingSplits):
    """A corpus of as many fictional articles as the target has judgments."""

    def training_records(self) -> list[Judgment]:
        return list(articles("train", len(self.target.split("train"))))

    def validation_records(self) -> list[Judgment]:
        return list(articles("validation", len(self.target.split("validation"))))

    def describe(self) -> str:
        return "pre-training on fictional articles"
