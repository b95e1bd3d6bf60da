"""The heuristic baseline, which has no model."""

from collections.abc import Sequence

from legal_nlp.bounds import Count
from legal_nlp.data.dureader import TASK, Prediction, Question
from legal_nlp.data.task import Corpus
from legal_nlp.papers.bert_att.decoding import SpanOutput, WebDecoder
from legal_nlp.papers.bert_att.opinion import OpinionClassifier
from legal_nlp.papers.predictor import Predictor


class Lead(Predictor):
    """Answers with the opening of the first document as it stands, and with the training split's commonest opinion."""

    task = TASK

    def __init__(self, characters: Count = 200) -> None:
        super().__init__()
        self.characters, self.opinions = characters, OpinionClassifier()

    def fit_auxiliary(self, corpus: Corpus) -> None:
        self.opinions.fit(corpus.split("train"))

    def outputs(self, records: Sequence[Question]) -> list[SpanOutput]:
        openings = {str(r.question_id): "".join(r.documents[0].paragraphs) for r in records if r.documents}
        return [SpanOutput(name, text[: self.characters], 0, [], 1.0) for name, text in openings.items()]

    def decode(self, records: Sequence[Question], outputs: Sequence[SpanOutput]) -> dict[str, Prediction]:
        return WebDecoder(lambda _: self.opinions.majority).decode(records, outputs)
