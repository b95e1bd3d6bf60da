"""What this paper's models share: answers with their places, and DuReader's form of them. And the simplest model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from legal_nlp.bounds import Count
from legal_nlp.data.dureader import TASK, Prediction, Question
from legal_nlp.data.task import Corpus
from legal_nlp.papers.bert_att.opinion import OpinionClassifier
from legal_nlp.papers.predictor import Predictor
from legal_nlp.text.cleaning import original_places


class Found(NamedTuple):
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


class WebReader(Predictor):
    """Its outputs are a `Found` for each question whose documents have any text."""

    task = TASK
    opinions: OpinionClassifier

    def study(self, corpus: Corpus) -> None:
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


class Lead(WebReader):
    """No model: the opening of the first document as it stands, and the training split's commonest opinion."""

    def __init__(self, characters: Count = 200) -> None:
        super().__init__()
        self.save_hyperparameters(logger=False)
        self.characters, self.opinions = characters, OpinionClassifier()

    def opinion(self, answer: str) -> str:
        return self.opinions.majority

    def outputs(self, records: Sequence[Question]) -> list[Found]:
        openings = {str(r.question_id): "".join(r.documents[0].paragraphs) for r in records if r.documents}
        return [Found(name, text[: self.characters], 0, [], 1.0) for name, text in openings.items()]
