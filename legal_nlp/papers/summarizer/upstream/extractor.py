"""Section 2.1.1: BERTSUM's input, with `[CLS]` and `[SEP]` round each sentence of a whole judgment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from legal_nlp.data.sfzy import Judgment
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.batching import Batch, Featurizer, Ids
from legal_nlp.papers.summarizer.features import count_cut
from legal_nlp.papers.summarizer.units import Unit, texts_of, units

CHUNK = 512  # tokens
Chunk = list[Ids]  # sentences that the encoder reads together, each between [CLS] and [SEP]


@dataclass(frozen=True)
class SentenceExample:
    id: str
    spans: list[range]
    chunks: list[Chunk]
    vectors: Tensor | None = None  # from a frozen encoder
    labels: list[bool] | None = None

    def __len__(self) -> int:
        return sum(len(sentence) for chunk in self.chunks for sentence in chunk)


@dataclass
class SentenceBatch(Batch):
    examples: Sequence[SentenceExample]


def interval_segments(chunk: Chunk) -> Ids:
    """Return the chunk's segment ids, in which odd and even sentences are A and B."""
    return np.concatenate([np.full_like(ids, number % 2) for number, ids in enumerate(chunk)])


def pooling_matrix(chunk: Chunk, pooling: Literal["cls", "mean"]) -> Tensor:
    """Return the (sentences, tokens) matrix that takes each sentence's [CLS], or its mean."""
    if pooling == "mean":
        return torch.block_diag(*(torch.full((1, len(ids)), 1 / len(ids)) for ids in chunk))
    return torch.block_diag(*(torch.eye(1, len(ids)) for ids in chunk))


@dataclass(frozen=True)
class SentenceFeaturizer(Featurizer):
    """Splits a judgment's first `cut` characters into sentences or clauses, in chunks that the encoder can take."""

    tokenizer: Tokenizer
    unit: Unit
    cut: int | None
    chunk_length: int

    def _chunks(self, texts: Sequence[str]) -> Iterator[Chunk]:
        chunk: Chunk = []
        for tokens in self.tokenizer(texts):
            sentence = np.r_[self.tokenizer.cls_id, tokens.ids[: self.chunk_length - 2], self.tokenizer.sep_id]
            if sum(map(len, chunk)) + len(sentence) > self.chunk_length:
                yield chunk
                chunk = []
            chunk.append(sentence)
        yield chunk

    def prepare(self, records: Sequence[Judgment]) -> list[SentenceExample]:
        count_cut(records, self.cut)
        examples = []
        for record in records:
            if spans := units(record.text, self.unit, self.cut):
                examples.append(SentenceExample(record.id, spans, list(self._chunks(texts_of(record.text, spans)))))
        return examples

    def collate(self, examples: Sequence[SentenceExample]) -> SentenceBatch:
        return SentenceBatch([len(example.spans) for example in examples], examples)
