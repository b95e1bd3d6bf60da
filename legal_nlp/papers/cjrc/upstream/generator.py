"""Section 1.2: BERT under a UniLM mask, which learns to ask what a judgment does not answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from legal_nlp.bounds import Count
from legal_nlp.data.cjrc import Judgment
from legal_nlp.errors import UserError
from legal_nlp.nn import unilm
from legal_nlp.nn.beam import beam_search
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.batching import Batch, pad
from legal_nlp.papers.cjrc.upstream.questions import TASK
from legal_nlp.papers.network import Network, check_length

SPECIAL_TOKENS = 3


@dataclass(frozen=True, slots=True)
class Prompt:
    judgment: Judgment
    source: NDArray[np.int64]  # [CLS] passage [SEP]
    target: NDArray[np.int64]  # question [SEP]; empty in prediction

    def __len__(self) -> int:
        return len(self.source) + len(self.target)


@dataclass
class PromptBatch(Batch):
    prompts: Sequence[Prompt]
    ids: Tensor  # (batch, length)
    segments: Tensor  # (batch, length): 1 for the question
    real: Tensor  # (batch, length), bool


class QuestionNetwork(Network):
    task = TASK

    def __init__(
        self,
        encoder: Encoder,
        max_length: Count = 512,
        max_question_length: Count = 32,
        beam_width: Count = 2,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        check_length("max_length", max_length, encoder)
        if not encoder.is_bert:
            raise UserError(f"The question generator needs a BERT, not {type(encoder.transformer).__name__}.")
        self.room = max_length - max_question_length - SPECIAL_TOKENS
        if self.room < 1:
            raise UserError(f"The generator's max_length={max_length} leaves no room for a passage. Raise it.")
        self.max_question_length, self.beam_width = max_question_length, beam_width
        self.transform = nn.Sequential(nn.Linear(encoder.width, encoder.width), nn.GELU(), nn.LayerNorm(encoder.width))
        self.bias = nn.Parameter(torch.zeros(encoder.get_input_embeddings().num_embeddings))
        banned = torch.ones_like(self.bias, dtype=torch.bool)
        banned[: len(encoder.tokenizer)] = False
        banned[[token for token in encoder.tokenizer.non_text_ids() if token != encoder.tokenizer.sep_id]] = True
        self.banned: Tensor
        self.register_buffer("banned", banned, persistent=False)

    def prepare(self, records: Sequence[Judgment]) -> list[Prompt]:
        """It reads each judgment's opening, as far as there is room."""
        tokenizer = self.encoder.tokenizer
        return [
            Prompt(judgment, np.array([tokenizer.cls_id, *tokens.ids[: self.room], tokenizer.sep_id]), tokens.ids[:0])
            for judgment, tokens in zip(records, tokenizer([judgment.text for judgment in records]), strict=True)
        ]

    def collate(self, examples: Sequence[Prompt]) -> PromptBatch:
        return PromptBatch(
            lengths=[len(prompt) for prompt in examples],
            prompts=examples,
            ids=pad([np.concatenate([p.source, p.target]) for p in examples], self.encoder.tokenizer.pad_id),
            segments=pad([np.repeat([0, 1], [len(p.source), len(p.target)]) for p in examples]),
            real=pad([np.ones(len(prompt), dtype=bool) for prompt in examples]),
        )

    def logits(self, hidden: Tensor) -> Tensor:
        """Of the next token. The output layer is the word embedding."""
        return F.linear(self.transform(hidden), self.encoder.get_input_embeddings().weight, self.bias).float()

    def forward(self, batch: PromptBatch) -> tuple[Tensor, unilm.Cache]:
        return unilm.encode(self.encoder, batch.ids, batch.segments, batch.real)

    def next_token(self, hidden: Tensor, first: bool = False) -> Tensor:
        """Log-probabilities over the tokens that are text, and after the first token, [SEP]."""
        logits = self.logits(hidden).masked_fill(self.banned, -math.inf)
        if first:
            logits[:, self.encoder.tokenizer.sep_id] = -math.inf
        return logits.log_softmax(dim=-1)

    def predict_step(self, batch: PromptBatch) -> list[tuple[Judgment, str]]:
        hidden, cache = self(batch)

        def advance(parents: Tensor, tokens: Tensor) -> Tensor:
            nonlocal cache
            ones = torch.ones_like(tokens)[:, None]
            hidden, cache = unilm.encode(self.encoder, tokens[:, None], ones, ones > 0, cache.rows(parents))
            return self.next_token(hidden[:, 0])

        last = hidden[torch.arange(len(batch), device=hidden.device), batch.real.sum(dim=1) - 1]
        tokenizer, first = self.encoder.tokenizer, self.next_token(last, first=True)
        found = beam_search(first, advance, self.beam_width, self.max_question_length, tokenizer.sep_id)
        return [(prompt.judgment, tokenizer.join(ids)) for prompt, ids in zip(batch.prompts, found, strict=True)]

    def decode(self, records: Sequence[Judgment], outputs: Sequence[tuple[Judgment, str]]) -> dict[str, str]:
        written = dict(outputs)
        return {str(number): written[judgment] for number, judgment in enumerate(records)}
