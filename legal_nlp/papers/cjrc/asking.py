"""A user's questions as CJRC records, and a reader's readings as answers with their evidence."""

from collections.abc import Sequence

from legal_nlp.data.cjrc import Judgment, Kind, Question
from legal_nlp.papers.results import Answer
from legal_nlp.text.context import around, nearest_part

NEAR = 24  # characters


def posed(text: str, questions: Sequence[str]) -> Judgment:
    return Judgment("", text, tuple(Question(str(number), question) for number, question in enumerate(questions)))


def answered(text: str, question: str, said: Kind | range, confidence: float) -> Answer:
    """The reader points at nothing for a yes or a no, so their evidence is the sentence nearest to the question."""
    if isinstance(said, range):
        return Answer.span(question, text, said, confidence, [around(text, said.start, said.stop)])
    evidence = [] if said is Kind.UNANSWERABLE else [nearest_part(text, question, NEAR)]
    return Answer.closed(question, text, said.value, confidence, evidence)
