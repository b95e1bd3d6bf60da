"""A generator's input and target as tokens. Tokens outside the vocabulary get extended ids, so they can be copied."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from legal_nlp.data.sfzy import Judgment
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.batching import Batch, Featurizer, Ids, pad, padding_mask
from legal_nlp.papers.summarizer.units import texts_of
from legal_nlp.text.widths import widened

log = logging.getLogger(__name__)


def to_device(values: ArrayLike, device: torch.device) -> Tensor:
    """Return the values as a tensor on the device. Unlike `new_tensor`, this does not wait for a GPU's queued work."""
    return torch.tensor(values).to(device, non_blocking=True)


def count_cut(judgments: Sequence[Judgment], cut: int | None) -> int:
    """Count the judgments that are longer than `cut` characters, and warn of them."""
    count = sum(cut is not None and len(judgment.text) > cut for judgment in judgments)
    if count:
        log.warning("%d of %d judgments are cut to %d characters.", count, len(judgments), cut)
    return count


@dataclass(frozen=True)
class Source:
    """What a generator reads of one judgment."""

    id: str
    text: str
    evidence: list[range]  # the parts of the judgment that `text` joins
    tokens: Ids  # between [CLS] and [SEP]
    extended: dict[str, int]  # the extended id of each text that the vocabulary lacks
    spellings: dict[int, str]  # as the source first writes each token: with its capitals and full-width forms
    is_cut: bool
    target: Ids | None = None  # ends with [SEP]
    target_is_cut: bool = False

    def __len__(self) -> int:
        return len(self.tokens)


@dataclass
class SourceBatch(Batch):
    examples: Sequence[Source]
    tokens: Tensor  # (batch, S)
    mask: Tensor  # (batch, S): false at padding
    extended_ids: int  # the most that one of the sources has
    targets: Tensor | None = None  # (batch, T)
    target_mask: Tensor | None = None

    def rows(self, rows: Sequence[int]) -> "SourceBatch":
        """Return a batch of the sources in these rows, without their targets."""
        examples, index = [self.examples[row] for row in rows], to_device(rows, self.tokens.device)
        return SourceBatch(
            [len(e) for e in examples], examples, self.tokens[index], self.mask[index], self.extended_ids
        )


@dataclass(frozen=True)
class SourceFeaturizer(Featurizer):
    """Tokenises a generator's sources and targets, and turns its tokens back into text."""

    tokenizer: Tokenizer
    cut: int | None  # the characters of a judgment's opening that are read where there is no extract
    source_length: int
    max_length: int  # of a summary

    def _pieces(self, text: str) -> list[tuple[int, str]]:
        """Return the text's tokens with their characters, less SentencePiece's lone mark for a word's start."""
        (tokens,), mark = self.tokenizer([text]), self.tokenizer.pretrained.convert_tokens_to_ids("▁")
        pieces = zip(tokens.ids.tolist(), tokens.starts, tokens.ends, strict=True)
        return [(i, text[start:end].strip()) for i, start, end in pieces if i != mark or i == self.tokenizer.unknown_id]

    def source(self, name: str, text: str, evidence: list[range]) -> Source:
        tokenizer, pieces = self.tokenizer, self._pieces(text)
        kept = pieces[: self.source_length - 2]
        unknown = dict.fromkeys(spelling for token, spelling in kept if token == tokenizer.unknown_id)
        extended = {spelling: len(tokenizer) + number for number, spelling in enumerate(unknown)}
        kept = [(extended[spelling] if token == tokenizer.unknown_id else token, spelling) for token, spelling in kept]
        tokens = np.array([tokenizer.cls_id, *(token for token, _ in kept), tokenizer.sep_id])
        return Source(name, text, evidence, tokens, extended, dict(reversed(kept)), is_cut=len(kept) < len(pieces))

    def prepare(self, records: Sequence[Judgment], extracts: Mapping[str, list[range]] | None = None) -> list[Source]:
        """Return each judgment's extract as a source, or its opening if no `extracts` are given."""
        if extracts is None:
            count_cut(records, self.cut)
            extracts = {record.id: [range(len(record.text))[: self.cut]] for record in records if record.text.strip()}
        sources = [
            self.source(record.id, "".join(texts_of(record.text, extracts[record.id])), extracts[record.id])
            for record in records
            if extracts.get(record.id)
        ]
        if cut := sum(source.is_cut for source in sources):
            log.warning("%d of %d inputs to the generator are cut to %d tokens.", cut, len(sources), self.source_length)
        return sources

    def with_target(self, source: Source, summary: str) -> Source:
        """Return the source with the summary as its target, less what can be neither generated nor copied."""
        unknown_id = self.tokenizer.unknown_id
        ids = [source.extended.get(text) if token == unknown_id else token for token, text in self._pieces(summary)]
        kept = [token for token in ids if token is not None]
        target = np.array([*kept[: self.max_length - 1], self.tokenizer.sep_id])
        return replace(source, target=target, target_is_cut=len(kept) >= self.max_length)

    def detokenize(self, source: Source, tokens: Sequence[int]) -> str:
        """Return generated tokens as text, spelt as the source spells them."""
        tokenizer = self.tokenizer
        # XLNet's tokenizer makes marks half-width. A token then stands for several forms, as `2` does for 2 and ②.
        narrows = tokenizer.join(tokenizer(["，"])[0].ids.tolist()) == ","
        spellings = {token: spelling for spelling, token in source.extended.items()} if narrows else source.spellings
        text = "".join(spellings.get(t) or tokenizer.join([t]) for t in tokens if t != tokenizer.sep_id)
        return widened(text, source.text) if narrows else text

    def collate(self, examples: Sequence[Source]) -> SourceBatch:
        lengths, tokens = [len(e) for e in examples], pad([e.tokens for e in examples], self.tokenizer.pad_id)
        batch = SourceBatch(lengths, examples, tokens, padding_mask(lengths), max(len(e.extended) for e in examples))
        if targets := [example.target for example in examples if example.target is not None]:
            batch.targets = pad(targets, self.tokenizer.pad_id)
            batch.target_mask = padding_mask([len(target) for target in targets])
        return batch
