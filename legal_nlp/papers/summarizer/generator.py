"""What the generators share: their input, and writing by a search."""

import logging
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import torch
import torch.nn.functional as F
from torch import Tensor

from legal_nlp.bounds import Count, Natural
from legal_nlp.data.sfzy import Judgment
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import MASKED_LOGIT
from legal_nlp.papers.network import Network
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.summarizer import search as searches
from legal_nlp.papers.summarizer.decoding import Past, Writer
from legal_nlp.papers.summarizer.features import Source, SourceBatch, collate
from legal_nlp.papers.summarizer.summaries import Summarizer, Written, count_cut
from legal_nlp.papers.summarizer.units import texts_of
from legal_nlp.papers.summarizer.upstream.extractor import BertsumNetwork
from legal_nlp.papers.summarizer.upstream.folds import as_extractors, extracts

log = logging.getLogger(__name__)

SCORES_A_TOKEN = 8000  # so many of a softmax's scores take the memory that a token's states do


class Generator(Summarizer, Network):
    """Writes a summary from its first stage's extract. With no first stage, it reads the judgment's opening."""

    first_stage: tuple[BertsumNetwork, ...] = ()
    measure_names = ("calls", "accuracy", "loss")
    cpu_tokens = 8192  # it writes a token at a time, so its products are small

    def __init__(
        self,
        encoder: Encoder,
        cut: Count | None = 2500,
        top: Count = 6,
        characters: Count = 500,
        source_length: Count = 512,
        max_length: Count = 512,
        search: Literal["best_first", "beam"] = "best_first",
        beam_width: Count = 4,
        min_length: Natural = 0,
        no_repeat: Count | None = None,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.cut, self.top, self.characters = cut, top, characters
        self.source_length, self.max_length = max(source_length, 2), max_length
        self.search, self.beam_width, self.min_length, self.no_repeat = search, beam_width, min_length, no_repeat
        self.size = len(encoder.tokenizer)

    @abstractmethod
    def read_source(self, batch: SourceBatch) -> Any:
        """The memory that `teach` and `advance` consult. Its `rows(index)` is that of those sources."""

    @abstractmethod
    def teach(self, memory: Any, inputs: Tensor) -> Tensor:
        """(batch, T) tokens -> (batch, T, features)"""

    @abstractmethod
    def advance(self, memory: Any, tokens: Tensor, past: Past) -> tuple[Tensor, Tensor]:
        """One more token for each hypothesis -> their features, and their new entries. `memory` has a row for each."""

    @abstractmethod
    def distribution(self, features: Tensor, batch: SourceBatch) -> Tensor:
        """(batch, T, features) -> log-probabilities over the vocabulary and the further ids"""

    def tag_distribution(self, features: Tensor) -> Tensor | None:
        """The log-probabilities of Y, C and N, if it predicts them."""
        return None

    @cached_property
    def unwritable(self) -> list[int]:
        marks = self.encoder.tokenizer
        return [token for token in {*marks.non_text_ids(), *marks.pretrained.all_special_ids} if token != marks.sep_id]

    def known(self, tokens: Any) -> Any:
        """With [UNK] for each further id."""
        return tokens + (tokens >= self.size) * (self.encoder.tokenizer.unknown_id - tokens)

    def embed(self, tokens: Tensor) -> Tensor:
        vectors = self.encoder.get_input_embeddings()(self.known(tokens))
        return F.layer_norm(vectors, vectors.shape[-1:])

    def with_further(self, chances: Tensor, batch: SourceBatch) -> Tensor:
        """For a model that has no pointer: each of a source's further ids is as probable as [UNK]."""
        counts = batch.tokens.new_tensor([len(example.unknown) for example in batch.examples])
        absent = torch.arange(batch.further, device=counts.device) >= counts[:, None, None]
        return torch.cat(
            [chances, chances[..., self.encoder.tokenizer.unknown_id, None] + MASKED_LOGIT * absent], dim=-1
        )

    def use_first_stage(self, folds: Sequence[Predictor]) -> None:
        self.first_stage = as_extractors(folds)

    def prepare(self, records: Sequence[Judgment], out_of_fold: bool = False) -> list[Source]:
        if self.first_stage:
            folds = [fold.to(self.device) for fold in self.first_stage]
            chosen = extracts(folds, records, self.top, self.characters, out_of_fold)
        else:
            count_cut(records, self.cut)
            chosen = {record.id: [range(len(record.text))[: self.cut]] for record in records if record.text.strip()}
        sources = [
            Source.of(self.encoder.tokenizer, r.id, "".join(texts_of(r.text, places)), places, self.source_length)
            for r in records
            if (places := chosen.get(r.id))
        ]
        if cut := sum(source.cut for source in sources):
            log.warning("%d of %d inputs to the generator are cut to %d tokens.", cut, len(sources), self.source_length)
        return sources

    def with_targets(self, sources: Sequence[Source], records: Sequence[Judgment]) -> list[Source]:
        summaries, marks = {record.id: record.summary for record in records}, self.encoder.tokenizer
        return [replace(each, target=each.read(marks, summaries[each.id], self.max_length)) for each in sources]

    def collate(self, examples: Sequence[Source]) -> SourceBatch:
        return collate(examples, self.encoder.tokenizer.pad_id)

    def padded_tokens(self, examples: Sequence[Source]) -> int:
        """Writing keeps each hypothesis's keys and values. Teacher forcing scores the vocabulary at each token."""
        read, targets = super().padded_tokens(examples), [len(e.target) for e in examples if e.target is not None]
        if not targets:
            return (read + len(examples) * self.max_length) * self.beam_width // 2
        return read + len(examples) * max(targets) * (1 + self.size // SCORES_A_TOKEN)

    def forward(self, batch: SourceBatch) -> Tensor:
        """The features under teacher forcing."""
        assert batch.targets is not None
        inputs = F.pad(batch.targets[:, :-1], (1, 0), value=self.encoder.tokenizer.cls_id)
        return self.teach(self.read_source(batch), inputs).float()

    def predict_step(self, batch: Any) -> list[Written]:
        writer, marks = Writer(self, batch), self.encoder.tokenizer
        search = getattr(searches, self.search)
        found = search(writer, len(batch.examples), self.beam_width, self.max_length, marks.sep_id)
        return [
            Written(source.id, source.write(marks, tokens), source.evidence, calls)
            for source, tokens, calls in zip(batch.examples, found, writer.calls, strict=True)
        ]

    def measures(self, outputs: Sequence[Written]) -> dict[str, dict[str, float]]:
        return {output.id: {"calls": output.calls or 0} for output in outputs}
