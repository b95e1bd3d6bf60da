"""Section 2.1: BERTSUM, which scores each sentence of a whole judgment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from legal_nlp.bounds import Count, Rate
from legal_nlp.data.sfzy import Judgment
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.states import EncoderStates
from legal_nlp.papers.batching import Batch, Ids, pad
from legal_nlp.papers.network import Network
from legal_nlp.papers.summarizer.summaries import Summarizer, Written, count_cut, extracted
from legal_nlp.papers.summarizer.units import Unit, texts_of, top_units, units

CHUNK = 512  # tokens


class LayerNormLstm(nn.Module):
    """Equations 1 to 3."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.of_input = nn.Sequential(nn.Linear(inputs, 4 * width, bias=False), nn.LayerNorm(4 * width))
        self.of_state = nn.Sequential(nn.Linear(width, 4 * width, bias=False), nn.LayerNorm(4 * width, bias=False))
        self.of_memory, self.width = nn.LayerNorm(width), width

    def forward(self, vectors: Tensor) -> Tensor:
        """T (batch, sentences, inputs) -> H (batch, sentences, width)"""
        state = memory = vectors.new_zeros(len(vectors), self.width)
        states = []
        for given in self.of_input(vectors).unbind(1):
            forget, admit, emit, update = (self.of_state(state) + given).chunk(4, dim=-1)
            memory = forget.sigmoid() * memory + admit.sigmoid() * update.tanh()
            state = emit.sigmoid() * self.of_memory(memory).tanh()
            states.append(state)
        return torch.stack(states, dim=1)


@dataclass(frozen=True)
class Sentences:
    id: str
    places: list[range]
    chunks: list[list[Ids]]  # of sentences, each between [CLS] and [SEP]
    vectors: Tensor | None = None  # from a frozen encoder
    labels: list[bool] | None = None

    def __len__(self) -> int:
        return sum(len(sentence) for chunk in self.chunks for sentence in chunk)


@dataclass
class SentenceBatch(Batch):
    examples: Sequence[Sentences]


class Scored(Struct, frozen=True):
    id: str
    places: list[range]
    scores: list[float]


def _chunks(sentences: Sequence[Ids], room: int) -> Iterator[list[Ids]]:
    chunk: list[Ids] = []
    for sentence in sentences:
        if sum(map(len, chunk)) + len(sentence) > room:
            yield chunk
            chunk = []
        chunk.append(sentence)
    yield chunk


class BertsumNetwork(Summarizer, Network):
    def __init__(
        self,
        encoder: Encoder,
        unit: Unit = "sentence",
        cut: Count | None = 2500,
        pooling: Literal["cls", "mean"] = "cls",
        freeze_encoder: bool = False,
        width: Count = 768,
        dropout: Rate = 0.1,
        top: Count = 6,
        characters: Count = 500,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.freeze_encoder, self.states = freeze_encoder, EncoderStates(encoder, freeze_encoder)
        self.unit, self.cut, self.pooling, self.top, self.characters = unit, cut, pooling, top, characters
        self.dropout, self.lstm = nn.Dropout(dropout), LayerNormLstm(encoder.width, width)
        self.classifier = nn.Linear(width, 1)  # equation 4

    def _pool(self, chunk: list[Ids]) -> Tensor:
        """(sentences, tokens): takes each one's [CLS], or its mean."""
        rows = [
            torch.full((1, len(ids)), 1 / len(ids)) if self.pooling == "mean" else torch.eye(1, len(ids))
            for ids in chunk
        ]
        return torch.block_diag(*rows)

    def _vectors(self, chunks: list[list[Ids]]) -> Tensor:
        """T: (sentences, width). Odd and even sentences are segments A and B."""
        segments = [np.concatenate([np.full_like(ids, i % 2) for i, ids in enumerate(chunk)]) for chunk in chunks]
        rows, pools = [np.concatenate(chunk) for chunk in chunks], [self._pool(chunk) for chunk in chunks]
        ids, lengths = pad(rows, self.encoder.tokenizer.pad_id).to(self.device), [len(row) for row in rows]
        return self.states(ids, pad(segments).to(self.device), lengths, self.cache, pools=pools)

    def prepare(self, records: Sequence[Judgment]) -> list[Sentences]:
        count_cut(records, self.cut)
        marks, room, examples = self.encoder.tokenizer, min(CHUNK, self.encoder.max_length), []
        for record in records:
            if places := units(record.text, self.unit, self.cut):
                tokens = marks(texts_of(record.text, places))
                chunks = list(_chunks([np.r_[marks.cls_id, t.ids[: room - 2], marks.sep_id] for t in tokens], room))
                example = Sentences(record.id, places, chunks)
                examples.append(
                    replace(example, vectors=self._vectors(chunks).cpu()) if self.freeze_encoder else example
                )
        return examples

    def collate(self, examples: Sequence[Sentences]) -> SentenceBatch:
        return SentenceBatch([len(example.places) for example in examples], examples)

    def forward(self, batch: SentenceBatch) -> list[Tensor]:
        """Each judgment's logits. The LSTM reads forwards alone, so padding has no effect."""
        vectors = [self._vectors(each.chunks) if each.vectors is None else each.vectors for each in batch.examples]
        with torch.autocast(self.device.type, enabled=False):
            states = self.lstm(self.dropout(pad_sequence(vectors, batch_first=True).to(self.device)))
            return [row[:count, 0] for row, count in zip(self.classifier(states), batch.lengths, strict=True)]

    def predict_step(self, batch: SentenceBatch) -> list[Scored]:
        pairs = zip(self(batch), batch.examples, strict=True)
        return [Scored(each.id, each.places, logits.sigmoid().tolist()) for logits, each in pairs]

    def written(self, records: Sequence[Judgment], outputs: Sequence[Any]) -> dict[str, Written]:
        chosen = {each.id: top_units(each.places, each.scores, self.top, self.characters) for each in outputs}
        return {record.id: extracted(record, chosen.get(record.id, [])) for record in records}
