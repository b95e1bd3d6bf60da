"""A model, loaded once, that answers questions about documents or summarises them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import overload

from legal_nlp.inference.evidence import shown
from legal_nlp.inference.given import given_text
from legal_nlp.inference.inputs import checked_question
from legal_nlp.inference.summary import summary_of
from legal_nlp.judgments import sections_of
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer, Summary
from legal_nlp.training.hardware import Hardware
from legal_nlp.training.plan import Precision
from legal_nlp.training.saved import load_model

QUESTIONS_AT_ONCE = 16  # so that memory does not grow with their number


class Model:
    """A document is its text, or the `Path` of its file."""

    def __init__(self, predictor: Predictor, hardware: Hardware) -> None:
        self.predictor, self.hardware = predictor.to(hardware.device), hardware

    @overload
    def ask(self, document: str | os.PathLike[str], question: str) -> Answer: ...

    @overload
    def ask(self, document: str | os.PathLike[str], question: list[str] | tuple[str, ...]) -> list[Answer]: ...

    def ask(self, document: str | os.PathLike[str], question: str | Sequence[str]) -> Answer | list[Answer]:
        """An answer to one question, or a list of answers to several."""
        questions = list(map(checked_question, [question] if isinstance(question, str) else question))
        text, answers = given_text(document), []
        with self.hardware.autocast():
            for first in range(0, len(questions), QUESTIONS_AT_ONCE):
                answers += self.predictor.answer(text, questions[first : first + QUESTIONS_AT_ONCE])
        sections = sections_of(text)
        answers = [shown(answer, text, sections) for answer in answers]
        return answers[0] if isinstance(question, str) else answers

    def summarize(self, document: str | os.PathLike[str]) -> Summary:
        """In labelled parts, of which the ruling is whole and verbatim."""
        text = given_text(document)
        with self.hardware.autocast():
            own = self.predictor.summary(text)
        return summary_of(text, own)


def load(model: str | Path, device: str = "auto", precision: Precision = "auto") -> Model:
    """By its folder, or by a name such as `cjrc_best`. `device` is auto, cpu or gpu."""
    return Model(load_model(model), Hardware.choose(device, precision))
