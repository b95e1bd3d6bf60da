"""A question with its passages as one example, and batches whose rows are passages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from legal_nlp.papers.batching import Batch, pad
from legal_nlp.papers.bert_att.passages import Passage
from legal_nlp.text.windows import Tokens


class Target(NamedTuple):
    passage: int
    start: int
    end: int  # inclusive


@dataclass(frozen=True)
class Example:
    question_id: str
    question: NDArray[np.int64]
    passages: list[Passage]
    tokens: list[Tokens]  # of each passage
    target: Target | None = None

    def __len__(self) -> int:
        return sum(map(len, self.tokens))


@dataclass
class PassageBatch(Batch):
    examples: Sequence[Example]
    owners: Tensor  # (passages,): the number of each one's question
    in_passage: Tensor  # (passages, T)
    in_question: Tensor  # (passages, J)

    @property
    def passages(self) -> list[NDArray[np.int64]]:
        return [tokens.ids for example in self.examples for tokens in example.tokens]

    @property
    def counts(self) -> list[int]:
        return [len(example.passages) for example in self.examples]


def collate(examples: Sequence[Example]) -> PassageBatch:
    lengths = [len(tokens) for example in examples for tokens in example.tokens]
    owners = np.repeat(np.arange(len(examples)), [len(example.tokens) for example in examples])
    in_passage = pad([np.full(length, True) for length in lengths])
    in_question = pad([np.full(len(example.question), True) for example in examples for _ in example.tokens])
    return PassageBatch(lengths, examples, pad([owners])[0], in_passage, in_question)
