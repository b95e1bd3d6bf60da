"""The yardstick that has no model."""

from collections.abc import Sequence

from legal_nlp.bounds import Count
from legal_nlp.data.dureader import Question
from legal_nlp.papers.bert_att.decoding import Found, WebReader
from legal_nlp.papers.bert_att.opinion import OpinionClassifier


class Lead(WebReader):
    """No model: the opening of the first document as it stands, and the training split's commonest opinion."""

    answer = None  # type: ignore[assignment]  # it does not read the question

    def __init__(self, characters: Count = 200) -> None:
        super().__init__()
        self.characters, self.opinions = characters, OpinionClassifier()

    def opinion(self, answer: str) -> str:
        return self.opinions.majority

    def outputs(self, records: Sequence[Question]) -> list[Found]:
        openings = {str(r.question_id): "".join(r.documents[0].paragraphs) for r in records if r.documents}
        return [Found(name, text[: self.characters], 0, [], 1.0) for name, text in openings.items()]
