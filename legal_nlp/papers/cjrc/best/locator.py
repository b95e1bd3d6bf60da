"""A log-linear model of where answers stand, which chooses the windows that the reader reads."""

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
from legal_nlp.papers.cjrc.best.locating import KERNELS, PLACE, WEIGHINGS, place_features, place_slots

SLOTS, WIDTH = 1500, 16  # the most frequent tokens have vectors of their own, and the rest share one
MOST_QUESTIONS, ALL_TOKENS = 10_000, 8_000_000  # that it is fitted on
MOST_TOKENS = 12_000  # around one answer
BURIED_EVERY, BURIED_LENGTHS = 8, (3000, MOST_TOKENS)  # questions that are asked again of a longer text
EPOCHS, BATCH, RATE, VECTOR_RATE, VECTOR_DECAY = 3, 32, 2e-2, 6e-3, 0.3


class _Asked(NamedTuple):
    passage: Ids
    question: Ids
    answer: range  # in tokens; empty unless it is a span
    cause: str


class _Example(NamedTuple):
    features: Tensor  # (places, features)
    passage_slots: Tensor  # (places, PLACE)
    question_slots: Tensor
    answer: slice  # in places


def _asked(tokenizer: Tokenizer, judgments: Sequence[Judgment], max_question_length: int) -> Iterator[_Asked]:
    for judgment in judgments:
        passage, *questions = tokenizer([judgment.text, *(question.text for question in judgment.questions)])
        for question, tokens in zip(judgment.questions, questions, strict=True):
            spans = (passage.covering(a.start, a.start + len(a.text)) for a in question.answers if a.start is not None)
            yield _Asked(passage.ids, tokens.ids[:max_question_length], next(spans, range(0)), judgment.cause)


def _buried(asked: _Asked, every: Sequence[_Asked], rng: Random) -> _Asked:
    """Among passages of other causes of action, so that it learns to find the right part of a whole judgment."""
    others = [each.passage for each in rng.sample(every, min(len(every), 60)) if each.cause != asked.cause]
    filling = others[: np.searchsorted(np.cumsum([len(each) for each in others]), rng.choice(BURIED_LENGTHS))]
    place = rng.randint(0, len(filling))
    shift = sum(map(len, filling[:place]))
    passage = np.concatenate([*filling[:place], asked.passage, *filling[place:]])
    return asked._replace(passage=passage, answer=range(asked.answer.start + shift, asked.answer.stop + shift))


def _example(tables: dict[str, NDArray[Any]], asked: _Asked) -> _Example:
    first = max(min(asked.answer.start - MOST_TOKENS // 2, len(asked.passage) - MOST_TOKENS), 0)
    passage = asked.passage[first : first + MOST_TOKENS]
    return _Example(
        torch.from_numpy(place_features(tables, passage, asked.question)).half(),
        torch.from_numpy(place_slots(tables, passage)),
        torch.from_numpy(tables["slots"][asked.question]),
        slice((asked.answer.start - first) // PLACE, math.ceil((asked.answer.stop - first) / PLACE)),
    )


def _loss(example: _Example, weights: Tensor, question_vectors: Tensor, passage_vectors: Tensor) -> Tensor:
    """By the scores of `place_chances`."""
    wanted = question_vectors[example.question_slots].sum(dim=0)
    suits = F.pad((passage_vectors @ wanted)[example.passage_slots].sum(dim=1), (1, 1))
    scores = example.features.float() @ weights + suits[1:-1] + (suits[:-2] + suits[2:]) / 2
    return -scores.log_softmax(dim=0)[example.answer].mean()


class Locator(nn.Module):
    """It is fitted in seconds, before the reader is trained. Until then it goes by overlap with the question."""

    rarity: Tensor  # of each token among the passages
    asks: Tensor  # how often each token is in a question and not in its passage, as 谁 and 何 are
    slots: Tensor
    weights: Tensor
    question_vectors: Tensor
    passage_vectors: Tensor

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        overlap = torch.zeros(KERNELS, WEIGHINGS)
        overlap[[1, 5], 1 :: WEIGHINGS // 2] = 1  # scarce tokens and pairs that stand shortly before, or near
        self.register_buffer("rarity", torch.ones(vocabulary))
        self.register_buffer("asks", torch.zeros(vocabulary))
        self.register_buffer("slots", torch.zeros(vocabulary, dtype=torch.long))
        self.register_buffer("weights", overlap.flatten())
        self.register_buffer("question_vectors", torch.zeros(SLOTS + 1, WIDTH))
        self.register_buffer("passage_vectors", torch.zeros(SLOTS + 1, WIDTH))

    def tables(self) -> dict[str, NDArray[Any]]:
        return {name: (b.float() if b.is_floating_point() else b).cpu().numpy() for name, b in self.named_buffers()}

    def _count(self, every: Sequence[_Asked], question_marks: Ids) -> None:
        in_passages, in_questions, unmatched = np.zeros((3, len(self.rarity)))
        for each in every:
            in_passages[each.passage] += 1
            in_questions[each.question] += 1
            unmatched[np.setdiff1d(each.question, each.passage)] += 1
        unmatched[question_marks] = 0
        common = np.argsort(-in_passages - in_questions, kind="stable")[:SLOTS]
        self.rarity.copy_(torch.from_numpy(np.log((len(every) + 1) / (in_passages + 1)) + 0.5))
        self.asks.copy_(torch.from_numpy(unmatched / (in_questions + 10)))
        self.slots.zero_()[common] = torch.arange(1, len(common) + 1)

    @torch.enable_grad()
    def _descend(self, examples: Sequence[_Example]) -> None:
        generator, batches = torch.Generator().manual_seed(0), math.ceil(len(examples) / BATCH)
        vectors = [(0.03 * torch.randn(SLOTS + 1, WIDTH, generator=generator)).requires_grad_() for _ in range(2)]
        weights = self.weights.clone().requires_grad_()
        groups: list[dict[str, Any]] = [
            {"params": [weights]},
            {"params": vectors, "lr": VECTOR_RATE, "weight_decay": VECTOR_DECAY},
        ]
        optimizer = torch.optim.AdamW(groups, lr=RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / (EPOCHS * batches))
        for batch in (batch for epoch in range(EPOCHS) for batch in shuffled(len(examples), BATCH, 0, epoch)):
            optimizer.zero_grad()
            torch.stack([_loss(examples[index], weights, *vectors) for index in batch]).mean().backward()
            optimizer.step()
            schedule.step()
        self.weights, self.question_vectors, self.passage_vectors = (each.detach() for each in (weights, *vectors))

    def fit(self, tokenizer: Tokenizer, judgments: Sequence[Judgment], max_question_length: int) -> None:
        every, rng = list(_asked(tokenizer, judgments, max_question_length)), Random(0)
        self._count(every, tokenizer(["？?"])[0].ids)
        spans = [each for each in every if each.answer]
        spans = rng.sample(spans, min(len(spans), MOST_QUESTIONS))
        spans = spans[: np.searchsorted(np.cumsum([min(len(each.passage), MOST_TOKENS) for each in spans]), ALL_TOKENS)]
        known = [each for each in every if each.cause]
        buried = [
            _buried(each, known, rng) for each in [each for each in spans if each.cause][: len(spans) // BURIED_EVERY]
        ]
        if spans:
            tables = self.tables()
            self._descend([_example(tables, each) for each in spans + buried])
