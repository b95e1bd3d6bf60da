"""Windows of a long passage, each beside its question: `[CLS] question [SEP] passage [SEP]`.

The CJRC reader and TransformerG both read these. They differ in where they cut the passage.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from torch import Tensor

from legal_nlp.errors import UserError
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.batching import Batch, Featurizer, Ids, pad
from legal_nlp.text.windows import Tokens

log = logging.getLogger(__name__)

# What both readers log of their training windows
WINDOW_COUNTS = (
    "%(windows)d training windows from %(questions)d questions. Answers not found in their text: "
    "%(unplaced_answers)d (left out). Answers in none of their windows: %(answers_outside_windows)d."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Window:
    """A question with a part of its passage. Positions index the encoder's input, and tokens the passage."""

    question_ids: Ids
    passage: Tokens  # the whole passage, shared between its windows
    token_span: range  # the passage tokens in this window
    passage_start: int  # the position of the first of them

    def __len__(self) -> int:
        return self.passage_start + len(self.token_span) + 1

    @property
    def offset(self) -> int:
        """What to add to a passage token to get its position."""
        return self.passage_start - self.token_span.start

    @property
    def passage_ids(self) -> Ids:
        return self.passage.ids[self.token_span.start : self.token_span.stop]

    def contains(self, tokens: range) -> bool:
        return tokens[0] in self.token_span and tokens[-1] in self.token_span

    def characters(self, first: int, last: int) -> tuple[int, int]:
        """Return the start and end in the passage's text of the positions `first` to `last`, inclusive."""
        return int(self.passage.starts[first - self.offset]), int(self.passage.ends[last - self.offset])

    @property
    def char_span(self) -> range:
        """The characters of the passage's text that are in this window."""
        return range(*self.characters(self.passage_start, len(self) - 2)) if self.token_span else range(0)


@dataclass
class PairBatch(Batch):
    """The encoder's inputs for a batch of windows. Each is (batch, length)."""

    ids: Tensor
    segments: Tensor  # 0 for the question, 1 for the passage
    shared: Tensor  # 1 where the token occurs in both the question and the passage
    in_passage: Tensor  # bool


@dataclass(frozen=True)
class PairFeaturizer(Featurizer):
    """Lays a question and a part of its passage out as the encoder's input."""

    cls_tokens: ClassVar[int] = 1  # before the question
    tokenizer: Tokenizer
    max_length: int
    max_question_length: int

    def __post_init__(self) -> None:
        if self.passage_room(self.max_question_length) < 1:
            raise UserError(
                f"model.max_length={self.max_length} leaves no room for a passage beside a question of "
                f"{self.max_question_length} tokens. Raise it, or lower model.max_question_length."
            )

    def passage_start(self, question_length: int) -> int:
        return self.cls_tokens + question_length + len(self.tokenizer.separator_ids)

    def passage_room(self, question_length: int) -> int:
        """Return how many passage tokens fit beside a question of this length."""
        return self.max_length - self.passage_start(question_length) - 1

    def tokenize_questions(self, texts: Sequence[str]) -> list[Tokens]:
        """Tokenise questions, and cut those that are too long with a warning."""
        questions, limit = self.tokenizer(texts), self.max_question_length
        if cut := sum(len(question) > limit for question in questions):
            log.warning("%d of %d questions are cut to %d tokens.", cut, len(questions), limit)
        return [Tokens(question.ids[:limit], question.starts[:limit], question.ends[:limit]) for question in questions]

    def encoder_inputs(self, windows: Sequence[Window]) -> dict[str, Any]:
        """Return the fields of a `PairBatch`."""
        tokenizer = self.tokenizer
        before, between, after = [tokenizer.cls_id] * self.cls_tokens, tokenizer.separator_ids, [tokenizer.sep_id]
        ids, shared = [], []
        for window in windows:
            same = window.question_ids[:, None] == window.passage_ids[None, :]
            ids.append(np.concatenate([before, window.question_ids, between, window.passage_ids, after]))
            shared.append(np.r_[[0] * len(before), same.any(axis=1), [0] * len(between), same.any(axis=0), 0])
        lengths = [len(window) for window in windows]
        segments = pad([np.arange(len(window)) >= window.passage_start for window in windows])
        in_passage = segments.clone()
        in_passage[range(len(windows)), [length - 1 for length in lengths]] = False  # the last [SEP]
        return {
            "lengths": lengths,
            "ids": pad(ids, tokenizer.pad_id),
            "segments": segments.long(),
            "shared": pad(shared),
            "in_passage": in_passage,
        }
