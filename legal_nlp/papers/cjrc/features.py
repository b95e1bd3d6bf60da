"""Section 1.1: questions and judgments as sliding windows of `[CLS] question [SEP] passage [SEP]`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import torch
from torch import Tensor

from legal_nlp.data.cjrc import Judgment, Kind, Question
from legal_nlp.nn.spans import IGNORE_INDEX
from legal_nlp.papers.batching import Ids
from legal_nlp.papers.windows import PairBatch, PairFeaturizer, Window
from legal_nlp.text.windows import closest, slide

KINDS = tuple(Kind)  # the order of the answer type head's outputs

# From the windows' token spans, the passage's and the question's ids, a limit and the question's text, it gives the
# windows to read, each with its prior.
WindowSelector = Callable[[list[range], Ids, Ids, int, str], list[tuple[range, float]]]


class Target(NamedTuple):
    kind: int = IGNORE_INDEX  # an index into KINDS
    start: int = IGNORE_INDEX  # a span's positions in the window; the end is inclusive
    end: int = IGNORE_INDEX


UNLABELLED = Target()


@dataclass(frozen=True, slots=True, kw_only=True)
class QuestionWindow(Window):
    question: Question
    text: str  # the whole judgment
    prior: float = 1.0  # the probability that it holds the answer, if whatever chose it knows one
    target: Target = UNLABELLED


@dataclass
class WindowBatch(PairBatch):
    windows: Sequence[QuestionWindow]
    targets: Tensor  # (batch, 3): kind, start, end
    type_features: Tensor | None = None  # (batch, features): further inputs of the type head. The paper has none
    tags: Tensor | None = None  # (batch, length): the targets of a multi-span head. The paper has none


def _by_overlap(spans: list[range], passage: Ids, question: Ids, limit: int, text: str) -> list[tuple[range, float]]:
    return [(span, 1.0) for span in closest(spans, passage, question, limit)]


@dataclass(frozen=True)
class WindowFeaturizer(PairFeaturizer):
    """Cuts a judgment into windows that start `stride` tokens apart, and keeps up to `windows_per_question`."""

    stride: int
    windows_per_question: int | None = None  # None: all of them
    # Where training differs from prediction
    training_length: int | None = None
    training_windows: int | None = None

    def for_training(self) -> Self:
        """Return the featuriser that cuts the training windows."""
        if self.training_length is None:
            return self
        return replace(self, max_length=self.training_length, windows_per_question=self.training_windows)

    def window_selector(self) -> WindowSelector:
        """Return the function that chooses a question's windows. It takes those that overlap most with the question."""
        return _by_overlap

    def by_question(self, judgments: Sequence[Judgment]) -> Iterator[list[QuestionWindow]]:
        """Yield each question's windows, of which there is at least one."""
        passages = self.tokenizer([judgment.text for judgment in judgments])
        questions = iter(self.tokenize_questions([q.text for judgment in judgments for q in judgment.questions]))
        select = self.window_selector()
        for judgment, passage in zip(judgments, passages, strict=True):
            for question in judgment.questions:
                ids = next(questions).ids
                spans = slide(len(passage), self.passage_room(len(ids)), self.stride)
                limit = self.windows_per_question or len(spans)
                yield [
                    QuestionWindow(
                        question_ids=ids,
                        passage=passage,
                        token_span=span,
                        passage_start=self.passage_start(len(ids)),
                        question=question,
                        text=judgment.text,
                        prior=prior,
                    )
                    for span, prior in select(spans, passage.ids, ids, limit, question.text)
                ]

    def prepare(self, records: Sequence[Judgment]) -> list[QuestionWindow]:
        return [window for windows in self.by_question(records) for window in windows]

    def collate(self, examples: Sequence[QuestionWindow]) -> WindowBatch:
        targets = torch.tensor([window.target for window in examples])
        return WindowBatch(**self.encoder_inputs(examples), windows=examples, targets=targets)
