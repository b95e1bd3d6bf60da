"""An ensemble of several models of one paper."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import nn

from legal_nlp.errors import UserError
from legal_nlp.papers.abilities import AnswersTogether, Draws, JoinsEnsembles
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer


class Ensemble(Predictor):
    """A model that averages its members' probabilities, and decodes them with the first member's settings."""

    def __init__(self, members: Sequence[Predictor]) -> None:
        super().__init__()
        self.members = list(members)
        self.task, self.origin = members[0].task, members[0].origin
        self._registered = nn.ModuleList(members)  # so that they move between devices with it

    def outputs(self, records: Sequence[Any]) -> list[Any]:
        return [member.outputs(records) for member in self.members]

    def decode(self, records: Sequence[Any], outputs: Sequence[Any]) -> Mapping[str, Any]:
        if not isinstance(first := self.members[0], JoinsEnsembles):
            raise UserError(f"{type(first).__name__} cannot be part of an ensemble.")
        return first.decode_together(records, outputs)

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        if not isinstance(first := self.members[0], AnswersTogether):
            raise UserError(f"An ensemble of {type(first).__name__} answers no questions. Choose a single model.")
        return first.answer_together(self.members, text, questions)

    def picture(self, record: Any) -> str | None:
        first = self.members[0]
        return first.picture(record) if isinstance(first, Draws) else None
