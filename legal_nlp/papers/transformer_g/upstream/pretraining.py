"""Section 3.1: the 2019 data (CJRC) in CAIL2020's form, for pre-training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from legal_nlp.data import cjrc
from legal_nlp.data.cail2020 import Question
from legal_nlp.data.cjrc import Judgment, Kind
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.papers.splits import DataFiles, PretrainingSplits, without_repeats
from legal_nlp.text.overlap import bigrams
from legal_nlp.text.sentences import clauses

_CLOSED = {Kind.YES: "yes", Kind.NO: "no", Kind.UNANSWERABLE: "unknown"}
_MAX_GUESSED = 3


def guess_support(question: str, sentences: Sequence[str], answer: range | None) -> list[int]:
    """Return pseudo labels for the support: the sentences that the answer touches, and those that repeat the question.

    Each further sentence is the one with the most of the question's character pairs that the others lack, of
    which it needs two unless it is the first. Among equals, the nearest to those chosen wins.
    """
    ends = np.cumsum([len(sentence) for sentence in sentences])
    chosen = sorted(set(np.searchsorted(ends, answer, side="right").tolist())) if answer else []
    asked = set(filter(str.isalnum, bigrams(question)))
    shared = [bigrams(sentence) & asked for sentence in sentences]
    while len(chosen) < _MAX_GUESSED:
        covered = set[str]().union(*(shared[i] for i in chosen))
        ranks = [
            (len(pairs - covered), -min((abs(i - c) for c in chosen), default=i)) for i, pairs in enumerate(shared)
        ]
        best = max(range(len(ranks)), key=ranks.__getitem__)
        if chosen and ranks[best][0] < 2:
            break
        chosen.append(best)
    return sorted(chosen)


def as_questions(judgments: Sequence[Judgment], pseudo_support: bool) -> Iterator[Question]:
    """Convert CJRC questions by their first references. Without `pseudo_support` their support is unlabelled."""
    for number, judgment in enumerate(judgments):
        sentences = clauses(judgment.text)
        for question in judgment.questions if sentences else ():
            answer, support = question.answers[0], None
            if pseudo_support:
                span = None if answer.start is None else range(answer.start, answer.start + len(answer.text))
                guessed = [] if answer.kind is Kind.UNANSWERABLE else guess_support(question.text, sentences, span)
                support = [(sentences[0], i) for i in guessed]
            text = _CLOSED.get(answer.kind, answer.text)
            yield Question(f"{number}-{question.id}", [(sentences[0], sentences)], question.text, text, support)


def _described(data: str, pseudo_support: bool) -> str:
    return f"pre-training on {data}" + (", with rule-made support labels" if pseudo_support else "")


@dataclass(frozen=True)
class Cail2019Files(DataFiles, PretrainingSplits):
    """A corpus of CJRC files, less the judgments that repeat the target's held-out contexts."""

    train: Annotated[list[str], msgspec.Meta(min_length=1)]
    pseudo_support: bool = False

    def training_records(self) -> list[Question]:
        judgments = [judgment for file in self.train for judgment in cjrc.read_training(self.path(file))]
        return list(as_questions(without_repeats(judgments, self.held_out()), self.pseudo_support))

    def describe(self) -> str:
        return _described("CJRC's " + " and ".join(Path(file).name for file in self.train), self.pseudo_support)

    def checksums(self) -> dict[str, str | None]:
        return {"root": None, "train": self.checksum(*self.train)}


@dataclass(frozen=True)
class Cail2019Demo(PretrainingSplits):
    """A corpus of fictional one-hop judgments, with about as many questions as the target has."""

    pseudo_support: bool = False

    def training_records(self) -> list[Question]:
        judgments = demo.judgments("train", len(self.target.split("train")) // demo.QUESTIONS + 1)
        return list(as_questions(without_repeats(judgments, self.held_out()), self.pseudo_support))

    def describe(self) -> str:
        return _described("fictional one-hop questions", self.pseudo_support)
