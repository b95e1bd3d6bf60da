"""A user's question as a CAIL2020 record, and its answer with the supporting clauses as evidence."""

from typing import NamedTuple

from legal_nlp.data.cail2020 import Question
from legal_nlp.papers.results import Answer, AnswerKind
from legal_nlp.papers.transformer_g.decoding import SupportedAnswer
from legal_nlp.text.context import nearest_part
from legal_nlp.text.sentences import clauses, spans_of

CONTEXT = 1000  # characters, about a training context's. Among many more clauses, many would pass for support
_KINDS: dict[str, AnswerKind] = {"unknown": "unanswerable", "yes": "yes", "no": "no"}


class DocumentQuestion(NamedTuple):
    record: Question
    offset: int  # of its context in the document


def as_record(name: str, text: str, question: str) -> DocumentQuestion:
    """Return a record whose context is the part of the document that overlaps most with the question."""
    part = nearest_part(text, question, CONTEXT)
    return DocumentQuestion(Question(name, [("", clauses(text[part.start : part.stop]))], question), part.start)


def with_evidence(text: str, question: DocumentQuestion, answer: SupportedAnswer) -> Answer:
    """Return the answer in the document's offsets. The clauses that contain a span are evidence too."""
    record, offset = question
    sentences = spans_of(record.sentences, offset)
    support = [sentences[number] for number in answer.support]
    if answer.span is None:
        return Answer.closed(record.question, text, _KINDS[answer.kind], answer.confidence, support)
    span = range(offset + answer.span[0], offset + answer.span[1])
    evidence = [s for s in sentences if s in support or (s.start < span.stop and span.start < s.stop)]
    return Answer.span(record.question, text, span, answer.confidence, evidence)
