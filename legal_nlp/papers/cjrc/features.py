"""Questions and judgments as `[CLS] question [SEP] passage [SEP]` windows."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from legal_nlp.data.cjrc import Judgment, Kind, Question
from legal_nlp.errors import UserError
from legal_nlp.nn.spans import IGNORE_INDEX
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.batching import Batch, Ids, pad
from legal_nlp.papers.cjrc.best.cues import cues
from legal_nlp.papers.cjrc.best.locating import likeliest, place_chances
from legal_nlp.papers.cjrc.best.locator import Locator
from legal_nlp.text.windows import Tokens, closest, slide

log = logging.getLogger(__name__)

KINDS = tuple(Kind)  # the order of the answer type head's outputs


class Target(NamedTuple):
    kind: int = IGNORE_INDEX
    start: int = IGNORE_INDEX  # positions in the window's input; the end is inclusive
    end: int = IGNORE_INDEX


UNLABELLED = Target()


@dataclass(frozen=True, slots=True)
class Window:
    question: Question
    question_ids: NDArray[np.int64]
    passage: Tokens  # the whole judgment, shared between its windows
    held: range  # the passage tokens in this window
    target: Target = UNLABELLED
    separators: int = 1  # after the question
    text: str = ""  # the whole judgment
    share: float = 1.0  # how likely a locator holds it to have the answer

    @property
    def lead(self) -> int:
        """The number of input positions before the passage."""
        return 1 + len(self.question_ids) + self.separators

    def __len__(self) -> int:
        return self.lead + len(self.held) + 1

    def position(self, token: int) -> int:
        return token - self.held.start + self.lead

    def characters(self, first: int, last: int) -> tuple[int, int]:
        """The slice of the judgment that input positions `first` to `last` came from."""
        shift = self.held.start - self.lead
        return int(self.passage.starts[first + shift]), int(self.passage.ends[last + shift])

    @property
    def place(self) -> range:
        """All the characters that it holds."""
        return range(*self.characters(self.lead, len(self) - 2)) if self.held else range(0)


@dataclass
class WindowBatch(Batch):
    windows: Sequence[Window]
    ids: Tensor  # (batch, length)
    segments: Tensor  # (batch, length): 0 for the question, 1 for the passage
    shared: Tensor  # (batch, length): 1 where the token stands in both the question and the passage
    in_passage: Tensor  # (batch, length), bool
    targets: Tensor  # (batch, 3): kind, start, end
    cues: Tensor | None = None  # (batch, CUES)


@dataclass(frozen=True)
class Windowing:
    tokenizer: Tokenizer
    max_length: int
    stride: int
    max_question_length: int
    windows_per_question: int | None
    locator: Locator | None = None  # None: those windows are the ones that overlap most with the question
    enough_share: float = 1.0
    cues: bool = False

    @property
    def special_tokens(self) -> int:
        return 2 + len(self.tokenizer.separator_ids)

    def __post_init__(self) -> None:
        if self.max_length <= self.max_question_length + self.special_tokens:
            raise UserError(
                f"model.max_length={self.max_length} leaves no room for a passage beside a question of "
                f"{self.max_question_length} tokens. Raise it, or lower model.max_question_length."
            )

    def _chosen(self, passage: Ids, question: Ids, tables: Mapping[str, Any] | None) -> list[tuple[range, float]]:
        ranges = slide(len(passage), self.max_length - len(question) - self.special_tokens, self.stride)
        most = self.windows_per_question or len(ranges)
        if tables is None or len(ranges) == 1:
            return [(held, 1.0) for held in closest(ranges, passage, question, most)]
        return likeliest(ranges, place_chances(tables, passage, question), most, self.enough_share)

    def by_question(self, judgments: Sequence[Judgment]) -> Iterator[list[Window]]:
        """Each question's windows; it has at least one."""
        passages, separators = (
            self.tokenizer([judgment.text for judgment in judgments]),
            len(self.tokenizer.separator_ids),
        )
        asked = [(q, j.text, passage) for j, passage in zip(judgments, passages, strict=True) for q in j.questions]
        questions = self.tokenizer([question.text for question, *_ in asked])
        if cut := sum(len(tokens) > self.max_question_length for tokens in questions):
            log.warning("%d of %d questions are cut to %d tokens.", cut, len(asked), self.max_question_length)
        tables = None if self.locator is None else self.locator.tables()
        for (question, text, passage), tokens in zip(asked, questions, strict=True):
            ids = tokens.ids[: self.max_question_length]
            chosen = self._chosen(passage.ids, ids, tables)
            yield [Window(question, ids, passage, held, UNLABELLED, separators, text, share) for held, share in chosen]

    def __call__(self, judgments: Sequence[Judgment]) -> list[Window]:
        return [window for windows in self.by_question(judgments) for window in windows]

    def collate(self, windows: Sequence[Window]) -> WindowBatch:
        cls, between, sep = [self.tokenizer.cls_id], self.tokenizer.separator_ids, [self.tokenizer.sep_id]
        ids, shared = [], []
        for window in windows:
            question, passage = window.question_ids, window.passage.ids[window.held.start : window.held.stop]
            same = question[:, None] == passage[None, :]
            ids.append(np.concatenate([cls, question, between, passage, sep]))
            shared.append(np.concatenate([[0], same.any(axis=1), [0] * len(between), same.any(axis=0), [0]]))
        lengths = [len(window) for window in windows]
        positions, ends = torch.arange(max(lengths)), torch.tensor(lengths)[:, None]
        second = (positions >= torch.tensor([window.lead for window in windows])[:, None]) & (positions < ends)
        return WindowBatch(
            lengths=lengths,
            windows=windows,
            ids=pad(ids, self.tokenizer.pad_id),
            segments=second.long(),
            shared=pad(shared),
            in_passage=second & (positions < ends - 1),
            targets=torch.tensor([window.target for window in windows]),
            cues=pad([cues(w.question.text, w.text, w.place) for w in windows]) if self.cues else None,
        )
