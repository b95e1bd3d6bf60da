"""A user's question as a CAIL2020 record, and its reading as an answer with the supporting clauses."""

from typing import NamedTuple

from legal_nlp.data.cail2020 import Question
from legal_nlp.papers.results import Answer, AnswerKind
from legal_nlp.papers.transformer_g.decoding import Reading
from legal_nlp.text.context import nearest_part
from legal_nlp.text.sentences import clauses, places_of

CONTEXT = 1000  # characters, about a training context's. Among many more clauses, many would pass for support
_CLOSED: dict[str, AnswerKind] = {"unknown": "unanswerable", "yes": "yes", "no": "no"}


class Posed(NamedTuple):
    record: Question
    offset: int  # of its context in the document


def posed(name: str, text: str, question: str) -> Posed:
    part = nearest_part(text, question, CONTEXT)
    return Posed(Question(name, [("", clauses(text[part.start : part.stop]))], question), part.start)


def answered(text: str, asked: Posed, reading: Reading) -> Answer:
    """The clauses that a span stands in are evidence too."""
    places = places_of(asked.record.sentences, asked.offset)
    question, support = asked.record.question, [places[number] for number in reading.support]
    if reading.span is None:
        return Answer.closed(question, text, _CLOSED[reading.kind], reading.confidence, support)
    place = range(*(asked.offset + at for at in reading.span))
    evidence = [each for each in places if each in support or (each.start < place.stop and place.start < each.stop)]
    return Answer.span(question, text, place, reading.confidence, evidence)
