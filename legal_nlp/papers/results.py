"""The answers and summaries that a model gives of a user's document. Offsets count the characters of its text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from legal_nlp.judgments.records import Part, SectionName

AnswerKind = Literal["span", "yes", "no", "unanswerable"]


@dataclass(frozen=True)
class Evidence:
    """A part of the document that an answer or a summary rests on."""

    start: int
    end: int
    text: str
    section: SectionName | None = None  # None in a document that is not laid out as a judgment


def evidence_of(text: str, spans: Iterable[range]) -> list[Evidence]:
    return [Evidence(span.start, span.stop, text[span.start : span.stop]) for span in spans if span]


@dataclass(frozen=True)
class AnswerSpan:
    """One of the quotations that make up an answer."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Answer:
    """The answer to a question about a document: one or more spans, yes, no, or no answer."""

    question: str
    kind: AnswerKind
    answer: str  # the first span's text, "yes", "no", or empty
    start: int | None  # of the first span
    end: int | None
    confidence: float  # from 0 to 1
    evidence: list[Evidence]
    warnings: list[str] = field(default_factory=list)  # what the file reader or the parser doubts
    spans: list[AnswerSpan] = field(default_factory=list)  # all of the answer's spans, in the text's order

    def __post_init__(self) -> None:
        if not self.spans and self.start is not None and self.end is not None:
            object.__setattr__(self, "spans", [AnswerSpan(self.answer, self.start, self.end)])

    @property
    def in_full(self) -> str:
        """The answer with all of its spans, as a table's cell has it."""
        return "；".join(span.text for span in self.spans) or self.answer

    @classmethod
    def of_spans(
        cls, question: str, text: str, offsets: Sequence[range], confidence: float, evidence: Iterable[range]
    ) -> Self:
        spans = [AnswerSpan(text[span.start : span.stop], span.start, span.stop) for span in offsets]
        first, pieces = spans[0], evidence_of(text, evidence)
        return cls(question, "span", first.text, first.start, first.end, min(confidence, 1.0), pieces, spans=spans)

    @classmethod
    def span(cls, question: str, text: str, span: range, confidence: float, evidence: Iterable[range]) -> Self:
        return cls.of_spans(question, text, [span], confidence, evidence)

    @classmethod
    def closed(cls, question: str, text: str, kind: AnswerKind, confidence: float, evidence: Iterable[range]) -> Self:
        if kind == "unanswerable":
            return cls(question, kind, "", None, None, min(confidence, 1.0), [])
        return cls(question, kind, kind, None, None, min(confidence, 1.0), evidence_of(text, evidence))


@dataclass(frozen=True)
class Summary:
    """A document's summary in labelled parts, with the evidence that it was made from."""

    summary: str  # all the parts, each on a new line after its caption
    evidence: list[Evidence]  # the parts of the document that it was made from
    # A model's own output leaves these two to `summarize`.
    unsupported: list[str] = field(default_factory=list)  # its figures that the document lacks
    parts: list[Part] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # what the file reader or the parser doubts
