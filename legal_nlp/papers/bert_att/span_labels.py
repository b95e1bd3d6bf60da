"""Span labels for free-form answers: passages chosen by the answers, and the span in them that is closest to one."""

import logging
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, Literal

import msgspec

from legal_nlp.data.dureader import Question
from legal_nlp.papers.bert_att.passages import Passage, PassageSelector
from legal_nlp.text.cleaning import clean
from legal_nlp.text.spans import Match, closest_span

log = logging.getLogger(__name__)

YesNo = Literal["all", "close", "none"]
LOG_EVERY = 10_000  # questions
_MIN_YES_NO_SIMILARITY = {"all": 0.0, "close": 0.5, "none": math.inf}  # similarity


class LabelledQuestion(msgspec.Struct, frozen=True):
    question: str
    passages: list[Passage]
    span: Match


@dataclass(frozen=True)
class SpanLabeler:
    selection: PassageSelector
    yes_no: YesNo
    min_similarity: float

    def label(self, question: Question) -> LabelledQuestion | str:
        """Return the labelled example, or the reason that the question was skipped."""
        answers = [clean(answer) for answer in question.answers]
        if not answers:
            return "unanswered"
        passages = self.selection(question, answers)
        span = closest_span([passage.text for passage in passages], answers)
        if span is None or span.similarity < self.min_similarity:
            return "without_span"
        if not any(map(str.isalnum, passages[span.text].text[span.start : span.end])):
            return "without_span"
        if question.kind == "yes_no" and span.similarity < _MIN_YES_NO_SIMILARITY[self.yes_no]:
            return "yes_no_left_out"
        return LabelledQuestion(question.question, passages, span)

    def write(self, questions: Iterable[Question], file: IO[bytes]) -> "LabelIndex":
        """Label the questions, write them to `file` one after another, and return where each is."""
        bounds, counts = [0], Counter(questions=0, unanswered=0, without_span=0, yes_no_left_out=0)
        for question in questions:
            counts["questions"] += 1
            if counts["questions"] % LOG_EVERY == 0:
                log.info("Prepared %d training questions.", counts["questions"])
            labelled = self.label(question)
            if isinstance(labelled, LabelledQuestion):
                bounds.append(bounds[-1] + file.write(msgspec.msgpack.encode(labelled)))
            else:
                counts[labelled] += 1
        return LabelIndex(self, bounds, {**counts, "examples": len(bounds) - 1})


class LabelIndex(msgspec.Struct, frozen=True):
    """Where each labelled question is in its file, and how the file was made."""

    labeler: SpanLabeler = msgspec.field(name="teacher")  # the key that stored steps have
    bounds: list[int]  # in bytes
    counts: dict[str, int]

    def read(self, file: IO[bytes], index: int) -> LabelledQuestion:
        file.seek(self.bounds[index])
        return msgspec.msgpack.decode(file.read(self.bounds[index + 1] - self.bounds[index]), type=LabelledQuestion)
