"""A generator's input as tokens. Those outside the vocabulary get further ids, by which they can be copied."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.batching import Batch, Ids, pad
from legal_nlp.text.widths import widened


def _pieces(tokenizer: Tokenizer, text: str) -> list[tuple[int, str]]:
    """Tokens with their characters. SentencePiece's lone mark for a word's start has none of its own."""
    (tokens,), mark = tokenizer([text]), tokenizer.pretrained.convert_tokens_to_ids("▁")
    pieces = zip(tokens.ids.tolist(), tokens.starts, tokens.ends, strict=True)
    return [(i, text[start:end].strip()) for i, start, end in pieces if i != mark or i == tokenizer.unknown_id]


def _narrows(tokenizer: Tokenizer) -> bool:
    """XLNet's does. One of its tokens then stands for several forms, as `2` does for 2, ② and the end of ㎡."""
    return tokenizer.join(tokenizer(["，"])[0].ids.tolist()) == ","


@dataclass(frozen=True)
class Source:
    id: str
    evidence: list[range]
    tokens: Ids  # between [CLS] and [SEP]
    unknown: dict[str, int]  # the further ids
    spellings: dict[int, str]  # as the source first writes each token: with its capitals and full-width forms
    cut: bool
    target: Ids | None = None  # ends with [SEP]
    text: str = ""

    def __len__(self) -> int:
        return len(self.tokens)

    @classmethod
    def of(cls, tokenizer: Tokenizer, name: str, text: str, evidence: list[range], longest: int) -> "Source":
        pieces = _pieces(tokenizer, text)
        kept = pieces[: longest - 2]
        rare = dict.fromkeys(spelling for token, spelling in kept if token == tokenizer.unknown_id)
        unknown = {spelling: len(tokenizer) + number for number, spelling in enumerate(rare)}
        kept = [(unknown[spelling] if token == tokenizer.unknown_id else token, spelling) for token, spelling in kept]
        tokens = np.array([tokenizer.cls_id, *(token for token, _ in kept), tokenizer.sep_id])
        return cls(name, evidence, tokens, unknown, dict(reversed(kept)), len(kept) < len(pieces), text=text)

    def read(self, tokenizer: Tokenizer, summary: str, longest: int) -> Ids:
        """A target. What can neither be written nor copied is left out."""
        tokens = [self.unknown.get(text) if i == tokenizer.unknown_id else i for i, text in _pieces(tokenizer, summary)]
        return np.array([*[token for token in tokens if token is not None][: longest - 1], tokenizer.sep_id])

    def write(self, tokenizer: Tokenizer, tokens: Sequence[int]) -> str:
        narrows = _narrows(tokenizer)
        spellings = {token: spelling for spelling, token in self.unknown.items()} if narrows else self.spellings
        text = "".join(spellings.get(t) or tokenizer.join([t]) for t in tokens if t != tokenizer.sep_id)
        return widened(text, self.text) if narrows else text


@dataclass
class SourceBatch(Batch):
    examples: Sequence[Source]
    tokens: Tensor  # (batch, S)
    real: Tensor
    further: int  # the most further ids that one of them has
    targets: Tensor | None = None  # (batch, T)
    in_target: Tensor | None = None

    def rows(self, index: Tensor) -> "SourceBatch":
        """Without their targets."""
        examples = [self.examples[row] for row in index.tolist()]
        return SourceBatch([len(e) for e in examples], examples, self.tokens[index], self.real[index], self.further)


def collate(examples: Sequence[Source], pad_id: int) -> SourceBatch:
    tokens, real = pad([e.tokens for e in examples], pad_id), pad([np.full(len(e), True) for e in examples])
    batch = SourceBatch([len(e) for e in examples], examples, tokens, real, max(len(e.unknown) for e in examples))
    if targets := [example.target for example in examples if example.target is not None]:
        batch.targets, batch.in_target = pad(targets, pad_id), pad([np.full(len(each), True) for each in targets])
    return batch
