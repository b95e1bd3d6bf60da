"""A model, loaded once, that answers questions about documents or summarises them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import overload

from legal_nlp.documents import SUFFIXES, read_document
from legal_nlp.documents.limits import check_length
from legal_nlp.errors import UserError
from legal_nlp.inference.inputs import checked_question, require_unicode
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer, Summary
from legal_nlp.training.hardware import Hardware
from legal_nlp.training.plan import Precision
from legal_nlp.training.saved import load_model

QUESTIONS_AT_ONCE = 16  # so that memory does not grow with their number


def _text(document: str | os.PathLike[str]) -> str:
    if not isinstance(document, str):
        return read_document(Path(document))
    if document.lower().endswith(SUFFIXES) and len(document) < 260 and not set(document) & set("。\n"):
        raise UserError(f"A string is taken as the document's text. To read that file, give Path({document!r}).")
    check_length("The document", len(document))
    if not document.strip():
        raise UserError("The document has no text.")
    return require_unicode("The document", document)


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
        text, answers = _text(document), []
        with self.hardware.autocast():
            for first in range(0, len(questions), QUESTIONS_AT_ONCE):
                answers += self.predictor.answer(text, questions[first : first + QUESTIONS_AT_ONCE])
        return answers[0] if isinstance(question, str) else answers

    def summarize(self, document: str | os.PathLike[str]) -> Summary:
        text = _text(document)
        with self.hardware.autocast():
            return self.predictor.summary(text)


def load(model: str | Path, device: str = "auto", precision: Precision = "auto") -> Model:
    """By its folder, or by a name such as `cjrc_best`. `device` is auto, cpu or gpu."""
    return Model(load_model(model), Hardware.choose(device, precision))
