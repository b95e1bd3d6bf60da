"""Training examples for the pointer readers, and for the picker of runs."""

import logging
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np

from legal_nlp.bounds import Count, Share
from legal_nlp.data.parsing import read_json
from legal_nlp.data.task import Corpus
from legal_nlp.files import write_json
from legal_nlp.metrics.dureader import rouge_l
from legal_nlp.papers.bert_att.best.candidates import Candidates
from legal_nlp.papers.bert_att.features import Example, Target
from legal_nlp.papers.bert_att.lessons import Contents, Teacher
from legal_nlp.papers.bert_att.module import RunPicker
from legal_nlp.papers.bert_att.passages import Selection
from legal_nlp.papers.bert_att.reader import PointerReader
from legal_nlp.papers.datamodule import PaperDataModule

log = logging.getLogger(__name__)

IN_MEMORY_BYTES = 2**26
_LESSONS, _CONTENTS = "lessons.bin", "lessons.json"


class Spooled(Sequence[Example]):
    """Lessons that wait in a file, and are tokenised when their batch comes."""

    def __init__(self, file: IO[bytes], contents: Contents, model: PointerReader) -> None:
        self.file, self.contents, self.model = file, contents, model
        weakref.finalize(self, file.close)

    def __len__(self) -> int:
        return self.contents.counts["examples"]

    def __getitem__(self, index: Any) -> Any:
        lesson = self.contents.read(self.file, index := range(len(self))[index])
        example = self.model.example(str(index), lesson.question, lesson.passages)
        passage = example.passages.index(lesson.passages[lesson.span.text])
        tokens = example.tokens[passage]
        covering = tokens.covering(lesson.span.start, lesson.span.end)
        start = min(covering.start, len(tokens) - 1)
        return replace(example, target=Target(passage, start, max(covering.stop - 1, start)))


class DuReaderDataModule(PaperDataModule):
    preparation_keys = ("passage_length", "paragraphs", "yes_no", "min_similarity")
    _prepared: tuple[Corpus, Path] | None = None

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
        self.teacher = Teacher(model.selection, yes_no, min_similarity)

    @staticmethod
    def prepare_examples(corpus: Corpus, folder: Path, settings: Mapping[str, Any]) -> None:
        selection = Selection(settings["passage_length"], settings["paragraphs"])
        teacher = Teacher(selection, settings["yes_no"], settings["min_similarity"])
        with (folder / _LESSONS).open("wb") as file:
            write_json(folder / _CONTENTS, teacher.write(corpus.split("train"), file), indent=-1)

    def use_prepared(self, folder: Path) -> None:
        self._prepared = self.corpus, folder

    def _lessons(self) -> tuple[IO[bytes], Contents]:
        """Those that were prepared, unless a user's class has since changed what they were made from."""
        if self._prepared and self._prepared[0] is self.corpus:
            contents = read_json(self._prepared[1] / _CONTENTS, Contents, "the contents of a file of lessons")
            if contents.teacher == self.teacher:
                return (self._prepared[1] / _LESSONS).open("rb"), contents
        if folder := self.reader.cache:  # the system's own may be held in memory
            folder.mkdir(parents=True, exist_ok=True)
        file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(folder) if folder else None)  # noqa: SIM115
        return file, self.teacher.write(self.corpus.split("train"), file)

    def training_examples(self) -> Spooled:
        examples = Spooled(*self._lessons(), self.reader)
        self.counts = examples.contents.counts
        log.info(
            "%(examples)d training examples from %(questions)d questions. Left out: %(unanswered)d with no answer, "
            "%(without_span)d with no span close to one, and %(yes_no_left_out)d yes or no questions.",
            self.counts,
        )
        return examples


class RunDataModule(PaperDataModule):
    def __init__(
        self, corpus: Corpus, model: RunPicker, seed: int, batch_size: Count = 16, most_questions: Count | None = 5000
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
