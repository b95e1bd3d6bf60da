"""Training examples: passages chosen by the answers, and the span in them that comes closest to one."""

import logging
import math
import tempfile
import weakref
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from legal_nlp.bounds import Count, Share
from legal_nlp.data.dureader import Question
from legal_nlp.data.task import Corpus
from legal_nlp.metrics.dureader import rouge_l
from legal_nlp.papers.bert_att.best.candidates import Candidates
from legal_nlp.papers.bert_att.features import Example, Target
from legal_nlp.papers.bert_att.module import RunPicker
from legal_nlp.papers.bert_att.passages import Passage
from legal_nlp.papers.bert_att.reader import PointerReader
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.text.cleaning import clean
from legal_nlp.text.spans import Match, closest_span

log = logging.getLogger(__name__)

IN_MEMORY_BYTES = 2**26
LOG_EVERY = 10_000  # questions
_LEAST_FOR_YES_NO = {"all": 0.0, "close": 0.5, "none": math.inf}  # similarity


class Lesson(msgspec.Struct, frozen=True):
    question: str
    passages: list[Passage]
    span: Match


class Spooled(Sequence[Example]):
    """Lessons that wait in a nameless file, and are tokenised when their batch comes."""

    def __init__(self, lessons: Iterable[Lesson], model: PointerReader) -> None:
        folder = str(model.cache) if model.cache else None  # the system's own may be held in memory
        if folder:
            Path(folder).mkdir(parents=True, exist_ok=True)
        self.model, self.bounds = model, array("q", [0])
        self.file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=folder)  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        for lesson in lessons:
            self.bounds.append(self.bounds[-1] + self.file.write(msgspec.msgpack.encode(lesson)))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: Any) -> Any:
        index = range(len(self))[index]
        self.file.seek(self.bounds[index])
        lesson = msgspec.msgpack.decode(self.file.read(self.bounds[index + 1] - self.bounds[index]), type=Lesson)
        example = self.model.example(str(index), lesson.question, lesson.passages)
        passage = example.passages.index(lesson.passages[lesson.span.text])
        tokens = example.tokens[passage]
        covering = tokens.covering(lesson.span.start, lesson.span.end)
        start = min(covering.start, len(tokens) - 1)
        return replace(example, target=Target(passage, start, max(covering.stop - 1, start)))


class DuReaderDataModule(PaperDataModule):
    def __init__(
        self,
        corpus: Corpus,
        model: Any,
        seed: int,
        batch_size: Count = 8,
        yes_no: Literal["all", "close", "none"] = "close",
        min_similarity: Share = 0.0,
    ) -> None:
        """`yes_no` says which such questions to train on. `close`: those whose span is close to an answer."""
        super().__init__(corpus, model, seed, batch_size)
        self.reader: PointerReader = model
        self.yes_no, self.min_similarity = yes_no, min_similarity

    def lesson(self, question: Question) -> Lesson | str:
        """Or why there is none."""
        if not (answers := [clean(answer) for answer in question.answers]):
            return "unanswered"
        passages = self.reader.selection(question, answers)
        span = closest_span([passage.text for passage in passages], answers)
        if span is None or span.similarity < self.min_similarity:
            return "without_span"
        if not any(map(str.isalnum, passages[span.text].text[span.start : span.end])):
            return "without_span"
        if question.kind == "yes_no" and span.similarity < _LEAST_FOR_YES_NO[self.yes_no]:
            return "yes_no_left_out"
        return Lesson(question.question, passages, span)

    def _lessons(self, counts: Counter[str]) -> Iterator[Lesson]:
        for question in self.corpus.split("train"):
            counts["questions"] += 1
            if counts["questions"] % LOG_EVERY == 0:
                log.info("Prepared %d training questions.", counts["questions"])
            lesson = self.lesson(question)
            if isinstance(lesson, Lesson):
                yield lesson
            else:
                counts[lesson] += 1

    def training_examples(self) -> Spooled:
        counts = Counter(questions=0, unanswered=0, without_span=0, yes_no_left_out=0)
        examples = Spooled(self._lessons(counts), self.reader)
        self.counts = {**counts, "examples": len(examples)}
        log.info(
            "%(examples)d training examples from %(questions)d questions. Left out: %(unanswered)d with no answer, "
            "%(without_span)d with no span close to one, and %(yes_no_left_out)d yes or no questions.",
            self.counts,
        )
        return examples


class RunDataModule(PaperDataModule):
    def __init__(
        self, corpus: Corpus, model: RunPicker, seed: int, batch_size: Count = 16, most_questions: Count = 5000
    ) -> None:
        """So few weights gain little from more than `most_questions`, which are held in memory."""
        super().__init__(corpus, model, seed, batch_size)
        self.picker, self.most_questions = model, most_questions

    def training_examples(self) -> list[Candidates]:
        examples = []
        for question in islice((q for q in self.corpus.split("train") if q.answers), self.most_questions):
            for runs in self.picker.prepare([question]):
                worth = [rouge_l(runs.text(run), question.answers) for run in range(len(runs))]
                examples.append(replace(runs, worth=np.array(worth, np.float32)))
        self.counts = {"examples": len(examples), "runs": sum(map(len, examples))}
        return examples
