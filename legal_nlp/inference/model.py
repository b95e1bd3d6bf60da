"""A model, loaded once, that answers questions about documents or summarises them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, overload

from legal_nlp.errors import UserError
from legal_nlp.files import runs_folder
from legal_nlp.inference.answers import answers_to
from legal_nlp.inference.given import given_text
from legal_nlp.inference.inputs import checked_question
from legal_nlp.inference.summary import summary_of
from legal_nlp.papers.abilities import Answers, Summarizes
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer, Summary
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.recipe import Precision
from legal_nlp.training.saved import read_model
from legal_nlp.training.steps.names import find_model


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
        if not isinstance(self.predictor, Answers):
            raise UserError("This model answers no questions. Choose a reader, such as cjrc_best.")
        questions = list(map(checked_question, [question] if isinstance(question, str) else question))
        text = given_text(document)
        with self.hardware.autocast():
            answers = answers_to(text, questions, self.predictor.answer)
        return answers[0] if isinstance(question, str) else answers

    def summarize(self, document: str | os.PathLike[str]) -> Summary:
        """In labelled parts, of which the ruling is whole and verbatim."""
        if not isinstance(self.predictor, Summarizes):
            raise UserError("This model writes no summaries. Choose a summariser, such as summarizer_best.")
        text = given_text(document)
        with self.hardware.autocast():
            own = self.predictor.summary(text)
        return summary_of(text, own)


def load_folder(folder: Path, device: str, precision: Precision | Literal["auto"], trust_code: bool) -> Model:
    return Model(read_model(folder, trust_code), Hardware.choose(device, precision))


def load(
    model: str | Path, device: str = "auto", precision: Precision | Literal["auto"] = "auto", trust_code: bool = False
) -> Model:
    """By its folder, or by a name such as `cjrc_best`. `device` is auto, cpu or gpu.

    A model of a user's own class holds that code, and is loaded only with `trust_code`.
    """
    return load_folder(find_model(model, runs_folder()), device, precision, trust_code)
