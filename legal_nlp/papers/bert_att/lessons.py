"""What a question teaches: passages chosen by its answers, and the span in them that comes closest to one."""

import logging
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, Literal

import msgspec

from legal_nlp.data.dureader import Question
from legal_nlp.papers.bert_att.passages import Passage, Selection
from legal_nlp.text.cleaning import clean
from legal_nlp.text.spans import Match, closest_span

log = logging.getLogger(__name__)

YesNo = Literal["all", "close", "none"]
LOG_EVERY = 10_000  # questions
_LEAST_FOR_YES_NO = {"all": 0.0, "close": 0.5, "none": math.inf}  # similarity


class Lesson(msgspec.Struct, frozen=True):
    question: str
    passages: list[Passage]
    span: Match


@dataclass(frozen=True)
class Teacher:
    selection: Selection
    yes_no: YesNo
    min_similarity: float

    def lesson(self, question: Question) -> Lesson | str:
        """Or why there is none."""
        if not (answers := [clean(answer) for answer in question.answers]):
            return "unanswered"
        passages = self.selection(question, answers)
        span = closest_span([passage.text for passage in passages], answers)
        if span is None or span.similarity < self.min_similarity:
            return "without_span"
        if not any(map(str.isalnum, passages[span.text].text[span.start : span.end])):
            return "without_span"
        if question.kind == "yes_no" and span.similarity < _LEAST_FOR_YES_NO[self.yes_no]:
            return "yes_no_left_out"
        return Lesson(question.question, passages, span)

    def write(self, questions: Iterable[Question], file: IO[bytes]) -> "Contents":
        bounds, counts = [0], Counter(questions=0, unanswered=0, without_span=0, yes_no_left_out=0)
        for question in questions:
            counts["questions"] += 1
            if counts["questions"] % LOG_EVERY == 0:
                log.info("Prepared %d training questions.", counts["questions"])
            if isinstance(lesson := self.lesson(question), Lesson):
                bounds.append(bounds[-1] + file.write(msgspec.msgpack.encode(lesson)))
            else:
                counts[lesson] += 1
        return Contents(self, bounds, {**counts, "examples": len(bounds) - 1})


class Contents(msgspec.Struct, frozen=True):
    """Of a file of lessons."""

    teacher: Teacher
    bounds: list[int]  # in bytes
    counts: dict[str, int]

    def read(self, file: IO[bytes], index: int) -> Lesson:
        file.seek(self.bounds[index])
        return msgspec.msgpack.decode(file.read(self.bounds[index + 1] - self.bounds[index]), type=Lesson)
