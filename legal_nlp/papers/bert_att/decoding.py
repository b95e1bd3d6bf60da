"""What this paper's models share: answers with their places, and DuReader's form of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from legal_nlp.data.dureader import TASK, Document, Prediction, Question
from legal_nlp.data.task import Corpus
from legal_nlp.papers.bert_att.opinion import OpinionClassifier
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer
from legal_nlp.text.cleaning import original_places
from legal_nlp.text.context import around, nearest_part

PAGE = 500  # characters of a user's document that stand for a search's best page


class Found(Struct, frozen=True):  # no tuple, which Trainer.predict would take apart and fail on its ranges
    question_id: str
    text: str
    document: int
    places: list[range]  # in the cleaned document
    probability: float


@dataclass(frozen=True)
class Reading:
    answer: str  # cleaned of markup
    document: int
    places: list[tuple[int, int]]  # starts and ends in that document's `text`: one for each paragraph
    probability: float
    opinion: str | None  # for a yes or no question


def _answered(text: str, question: str, offset: int, reading: Reading | None) -> Answer:
    """Paragraphs that the model read as neighbours may lie apart. Then the longest is the answer."""
    if reading is None or not reading.places:
        return Answer.closed(question, text, "unanswerable", 0.0, [])
    places: list[range] = []
    for start, end in reading.places:
        adjoins = places and not text[places[-1].stop : offset + start].strip()
        places.append(range(places.pop().start if adjoins else offset + start, offset + end))
    evidence = [around(text, place.start, place.stop) for place in places]
    return Answer.span(question, text, max(places, key=len), reading.probability, evidence)


class WebReader(Predictor):
    """Its outputs are a `Found` for each question whose documents have any text."""

    task = TASK
    opinions: OpinionClassifier

    def count_statistics(self, corpus: Corpus) -> None:
        self.opinions.fit(corpus.split("train"))

    def opinion(self, answer: str) -> str:
        return self.opinions(answer)

    def written(self, answer: str) -> str:
        """As it goes into a submission."""
        return answer

    def decode(self, records: Sequence[Question], outputs: Sequence[Found]) -> dict[str, Prediction]:
        answers = {found.question_id: found.text for found in outputs}
        predictions = {}
        for record in records:
            answer = answers.get(name := str(record.question_id), "")
            opinions = [self.opinion(answer)] if record.kind == "yes_no" else []
            predictions[name] = Prediction(record.question_id, [self.written(answer)], record.question_type, opinions)
        return predictions

    def _reading(self, record: Question, found: Found) -> Reading:
        places = original_places(record.documents[found.document].text, found.places)
        opinion = self.opinion(found.text) if record.kind == "yes_no" else None
        return Reading(found.text, found.document, places, found.probability, opinion)

    def read(self, records: Sequence[Question]) -> dict[str, Reading]:
        """As `predict`, but with each answer's document and offsets. A question with no text to read is left out."""
        by_id = {str(record.question_id): record for record in records}
        return {found.question_id: self._reading(by_id[found.question_id], found) for found in self.outputs(records)}

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        """Always a span, as these models never learn to refuse."""
        parts = [nearest_part(text, question, PAGE) for question in questions]
        pages = [Document("", text[part.start : part.stop].split("\n")) for part in parts]
        readings = self.read([Question(i, question, documents=[pages[i]]) for i, question in enumerate(questions)])
        return [_answered(text, q, parts[i].start, readings.get(str(i))) for i, q in enumerate(questions)]
