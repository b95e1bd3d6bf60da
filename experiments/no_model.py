"""Baselines that refuse every question. They show what the two reading tasks score with no model."""

from collections.abc import Sequence

from legal_nlp.data import cail2020, cjrc
from legal_nlp.papers.predictor import Predictor


class CjrcRefusal(Predictor):
    """Gives the empty answer to every CJRC question."""

    task = cjrc.TASK

    def outputs(self, records: Sequence[cjrc.Judgment]) -> list[str]:
        return [question.id for judgment in records for question in judgment.questions]

    def decode(self, records: Sequence[cjrc.Judgment], outputs: Sequence[str]) -> dict[str, str]:
        return dict.fromkeys(outputs, "")


class Cail2020Refusal(Predictor):
    """Answers every CAIL2020 question with unknown, and names no support."""

    task = cail2020.TASK

    def outputs(self, records: Sequence[cail2020.Question]) -> list[str]:
        return [str(question.id) for question in records]

    def decode(self, records: Sequence[cail2020.Question], outputs: Sequence[str]) -> dict[str, cail2020.Prediction]:
        return dict.fromkeys(outputs, cail2020.Prediction("unknown", []))
