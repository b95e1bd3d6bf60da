"""A log-linear model of where answers are, which chooses the windows that the reader reads."""

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from legal_nlp.data.cjrc import Judgment
from legal_nlp.nn.tokenizer import Tokenizer
from legal_nlp.papers.batching import Ids, shuffled
from legal_nlp.papers.cjrc.best.locating import BLOCK, KERNELS, WEIGHTINGS, block_features, block_slots

SLOTS, WIDTH = 1500, 16  # the most frequent tokens have vectors of their own, and the rest share one
MAX_QUESTIONS, MAX_TOTAL_TOKENS = 10_000, 8_000_000  # that it is fitted on
MAX_TOKENS = 12_000  # around one answer
LONG_EVERY, LONG_LENGTHS = 8, (3000, MAX_TOKENS)  # questions that are asked again of a longer text
EPOCHS, BATCH_SIZE, LR, VECTOR_LR, VECTOR_DECAY = 3, 32, 2e-2, 6e-3, 0.3


class _Pair(NamedTuple):
    passage: Ids
    question: Ids
    answer: range  # in tokens; empty unless it is a span
    cause: str


class _LocatorExample(NamedTuple):
    features: Tensor  # (blocks, features)
    passage_slots: Tensor  # (blocks, BLOCK)
    question_slots: Tensor
    answer: slice  # in blocks


def _tokenized_pairs(tokenizer: Tokenizer, judgments: Sequence[Judgment], max_question_length: int) -> Iterator[_Pair]:
    for judgment in judgments:
        passage, *questions = tokenizer([judgment.text, *(question.text for question in judgment.questions)])
        for question, tokens in zip(judgment.questions, questions, strict=True):
            spans = (passage.covering(a.start, a.start + len(a.text)) for a in question.answers if a.start is not None)
            yield _Pair(passage.ids, tokens.ids[:max_question_length], next(spans, range(0)), judgment.cause)


def _in_long_context(pair: _Pair, pairs: Sequence[_Pair], rng: Random) -> _Pair:
    """Set the passage among those of other causes of action, so that the locator learns to search a whole judgment."""
    others = [other.passage for other in rng.sample(pairs, min(len(pairs), 60)) if other.cause != pair.cause]
    padding = others[: np.searchsorted(np.cumsum([len(other) for other in others]), rng.choice(LONG_LENGTHS))]
    position = rng.randint(0, len(padding))
    shift = sum(map(len, padding[:position]))
    passage = np.concatenate([*padding[:position], pair.passage, *padding[position:]])
    return pair._replace(passage=passage, answer=range(pair.answer.start + shift, pair.answer.stop + shift))


