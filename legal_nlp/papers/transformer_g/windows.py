"""Section 2.1.2: `[Unknown][YES][NO] question [SEP] text [SEP]` windows of whole sentences."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from legal_nlp.data.cail2020 import Question
from legal_nlp.errors import UserError
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.text.sentences import slide_sentences
from legal_nlp.text.windows import Tokens

log = logging.getLogger(__name__)

Ints = NDArray[np.int64]

KINDS = ("unknown", "yes", "no", "span")  # the first three are also the input's first three positions
MARKS = SPAN = KINDS.index("span")


@dataclass(frozen=True, slots=True, eq=False)
class Asked:
    """A question and its context, tokenised. Its windows share it."""

    record: Question
    question: Tokens
    passage: Tokens
    bounds: Ints  # each sentence's first token, and then the number of tokens


@dataclass(frozen=True, slots=True)
class Window:
    asked: Asked
    held: range  # the passage tokens in this window
    separators: int = 1  # after the question

    @property
    def lead(self) -> int:
        """The number of input positions before the passage."""
        return MARKS + len(self.asked.question) + self.separators

    @property
    def shift(self) -> int:
        """From a passage token to its input position."""
        return self.lead - self.held.start

    def __len__(self) -> int:
        return self.lead + len(self.held) + 1

    @property
    def passage_ids(self) -> Ints:
        return self.asked.passage.ids[self.held.start : self.held.stop]

    def sentences(self) -> tuple[Ints, Ints]:
        """Those that it holds: their numbers in the document, and their input positions as (sentences, 2)."""
        bounds = self.asked.bounds
        first, last = np.searchsorted(bounds, [self.held.start + 1, self.held.stop])
        edges = bounds[first - 1 : last + 1].clip(self.held.start, self.held.stop) + self.shift
        spans = np.stack([edges[:-1], edges[1:]], axis=1)
        (filled,) = np.nonzero(spans[:, 1] > spans[:, 0])
        return filled + first - 1, spans[filled]

    def characters(self, first: int, last: int) -> tuple[int, int]:
        """The slice of the context that input positions `first` to `last` came from."""
        passage = self.asked.passage
        return int(passage.starts[first - self.shift]), int(passage.ends[last - self.shift])


@dataclass(frozen=True)
class Windowing:
    tokenizer: Tokenizer
    max_length: int
    max_question_length: int
    max_sentences: int
    stride: int  # in sentences
    truncate: bool  # keep the first window alone

    @property
    def special_tokens(self) -> int:
        return MARKS + len(self.tokenizer.separator_ids) + 1

    def __post_init__(self) -> None:
        if self.max_length <= self.max_question_length + self.special_tokens:
            raise UserError(
                f"model.max_length={self.max_length} leaves no room for a sentence beside a question of "
                f"{self.max_question_length} tokens. Raise it, or lower model.max_question_length."
            )

    def by_question(self, records: Sequence[Question]) -> Iterator[list[Window]]:
        """Each question's windows; it has at least one."""
        questions = self.tokenizer([record.question for record in records])
        passages = self.tokenizer([record.text for record in records])
        most, truncated = self.max_question_length, 0
        if cut := sum(len(question) > most for question in questions):
            log.warning("%d of %d questions are cut to %d tokens.", cut, len(records), most)
        for record, whole, passage in zip(records, questions, passages, strict=True):
            question = Tokens(whole.ids[:most], whole.starts[:most], whole.ends[:most])
            bounds = np.searchsorted(passage.starts, np.cumsum([0, *map(len, record.sentences)]))
            room = self.max_length - len(question) - self.special_tokens
            ranges = slide_sentences(bounds.tolist(), room, self.stride, self.max_sentences)
            truncated += self.truncate and len(ranges) > 1
            asked = Asked(record, question, passage, bounds)
            yield [
                Window(asked, held, len(self.tokenizer.separator_ids))
                for held in ranges[: 1 if self.truncate else None]
            ]
        if truncated:
            log.warning("%d of %d contexts are cut to their first window.", truncated, len(records))
