"""Section 1.2: generating an unanswerable question for each training judgment, and mixing them in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from legal_nlp.bounds import Share
from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Answer, Judgment, Kind, Question
from legal_nlp.data.parsing import read_json
from legal_nlp.data.task import Corpus, Split
from legal_nlp.errors import UserError
from legal_nlp.files import write_json
from legal_nlp.metrics.matching import without_space
from legal_nlp.papers.cjrc.upstream.questions import unanswerable
from legal_nlp.papers.splits import sample

if TYPE_CHECKING:
    from legal_nlp.papers.predictor import Predictor

QUESTIONS = "questions.json"  # in the CJRC format: the training judgments, each with its generated question alone
ANSWERED = "answered.json"  # by question id: what the reader said


@dataclass(frozen=True)
class Generate:
    """Generate one question for each training judgment."""

    def make(self, corpus: Corpus, model: "Predictor", earlier: Mapping[str, Path], folder: Path) -> dict[str, float]:
        judgments = corpus.split("train")
        texts = list(model.predict(judgments).values())
        questions = [Question(f"generated-{number}", text, (Answer(""),)) for number, text in enumerate(texts)]
        cjrc.write(folder / QUESTIONS, [replace(j, questions=(q,)) for j, q in zip(judgments, questions, strict=True)])
        trained_on = {without_space(text).lower() for judgment in judgments for text in unanswerable(judgment)}
        copies = sum(text.lower() in trained_on for text in texts)
        return {"generated": len(texts), "distinct": len(set(texts)), "copies of a training question": copies}


@dataclass(frozen=True)
class Screen:
    """Find the generated questions that a reader, trained without them, answers. They may well be answerable."""

    confidence: Share = 0.5

    def make(self, corpus: Corpus, model: "Predictor", earlier: Mapping[str, Path], folder: Path) -> dict[str, float]:
        from legal_nlp.papers.cjrc.module import TypedReader  # a finished table does without torch

        if not isinstance(model, TypedReader):
            raise UserError(f"{type(model).__name__} gives no confidence. Give augmentation.answered=ignore.")
        answers = model.read(cjrc.read(earlier["questions"] / QUESTIONS))
        answered = {name: answer for name, answer in answers.items() if answer.kind is not Kind.UNANSWERABLE}
        confident = {name: answer.answer for name, answer in answered.items() if answer.confidence >= self.confidence}
        write_json(folder / ANSWERED, confident)
        return {"answered by the reader": len(answered), "answered with confidence": len(confident)}


@dataclass(frozen=True)
class _Augmented:
    corpus: Corpus
    train: list[Judgment]

    def split(self, name: Split) -> Sequence[Any]:
        return self.train if name == "train" else self.corpus.split(name)

    def texts(self) -> Iterable[str]:
        return self.corpus.texts()

    def describe(self) -> str:
        return f"{self.corpus.describe()}; with generated questions"

    def checksums(self) -> dict[str, str | None]:
        return self.corpus.checksums()


@dataclass(frozen=True)
class GeneratedQuestions:
    """Mix the generated questions into the training split, labelled as unanswerable."""

    share: Share = 1.0  # of the generated questions that are mixed in
    answered: Literal["ignore", "count", "drop"] = "ignore"  # what to do about those that a reader answers

    def runs(self) -> list[str]:
        return ["questions"] if self.answered == "ignore" else ["questions", "screening"]

    def reads(self) -> list[str]:
        return self.runs() if self.answered == "drop" else ["questions"]

    def identity(self) -> dict[str, Any]:
        return {"share": float(self.share)}

    def apply(self, corpus: Corpus, folders: Mapping[str, Path]) -> Corpus:
        generated = [judgment.questions[0] for judgment in cjrc.read(folders["questions"] / QUESTIONS)]
        kept = {question.id for question in sample(generated, self.share, seed=0)}
        if self.answered == "drop":
            kept -= read_json(folders["screening"] / ANSWERED, dict[str, str], "a file that legal-nlp wrote").keys()
        train = [
            replace(judgment, questions=(*judgment.questions, question)) if question.id in kept else judgment
            for judgment, question in zip(corpus.split("train"), generated, strict=True)
        ]
        return _Augmented(corpus, train)