def _example(tables: dict[str, NDArray[Any]], pair: _Pair) -> _LocatorExample:
    first = max(min(pair.answer.start - MAX_TOKENS // 2, len(pair.passage) - MAX_TOKENS), 0)
    passage = pair.passage[first : first + MAX_TOKENS]
    return _LocatorExample(
        torch.from_numpy(block_features(tables, passage, pair.question)).half(),
        torch.from_numpy(block_slots(tables, passage)),
        torch.from_numpy(tables["slots"][pair.question]),
        slice((pair.answer.start - first) // BLOCK, math.ceil((pair.answer.stop - first) / BLOCK)),
    )


def _loss(example: _LocatorExample, weights: Tensor, question_vectors: Tensor, passage_vectors: Tensor) -> Tensor:
    """Return the cross-entropy of the answer's blocks, under the scores that `block_probs` computes."""
    wanted = question_vectors[example.question_slots].sum(dim=0)
    affinity = F.pad((passage_vectors @ wanted)[example.passage_slots].sum(dim=1), (1, 1))
    scores = example.features.float() @ weights + affinity[1:-1] + (affinity[:-2] + affinity[2:]) / 2
    return -scores.log_softmax(dim=0)[example.answer].mean()


class Locator(nn.Module):
    """The locator's tables. They are fitted in seconds before the reader, and until then score by overlap."""

    rarity: Tensor  # of each token among the passages
    asks: Tensor  # how often each token is in a question and not in its passage, as 谁 and 何 are
    slots: Tensor
    weights: Tensor
    question_vectors: Tensor
    passage_vectors: Tensor

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        overlap = torch.zeros(KERNELS, WEIGHTINGS)
        overlap[[1, 5], 1 :: WEIGHTINGS // 2] = 1  # scarce tokens and pairs that stand shortly before, or near
        self.register_buffer("rarity", torch.ones(vocabulary))
        self.register_buffer("asks", torch.zeros(vocabulary))
        self.register_buffer("slots", torch.zeros(vocabulary, dtype=torch.long))
        self.register_buffer("weights", overlap.flatten())
        self.register_buffer("question_vectors", torch.zeros(SLOTS + 1, WIDTH))
        self.register_buffer("passage_vectors", torch.zeros(SLOTS + 1, WIDTH))

    def tables(self) -> dict[str, NDArray[Any]]:
        return {name: (b.float() if b.is_floating_point() else b).cpu().numpy() for name, b in self.named_buffers()}

    def _count(self, pairs: Sequence[_Pair], question_marks: Ids) -> None:
        in_passages, in_questions, unmatched = np.zeros((3, len(self.rarity)))
        for pair in pairs:
            in_passages[pair.passage] += 1
            in_questions[pair.question] += 1
            unmatched[np.setdiff1d(pair.question, pair.passage)] += 1
        unmatched[question_marks] = 0
        common = np.argsort(-in_passages - in_questions, kind="stable")[:SLOTS]
        self.rarity.copy_(torch.from_numpy(np.log((len(pairs) + 1) / (in_passages + 1)) + 0.5))
        self.asks.copy_(torch.from_numpy(unmatched / (in_questions + 10)))
        self.slots.zero_()[common] = torch.arange(1, len(common) + 1)

    @torch.enable_grad()
    def _train(self, examples: Sequence[_LocatorExample]) -> None:
        generator, batches = torch.Generator().manual_seed(0), math.ceil(len(examples) / BATCH_SIZE)
        vectors = [(0.03 * torch.randn(SLOTS + 1, WIDTH, generator=generator)).requires_grad_() for _ in range(2)]
        weights = self.weights.clone().requires_grad_()
        groups: list[dict[str, Any]] = [
            {"params": [weights]},
            {"params": vectors, "lr": VECTOR_LR, "weight_decay": VECTOR_DECAY},
        ]
        optimizer = torch.optim.AdamW(groups, lr=LR, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / (EPOCHS * batches))
        for batch in (batch for epoch in range(EPOCHS) for batch in shuffled(len(examples), BATCH_SIZE, 0, epoch)):
            optimizer.zero_grad()
            torch.stack([_loss(examples[index], weights, *vectors) for index in batch]).mean().backward()
            optimizer.step()
            schedule.step()
        self.weights, self.question_vectors, self.passage_vectors = (tensor.detach() for tensor in (weights, *vectors))

    def fit(self, tokenizer: Tokenizer, judgments: Sequence[Judgment], max_question_length: int) -> None:
        pairs, rng = list(_tokenized_pairs(tokenizer, judgments, max_question_length)), Random(0)
        self._count(pairs, tokenizer(["？?"])[0].ids)
        spans = [pair for pair in pairs if pair.answer]
        spans = rng.sample(spans, min(len(spans), MAX_QUESTIONS))
        spans = spans[
            : np.searchsorted(np.cumsum([min(len(pair.passage), MAX_TOKENS) for pair in spans]), MAX_TOTAL_TOKENS)
        ]
        with_cause = [pair for pair in pairs if pair.cause]
        lengthened = [pair for pair in spans if pair.cause][: len(spans) // LONG_EVERY]
        long = [_in_long_context(pair, with_cause, rng) for pair in lengthened]
        if spans:
            tables = self.tables()
            self._train([_example(tables, pair) for pair in spans + long])
