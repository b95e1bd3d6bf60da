"""The parts that `model.locator`, `model.cues` and `model.multi_span` put in the place of the paper's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from msgspec import structs
from torch import Tensor, nn

from legal_nlp.data.cjrc import Judgment, Kind
from legal_nlp.metrics.scores import Floats
from legal_nlp.papers.batching import Ids, pad
from legal_nlp.papers.cjrc.best import cues, multi_span, near_misses, negative_sampling
from legal_nlp.papers.cjrc.best.locating import block_probs, most_probable_windows
from legal_nlp.papers.cjrc.best.locator import Locator
from legal_nlp.papers.cjrc.best.tagger import SpanTagger, TaggedOutput, tag_targets
from legal_nlp.papers.cjrc.decoding import AnswerDecoder, DecodedAnswer, WindowOutput
from legal_nlp.papers.cjrc.features import KINDS, QuestionWindow, WindowBatch, WindowFeaturizer, WindowSelector
from legal_nlp.papers.cjrc.model import ReaderHeads
from legal_nlp.papers.cjrc.module import CjrcReader

CUE_SCALE = 8  # so that a few weights can move as far in one epoch as the encoder's many
PRIOR_VARIANCE = 3  # of each weight of the regression that the cues start from
NEWTON_STEPS = 12


def cues_of(window: QuestionWindow) -> Floats:
    return cues.cues(window.question.text, window.text, window.char_span)


@dataclass(frozen=True)
class ExtendedFeaturizer(WindowFeaturizer):
    """Chooses windows by a locator, and adds cues and a multi-span head's targets to each batch. Each is optional."""

    locator: Locator | None = None
    enough_share: float = 1.0  # at prediction, the probability after which no further window is read
    cues: bool = False
    multi_span: bool = False

    def window_selector(self) -> WindowSelector:
        if self.locator is None:
            return super().window_selector()
        tables = self.locator.tables()

        def select(spans: list[range], passage: Ids, question: Ids, limit: int, text: str) -> list[tuple[range, float]]:
            if len(spans) == 1:
                return [(spans[0], 1.0)]
            enough = multi_span.enough_share(text, self.enough_share) if self.multi_span else self.enough_share
            return most_probable_windows(spans, block_probs(tables, passage, question), limit, enough)

        return select

    def for_training(self) -> "ExtendedFeaturizer":
        return replace(super().for_training(), enough_share=1.0)

    def collate(self, examples: Sequence[QuestionWindow]) -> WindowBatch:
        batch = super().collate(examples)
        if self.cues:
            batch.type_features = pad([cues_of(window) for window in examples])
        if self.multi_span:
            batch.tags = pad([tag_targets(window) for window in examples])
        return batch


class ExtendedHeads(ReaderHeads):
    """The paper's heads, with a linear function of the cues added to the answer-type logits, a tagger, or both."""

    def __init__(self, heads: ReaderHeads, with_cues: bool, with_tagger: bool) -> None:
        nn.Module.__init__(self)
        self.kind, self.boundaries, self.match = heads.kind, heads.boundaries, heads.match
        self.cues = nn.Parameter(torch.zeros(cues.CUES, len(KINDS))) if with_cues else None
        self.tagger = SpanTagger(heads.kind.in_features) if with_tagger else None

    def type_logits(self, cls_state: Tensor, features: Tensor | None) -> Tensor:
        logits = super().type_logits(cls_state, features)
        if self.cues is None:
            return logits
        assert features is not None
        return logits + CUE_SCALE * features @ self.cues

    def forward(self, hidden: Tensor, in_passage: Tensor, type_features: Tensor | None = None) -> Any:
        """Return a `ReaderOutput`, or with a tagger a `TaggedOutput`, which has the same fields and one more."""
        output = super().forward(hidden, in_passage, type_features)
        return output if self.tagger is None else TaggedOutput(*output, self.tagger(hidden, in_passage))

    def init_from_pointers(self, weight: Tensor) -> None:
        super().init_from_pointers(weight)
        if self.cues is not None:
            self.cues.data.zero_()


@dataclass(frozen=True)
class ExtendedDecoder(AnswerDecoder):
    """Gives answers of several spans, and calibrates on word overlap, the locator and questions as users ask them."""

    confidence_feature_count = 4
    calibrate_on_lists: bool = False

    def merge(self, text: str, windows: Sequence[WindowOutput]) -> DecodedAnswer:
        return multi_span.with_several_spans(super().merge(text, windows), text, windows)

    def confidence_features(self, question: str, text: str, answer: DecodedAnswer) -> list[float]:
        return cues.confidence_features(question, text, answer.window, answer.prior)

    def calibration_sets(self, judgments: Sequence[Judgment]) -> list[list[Judgment]]:
        sets = negative_sampling.calibration_sets(judgments)
        if self.calibrate_on_lists and (lists := near_misses.question_lists(judgments)):
            sets.append(lists)
        return sets


def fit_polarity(featurizer: WindowFeaturizer, judgments: Sequence[Judgment]) -> Floats:
    """Fit a logistic regression of no against yes on the cues, and return its (CUES,) weights."""
    yes_no = [
        structs.replace(judgment, questions=tuple(q for q in judgment.questions if q.kind in (Kind.YES, Kind.NO)))
        for judgment in judgments
    ]
    by_question = featurizer.by_question([judgment for judgment in yes_no if judgment.questions])
    windows = [max(windows, key=lambda window: window.prior) for windows in by_question]
    features = np.array([cues_of(window) for window in windows], float).reshape(-1, cues.CUES)
    is_no, weights = np.array([window.question.kind is Kind.NO for window in windows]), np.zeros(cues.CUES)
    for _ in range(NEWTON_STEPS):
        probs = (1 + np.tanh(features @ weights / 2)) / 2
        hessian = (features.T * probs * (1 - probs)) @ features + np.eye(cues.CUES) / PRIOR_VARIANCE
        weights -= np.linalg.solve(hessian, features.T @ (probs - is_no) + weights / PRIOR_VARIANCE)
    return weights


def extend(
    reader: CjrcReader, locator: bool, with_cues: bool, enough_share: float, with_tagger: bool, calibrate_on_lists: bool
) -> None:
    """Replace the reader's featuriser, and as far as the options need it, its heads and its decoder."""
    added: dict[str, Any] = {"enough_share": enough_share, "cues": with_cues, "multi_span": with_tagger}
    if locator:
        reader.locator = added["locator"] = Locator(len(reader.encoder.tokenizer))
    reader.featurizer = ExtendedFeaturizer(**vars(reader.featurizer), **added)
    if with_cues or with_tagger:
        reader.heads = ExtendedHeads(reader.heads, with_cues, with_tagger)
    if with_cues or with_tagger or calibrate_on_lists:
        reader.decoder = ExtendedDecoder(**vars(reader.decoder), calibrate_on_lists=calibrate_on_lists)


def fit(reader: CjrcReader, judgments: Sequence[Judgment]) -> None:
    """Fit the locator, and then the regression that the cues start from."""
    featurizer = reader.featurizer.for_training()
    if featurizer.locator is not None:
        featurizer.locator.fit(reader.encoder.tokenizer, judgments, featurizer.max_question_length)
    if isinstance(reader.heads, ExtendedHeads) and reader.heads.cues is not None:
        # The cues start by adding the regression's output to the log-odds of no against yes.
        sides = torch.tensor([(kind is Kind.NO) - (kind is Kind.YES) for kind in KINDS]) / (2 * CUE_SCALE)
        reader.heads.cues.data.copy_(torch.from_numpy(fit_polarity(featurizer, judgments))[:, None] * sides)
