"""The multi-span head. It says whether an answer has several spans, and tags each token that is in one of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from legal_nlp.data.cjrc import Kind, MultiSpanAnswer
from legal_nlp.papers.cjrc.best.multi_span import tagged_spans
from legal_nlp.papers.cjrc.datamodule import answer_tokens
from legal_nlp.papers.cjrc.decoding import WindowOutput
from legal_nlp.papers.cjrc.features import UNLABELLED, QuestionWindow, WindowBatch
from legal_nlp.papers.cjrc.model import ReaderOutput

INITIAL_LOGIT = -3.0  # few tokens are in an answer, and few answers have several spans
TOKEN_WEIGHT, SEVERAL_WEIGHT = 1 / 24, 0.5  # in the loss, beside 1 for the answer type


class TaggedOutput(NamedTuple):
    """A `ReaderOutput` with the tagger's logits."""

    kind: Tensor
    start: Tensor
    end: Tensor
    tags: Tensor  # (batch, length): at [CLS], that the answer has several spans; in the passage, that it has the token


class SpanTagger(nn.Module):
    """Tags the tokens that are in an answer. Untrained, it tags none, and the reader answers with one span."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(2, width))  # for [CLS], and for the passage
        self.bias = nn.Parameter(torch.full((2,), INITIAL_LOGIT))

    def forward(self, hidden: Tensor, in_passage: Tensor) -> Tensor:
        with torch.autocast(hidden.device.type, enabled=False):
            logits = F.linear(hidden, self.weight, self.bias)
        return torch.where(in_passage, logits[..., 1], logits[..., 0])


def tag_targets(window: QuestionWindow) -> NDArray[np.float32]:
    """Return the window's targets for `TaggedOutput.tags`."""
    tags, target = np.zeros(len(window), np.float32), window.target
    if target == UNLABELLED:
        return tags
    if isinstance(window.question.answers[0], MultiSpanAnswer):
        tags[0] = 1
        for span in answer_tokens(window, anywhere=False):
            tags[[token + window.offset for token in span if token in window.token_span]] = 1
    elif window.question.kind is Kind.SPAN and target.start > 0:
        tags[target.start : target.end + 1] = 1
    return tags


def tags_cross_entropy(logits: Tensor, targets: Tensor, in_passage: Tensor) -> Tensor:
    """Return each window's binary cross-entropy of the tags, (batch,)."""
    losses = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return TOKEN_WEIGHT * (losses * in_passage).sum(dim=1) + SEVERAL_WEIGHT * losses[:, 0]


def tagging_loss(output: ReaderOutput | TaggedOutput, batch: WindowBatch) -> Tensor | float:
    """Return the labelled windows' loss on the tags. It is zero if a subclass's `forward` leaves them out."""
    if not isinstance(output, TaggedOutput):
        return 0.0
    assert batch.tags is not None
    is_labelled = batch.targets[:, 0] != UNLABELLED.kind
    return (tags_cross_entropy(output.tags, batch.tags, batch.in_passage) * is_labelled).mean()


def with_tags(
    outputs: Sequence[WindowOutput], output: ReaderOutput | TaggedOutput, batch: WindowBatch
) -> list[WindowOutput]:
    """Add to each window's output the spans that were tagged in it."""
    if not isinstance(output, TaggedOutput):
        return list(outputs)
    tagged = []
    for plain, window, probs in zip(outputs, batch.windows, output.tags.sigmoid().tolist(), strict=True):
        tokens = slice(window.token_span.start, window.token_span.stop)
        offsets = list(zip(window.passage.starts[tokens].tolist(), window.passage.ends[tokens].tolist(), strict=True))
        spans = tagged_spans(probs[window.passage_start : len(window) - 1], offsets)
        tagged.append(plain._replace(several=probs[0], tagged=spans))
    return tagged
