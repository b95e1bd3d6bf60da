"""The answers and summaries that a model gives of a user's document. Offsets count the characters of its text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from legal_nlp.judgments.records import Part, SectionName

AnswerKind = Literal["span", "yes", "no", "unanswerable"]


@dataclass(frozen=True)
class Evidence:
    start: int
    end: int
    text: str
    section: SectionName | None = None  # None in a document that is not laid out as a judgment


def evidence_of(text: str, places: Iterable[range]) -> list[Evidence]:
    return [Evidence(place.start, place.stop, text[place.start : place.stop]) for place in places if place]


@dataclass(frozen=True)
class Answer:
    question: str
    kind: AnswerKind
    answer: str  # a span's text, "yes", "no", or empty
    start: int | None  # of a span
    end: int | None
    confidence: float  # from 0 to 1
    evidence: list[Evidence]
    warnings: list[str] = field(default_factory=list)  # what the file reader or the parser doubts

    @classmethod
    def span(cls, question: str, text: str, place: range, confidence: float, evidence: Iterable[range]) -> Self:
        answer = text[place.start : place.stop]
        return cls(question, "span", answer, place.start, place.stop, min(confidence, 1.0), evidence_of(text, evidence))

    @classmethod
    def closed(cls, question: str, text: str, kind: AnswerKind, confidence: float, evidence: Iterable[range]) -> Self:
        if kind == "unanswerable":
            return cls(question, kind, "", None, None, min(confidence, 1.0), [])
        return cls(question, kind, kind, None, None, min(confidence, 1.0), evidence_of(text, evidence))


@dataclass(frozen=True)
class Summary:
    summary: str  # all the parts, each on a new line after its caption
    evidence: list[Evidence]  # the parts of the document that it was made from
    # A model's own output leaves these two to `summarize`.
    unsupported: list[str] = field(default_factory=list)  # its figures that the document lacks
    parts: list[Part] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # what the file reader or the parser doubts
