"""An answer that a judgment's fields give."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

from legal_nlp.judgments.normalize import NormalizedText

# How often each field is right: (right + 1) / (all + 2) on the held-out judgments of docs/judgments.md, at most 0.99.
CONFIDENCE = {
    "court": 0.99,
    "case_number": 0.99,
    "date": 0.99,
    "cause": 0.99,
    "parties": 0.99,
    "ruling": 0.98,
    "outcome": 0.96,
    "defendants": 0.97,
    "judges": 0.99,
}


class FieldAnswer(NamedTuple):
    """An answer that a field gives, with offsets into the source text."""

    kind: Literal["span", "yes", "no", "unanswerable"]
    field: str  # that gives the answer
    spans: Sequence[range] = ()
    evidence: Sequence[range] = ()
    warnings: Sequence[str] = ()

    @property
    def confidence(self) -> float:
        return CONFIDENCE[self.field]


def sentences_round(doc: NormalizedText, span: range) -> range:
    """Return the sentences that hold a span of the source, or its line in a heading or a signature."""
    first, last = (
        doc.sentences[max(bisect_right(doc.sentences, offset, key=lambda s: doc.origin(s.start)) - 1, 0)]
        for offset in (span.start, span.stop - 1)
    )
    return range(min(doc.locate(first)[0], span.start), max(doc.locate(last)[1], span.stop))


def answer_at(doc: NormalizedText, field: str, spans: Sequence[range], warnings: Sequence[str] = ()) -> FieldAnswer:
    """Return the spans as the answer, with their sentences as its evidence. With no span, there is no answer."""
    if not spans:
        return FieldAnswer("unanswerable", field)
    return FieldAnswer(
        "span", field, spans, list(dict.fromkeys(sentences_round(doc, span) for span in spans)), warnings
    )
