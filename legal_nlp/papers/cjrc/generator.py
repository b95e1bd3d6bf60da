"""Section 1.2: BERT under a UniLM mask, which learns to ask what a judgment does not answer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from legal_nlp.bounds import Count
from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Judgment, Kind
from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.metrics import cjrc as metric
from legal_nlp.metrics.scores import Item, Scores
from legal_nlp.nn import packed, unilm
from legal_nlp.nn.beam import beam_search
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.optimization import Optimization
from legal_nlp.papers.batching import Batch, pad
from legal_nlp.papers.cjrc.module import check_length
from legal_nlp.papers.cjrc.windows import IGNORED, SPECIAL_TOKENS
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import PaperModule


def unanswerable(judgment: Judgment) -> list[str]:
    return [q.text for q in judgment.questions if q.answers and q.kind is Kind.UNANSWERABLE]


def _score(judgments: Sequence[Judgment], questions: Mapping[str, str]) -> Scores:
    """Against each judgment's own unanswerable questions. A judgment is known by its position."""
    items = [
        Item(str(number), str(number), (), metric.score(questions.get(str(number)), references))
        for number, judgment in enumerate(judgments)
        if (references := unanswerable(judgment))
    ]
    return Scores(metric.METRICS, items)


@dataclass(frozen=True, slots=True)
class Prompt:
    number: int  # of its judgment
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


class QuestionGenerator(PaperModule):
    task = replace(cjrc.TASK, name="cjrc-questions", score=_score)

    def __init__(
        self,
        encoder: Encoder,
        optimization: Optimization | None = None,
        max_length: Count = 512,
        max_question_length: Count = 32,
        beam_width: Count = 2,
    ) -> None:
        super().__init__(encoder, optimization)
        self.save_hyperparameters(ignore=["encoder", "optimization"], logger=False)
        check_length("max_length", max_length, encoder)
        if not packed.knows(encoder.transformer.config):
            raise UserError(f"The question generator needs a BERT, not {type(encoder.transformer).__name__}.")
        self.room = max_length - max_question_length - SPECIAL_TOKENS
        if self.room < 1:
            raise UserError(f"The generator's max_length={max_length} leaves no room for a passage. Raise it.")
        self.max_question_length, self.beam_width = max_question_length, beam_width
        self.transform = nn.Sequential(nn.Linear(encoder.width, encoder.width), nn.GELU(), nn.LayerNorm(encoder.width))
        self.bias = nn.Parameter(torch.zeros(encoder.get_input_embeddings().num_embeddings))
        banned = torch.ones_like(self.bias, dtype=torch.bool)
        banned[: len(encoder.tokenizer)] = False
        banned[[token for token in encoder.tokenizer.unwritable() if token != encoder.tokenizer.sep_id]] = True
        self.banned: Tensor
        self.register_buffer("banned", banned, persistent=False)

    def prepare(self, records: Sequence[Judgment]) -> list[Prompt]:
        """It reads each judgment's opening, as far as there is room."""
        tokenizer = self.encoder.tokenizer
        return [
            Prompt(number, np.array([tokenizer.cls_id, *tokens.ids[: self.room], tokenizer.sep_id]), tokens.ids[:0])
            for number, tokens in enumerate(tokenizer([judgment.text for judgment in records]))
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
        return unilm.encode(self.encoder.transformer, batch.ids, batch.segments, batch.real)

    def loss(self, batch: PromptBatch) -> Tensor:
        """The target is the input moved by one, over the question alone. Each question weighs the same."""
        targets = batch.ids.masked_fill(batch.segments == 0, IGNORED)[:, 1:]
        asked = targets != IGNORED
        losses = F.cross_entropy(self.logits(self(batch)[0][:, :-1][asked]), targets[asked], reduction="none")
        return (losses * (asked / asked.sum(dim=1, keepdim=True))[asked]).sum() / len(batch)

    def next_token(self, hidden: Tensor, first: bool = False) -> Tensor:
        """Log-probabilities over the tokens that are text, and after the first token, [SEP]."""
        logits = self.logits(hidden).masked_fill(self.banned, -math.inf)
        if first:
            logits[:, self.encoder.tokenizer.sep_id] = -math.inf
        return logits.log_softmax(dim=-1)

    def predict_step(self, batch: PromptBatch) -> list[tuple[int, str]]:
        hidden, cache = self(batch)

        def advance(parents: Tensor, tokens: Tensor) -> Tensor:
            nonlocal cache
            ones = torch.ones_like(tokens)[:, None]
            hidden, cache = unilm.encode(self.encoder.transformer, tokens[:, None], ones, ones > 0, cache.rows(parents))
            return self.next_token(hidden[:, 0])

        last = hidden[torch.arange(len(batch), device=hidden.device), batch.real.sum(dim=1) - 1]
        tokenizer, first = self.encoder.tokenizer, self.next_token(last, first=True)
        found = beam_search(first, advance, self.beam_width, self.max_question_length, tokenizer.sep_id)
        return [(prompt.number, tokenizer.join(ids)) for prompt, ids in zip(batch.prompts, found, strict=True)]

    def decode(self, records: Sequence[Judgment], outputs: Sequence[tuple[int, str]]) -> dict[str, str]:
        return {str(number): question for number, question in sorted(outputs)}


class GeneratorDataModule(PaperDataModule):
    model: QuestionGenerator

    def __init__(self, corpus: Corpus, model: QuestionGenerator, seed: int, batch_size: Count = 8) -> None:
        super().__init__(corpus, model, seed, batch_size)

    def training_examples(self) -> list[Prompt]:
        judgments = [judgment for judgment in self.corpus.split("train") if unanswerable(judgment)]
        if not judgments:
            raise UserError(
                "The generator learns from unanswerable questions, and the training split has none. "
                "Add some, or give augmentation=none."
            )
        tokenizer, prompts = self.model.encoder.tokenizer, self.model.prepare(judgments)
        examples = [
            replace(prompt, target=np.append(tokens.ids[: self.model.max_question_length], tokenizer.sep_id))
            for judgment, prompt in zip(judgments, prompts, strict=True)
            for tokens in tokenizer(unanswerable(judgment))
        ]
        cut = sum(len(tokens) > self.model.room for tokens in tokenizer([judgment.text for judgment in judgments]))
        self.counts = {"questions": len(examples), "judgments": len(judgments), "cut_judgments": cut}
        return examples
