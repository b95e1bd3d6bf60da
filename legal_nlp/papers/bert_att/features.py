"""A question with its passages as one example, and batches whose rows are passages."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from legal_nlp.data.dureader import Question
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.batching import Batch, Featurizer, Ids, padding_mask
from legal_nlp.papers.bert_att.passages import Passage, PassageSelector
from legal_nlp.text.windows import Tokens

log = logging.getLogger(__name__)


class SpanTarget(NamedTuple):
    passage: int
    start: int
    end: int  # inclusive


@dataclass(frozen=True)
class PassageExample:
    question_id: str
    question: Ids
    passages: list[Passage]
    tokens: list[Tokens]  # of each passage
    target: SpanTarget | None = None

    def __len__(self) -> int:
        return sum(map(len, self.tokens))


@dataclass
class PassageBatch(Batch):
    examples: Sequence[PassageExample]
    owners: Tensor  # (passages,): the index of each one's question
    in_passage: Tensor  # (passages, T)
    in_question: Tensor  # (passages, J)

    @property
    def passages(self) -> list[Ids]:
        return [tokens.ids for example in self.examples for tokens in example.tokens]

    @property
    def counts(self) -> list[int]:
        """The number of each question's passages."""
        return [len(example.passages) for example in self.examples]


@dataclass(frozen=True)
class PassageFeaturizer(Featurizer):
    """Selects a passage from each of a question's documents, and tokenises them."""

    tokenizer: Tokenizer
    selector: PassageSelector
    max_question_length: int
    max_passage_tokens: int

    def example(self, name: str, question: str, passages: Sequence[Passage]) -> PassageExample:
        """Tokenise a question and its passages, and leave out those that have no token."""
        question_tokens, *tokens = self.tokenizer([question, *(passage.text for passage in passages)])
        ids = question_tokens.ids[: self.max_question_length] if question_tokens else np.array([self.tokenizer.sep_id])
        kept = [passage for passage, passage_tokens in zip(passages, tokens, strict=True) if passage_tokens]
        # Only in a script that BERT spells out, such as Hangul, can a passage have more tokens than characters.
        limit = self.max_passage_tokens
        return PassageExample(
            name, ids, kept, [Tokens(t.ids[:limit], t.starts[:limit], t.ends[:limit]) for t in tokens if t]
        )

    def prepare(self, records: Sequence[Question]) -> list[PassageExample]:
        examples = [self.example(str(r.question_id), r.question, self.selector(r)) for r in records]
        if cut := sum(len(example.question) == self.max_question_length for example in examples):
            log.warning("%d of %d questions are cut to %d tokens.", cut, len(records), self.max_question_length)
        if empty := sum(not example.passages for example in examples):
            log.warning("%d of %d questions have no document with text, and get no answer.", empty, len(records))
        return [example for example in examples if example.passages]

    def collate(self, examples: Sequence[PassageExample]) -> PassageBatch:
        lengths = [len(tokens) for example in examples for tokens in example.tokens]
        owners = torch.tensor([number for number, example in enumerate(examples) for _ in example.tokens])
        in_question = padding_mask([len(example.question) for example in examples for _ in example.tokens])
        return PassageBatch(lengths, examples, owners, padding_mask(lengths), in_question)
