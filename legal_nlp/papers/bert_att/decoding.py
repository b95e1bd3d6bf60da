"""From each question's best span to DuReader's form of an answer, and to an answer about a user's document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec import Struct

from legal_nlp.data.dureader import Document, Prediction, Question
from legal_nlp.papers.results import Answer
from legal_nlp.text.cleaning import original_spans
from legal_nlp.text.context import around, nearest_part

PAGE = 500  # characters of a user's document that stand for a search's best page


class SpanOutput(Struct, frozen=True):  # no tuple, which Trainer.predict would take apart and fail on its ranges
    """A question's best span. A question whose documents have no text has none."""

    question_id: str
    text: str
    document: int
    spans: list[range]  # in the cleaned document
    probability: float


@dataclass(frozen=True)
class LocatedAnswer:
    answer: str  # cleaned of markup
    document: int
    spans: list[tuple[int, int]]  # starts and ends in that document's `text`: one for each paragraph
    probability: float
    opinion: str | None  # for a yes or no question


@dataclass(frozen=True)
class WebDecoder:
    """Writes spans as DuReader's predictions. `opinion` classifies the answer to a yes-or-no question."""

    opinion: Callable[[str], str]

    def submission_text(self, answer: str) -> str:
        return answer

    def decode(self, records: Sequence[Question], outputs: Sequence[SpanOutput]) -> dict[str, Prediction]:
        answers, predictions = {output.question_id: output.text for output in outputs}, {}
        for record in records:
            name = str(record.question_id)
            answer = answers.get(name, "")
            opinions = [self.opinion(answer)] if record.kind == "yes_no" else []
            predictions[name] = Prediction(
                record.question_id, [self.submission_text(answer)], record.question_type, opinions
            )
        return predictions

    def answers(self, records: Sequence[Question], outputs: Sequence[SpanOutput]) -> dict[str, LocatedAnswer]:
        """Return each answer by id, with its offsets in the document as it was before cleaning."""
        by_id, answers = {str(record.question_id): record for record in records}, {}
        for output in outputs:
            record = by_id[output.question_id]
            spans = original_spans(record.documents[output.document].text, output.spans)
            opinion = self.opinion(output.text) if record.kind == "yes_no" else None
            answers[output.question_id] = LocatedAnswer(
                output.text, output.document, spans, output.probability, opinion
            )
        return answers


def as_record(number: int, text: str, question: str) -> tuple[Question, int]:
    """Return a record whose one page is the part of a document nearest to the question, and that part's offset."""
    part = nearest_part(text, question, PAGE)
    return Question(number, question, documents=[Document("", text[part.start : part.stop].split("\n"))]), part.start


def with_evidence(text: str, question: str, offset: int, answer: LocatedAnswer | None) -> Answer:
    """Return the answer in the document's offsets. If its paragraphs lie apart there, the longest is the answer."""
    if answer is None or not answer.spans:
        return Answer.closed(question, text, "unanswerable", 0.0, [])
    spans: list[range] = []
    for start, end in answer.spans:
        adjoins = spans and not text[spans[-1].stop : offset + start].strip()
        spans.append(range(spans.pop().start if adjoins else offset + start, offset + end))
    evidence = [around(text, span.start, span.stop) for span in spans]
    return Answer.span(question, text, max(spans, key=len), answer.probability, evidence)
