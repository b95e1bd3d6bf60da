"""A model, loaded once, that answers questions about documents or summarises them."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, overload

from legal_nlp.errors import UserError
from legal_nlp.files import runs_folder
from legal_nlp.inference.answers import PARAPHRASE_CONFIDENCE, answers_to
from legal_nlp.inference.inputs import DocumentInput, checked_question, text_and_warnings
from legal_nlp.inference.summary import summary_of
from legal_nlp.papers.abilities import Answers, Summarizes
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer, Summary
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.recipe import Precision
from legal_nlp.training.saved import read_model
from legal_nlp.training.steps.names import find_model


class Model:
    """A loaded model. A document is its text, the `Path` of its file, or an item of `read_documents`.

    Threads may share it, and take turns.
    """

    def __init__(self, predictor: Predictor, hardware: Hardware) -> None:
        self.predictor, self.hardware = predictor.to(hardware.device), hardware
        self._lock = threading.Lock()  # tokenizers and cached weights keep state between calls

    def reader(self) -> Answers:
        """Return the predictor, or raise if it is not one that answers questions."""
        if not isinstance(self.predictor, Answers) or self.predictor.answer is None:
            raise UserError("This model answers no questions. Choose a reader, such as cjrc_best.")
        return self.predictor

    def summarizer(self) -> Summarizes:
        """Return the predictor, or raise if it is not one that writes summaries."""
        if not isinstance(self.predictor, Summarizes) or self.predictor.summary is None:
            raise UserError("This model writes no summaries. Choose a summariser, such as summarizer_best.")
        return self.predictor

    @overload
    def ask(self, document: DocumentInput, question: str) -> Answer: ...

    @overload
    def ask(self, document: DocumentInput, question: list[str] | tuple[str, ...]) -> list[Answer]: ...

    def ask(self, document: DocumentInput, question: str | Sequence[str]) -> Answer | list[Answer]:
        """Return the answer to one question, or a list of the answers to several."""
        if isinstance(question, str) or not isinstance(question, Iterable):
            return self.ask(document, [question])[0]
        reader, questions = self.reader(), list(map(checked_question, question))
        text, warnings = text_and_warnings(document)
        trusted = getattr(reader, "is_calibrated_on_lists", False)
        paraphrase_confidence = getattr(reader, "paraphrase_confidence", PARAPHRASE_CONFIDENCE)
        with self._lock, self.hardware.autocast():
            return answers_to(text, questions, reader.answer, warnings, trusted, paraphrase_confidence)

    def summarize(self, document: DocumentInput) -> Summary:
        """Return a summary in labelled parts, of which the ruling is whole and verbatim."""
        summarizer = self.summarizer()
        text, warnings = text_and_warnings(document)
        with self._lock, self.hardware.autocast():
            draft = summarizer.summary(text)
        summary = summary_of(text, draft)
        return replace(summary, warnings=[*warnings, *summary.warnings])


def load_folder(folder: Path, device: str, precision: Precision | Literal["auto"], trust_code: bool) -> Model:
    return Model(read_model(folder, trust_code), Hardware.choose(device, precision))


def load(
    model: str | Path, device: str = "auto", precision: Precision | Literal["auto"] = "auto", trust_code: bool = False
) -> Model:
    """Load a model from its folder, or by a name such as `cjrc_best`. `device` is auto, cpu or gpu.

    A model of a user's own class holds that code, and is loaded only with `trust_code`.
    """
    return load_folder(find_model(model, runs_folder()), device, precision, trust_code)
