"""A user's questions as CJRC records, and a reader's readings as answers with their evidence."""

from collections.abc import Sequence

from legal_nlp.data.cjrc import Judgment, Kind, Question
from legal_nlp.papers.cjrc.best.cues import deciding_clause
from legal_nlp.papers.results import Answer
from legal_nlp.text.context import around


def posed(text: str, questions: Sequence[str]) -> Judgment:
    return Judgment("", text, tuple(Question(str(number), question) for number, question in enumerate(questions)))


def answered(text: str, question: str, said: Kind | range, confidence: float, window: range) -> Answer:
    """`window` has the characters that the reader decided by."""
    if isinstance(said, range):
        return Answer.span(question, text, said, confidence, [around(text, said.start, said.stop)])
    clause = None if said is Kind.UNANSWERABLE else deciding_clause(question, text, window, said is Kind.NO)
    return Answer.closed(question, text, said.value, confidence, [clause] if clause else [])
