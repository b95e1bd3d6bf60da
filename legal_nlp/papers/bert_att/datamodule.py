"""Training examples for the pointer readers."""

import logging
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Literal

from legal_nlp.bounds import Count, Share
from legal_nlp.data.parsing import read_json
from legal_nlp.data.task import Corpus
from legal_nlp.files import write_json
from legal_nlp.papers import exported_from_best
from legal_nlp.papers.bert_att.features import PassageExample, PassageFeaturizer, SpanTarget
from legal_nlp.papers.bert_att.passages import PassageSelector
from legal_nlp.papers.bert_att.span_labels import LabelIndex, SpanLabeler
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import TrainedModule

log = logging.getLogger(__name__)

__getattr__ = exported_from_best(__package__, RunDataModule="module.RunDataModule")

IN_MEMORY_BYTES = 2**26
_LABELS, _INDEX = "lessons.bin", "lessons.json"  # the names that stored steps have


class SpooledExamples(Sequence[PassageExample]):
    """Labelled questions that are kept in a file, and tokenised when their batch comes."""

    def __init__(self, file: IO[bytes], label_index: LabelIndex, featurizer: PassageFeaturizer) -> None:
        self.file, self.label_index, self.featurizer = file, label_index, featurizer
        weakref.finalize(self, file.close)

    def __len__(self) -> int:
        return self.label_index.counts["examples"]

    def __getitem__(self, index: Any) -> Any:
        index = range(len(self))[index]  # raises IndexError past the end
        labelled = self.label_index.read(self.file, index)
        example = self.featurizer.example(str(index), labelled.question, labelled.passages)
        passage = example.passages.index(labelled.passages[labelled.span.text])
        tokens = example.tokens[passage]
        covering = tokens.covering(labelled.span.start, labelled.span.end)
        start = min(covering.start, len(tokens) - 1)
        return replace(example, target=SpanTarget(passage, start, max(covering.stop - 1, start)))


class DuReaderDataModule(PaperDataModule):
    """Questions with the span that is closest to one of their answers as the target.

    Args:
        yes_no: which yes-or-no questions to train on. `close` takes those whose span is close to an answer.
        min_similarity: leave out a question whose best span is less similar than this to its answers.
    """

    featurizer: PassageFeaturizer
    preparation_keys = ("passage_length", "paragraphs", "yes_no", "min_similarity")
    _prepared: tuple[Corpus, Path] | None = None

    def __init__(
        self,
        corpus: Corpus,
        model: TrainedModule,
        seed: int,
        batch_size: Count = 8,
        yes_no: Literal["all", "close", "none"] = "close",
        min_similarity: Share = 0.0,
    ) -> None:
        super().__init__(corpus, model, seed, batch_size)
        self.labeler = SpanLabeler(self.featurizer.selector, yes_no, min_similarity)

    @staticmethod
    def prepare_examples(corpus: Corpus, folder: Path, settings: Mapping[str, Any]) -> None:
        selector = PassageSelector(settings["passage_length"], settings["paragraphs"])
        labeler = SpanLabeler(selector, settings["yes_no"], settings["min_similarity"])
        with (folder / _LABELS).open("wb") as file:
            write_json(folder / _INDEX, labeler.write(corpus.split("train"), file), indent=-1)

    def use_prepared(self, folder: Path) -> None:
        self._prepared = self.corpus, folder

    def _labelled_questions(self) -> tuple[IO[bytes], LabelIndex]:
        """Return the prepared file, or label the questions anew if a user's class has changed how they are made."""
        if self._prepared and self._prepared[0] is self.corpus:
            label_index = read_json(self._prepared[1] / _INDEX, LabelIndex, "the index of a file of span labels")
            if label_index.labeler == self.labeler:
                return (self._prepared[1] / _LABELS).open("rb"), label_index
        if folder := self.model.cache:  # the system's temporary folder may be held in memory
            folder.mkdir(parents=True, exist_ok=True)
        file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(folder) if folder else None)  # noqa: SIM115
        return file, self.labeler.write(self.corpus.split("train"), file)

    def training_examples(self) -> SpooledExamples:
        examples = SpooledExamples(*self._labelled_questions(), self.featurizer)
        self.counts = examples.label_index.counts
        log.info(
            "%(examples)d training examples from %(questions)d questions. Left out: %(unanswered)d with no answer, "
            "%(without_span)d with no span close to one, and %(yes_no_left_out)d yes or no questions.",
            self.counts,
        )
        return examples
